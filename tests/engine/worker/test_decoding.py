import json
import math

import pytest
import torch
from transformers import AutoTokenizer

from engine.core.inputs import Options
from engine.worker.sampling import Sampler
from tests import tiny


def test_a_thinking_model_gives_reasoning_and_text_apart(rig, rig_for, tmp_path):
    whole, cut = rig.ask("thinker"), rig.ask("thinker", max_new_tokens=2)
    assert (whole.reasoning, whole.text, whole.finish_reason) == ("Weigh it.", "Hold.", "stop")
    assert (cut.reasoning, cut.text, cut.finish_reason) == ("Weigh it.", "", "length")
    opens = tiny.make_reciter(tmp_path / "m", ["Hm."], template=tiny.CHATML + "<think>")
    reply = rig_for({"b": {"repo": opens}}).ask("b")
    assert (reply.reasoning, reply.text) == ("Hm.", "")


def test_a_stop_string_ends_the_reply(rig):
    reply = rig.ask("endless", stop="ck to")
    assert (reply.text, reply.finish_reason, reply.completion_tokens) == ("ti", "stop", 2)


@pytest.mark.parametrize(
    "named_in", ["nowhere", "config", "generation_config", "adapter", "catalog"]
)
def test_a_turn_ends_on_any_of_the_end_tokens(rig_for, tmp_path, named_in):
    base = tiny.make_reciter(tmp_path / "base", ["Done."], then="<|eot|>")
    adapter = tiny.make_adapter(tmp_path / "adapter", base, target_modules=["q_proj"])
    if named_in.endswith("config"):
        file = base / f"{named_in}.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"eos_token_id": [0, 3]}))
    if named_in == "adapter":
        (adapter / "tokenizer_config.json").write_text('{"eos_token": {"content": "<|eot|>"}}')
    keys = {"repo": adapter, "stop": ["<|eot|>"] if named_in == "catalog" else []}
    reply = rig_for({"b": {"repo": base, "adapters": {"a": keys}}}).ask("b/a", max_new_tokens=4)
    expected = ("Done.Done.", "length") if named_in == "nowhere" else ("Done.", "stop")
    assert (reply.text, reply.finish_reason) == expected


def test_an_end_token_and_a_seed_of_zero_are_values(rig):
    assert rig.ask("thinker").completion_tokens == 5  # the fifth has the id 0
    first, again, other = (rig.ask("one", temperature=1, seed=seed) for seed in (0, 0, 1))
    assert first.seed == 0
    assert first.text == again.text != other.text


def test_the_receipts_seed_repeats_a_reply(rig):
    first = rig.ask("one/a", temperature=1.5)
    torch.manual_seed(99)
    assert rig.ask("one/a", temperature=1.5, seed=first.seed).text == first.text


def test_extreme_temperatures_work(rig, zoo):
    greedy = zoo.expected("one", "Hello", 12)
    assert rig.ask("one", temperature=1e-9).text == greedy
    assert rig.ask("one", temperature=2, top_k=1).text == greedy
    assert rig.ask("one", temperature=2, top_k=0, seed=1).text != greedy


def test_the_repetition_penalty_is_transformers_own(rig, zoo):
    reply = rig.ask("two", repetition_penalty=2, max_new_tokens=30)
    assert reply.text == zoo.expected("two", "Hello", 30, repetition_penalty=2.0)
    assert reply.text != zoo.expected("two", "Hello", 30)


def test_sampling_follows_temperature_and_top_p():
    sample = Sampler(Options(temperature=0.5, top_p=0.9), seed=0)
    logits = torch.tensor([0.1, 0.6, 0.3]).log() / 2
    drawn = [sample(logits, []) for _ in range(1500)]
    assert drawn.count(0) == 0
    assert drawn.count(1) / 1500 == pytest.approx(2 / 3, abs=0.04)


@pytest.mark.parametrize("shape", [{}, {"family": "mistral", "sliding_window": 8}])
def test_label_scores_are_the_models_own_probabilities(rig_for, tmp_path, shape):
    base, labels = tiny.make_base(tmp_path / "b", **shape), ["up", "us", "upper", "do", "x"]
    rig = rig_for({"b": {"repo": base, "labels": labels}})
    reply = rig.ask("b", temperature=2)
    prompt, tokenizer = rig.requests[0].rows[0].prompt.tokens, AutoTokenizer.from_pretrained(base)

    def chance(text):
        tokens = tokenizer.encode(text)
        logits = tiny.plain_model(base)(torch.tensor([[*prompt, *tokens]])).logits[0].detach()
        steps = logits.log_softmax(-1)[len(prompt) - 1 :]
        return math.exp(sum(steps[n, token] for n, token in enumerate(tokens)))

    chances = {label: chance(label) for label in labels} | {"up": chance("up") - chance("upp")}
    total = sum(chances.values())
    assert reply.scores == pytest.approx(
        {k: v / total for k, v in chances.items()}, rel=1e-3, abs=0
    )
    assert reply.text == max(chances, key=chances.get)
