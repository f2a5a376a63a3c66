"""Hands a stream of replies to Gradio: seldom enough not to slow decoding, and with its errors."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import gradio as gr

from engine import FinSwapError

T = TypeVar("T")
MIN_INTERVAL_SECONDS = 0.15
MAX_INTERVAL_SECONDS = 1.0  # Stop is noticed only at an update
SNAPSHOT_SECONDS = 2.0
WORK_PER_UPDATE = 10  # seconds of decoding for each second that an update takes
# The page and the API share one pool, smaller than Gradio's 40 threads so that `/status` gets one.
GENERATING: dict[str, Any] = {"concurrency_id": "generating", "concurrency_limit": 24}


def paced(items: Generator[T, None, None]) -> Generator[T, None, None]:
    """Pass on the first item, the last, and some between. Each must supersede those before it."""
    due = 0.0
    skipped: list[T] = []
    with closing(items):
        try:
            for item in items:
                skipped = [item]
                if (now := time.monotonic()) >= due:
                    yield skipped.pop()
                    wait = WORK_PER_UPDATE * (time.monotonic() - now)
                    due = time.monotonic() + min(
                        max(wait, MIN_INTERVAL_SECONDS), MAX_INTERVAL_SECONDS
                    )
        except FinSwapError:
            yield from skipped  # the text so far is not lost
            raise
    yield from skipped


def snapshots(steps: Generator[Any, None, None], take: Callable[[], T]) -> Generator[T, None, None]:
    """The work so far, now and then, and last of all even before an error. `take` may be slow."""
    due, latest = 0.0, []
    try:
        for _ in paced(steps):
            if (now := time.monotonic()) >= due:
                latest = [take()]
                due = now + max(SNAPSHOT_SECONDS, 2 * WORK_PER_UPDATE * (time.monotonic() - now))
            yield latest[0]
    except FinSwapError:
        if latest:
            yield take()
        raise
    finally:
        steps.close()
    yield take()


@contextmanager
def refusals() -> Iterator[None]:
    """Only the text of a `gr.Error` reaches a caller."""
    try:
        yield
    except FinSwapError as error:
        raise gr.Error(str(error), print_exception=False) from None
