from types import SimpleNamespace

import pytest

from engine.core import courtesy
from engine.service.batch import batch


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only in a pause, or when the test moves it."""
    clock = SimpleNamespace(now=0.0, paused=0.0, monotonic=lambda: clock.now)

    def sleep(seconds):
        clock.now += seconds
        clock.paused += seconds

    clock.sleep = sleep
    monkeypatch.setattr(courtesy, "time", clock)
    monkeypatch.setattr(courtesy, "_writing_until", 0.0)
    monkeypatch.setattr(courtesy, "_thread", SimpleNamespace())
    return clock


def test_a_loop_keeps_a_third_of_the_time_while_a_reply_is_written(clock):
    with courtesy.writing():
        for _ in courtesy.giving_way(range(10_000)):
            clock.now += 0.0001
    assert clock.paused == pytest.approx(2.0, rel=0.05)


def test_a_loop_does_not_pause_once_the_reply_is_over(clock):
    with courtesy.writing():
        clock.now += 1
    clock.now += 1
    assert list(courtesy.giving_way("abc")) == ["a", "b", "c"]
    assert clock.paused == 0


def test_a_chat_is_given_way_to_and_a_batch_is_not(rig, monkeypatch):
    monkeypatch.setattr(courtesy, "_writing_until", 0.0)
    list(batch(rig.service, ["Hello"], "one", {"max_new_tokens": 2}))
    assert courtesy._writing_until == 0
    list(rig.service.stream("Hello", "one", {"max_new_tokens": 2}))
    assert courtesy._writing_until > 0
