import itertools
from collections import deque

import pytest
import torch

from engine.core.errors import AdapterError, RequestError
from engine.service.batch import batch
from engine.service.compare import compare
from engine.worker import labels
from tests import tiny

GREEDY = {"temperature": 0, "max_new_tokens": 12}
TEXTS = ["Hello there", "Hello", "Hi", "Hello", "A long prompt. " * 45, "€"]


def compared(rig, models, options=GREEDY, text="Hello"):
    return deque(compare(rig.service, text, models, options), 1)[0]


def batched(rig, texts, model, options=GREEDY):
    replies = {n: reply for n, reply in batch(rig.service, texts, model, options) if n is not None}
    return [replies[n] for n in range(len(texts))]


def test_each_compared_reply_equals_its_solo_reply_with_one_call_for_each_base(rig, zoo):
    models = ["one/a", "two/a", "one", "one/dora"]
    steps = list(compare(rig.service, "Hello", models, GREEDY))
    assert [reply.text for reply in steps[-1]] == [zoo.expected(m, "Hello", 12) for m in models]
    assert [len(request.rows) for request in rig.requests] == [3, 1]
    assert any(s[0].text and s[2].text and not s[0].finish_reason for s in steps)  # side by side


def test_the_base_gets_its_adapters_prompt_and_seed(rig):
    adapter, base = compared(rig, ["one/mood", "one"], {})
    first, second = rig.requests[0].rows
    assert (first.prompt, first.seed) == (second.prompt, second.seed)
    assert (base.adapter, base.notices) == (None, ("Given the prompt of one/mood.",))
    (shift,) = adapter.shifts
    assert shift.base == pytest.approx(base.scores[adapter.text], abs=1e-4)


def test_shifts_are_the_two_models_own_probabilities(rig, zoo):
    reply, bare = compared(rig, ["one/a", "one"])
    prompt = torch.tensor([rig.requests[0].rows[0].prompt.tokens])
    adapted = tiny.plain_model(*zoo.folders("one/a"))
    tokens = adapted.generate(prompt, max_new_tokens=12, do_sample=False)
    for side, model in (("adapter", adapted), ("base", tiny.plain_model(*zoo.folders("one")))):
        chances = model(tokens).logits[0, -13:-1].softmax(-1)[range(12), tokens[0, -12:]]
        assert [getattr(s, side) for s in reply.shifts] == pytest.approx(chances.tolist(), rel=1e-3)
    assert ("".join(shift.text for shift in reply.shifts), bare.shifts) == (reply.text, None)


def test_bad_comparisons_and_batches_take_no_gpu_time(rig):
    for models in (["one"], ["one"] * 5, "one", ["one", "nope"]):
        with pytest.raises(RequestError):
            compared(rig, models)
    for inputs in ([], "text", [1], ["x"] * 50_001):
        with pytest.raises(RequestError):
            batched(rig, inputs, "one")
    with pytest.raises(AdapterError, match="pending"):
        compared(rig, ["two", "one/pending"])
    with pytest.raises(AdapterError, match="pending"):
        batched(rig, ["x"], "one/pending")
    assert rig.requests == []


@pytest.mark.parametrize("model", ["one/a", "one/dora", "two/a"])
def test_a_batch_equals_plain_generate(rig, zoo, model):
    assert [r.text for r in batched(rig, TEXTS, model)] == [
        zoo.expected(model, t, 12) for t in TEXTS
    ]


def test_a_model_that_cannot_branch_still_runs_a_batch(rig_for, tmp_path):
    base = tiny.make_base(tmp_path / "b", "mistral", sliding_window=8)
    replies = batched(rig_for({"b": {"repo": base}}), TEXTS[:3], "b")
    assert [reply.text for reply in replies] == [tiny.oracle(base, None, t, 12) for t in TEXTS[:3]]


def test_rows_share_passes_and_their_prefix_and_get_their_solo_scores(rig, passes):
    texts = [f"{n} up" for n in range(20)]
    replies = batched(rig, texts, "one/mood")
    assert len(passes()) <= 5  # the prefix; then two packs, each with its rows and its labels
    assert sum(passes()) < sum(reply.prompt_tokens for reply in replies) * 0.7
    for text, reply in zip(texts, replies, strict=True):
        assert reply.scores == pytest.approx(rig.ask("one/mood", text).scores, abs=1e-4)


def test_an_empty_or_over_long_row_is_marked_and_the_others_go_on(rig):
    empty, long, good = batched(rig, [" ", "x" * 5000, "Hello"], "one/mood")
    assert ("empty" in empty.error, "too long" in long.error) == (True, True)
    assert (good.error, good.finish_reason) == (None, "stop")


@pytest.mark.parametrize(("form", "most", "stems"), [("{}{}", 5, 11), ("{}_{}_x", 8, 176)])
def test_many_labels_take_few_passes_and_skipping_unlikely_ones_changes_little(
    rig_for, tmp_path, passes, monkeypatch, form, most, stems
):
    names = [form.format(*name) for name in itertools.product("abcdefghijk", "mnopqrs")]
    keys = {"repo": tiny.make_base(tmp_path / "b", initializer_range=0.6), "labels": names}
    monkeypatch.setattr(labels, "FEW_STEMS", 0)
    quick = (rig := rig_for({"b": keys})).ask("b")
    assert len(passes()) <= most
    fed = sum(passes()) - quick.prompt_tokens
    monkeypatch.setattr(labels, "FEW_STEMS", 99)
    full = rig.ask("b")
    assert 0 < fed < stems
    assert (quick.text, len(quick.scores)) == (full.text, 77)
    assert quick.scores == pytest.approx(full.scores, abs=5e-3)
