"""How much of its time a request has used."""

import os
import time

_forked_at: list[float] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forked_at.append(time.monotonic()))


def startup_seconds() -> float:
    """How much of the lease is gone. A cold worker's began at its fork, before CUDA started."""
    seconds = time.monotonic() - _forked_at[-1] if _forked_at else 0.0
    _forked_at.clear()
    return seconds


class Clock:
    """Seconds since the request got the device, and whether another step still fits."""

    def __init__(self, started: float, limit_seconds: float | None) -> None:
        self._started, self._limit = started, limit_seconds

    def seconds(self) -> float:
        return time.monotonic() - self._started

    def out_of_time(self, step_seconds: float = 0.0) -> bool:
        return self._limit is not None and self.seconds() + step_seconds >= self._limit
