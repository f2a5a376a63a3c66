"""Every fast path against the oracle: plain `generate()` with plain PEFT."""

from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import gpu
from engine.core.errors import GenerationError
from engine.core.request import Prompt
from engine.worker.models import static_step
from engine.worker.models.lean import LeanModel
from engine.worker.speculation import Drafter
from engine.worker.tree import Tree
from tests import tiny
from tests.rig import MODELS, Rig, loaded, read_some, sampled

LONG = "Sales rose. Costs fell. " * 14
LEAN = ("llama3", "qwen2", "qwen3", "yarn", "odd-sizes")


def fresh_sequence(rig, model):
    rig.ask(model, max_new_tokens=1)
    return loaded(rig).start(
        rig.requests[-1].rows[0].adapter, Prompt((), 8, 64, frozenset()), False
    )


@pytest.mark.parametrize(("speculation", "static"), [(False, False), (True, False), (True, True)])
@pytest.mark.slow
def test_greedy_replies_equal_the_oracle_cold_and_warm(zoo, cache, speculation, static):
    rig = Rig(zoo.catalog, cache, speculation=speculation, cuda_graphs=static)
    for model in MODELS:
        cold, warm = (rig.ask(model, LONG, max_new_tokens=40) for _ in range(2))
        assert cold.text == warm.text == zoo.expected(model, LONG, 40)
        assert (cold.cached_tokens, warm.cached_tokens) == (0, 352)
    assert (loaded(rig)._static is not None) == static


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_each_family_takes_its_path_and_equals_the_oracle(rig_for, tmp_path, family):
    base, adapter = tiny.make_family(tmp_path, family)
    rig = rig_for({"b": {"repo": base, "adapters": {"a": {"repo": adapter}}}})
    is_lean = family in LEAN
    for _ in range(2):
        assert rig.ask("b/a", LONG, max_new_tokens=20).text == tiny.oracle(base, adapter, LONG, 20)
    assert all(isinstance(view, LeanModel) == is_lean for view in loaded(rig)._views.values())


def test_longrope_is_served_as_far_as_it_equals_the_oracle(rig_for, tmp_path):
    factors = {"short_factor": [1.0] * 8, "long_factor": [8.0] * 8}
    rope = {"rope_type": "longrope", "rope_theta": 1e4, **factors}
    shape = {"original_max_position_embeddings": 320, "rope_parameters": rope}
    base = tiny.make_base(tmp_path / "phi", "phi3", **shape)
    rig, text = rig_for({"b": {"repo": base}}), LONG[:260]
    reply = rig.ask("b", text, max_new_tokens=41)
    assert (reply.prompt_tokens + reply.completion_tokens, reply.finish_reason) == (320, "length")
    assert reply.text == tiny.oracle(base, None, text, reply.completion_tokens)
    longer = rig.ask("b", LONG, max_new_tokens=41)
    assert longer.prompt_tokens + longer.completion_tokens <= 320
    assert "was cut" in longer.notices[0]


def test_conversations_taking_turns_each_read_only_what_is_new(rig, zoo, cache):
    cold = Rig(zoo.catalog, cache, prefix_cache_bytes=0)
    chats = [[{"role": "user", "content": f"{n} {LONG}"}] for n in range(3)]
    for turn in range(3):
        for chat in chats:
            reply = rig.ask("one/a", chat)
            assert reply.text == cold.ask("one/a", chat).text
            assert (reply.prompt_tokens - reply.cached_tokens < 80) == (turn > 0)
            chat += [
                {"role": "assistant", "content": reply.text},
                {"role": "user", "content": "So?"},
            ]
    assert len(rig.engine._prefixes._entries) <= 9


def test_the_prefix_cache_never_serves_another_precision(zoo, cache):
    rig, half = Rig(zoo.catalog, cache), Rig(zoo.catalog, cache, precision="bf16", dtype="bf16")
    half.engine = rig.engine
    assert [r.ask("one", LONG).cached_tokens for r in (rig, half, rig)] == [0, 0, 352]


def test_the_prefix_cache_stays_within_its_bytes_and_drops_the_stalest(zoo, cache):
    rig = Rig(zoo.catalog, cache, prefix_cache_bytes=400_000)  # two of these prompts
    cached = [rig.ask("one", f"{n}{LONG}").cached_tokens > 0 for n in (1, 2, 1, 3, 1, 2)]
    assert cached == [False, False, True, False, True, False]
    rig.ask("one", LONG * 5)
    assert 0 < rig.engine._prefixes.size_bytes <= 400_000


