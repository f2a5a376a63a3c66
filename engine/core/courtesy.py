"""Long loops in Python pause for a model that is writing.

A model lets go of the interpreter at every operator. Beside a thread that never does, such as one
that reads a table, it has to wait to get it back, hundreds of times for each token.
"""

import math
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
WORK_SECONDS, PAUSE_SECONDS = 0.005, 0.01
NEXT_STEP_SECONDS = 0.1
_writing_until = 0.0
_thread = threading.local()


@contextmanager
def writing() -> Iterator[None]:
    """Around each step of a reply that someone is watching."""
    global _writing_until
    _writing_until = math.inf
    try:
        yield
    finally:
        _writing_until = time.monotonic() + NEXT_STEP_SECONDS


def give_way() -> None:
    """A loop that calls this runs at a third of its speed while a reply is being written."""
    now = time.monotonic()
    if now < _writing_until and now > getattr(_thread, "pause_at", 0.0):
        time.sleep(PAUSE_SECONDS)
        _thread.pause_at = time.monotonic() + WORK_SECONDS


def giving_way(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        give_way()
        yield item
