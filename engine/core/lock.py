"""The engine's lock: first come, first served, and safe to hold across a `yield`."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class FairLock:
    """Any thread may release it, since Gradio runs each step of a generator on any thread."""

    def __init__(self) -> None:
        self.line: list[threading.Event] = []  # the first holds the lock
        _LOCKS.add(self)

    @contextmanager
    def ticket(self) -> Iterator[threading.Event]:
        """Join the line. The event is set once the lock is ours; leaving gives up the place."""
        line, turn = self.line, threading.Event()
        line.append(turn)
        try:
            line[0].set()
            yield turn
        finally:
            line.remove(turn)
            with suppress(IndexError):
                line[0].set()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self.ticket() as turn:
            turn.wait()
            yield


def _release_all() -> None:
    """The threads that held or awaited a lock do not exist in a forked worker."""
    for lock in _LOCKS:
        lock.line = []


_LOCKS: weakref.WeakSet[FairLock] = weakref.WeakSet()
BUILDING = FairLock()  # `from_pretrained` patches torch and transformers for the whole process
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_release_all)
