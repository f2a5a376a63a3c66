"""Runs blocking generators on threads of their own, so that their reader can always walk away."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import TypeVar

T = TypeVar("T")
TICK_SECONDS = 0.2  # how often a waiting request yields, which is when it notices Stop


def pump(
    stream: Generator[T],
    deliver: Callable[[T | Exception | None], object],
    abandoned: threading.Event,
) -> None:
    """Deliver each item, and last of all the stream's exception or None."""

    def work() -> None:
        try:
            with closing(stream):
                for item in stream:
                    if abandoned.is_set():
                        break
                    deliver(item)
        except Exception as error:
            deliver(error)
        else:
            deliver(None)

    # On ZeroGPU, the context names the visitor whose quota pays.
    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()


def merged(streams: Iterable[Generator[T]], at_once: int = 1) -> Generator[T | None]:
    """The items of all the streams as they come, and None for each tick that brings nothing."""
    inbox: SimpleQueue[T | Exception | None] = SimpleQueue()
    waiting, running, abandoned = deque(streams), 0, threading.Event()
    try:
        while waiting or running:
            while waiting and running < at_once:
                pump(waiting.popleft(), inbox.put, abandoned)
                running += 1
            try:
                item = inbox.get(timeout=TICK_SECONDS)
            except Empty:
                yield None
                continue
            if isinstance(item, Exception):
                raise item
            if item is None:
                running -= 1
            else:
                yield item
    finally:
        abandoned.set()
