"""Requests that share the device: who goes first, and what memory they may take."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

import pytest

from engine.core.staged import StagedBase
from engine.service.batch import batch
from engine.worker import packing, turns
from engine.worker.models.lean import LeanModel
from engine.worker.seats import MAX_SEATS, Seat, Seats
from tests.apps import until
from tests.rig import read_some

LONG = {"temperature": 0, "max_new_tokens": 16000}
A, B = (StagedBase(name, "1", Path(), "fp32", "fp32", 400) for name in "ab")


def long_batch(rig):
    return batch(rig.service, [f"Row {n}" for n in range(32)], "endless", LONG)


def long_reply(rig):
    return rig.stream("endless", **LONG)


@pytest.mark.parametrize(
    ("long_work", "count"), [(long_batch, 1), (long_reply, 1), (long_batch, 24)]
)
def test_a_chat_is_answered_in_the_middle_of_long_work(rig, zoo, passes, long_work, count):
    enough = threading.Event()

    def work():
        with closing(long_work(rig)) as steps:
            return any(enough.is_set() for _ in steps)

    with ThreadPoolExecutor(count + 1) as pool:
        try:
            others = [pool.submit(work) for _ in range(count)]
            until(lambda: len(rig.requests) == count and len(passes()) > 3)
            reply = pool.submit(rig.ask, "one/a").result(120)
        finally:
            enough.set()
    assert reply.text == zoo.expected("one/a", "Hello", 12)
    assert all(other.result() for other in others)  # none had reached its end


def test_a_reader_who_pauses_holds_up_nobody_and_loses_nothing(rig, zoo):
    read_some(paused := rig.stream("one/a"), 3)
    assert rig.ask("one/b").text == zoo.expected("one/b", "Hello", 12)
    assert list(paused)[-1].text == zoo.expected("one/a", "Hello", 12)


class Bench:
    """Runs `Turns` against a clock that only steps move."""

    def __init__(self):
        self.now, self.turns, self.claims = 0.0, turns.Turns(), {}

    def run(self, step_seconds, steps):
        """Returns who took each step."""
        order = ""
        for _ in range(steps):
            for claim in self.claims.values():
                claim.present_until = float("inf")
            name = next(name for name, c in self.claims.items() if c is self.turns._next())
            assert self.turns.take(self.claims[name])
            self.now += step_seconds[name]
            self.turns.give_back()
            order += name
        return order


@pytest.fixture
def bench():
    bench = Bench()
    with patch.object(turns, "time") as clock:
        clock.monotonic = lambda: bench.now
        yield bench


def test_a_newcomer_goes_first_and_then_time_is_shared_evenly_whatever_a_step_takes(bench):
    seconds = {"b": 0.5, "c": 0.02}
    with bench.turns.claim() as bench.claims["b"]:
        bench.run(seconds, 3)
        with bench.turns.claim(turns.HEAD_START_SECONDS) as bench.claims["c"]:
            assert bench.run(seconds, 45) == "c" * 45
            order = bench.run(seconds, 2600)
    assert order.count("b") * 0.5 == pytest.approx(order.count("c") * 0.02, rel=0.05)


def test_a_stream_of_newcomers_does_not_starve_long_work(bench):
    order = ""
    with bench.turns.claim() as bench.claims["b"]:
        for _ in range(50):
            with bench.turns.claim(turns.HEAD_START_SECONDS) as bench.claims["c"]:
                order += bench.run({"b": 0.1, "c": 0.1}, 5)
    assert order.count("b") > len(order) / 4


def test_leaving_never_waits_for_anothers_step():
    device, done = turns.Turns(), []
    with device.claim() as claim:
        assert device.take(claim)
        device.between_steps(lambda: done.append("tidied"))
        assert done == []
        device.give_back()
    assert done == ["tidied"]


@pytest.mark.parametrize(
    ("line", "seated"),
    [
        ([{"batched": True}, {"batched": True}, {}], [True, False, True]),
        (
            [{"bases": {A}}, {"bases": {A}}, {"bases": {B}}, {"bases": {A}}],
            [True, True, False, False],
        ),
        ([{"cache_bytes": 9999}, {"cache_bytes": 60}, {"cache_bytes": 60}], [True, True, False]),
        ([{}] * (MAX_SEATS + 1), [True] * MAX_SEATS + [False]),
        ([{}, {"alone": True}], [True, False]),
    ],
)
def test_who_is_seated_together(line, seated):
    seats = Seats(weights_bytes=600)
    with ExitStack() as stack:
        granted = [stack.enter_context(seats.ticket(Seat(**needs))) for needs in line]
        assert [event.is_set() for event in granted] == seated


def test_a_seat_is_sized_as_the_cache_really_is(rig):
    rig.ask("two")
    (loaded,) = rig.engine._loaded.values()
    assert loaded.staged.token_bytes == loaded.select(None).new_cache(1).nbytes


def test_long_rows_keep_a_batchs_cache_within_its_limit(rig):
    options = {"temperature": 0, "max_new_tokens": 512}
    with patch.object(
        LeanModel, "new_cache", autospec=True, side_effect=LeanModel.new_cache
    ) as new:
        replies = dict(batch(rig.service, [f"Row {n}" for n in range(12)], "endless", options))
    assert {replies[n].text for n in range(12)} == {"tick tock " * 256}
    assert max(call.args[1] for call in new.call_args_list) < packing.PACK_SLOTS["cpu"] + 320


@pytest.mark.parametrize("model", ["one/a", "one/dora"])
def test_a_row_that_has_to_rest_writes_just_what_it_would_alone(rig, monkeypatch, model):
    monkeypatch.setitem(packing.PACK_SLOTS, "cpu", 140)
    texts, options = [f"Row {n}" for n in range(5)], {"temperature": 1, "seed": 3}
    options["max_new_tokens"] = 40
    replies = dict(batch(rig.service, texts, model, options))
    assert [replies[n].text for n in range(5)] == [rig.ask(model, t, **options).text for t in texts]