@pytest.mark.parametrize("static", [False, True])
def test_a_stop_or_an_error_inside_a_pass_changes_no_later_reply(zoo, cache, static):
    rig, forward = Rig(zoo.catalog, cache, cuda_graphs=static), LeanModel.__call__

    def spoil(self, tokens, positions, slots, cache, *rest):
        if len(tokens) > 1:
            return forward(self, tokens, positions, slots, cache, *rest)
        cache.fill_(torch.nan)
        raise RuntimeError("injected")

    replies = rig.stream("one/a", LONG)
    next(r for r in replies if r.activity == "Reading the prompt")
    next(replies)  # part of the prompt has been read
    replies.close()
    with patch.object(LeanModel, "__call__", spoil), pytest.raises(GenerationError):
        rig.ask("one/a", LONG)
    read_some(replies := rig.stream("one/a", LONG), 3)
    replies.close()
    assert rig.ask("one/a", LONG).text == zoo.expected("one/a", LONG, 12)


def test_speculation_saves_passes_when_the_reply_repeats(rig, passes):
    reply = rig.ask("endless", max_new_tokens=101)
    assert reply.text == "tick tock " * 50 + "tick "
    assert len(passes()) < 60


@pytest.mark.parametrize("model", ["one/a", "one/dora"])
def test_drafts_right_or_wrong_leave_a_sampled_reply_unchanged(zoo, cache, model):
    options = {"temperature": 1, "seed": 3, "max_new_tokens": 60, "repetition_penalty": 1.2}
    truth = []
    with patch(
        "engine.worker.text_stream.TextStream.add", lambda self, token: truth.append(token) or "."
    ):
        plain = Rig(zoo.catalog, cache, speculation=False).ask(model, **options)
        expected = truth.copy()

        def half_right(self, text, limit):
            return [*expected[len(text) - plain.prompt_tokens :][:2], 5, 6][:limit]

        truth.clear()
        with patch.object(Drafter, "draft", half_right):
            Rig(zoo.catalog, cache).ask(model, **options)
    assert truth == expected
    assert len(expected) > 20


def test_drafts_back_off_when_they_miss():
    drafter, text, drafts = Drafter(), [1, 2, 3, 4] * 3, 0
    for _ in range(100):
        if draft := drafter.draft(text, 10):
            drafter.learn(len(draft), 0)
            drafts += 1
    assert 0 < drafts < 10


@settings(max_examples=20)
@given(
    calls=st.lists(
        st.lists(st.lists(st.integers(5, 7), min_size=1, max_size=4), min_size=1, max_size=4),
        min_size=1,
        max_size=3,
    )
)
@pytest.mark.parametrize("model", ["one/a", "one/dora"])
def test_branches_see_only_their_own_ancestors(rig, zoo, model, calls):
    (trunk := fresh_sequence(rig, model)).feed([9, 8, 7])
    tree, plain = Tree(trunk), tiny.plain_model(*zoo.folders(model))
    for paths in calls:
        expected = [plain(torch.tensor([[9, 8, 7, *path]])).logits[0, -1] for path in paths]
        torch.testing.assert_close(tree.logits(paths), torch.stack(expected), atol=1e-4, rtol=1e-4)


def test_the_static_cache_is_the_size_of_the_window_not_of_the_context(zoo, cache):
    (rig := Rig(zoo.catalog, cache, cuda_graphs=True)).ask("one")
    assert loaded(rig)._static.cache.shape[2] == 4096


@pytest.mark.parametrize("capture", [lambda step, _: lambda: step() + 1e-3, lambda step, _: 1 / 0])
def test_a_capture_that_differs_or_fails_falls_back_with_a_notice(zoo, cache, capture):
    with patch.object(static_step, "capture", capture):
        reply = Rig(zoo.catalog, cache, cuda_graphs=True).ask("one/a")
    assert reply.text == zoo.expected("one/a", "Hello", 12)
    assert "without a CUDA graph" in reply.notices[0]


@pytest.mark.slow
def test_the_gpu_benchmark_runs(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(gpu, "TOKENS", 16)
    monkeypatch.setattr(gpu, "PROMPT_TOKENS", 300)
    gpu.gpu(tmp_path, rounds=1, layers=1, shape={})
    assert capsys.readouterr().out.count("stock NF4") == 3


@pytest.mark.gpu
@pytest.mark.parametrize(("precision", "dtype"), [("fp32", "fp32"), ("nf4", "fp16")])
def test_a_cuda_graph_is_captured_and_changes_no_reply(zoo, cache, precision, dtype):
    machine = {"device": "cuda", "precision": precision, "dtype": dtype, "speculation": False}
    eager, graph = (Rig(zoo.catalog, cache, cuda_graphs=on, **machine) for on in (False, True))
    for model in ("one/a", "one/rslora", "one", "two/a", "one/a"):
        with sampled() as expected:
            eager.ask(model, max_new_tokens=3)
        with sampled() as seen:
            assert graph.ask(model, max_new_tokens=3).notices == ()
        torch.testing.assert_close(seen, expected, atol=0.05, rtol=0)
