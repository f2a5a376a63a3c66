"""ZeroGPU's oddities: sizing a lease, knowing when it began, and the scheduler's refusals."""

import logging
import math
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Generator, Sequence
from dataclasses import dataclass, replace

from engine.errors import FinSwapError, GenerationError, QuotaError
from engine.request import Event, Request, Row, StagedAdapter, StagedBase

Run = Callable[[Request], Generator[Event, None, None]]
MIN_LEASE_SECONDS = 10
CLOSING_SECONDS = 1.0  # of a lease, kept for the last event and the release
SLACK = 1.25
log = logging.getLogger(__name__)
_forked_at: list[float] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forked_at.append(time.monotonic()))


def lease_start() -> float:
    """A cold worker's lease began before CUDA started and the weights arrived: at its fork."""
    started = _forked_at[-1] if _forked_at else time.monotonic()
    _forked_at.clear()
    return started


@dataclass
class _Speeds:
    """Guesses at first, then drawn towards what the receipts show."""

    swap_seconds: float
    prompt_token_seconds: float = 1 / 2000
    reply_token_seconds: float = 1 / 25


def _towards(old: float, seen: float) -> float:
    """Quick to slow down and slow to speed up, since a short lease cuts a reply."""
    return old + (0.7 if seen > old else 0.3) * (seen - old)


class Leases:
    """Runs requests through the `@spaces.GPU` function, asking for no more time than they need."""

    def __init__(self, gpu_function: Run, cap_seconds: int) -> None:
        self._gpu_function, self._cap_seconds = gpu_function, cap_seconds
        self.resident: Collection[StagedBase | StagedAdapter] = ()
        self._startup_seconds = 6.0
        self._speeds: dict[StagedBase, _Speeds] = {}

    def seconds(self, rows: Sequence[Row]) -> int:
        """Any worker may be cold, so start-up and swaps are always counted."""
        work = 0.0
        for row in rows:
            speeds = self._speeds_of(row.base)
            work += len(row.prompt.tokens) * speeds.prompt_token_seconds
            work += (
                1 if row.prompt.labels else row.prompt.reply_tokens
            ) * speeds.reply_token_seconds
        wanted = max(MIN_LEASE_SECONDS, self._startup_seconds + SLACK * work + CLOSING_SECONDS)
        bases = {row.base for row in rows}.difference(self.resident)
        swaps = sum(
            self._speeds[base].swap_seconds for base in bases if isinstance(base, StagedBase)
        )
        late = {row.adapter for row in rows if row.adapter}.difference(self.resident)
        return math.ceil(min(self._cap_seconds, wanted + 2 * len(late)) + SLACK * swaps)

    def run(self, request: Request) -> Generator[Event, None, None]:
        request = replace(request, lease_seconds=self.seconds(request.rows))
        events = self._gpu_function(request)
        try:
            for event in events:
                if event.finish_reason and len(request.rows) == 1:
                    self._learn(request.rows[0], event)
                yield event
        except GeneratorExit:
            # Closing waits for the worker's next yield, and Gradio closes on its event loop.
            threading.Thread(target=events.close, daemon=True).start()
            raise
        except Exception as error:
            raise _explain(error) from error

    def _speeds_of(self, base: StagedBase) -> _Speeds:
        return self._speeds.setdefault(base, _Speeds(swap_seconds=4 + base.memory_bytes / 0.5e9))

    def _learn(self, row: Row, last: Event) -> None:
        speeds = self._speeds_of(row.base)
        if last.startup_seconds > 0.05:  # a warm worker says nothing about a cold one
            self._startup_seconds = _towards(self._startup_seconds, last.startup_seconds)
            if row.base not in self.resident and last.load_seconds:
                speeds.swap_seconds = _towards(speeds.swap_seconds, last.load_seconds)
        if last.first_token_seconds is None:
            return
        if (fresh_tokens := len(row.prompt.tokens) - last.cached_tokens) >= 256:
            seconds = last.first_token_seconds - last.load_seconds - last.startup_seconds
            seen = seconds / fresh_tokens
            speeds.prompt_token_seconds = _towards(speeds.prompt_token_seconds, seen)
        if last.completion_tokens >= 8 and not row.prompt.labels:
            seen = (last.total_seconds - last.first_token_seconds) / (last.completion_tokens - 1)
            speeds.reply_token_seconds = _towards(speeds.reply_token_seconds, seen)


def _explain(error: Exception) -> FinSwapError:
    """`spaces` raises `gr.Error` with a title, and a message that may hold HTML."""
    title = str(getattr(error, "title", ""))
    said = re.sub(r"<[^>]*>", "", str(getattr(error, "message", type(error).__name__)))
    said = said.strip().rstrip(".")
    if "No GPU was available" in said:
        return QuotaError("No GPU is free just now. Try again in a minute; signing in helps.")
    if "quota" in title or "credits" in title:
        return QuotaError(
            f"{said}. A shorter reply length (max_new_tokens) asks for less GPU time, and signing "
            "in to Hugging Face (token= in gradio_client) gives you more."
        )
    if "duration" in title:
        return QuotaError(
            f"{said}. Lower the reply length (max_new_tokens) or use a smaller model."
        )
    log.warning("The GPU call failed: %s", said)
    return GenerationError(f"The GPU worker stopped ({said}). Send the message again.")
