"""Replies under a grammar, against an oracle that uses neither llguidance nor our decoding."""

import json
import re
from collections import deque
from itertools import product

import pytest
import torch
from transformers import AutoTokenizer

from engine.core.errors import GenerationError, RequestError
from engine.core.inputs import MAX_GRAMMAR_CHARACTERS
from engine.service.batch import batch
from engine.service.compare import compare
from engine.worker.sampling import LONGEST_FORCED_RUN
from engine.worker.speculation import LONGEST_DRAFT
from tests import tiny
from tests.apps import generate
from tests.rig import Rig

GRAMMAR = """
start: term (" / " term)?
term: ("revenue" | "rent" | "costs €") "[20" /[12][0-9]/ "]"
"""
TERMS = [f"{item}[{year}]" for item in ("revenue", "rent", "costs €") for year in range(2010, 2030)]
SENTENCES = {*TERMS, *(f"{a} / {b}" for a, b in product(TERMS, TERMS))}
ASKED = {"grammar": GRAMMAR, "max_new_tokens": 60, "temperature": 0}


def oracle(base, adapter, text, sentences=SENTENCES):
    """Plain `generate()`, kept to the beginnings of a list of sentences."""
    tokenizer = AutoTokenizer.from_pretrained(base)
    chat = [{"role": "user", "content": text}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
    start = prompt["input_ids"].shape[1]
    paths = [[*tokens, 0] for tokens in tokenizer(list(sentences))["input_ids"]]

    def allowed(_, tokens):
        reply = tokens[start:].tolist()
        return list({path[len(reply)] for path in paths if path[: len(reply)] == reply})

    tokens = tiny.plain_model(base, adapter).generate(
        **prompt, max_new_tokens=60, do_sample=False, prefix_allowed_tokens_fn=allowed
    )
    return tokenizer.decode(tokens[0, start:], skip_special_tokens=True)


def replies_of(steps):
    return [reply for _, reply in sorted((n, r) for n, r in steps if n is not None)]


@pytest.mark.parametrize("model", ["one", "one/a", "one/dora", "two/a"])
def test_greedy_replies_equal_the_oracle_on_every_path(zoo, cache, model):
    texts = ["Hello", "rent[2012] / rent[2011]", "What is the margin?"]
    expected = [(oracle(*zoo.folders(model), text), "stop") for text in texts]
    for machine in ({"speculation": False}, {"cuda_graphs": True}, {}):
        rig = Rig(zoo.catalog, cache, **machine)
        alone = [rig.ask(model, text, **ASKED) for text in texts]
        assert [(reply.text, reply.finish_reason) for reply in alone] == expected
    packed = replies_of(batch(rig.service, texts, model, ASKED))
    assert [(reply.text, reply.finish_reason) for reply in packed] == expected


@pytest.mark.parametrize("model", ["one/a", "one/dora"])
def test_a_seed_gives_one_sentence_with_speculation_without_it_and_in_a_batch(zoo, cache, model):
    plain, quick = (Rig(zoo.catalog, cache, speculation=on) for on in (False, True))
    question, seen = "revenue[2019] / revenue[2018], rent[2019] / rent[2018]", set()
    for seed in range(8):
        options = ASKED | {"temperature": 3, "seed": seed, "repetition_penalty": 1.2}
        replies = [rig.ask(model, question, **options) for rig in (plain, quick)]
        replies.append(replies_of(batch(quick.service, [question, "Hi"], model, options))[0])
        assert len({(reply.text, reply.completion_tokens) for reply in replies}) == 1
        seen.add(replies[0].text)
    assert len(seen) > 4
    assert seen <= SENTENCES


def test_a_windowed_model_whose_cache_cannot_be_rewound_follows_a_grammar(rig_for, tmp_path):
    base = tiny.make_base(tmp_path / "base", "mistral", sliding_window=8)
    assert rig_for({"b": {"repo": base}}).ask("b", **ASKED).text == oracle(base, None, "Hello")


def test_a_comparison_follows_the_grammar_and_scores_every_token(rig, zoo):
    tuned, bare = deque(compare(rig.service, "Hello", ["one/a", "one"], ASKED), maxlen=1)[0]
    assert tuned.text == oracle(*zoo.folders("one/a"), "Hello")
    assert bare.text == oracle(*zoo.folders("one"), "Hello")
    assert "".join(shift.text for shift in tuned.shifts) == tuned.text


@pytest.mark.parametrize("model", ["one/a", "one/dora"])
def test_only_a_choice_costs_a_pass(rig, passes, model):
    options = ASKED | {"grammar": 'start: /[a-z]/ " is worth " /[0-9]/ " euros"'}
    reply = rig.ask(model, **options)
    assert re.fullmatch(r"[a-z] is worth \d euros", reply.text)
    assert (reply.finish_reason, passes()) == ("stop", [reply.prompt_tokens, 11])
    replies_of(batch(rig.service, ["Up", "Down"], model, options))
    assert passes()[-1] == 22


def test_without_speculation_the_end_still_costs_no_pass(zoo, cache, passes):
    rig = Rig(zoo.catalog, cache, speculation=False)
    reply = rig.ask("one", grammar="start: /[a-z]{3}/", max_new_tokens=3)
    assert (reply.finish_reason, reply.completion_tokens, len(passes())) == ("stop", 3, 3)


def test_a_long_forced_text_is_read_in_short_passes_and_may_be_cut(rig, passes):
    reply = rig.ask("one", grammar='start: "ab"{200} /[0-9]/', max_new_tokens=300)
    assert (reply.text, reply.finish_reason) == ("ab" * 150, "length")
    assert max(passes()) <= LONGEST_FORCED_RUN + LONGEST_DRAFT


def test_a_grammar_of_the_empty_text_ends_at_once(rig):
    reply = rig.ask("one", grammar='start: ""')
    assert (reply.text, reply.finish_reason) == ("", "stop")


@pytest.mark.parametrize("end", ["<|im_end|>", "<|eot|>"])
def test_any_stop_token_ends_the_reply_but_only_where_the_grammar_may_end(rig_for, tmp_path, end):
    base = tiny.make_reciter(tmp_path / "base", ["Up ", "by 12"], then=end)
    rig = rig_for({"b": {"repo": base, "stop": ["<|eot|>"]}})
    reply = rig.ask("b", grammar="start: /[A-Za-z ]+[0-9]+/")
    assert (reply.text, reply.finish_reason) == ("Up by 12", "stop")
    assert rig.ask("b", grammar="start: /[A-Za-z ]+[0-9]+[%$]/").text[:-1] == "Up by 12"


def test_no_stop_string_and_no_thought_takes_text_out_of_the_grammar(rig):
    reply = rig.ask("one", grammar='start: " a</think> b;c"', stop=";", max_new_tokens=20)
    assert (reply.text, reply.reasoning) == (" a</think> b;c", None)
    assert "no stop string" in reply.notices[0]


def test_logits_beyond_the_tokenizer_are_never_chosen(rig_for, tmp_path):
    model = tiny.make_model(vocab_size=330)
    with torch.no_grad():
        model.lm_head.weight[260:] *= 100
    model.save_pretrained(base := tmp_path / "base")
    tiny.make_tokenizer().save_pretrained(base)
    assert rig_for({"b": {"repo": base}}).ask("b", **ASKED).text == oracle(base, None, "Hello")


def test_a_token_that_the_model_lacks_is_never_fed_to_it(rig_for, tmp_path):
    base = tiny.make_base(tmp_path / "base", tokenizer=tiny.make_tokenizer(pieces=["<extra>"]))
    with pytest.raises(GenerationError, match="no token that can go on"):
        rig_for({"b": {"repo": base}}).ask("b", grammar='start: "a" <[260]> /[a-z]/')


def test_a_json_schema_gives_json_that_fits_it(rig):
    fields = {"mood": {"enum": ["up", "down"]}, "score": {"type": "integer", "minimum": 1}}
    fields["score"]["maximum"] = 5
    schema = {"type": "object", "properties": fields, "required": [*fields]}
    schema |= {"additionalProperties": False, "x-guidance": {"whitespace_flexible": False}}
    options = {"grammar": f"start: %json {json.dumps(schema)}", "max_new_tokens": 60}
    for seed in range(4):
        value = json.loads(rig.ask("one/a", temperature=2, seed=seed, **options).text)
        assert value in [{"mood": m, "score": n} for m in ("up", "down") for n in range(1, 6)]


@pytest.mark.parametrize(
    ("model", "grammar", "said"),
    [
        ("one", "start: term", r'grammar is wrong: at 1\(8\): unknown name: "term"'),
        ("one", 'start: "a', "lexer error"),
        ("one", "start: /(/", "unclosed group"),
        ("one", 'root ::= "a"', "grammar is wrong"),
        ("one", '{"grammars": [{"json_schema": {}}]}', "grammar is wrong"),
        ("one", 'start: %json {"not": {}}', "Unimplemented keys"),
        ("one", "start: start", "no text can complete it"),
        ("one", "start: <|absent|>", "unknown special token"),
        ("one", "", "option 'grammar' is wrong"),
        ("one", 'start: "\ud83d"', "option 'grammar' is wrong"),
        ("one", {"type": "object"}, "option 'grammar' is wrong"),
        pytest.param("one", " " * (MAX_GRAMMAR_CHARACTERS + 1), "100000 characters", id="huge"),
        ("one/mood", GRAMMAR, "'one/mood' answers only with its labels"),
    ],
)
def test_a_bad_grammar_is_refused_before_any_gpu_time(rig, model, grammar, said):
    options = {"grammar": grammar}
    for steps in (
        lambda: rig.service.stream("Hello", model, options),
        lambda: batch(rig.service, ["Hello"], model, options),
        lambda: compare(rig.service, "Hello", ["two", model], options),
    ):
        with pytest.raises(RequestError, match=said):
            list(steps())
    assert rig.requests == []


def test_a_grammar_with_bad_syntax_stages_nothing(rig):
    with pytest.raises(RequestError):
        rig.ask("two", grammar="start: term")
    assert rig.state("two").name == "listed"


@pytest.mark.parametrize(
    ("grammar", "said"),
    [
        ('start: /[ab]/ loop\nloop: loop "c"', "no text can complete it"),
        ('start: /[ab]/ <|im_end|> "c"', "no token that can go on"),
    ],
)
def test_a_grammar_that_fails_in_mid_reply_is_an_error(rig, zoo, grammar, said):
    with pytest.raises(GenerationError, match=f"mid-reply: .*{said}"):
        rig.ask("one", grammar=grammar)
    assert rig.ask("one").text == zoo.expected("one", "Hello", 12)


def test_a_worker_that_was_forked_before_the_grammar_came_follows_it(space, zoo):
    client = space.client("grammarian")
    generate(client, "Hello", "one", max_new_tokens=1)
    for model in ("one/a", "two/a"):
        reply = generate(client, "Hello", model, **ASKED)
        assert reply["text"] == oracle(*zoo.folders(model), "Hello")
    assert [lease.worker for lease in space.leases("grammarian")[1:]] == ["reused", "reused"]
