"""Thins a stream of updates, so that showing or saving them does not slow decoding."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, TypeVar

from engine.core.errors import FinSwapError

T = TypeVar("T")
MIN_INTERVAL_SECONDS = 0.15
MAX_INTERVAL_SECONDS = 1.0  # Stop is noticed only at an update
SNAPSHOT_SECONDS = 2.0
WORK_PER_UPDATE = 10  # seconds of decoding for each second that an update takes


def paced(items: Generator[T]) -> Generator[T]:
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
                    wait = min(max(wait, MIN_INTERVAL_SECONDS), MAX_INTERVAL_SECONDS)
                    due = time.monotonic() + wait
        except FinSwapError:
            yield from skipped  # the text so far is not lost
            raise
    yield from skipped


def snapshots(steps: Generator[Any], take: Callable[[], T]) -> Generator[T]:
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


def checkpoints(
    counts: Generator[int], take: Callable[[], T], abandoned: Callable[[], bool]
) -> Generator[T]:
    """Like `snapshots`, for a caller who downloads each one: only new work, and ever more seldom.

    `counts` yields how many rows are finished. So a job that takes ten times as long sends only
    ten more, and one that is cut off loses at most a fifth of its time.
    """
    started, sent, count = time.monotonic(), 0, None
    due = started + SNAPSHOT_SECONDS
    try:
        with closing(counts):
            for count in counts:
                if abandoned():
                    return
                if count > sent and (now := time.monotonic()) >= due:
                    yield take()
                    sent, spent = count, time.monotonic() - now
                    due = now + max(SNAPSHOT_SECONDS, (now - started) / 4, WORK_PER_UPDATE * spent)
    except FinSwapError:
        if count is not None:
            yield take()
        raise
    yield take()
