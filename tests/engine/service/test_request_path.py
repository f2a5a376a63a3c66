"""Chat, comparisons, batches and documents all wait, refuse and fall back in the same way."""

from unittest.mock import patch

import bitsandbytes
import pytest

from engine.core.errors import AdapterError, QuantizationError
from engine.core.request import Event
from engine.service.batch import batch
from engine.service.compare import compare
from engine.worker.models.weights import LoadedBase
from finswap.documents.answer import ask
from finswap.documents.shelf import Shelf
from tests.rig import Rig

GREEDY = {"temperature": 0, "max_new_tokens": 12, "require_adapter": True}


def chat(service, model):
    return service.stream("Hello", model, GREEDY)


def comparison(service, model):
    return (replies[0] for replies in compare(service, "Hello", [model, "one"], GREEDY))


def rows(service, model):
    return (reply for _, reply in batch(service, ["Hello", "Hi"], model, GREEDY))


def question(service, model):
    index = Shelf().open(None, "Sales grew.", [])[0]
    return (answer.reply for answer in ask(service, index, "Why?", model, GREEDY))


KINDS = [chat, comparison, rows, question]


@pytest.mark.parametrize("kind", [chat, rows, question])
def test_with_no_model_named_a_request_waits_for_the_default(rig, kind):
    replies = kind(rig.service, None)
    assert [next(replies).activity for _ in range(2)] == ["Starting", "Starting"]
    assert rig.requests == []
    rig.service.start(lambda entry: rig.service.load(entry, rig.engine.place))
    *_, last = replies
    assert (last.model, last.finish_reason) == ("one", "length")


@pytest.mark.parametrize("kind", KINDS)
def test_a_request_counts_once_while_it_is_under_way(rig, kind):
    counts = [rig.service.status()["queue"] for _ in kind(rig.service, "one/a")]
    assert (counts[0], set(counts[2:]), rig.service.status()["queue"]) == (0, {1}, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_pending_adapter_that_is_required_takes_no_gpu(rig, kind):
    with pytest.raises(AdapterError, match="required, and is pending"):
        list(kind(rig.service, "one/pending"))
    assert (rig.requests, rig.service.status()["queue"]) == ([], 0)


@pytest.mark.slow
@pytest.mark.xdist_group("nf4")
@pytest.mark.parametrize("kind", KINDS)
def test_a_failing_nf4_kernel_costs_one_more_call(rig, zoo, cache, kind):
    *_, expected = kind(rig.service, "one/a")
    nf4 = Rig(zoo.catalog, cache, precision="nf4")
    with patch.object(bitsandbytes, "matmul_4bit", side_effect=RuntimeError("no kernel")):
        *_, reply = kind(nf4.service, "one/a")
    assert (reply.text, "unquantized" in reply.notices[0]) == (expected.text, True)
    assert [request.rows[0].base.precision for request in nf4.requests] == ["nf4", "fp32"]


@pytest.mark.slow
@pytest.mark.xdist_group("nf4")
def test_a_comparison_does_not_redo_one_base_when_another_falls_back(zoo, cache):
    def check_kernel(base):
        if base.staged.repo == "two":
            raise QuantizationError("no kernel")
        base.unproven = False

    rig = Rig(zoo.catalog, cache, precision="nf4", dtype="bf16")
    with patch.object(LoadedBase, "check_kernel", check_kernel):
        *_, (first, second) = compare(rig.service, "Hello", ["one", "two"], GREEDY)
    assert [(r.precision, r.completion_tokens) for r in (first, second)] == [
        ("nf4", 12),
        ("bf16", 12),
    ]
    assert [request.rows[0].base.repo for request in rig.requests] == ["one", "two", "two"]


@pytest.mark.parametrize("kind", [chat, rows, question])
def test_a_fallback_that_fails_in_the_same_way_is_not_tried_for_ever(rig, kind):
    calls = []

    def gpu_function(request):
        calls.append(request)
        yield Event(failure=QuantizationError("injected"))

    with pytest.raises(QuantizationError, match="injected"):
        list(kind(rig.engine.service(rig.service.catalog, gpu_function), "one"))
    assert len(calls) == 2
