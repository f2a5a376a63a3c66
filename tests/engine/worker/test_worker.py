import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import AdapterError, GenerationError, ModelError
from engine.worker.models import weights
from tests import tiny
from tests.rig import MODELS, Rig, read_some, sampled

ONE_BASE_BYTES = 600_000


def test_the_tiny_models_can_be_told_apart(zoo):
    assert len({zoo.expected(model, "Hello", 12) for model in MODELS}) == len(MODELS)


@pytest.mark.parametrize("model", MODELS)
def test_logits_match_plain_peft(rig, zoo, model):
    with sampled() as seen:
        rig.ask(model)
    prompt = torch.tensor([rig.requests[0].rows[0].prompt.tokens])
    expected = tiny.plain_model(*zoo.folders(model))(prompt).logits[0, -1]
    torch.testing.assert_close(seen[0], expected, atol=1e-4, rtol=1e-4)


STEPS = st.tuples(
    st.sampled_from(["ask", "ask", "cancel", "fail", "wrong"]),
    st.sampled_from(MODELS),
    st.sampled_from(["Hello", "Hello there", "A long prompt. " * 30]),
)


@pytest.mark.slow
@settings(max_examples=25)
@given(
    steps=st.lists(STEPS, min_size=4, max_size=10), room=st.sampled_from([ONE_BASE_BYTES, 10**9])
)
def test_no_sequence_of_swaps_failures_and_stops_changes_a_reply(zoo, cache, steps, room):
    rig = Rig(zoo.catalog, cache, memory_bytes=room)
    for action, model, text in steps:
        if action == "cancel":
            read_some(replies := rig.stream(model, text), 2)
            replies.close()
        elif action == "fail":
            with sampled(fail_at=1), pytest.raises(GenerationError):
                rig.ask(model, text)
        elif action == "wrong":
            with pytest.raises(AdapterError):
                rig.ask("one/wrong", text)
        assert rig.ask(model, text).text == zoo.expected(model, text, 12)


def test_twenty_switches_leave_the_bare_base_identical(zoo, cache):
    rig = Rig(zoo.catalog, cache, prefix_cache_bytes=0)
    with sampled() as before:
        rig.ask("one")
    for n in range(20):
        rig.ask(MODELS[1 + n % len(tiny.KINDS)], max_new_tokens=1)
    with sampled() as after:
        rig.ask("one")
    assert all(torch.equal(a, b) for a, b in zip(before, after, strict=True))


def test_adapters_share_one_copy_of_the_base(rig, zoo):
    for model in ("one/a", "one/b", "one/dora"):
        rig.ask(model)
    (base,) = rig.engine._loaded.values()
    files = [zoo.root / "one", *(zoo.root / f"one-{kind}" for kind in ("a", "b", "dora"))]
    on_disk = sum(next(folder.glob("*.safetensors")).stat().st_size for folder in files)
    assert base.memory_bytes < on_disk


def test_the_old_base_is_freed_before_the_new_one_loads(zoo, cache, monkeypatch):
    rig, alive, load = Rig(zoo.catalog, cache, memory_bytes=ONE_BASE_BYTES), [], weights._load

    def spy(staged, device):
        assert not any(weight() is not None for weight in alive)
        model = load(staged, device)
        alive.extend(map(weakref.ref, model.parameters()))
        return model

    monkeypatch.setattr(weights, "_load", spy)
    gc.disable()
    try:
        for n in range(10):
            model = ("one/a", "two/a")[n % 2]
            if n % 3 == 0:
                read_some(replies := rig.stream(model), 2)
                replies.close()
            with sampled(fail_at=1), pytest.raises(GenerationError, match="injected"):
                rig.ask(model)
            assert rig.ask(model).text == zoo.expected(model, "Hello", 12)
    finally:
        gc.enable()


def test_the_least_recently_used_base_leaves(zoo, cache):
    rig = Rig(zoo.catalog, cache, memory_bytes=1_000_000)
    for model in ("one", "two", "one", "thinker"):
        rig.ask(model)
    assert [base.repo for base in rig.engine.loaded] == ["one", "thinker"]


def test_a_failed_load_leaves_no_stale_state(rig, zoo):
    with patch.object(
        weights.AutoModelForCausalLM, "from_pretrained", side_effect=OSError("bad disk")
    ):
        with pytest.raises(ModelError, match="bad disk"):
            rig.ask("two")
        assert (rig.engine.loaded, rig.state("two").name) == ((), "unavailable")
    assert rig.ask("one").text == zoo.expected("one", "Hello", 12)


def test_an_adapter_that_fails_while_loading_leaves_the_base_untouched(rig, zoo):
    load = weights.PeftModel.from_pretrained

    def half_way(*args, **kwargs):
        load(*args, **kwargs)
        raise RuntimeError("injected")

    rig.ask("one/b")
    with patch.object(weights.PeftModel, "from_pretrained", half_way), pytest.raises(AdapterError):
        rig.ask("one/dora")
    for model in ("one", "one/b"):
        assert rig.ask(model).text == zoo.expected(model, "Hello", 12)


def test_a_failure_on_the_third_token_frees_the_lock(rig):
    with sampled(fail_at=3), pytest.raises(GenerationError, match="injected"):
        rig.ask("endless")
    assert rig.ask("endless", max_new_tokens=3).text == "tick tock tick "


def test_closing_the_stream_ends_decoding(rig):
    with sampled() as seen:
        read_some(replies := rig.stream("endless", max_new_tokens=2000), 5)
        replies.close()
    assert len(seen) <= 7
    assert rig.service.status()["queue"] == 0
    assert rig.ask("one").finish_reason == "length"


def test_a_request_that_waits_for_memory_can_leave_the_line(zoo, cache):
    rig = Rig(zoo.catalog, cache, memory_bytes=ONE_BASE_BYTES)
    read_some(holder := rig.stream("endless", max_new_tokens=2000), 1)
    waiter = rig.stream("one")
    assert any("Waiting" in (reply.activity or "") for reply in waiter)
    assert [base.repo for base in rig.engine.loaded] == ["endless"]
    waiter.close()
    holder.close()
    assert rig.ask("one").text == zoo.expected("one", "Hello", 12)


def test_threads_each_get_their_own_reply(rig, zoo):
    expected = [zoo.expected(model, "Hello", 12) for model in MODELS * 2]
    with ThreadPoolExecutor(8) as pool:
        assert [reply.text for reply in pool.map(rig.ask, MODELS * 2)] == expected


def test_the_receipt_says_what_ran(rig):
    *streaming, last = rig.stream("one/a", seed=7)
    assert {reply.finish_reason for reply in streaming} == {None}
    assert all(last.text.startswith(reply.text) for reply in streaming)
    assert (last.model, last.base, last.adapter, last.precision) == (
        "one/a",
        "one",
        "one-a",
        "fp32",
    )
    assert (last.seed, last.prompt_tokens, last.completion_tokens) == (7, 24, 12)
    assert 0 < last.load_seconds < last.first_token_seconds < last.total_seconds
    assert all(revision.startswith("sha256:") for revision in last.revisions.values())


def test_running_out_of_memory_at_start_is_reported_and_not_called_ready(rig):
    with patch.object(weights, "_load", side_effect=torch.OutOfMemoryError("full")):
        rig.service.start(lambda entry: rig.service.load(entry, rig.engine.place))
    assert rig.service.status()["ready"] is False
    assert "OutOfMemoryError" in rig.service.status()["error"]
