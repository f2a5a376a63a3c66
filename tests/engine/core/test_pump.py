import itertools
import threading

import pytest

from engine.core.pump import merged
from tests.apps import until


def test_streams_run_so_many_at_once_and_lose_no_item():
    pair, running, counts = threading.Barrier(2, timeout=30), set(), []

    def stream(name):
        running.add(name)
        pair.wait()
        counts.append(len(running))
        yield name
        running.remove(name)

    assert sorted(filter(None, merged(map(stream, "abcd"), at_once=2))) == list("abcd")
    assert max(counts) == 2


def test_a_silent_stream_gives_ticks_and_is_closed_once_its_reader_leaves():
    go, closed = threading.Event(), []

    def stream():
        try:
            go.wait(30)
            yield from itertools.count()
        finally:
            closed.append(True)

    items = merged([stream()])
    assert next(items) is None
    items.close()
    go.set()
    assert until(lambda: closed, 30)


def test_a_streams_error_reaches_the_reader_after_its_items():
    def stream():
        yield "first"
        raise KeyError("injected")

    seen = []
    with pytest.raises(KeyError, match="injected"):
        seen.extend(filter(None, merged([stream()])))
    assert seen == ["first"]
