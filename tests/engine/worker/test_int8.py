"""int8 on ONNX Runtime, against plain PEFT: in fp32, and with the same rounding."""

from dataclasses import replace
from functools import partial

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.request import Prompt
from engine.platform import int8_format
from engine.service.batch import batch
from engine.staging import int8_copy
from engine.worker.models.int8 import Products
from engine.worker.models.onnx_sequence import OnnxModel, OnnxSequence
from engine.worker.models.weights import LoadedBase
from engine.worker.tree import Tree
from tests import tiny
from tests.rig import MODELS, Rig, loaded, sampled

LONG = "Sales rose. Costs fell. " * 14
NOISE = 0.1  # of the logits' size. Rounding moves them by half of that, and a mistake by far more
TIE_NOISE = 0.02  # with the same rounding: one tie that falls the other way gives up to half of it
GRAPH_FAMILIES = ("llama3", "qwen2", "qwen3", "yarn")
GENERAL_KINDS = ("one/dora", "one/saved-head", "one/on-embeddings")


def assert_near(logits, expected, noise=NOISE):
    assert ((logits - expected).norm(dim=-1) / expected.norm(dim=-1)).mean() < noise


def plain_logits(folders, tokens):
    with torch.no_grad():
        return tiny.plain_model(*folders)(torch.tensor([tokens])).logits[0]


def rounded_product(matrix, bias, x):
    """A linear layer in plain torch, with its weights and inputs rounded as `int8_format` says."""
    rows = x.reshape(-1, x.shape[-1])
    quiet = int8_format.mixed(rows.index_fill(1, matrix.loud, 0))
    step = quiet.abs().amax(1, keepdim=True).clamp(min=1e-20) / int8_format.PEAK
    y = (quiet / step).round() @ matrix.weights.float() * step * matrix.scales
    y += rows[:, matrix.loud] @ matrix.loud_weights
    return (y if bias is None else y + bias).view(*x.shape[:-1], -1)


def rounded_logits(folders, tokens, int8_folder):
    model = tiny.AutoModelForCausalLM.from_pretrained(folders[0])
    for name, matrix in int8_format.load(int8_folder).items():
        layer = model.get_submodule(name)
        layer.forward = partial(rounded_product, matrix, layer.bias)
    with torch.no_grad():
        return tiny.PeftModel.from_pretrained(model, folders[1])(torch.tensor([tokens])).logits[0]


def start(base, adapter, capacity):
    return base.start(adapter, Prompt((), capacity, capacity, frozenset()), False)


@pytest.fixture
def int8(zoo, cache):
    return lambda **machine: Rig(zoo.catalog, cache, precision="int8", **machine)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_each_family_takes_its_path_and_is_fp32_but_for_rounding(rig_for, tmp_path, family):
    folders = tiny.make_family(tmp_path, family)
    rig = rig_for({"b": {"repo": folders[0], "adapters": {"a": {"repo": folders[1]}}}})
    rig.ask("b/a", LONG[:60], max_new_tokens=1)
    row = rig.requests[-1].rows[0]
    tokens = list(row.prompt.tokens)
    int8_copy.write(tiny.AutoModelForCausalLM.from_pretrained(folders[0]), tokens, tmp_path)
    base = LoadedBase(replace(row.base, precision="int8", int8_folder=tmp_path), "cpu")
    sequence, expected = start(base, row.adapter, 100), plain_logits(folders, tokens)
    assert isinstance(sequence, OnnxSequence) == (family in GRAPH_FAMILIES)
    parts = [tokens[:40], tokens[40:60], *([token] for token in tokens[60:])]
    logits = torch.cat([sequence.feed(part, len(part)) for part in parts])
    rounded = rounded_logits(folders, tokens, tmp_path)
    for rows in (slice(40), slice(40, 60), slice(60, None)):
        assert_near(logits[rows], expected[rows])
        assert_near(logits[rows], rounded[rows], TIE_NOISE)


@pytest.mark.parametrize("inputs", [64, 72, 960])
def test_a_product_is_the_rounded_one_to_five_digits(inputs):
    torch.manual_seed(0)
    x = torch.randn(21, inputs) * torch.randn(inputs).exp()
    x[0] = 0
    matrix = int8_format.round_weights(torch.randn(40, inputs), x.square().sum(0))
    y, expected = Products([matrix]).multiply(x, matrix), rounded_product(matrix, None, x)
    agree = (y - expected).norm(dim=1) <= 1e-5 * expected.norm(dim=1)
    assert agree[0]
    assert (~agree).sum() <= 2  # a tie in a row can fall the other way


