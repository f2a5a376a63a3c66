"""Replies under a grammar, against an oracle that uses neither llguidance nor our decoding."""

import json
import re
import sys
from collections import deque
from itertools import product

import pytest
import torch
import yaml
from gradio_client.exceptions import AppError
from tokenizers import Tokenizer, decoders, models, normalizers
from transformers import AutoTokenizer, ByT5Tokenizer, PreTrainedTokenizerFast

from engine.core.errors import GenerationError, RequestError
from engine.core.inputs import MAX_GRAMMAR_CHARACTERS
from engine.service.batch import batch
from engine.service.compare import compare
from engine.worker.sampling import LONGEST_FORCED_RUN
from engine.worker.speculation import LONGEST_DRAFT
from tests import tiny
from tests.apps import App
from tests.rig import Rig
from tests.standin import Policy

GRAMMAR = """
start: term (" / " term)?
term: ("revenue" | "rent" | "costs €") "[20" /[12][0-9]/ "]"
"""
TERMS = [f"{item}[{year}]" for item in ("revenue", "rent", "costs €") for year in range(2010, 2030)]
SENTENCES = {*TERMS, *(f"{a} / {b}" for a, b in product(TERMS, TERMS))}
ASKED = {"grammar": GRAMMAR, "max_new_tokens": 60, "temperature": 0}
# The real app, which also logs when llguidance's tokenizer is built inside a lease.
WATCHED_APP = """
import os, runpy, spaces
from engine.platform import matchers
main, build = os.getpid(), matchers.from_tokenizer
def watched(tokenizer):
    if os.getpid() != main:
        print("Indexed in a worker", flush=True)
    return build(tokenizer)
matchers.from_tokenizer = watched
runpy.run_path("app.py", run_name="__main__")
"""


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


def test_confidence_is_the_probability_of_the_least_sure_choice(rig, zoo):
    base, adapter = zoo.folders("one/a")
    tokenizer = AutoTokenizer.from_pretrained(base)
    chat = [{"role": "user", "content": "Hello"}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
    logits = tiny.plain_model(base, adapter)(**prompt).logits[0, -1]
    expected = logits[tokenizer.convert_tokens_to_ids([*"789"])].softmax(-1).max().item()
    options = ASKED | {"grammar": 'start: /[789]/ "~"'}
    replies = [rig.ask("one/a", **options)]
    replies += replies_of(batch(rig.service, ["Hello", "Hi"], "one/a", options))[:1]
    assert [reply.confidence for reply in replies] == pytest.approx([expected] * 2, abs=1e-3)
    assert rig.ask("one/a").confidence is None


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
        pytest.param("one", " " * (MAX_GRAMMAR_CHARACTERS + 1), "50000 characters", id="huge"),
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


def test_the_deepest_grammar_within_the_limit_does_not_end_the_process(rig):
    rules = [f"a{n}: {'(' * 27}a{n + 1}{')' * 27}" for n in range(740)]
    grammar = "\n".join(["start: a0", *rules, 'a740: "deep"'])
    assert len(grammar) > 0.95 * MAX_GRAMMAR_CHARACTERS
    assert rig.ask("one", grammar=grammar).text == "deep"


def test_a_tokenizer_that_is_written_in_python_is_refused(rig_for, tmp_path):
    tokenizer = ByT5Tokenizer(chat_template=tiny.CHATML)
    base = tiny.make_base(tmp_path / "base", tokenizer=tokenizer, vocab_size=len(tokenizer))
    with pytest.raises(RequestError, match="cannot follow a grammar"):
        rig_for({"b": {"repo": base, "format": "raw"}}).ask("b", **ASKED)


def test_a_tokenizer_whose_words_carry_their_space_keeps_the_first_one(rig_for, tmp_path):
    """As Llama 2's does. Its decoder drops a space at the start of a text."""
    names = ["</s>", *(f"<0x{n:02X}>" for n in range(256)), "▁", "u", "p", "▁u", "▁up"]
    merges = [("▁", "u"), ("▁u", "p")]
    backend = Tokenizer(models.BPE({t: n for n, t in enumerate(names)}, merges, byte_fallback=True))
    backend.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    backend.decoder = decoders.Sequence([*steps, decoders.Strip(" ", left=1)])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="</s>")
    base = tiny.make_base(tmp_path / "base", tokenizer=tokenizer, vocab_size=len(names))
    rig = rig_for({"b": {"repo": base, "format": "raw"}})
    for text in (" up €5", "up up", "€ up"):
        assert rig.ask("b", grammar=f'start: "{text}"').text == text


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


@pytest.mark.slow
def test_a_space_writes_formulas_on_a_second_base_in_cold_and_warm_workers(zoo, cache, tmp_path):
    keys = yaml.safe_load(zoo.catalog.read_text()) | {"formulas": "two/a"}
    (catalog := zoo.root / "with-formulas.yaml").write_text(yaml.safe_dump(keys))
    settings = {"FINSWAP_CATALOG": catalog, "FINSWAP_CACHE": cache, "FINSWAP_PRECISION": "fp32"}
    with App(tmp_path, Policy(grace=60), [sys.executable, "-c", WATCHED_APP], **settings) as app:
        client = app.client("analyst")

        def ask(model, **options):
            job = client.submit("Hello", model, ASKED | options, api_name="/generate")
            text = job.result()["text"]
            return text, "Loading the model" in {reply["activity"] for reply in job.outputs()}

        with pytest.raises(AppError, match="unknown name"):
            ask("two/a", grammar="start: term")
        # The worker is forked here, before any grammar has been compiled.
        chat = {"grammar": None, "max_new_tokens": 12}
        assert ask(None, **chat) == (zoo.expected("one", "Hello", 12), False)
        for model in ("two/a", "one/dora"):
            assert ask(model) == (oracle(*zoo.folders(model), "Hello"), False)
        assert "Indexed in a worker" not in app.log.read_text()
        assert ask("figures")[0] in SENTENCES  # a base that this worker has never seen
        app.standin.policy = Policy(reuse="never", grace=60)
        assert ask("two/a") == (oracle(*zoo.folders("two/a"), "Hello"), False)
        assert ask("citer")[0] in SENTENCES
        assert app.log.read_text().count("Indexed in a worker") == 1
        workers = [lease.worker for lease in app.leases("analyst")]
        assert workers == ["cold", "reused", "reused", "reused", "cold", "cold"]