@pytest.mark.slow
def test_each_kind_of_adapter_takes_its_path_and_stays_near_fp32(int8, zoo):
    rig = int8(speculation=False)
    for model in MODELS:
        with sampled() as seen:
            assert rig.ask(model, max_new_tokens=8).precision == "int8"
        row = rig.requests[-1].rows[0]
        tokens = [*row.prompt.tokens, *(int(logits.argmax()) for logits in seen[:-1])]
        assert_near(torch.stack(seen), plain_logits(zoo.folders(model), tokens)[-len(seen) :])
        assert isinstance(loaded(rig).select(row.adapter), OnnxModel) != (model in GENERAL_KINDS)


@pytest.mark.slow
def test_adapters_share_one_copy_of_the_weights_and_leave_each_other_alone(int8):
    rig, models = int8(prefix_cache_bytes=0), ["one", "one/a", "one/b", "one/rslora"]
    rounds = []
    for _ in range(2):
        with sampled() as seen:
            texts = {rig.ask(model).text for model in models}
        rounds.append(torch.stack(seen))
    assert torch.equal(*rounds)
    assert len(texts) == len(models)
    base = loaded(rig)
    assert {view.base for view in base._views.values()} == {base._pass}
    assert base._products.memory_bytes == 0
    first = rig.ask("one/dora").text  # which widens all but the head
    assert base._products.memory_bytes == base._bare.lm_head.matrix.memory_bytes
    rig.ask("one/on-embeddings")
    assert base._products.memory_bytes == base._pass.memory_bytes
    assert rig.ask("one/dora").text == first


@pytest.mark.slow
@pytest.mark.parametrize("length", [333, 334, 335, 174])  # 1 past a block, and 1 past a part
def test_a_seed_repeats_whatever_is_cached_and_after_a_restart(int8, length):
    def ask(rig):
        with sampled() as seen:
            reply = rig.ask("one/a", LONG[:length], temperature=1, seed=0)
        return reply.cached_tokens, torch.stack(seen)

    rig, other = int8(), int8()
    other.ask("one/a", LONG[:50])
    counts, logits = zip(ask(rig), ask(other), ask(rig), strict=True)
    assert 0 == counts[0] < counts[1] < counts[2]
    assert all(torch.equal(logits[0], again) for again in logits[1:])


@pytest.mark.slow
@settings(max_examples=20)
@given(
    trunk=st.sampled_from([[], [9, 8, 7]]),
    calls=st.lists(
        st.lists(st.lists(st.integers(5, 7), min_size=1, max_size=4), min_size=1, max_size=4),
        min_size=1,
        max_size=3,
    ),
)
def test_branches_see_only_their_own_ancestors(int8, zoo, trunk, calls):
    (rig := int8()).ask("two/a", max_new_tokens=1)
    sequence = start(loaded(rig), rig.requests[-1].rows[0].adapter, 5)  # which they outgrow
    if trunk:
        sequence.feed(trunk)
    tree, folders = Tree(sequence), zoo.folders("two/a")
    for paths in calls:
        expected = [plain_logits(folders, trunk + path)[-1] for path in paths]
        assert_near(tree.logits(paths), torch.stack(expected))
    sequence.rewind(len(trunk))
    assert_near(sequence.feed([5, 6], 2), plain_logits(folders, [*trunk, 5, 6])[-2:])


@pytest.mark.slow
def test_labels_in_a_packed_batch_get_the_chances_of_fp32(int8, rig):
    texts = ["Acme soars", "Costs fell", "A quiet day for the shares"]
    scores = {
        n: reply.scores for n, reply in batch(int8().service, texts, "one/mood") if n is not None
    }
    for number, text in enumerate(texts):
        expected = rig.ask("one/mood", text).scores
        logs = [[chances[label] for label in expected] for chances in (scores[number], expected)]
        torch.testing.assert_close(*torch.tensor(logs).log(), atol=0.5, rtol=0)


@pytest.mark.slow
def test_speculation_and_grammars_work(int8, passes):
    rig = int8()
    assert rig.ask("endless", max_new_tokens=101).text == "tick tock " * 50 + "tick "
    assert len(passes()) < 60
    assert rig.ask("one/a", grammar='start: "buy" | "sell"').text in ("buy", "sell")
    assert isinstance(loaded(rig).select(None), OnnxModel)
