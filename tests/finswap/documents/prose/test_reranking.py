import shutil

import pytest
import torch
from huggingface_hub import constants
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification

from engine.catalog.sources import Source
from engine.core.inputs import Options
from engine.core.request import Reply
from finswap.documents.answer import answered, inquire, plan
from finswap.documents.passages import read
from finswap.documents.planning import NO_RERANKER
from finswap.documents.prompt import DECLINE
from finswap.documents.prose import reranker
from finswap.documents.search import Index
from tests.reports import ANNUAL, report

REASON = "Sales fell because of a long strike at the harbour, which began in spring."
TEXT = "\f".join([*["Sales fell, and sales fell again."] * 7, REASON, "{filler}"])
WHY = "Why did sales fall?"


@pytest.fixture
def use(rig, tmp_path, monkeypatch):
    """Names a reranker, on a machine that has never had one."""
    monkeypatch.setattr(reranker, "_ATTEMPTS", {})
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return lambda repo: setattr(rig.service.catalog, "reranker", Source(str(repo), tmp_path))


def test_padded_batches_score_as_plain_transformers_does_one_by_one(cross_encoder):
    texts = ["sales " * 9 + "because", "sales", "because", "no " * 30, "sales sales"]
    plain = AutoModelForSequenceClassification.from_pretrained(cross_encoder)
    tokenizer = Tokenizer.from_file(str(cross_encoder / "tokenizer.json"))
    pairs = (torch.tensor([tokenizer.encode("Why?", text).ids]) for text in texts)
    wanted = [plain(pair).logits.item() for pair in pairs]
    assert reranker.Reranker(cross_encoder).scores("Why?", texts) == pytest.approx(wanted, abs=1e-4)


def test_it_reads_no_more_than_its_budget_however_long_the_texts(cross_encoder):
    scores = reranker.Reranker(cross_encoder).scores("Why? " * 400, ["sales " * 900] * 100)
    assert len(scores) == reranker.BUDGET_TOKENS // reranker.PAIR_TOKENS


def test_it_lifts_a_passage_that_keywords_leave_out(answer_to, index_of, use, cross_encoder):
    index = index_of(a=TEXT)
    assert REASON not in [passage.text for passage in answer_to(index, WHY).passages]
    use(cross_encoder)
    answer = answer_to(index, WHY)
    assert (answer.passages[0].text, len(answer.passages), answer.reply.notices) == (REASON, 5, ())


def test_a_low_score_declines_only_if_a_word_is_missing_too(answer_to, index, use, cross_encoder):
    use(cross_encoder)
    assert answer_to(index, "Which supplier of paper would stop the zeppelins?").declined
    assert not answer_to(index, "Which supplier of paper would stop the presses?").declined


def test_a_declined_figure_comes_with_the_text_on_its_subject(answer_to, use, cross_encoder, rig):
    sentence = "Goodwill is not reported, because there is none."
    index = Index([report(sketch=ANNUAL.replace("The company had 1,200 employees.", sentence))])
    use(cross_encoder)
    answer = answer_to(index, "What was goodwill?")
    assert (answer.declined, answer.sentence.text, rig.requests) == ("item", sentence, [])


@pytest.mark.parametrize(("text", "sentence"), [(TEXT, REASON), ("Sales fell.", None)])
def test_a_models_refusal_comes_with_a_sentence_that_fits_well(
    rig, index_of, use, cross_encoder, text, sentence
):
    use(cross_encoder)
    model = rig.library.prepare(rig.service.catalog.find("one")).wait()
    sent = plan(rig.service, inquire(index_of(a=text), WHY), None).render(model, Options())
    answer = answered(sent, [Reply(text=DECLINE, finish_reason="stop")])
    assert (answer.declined, answer.sentence and answer.sentence.text) == ("unsupported", sentence)


@pytest.mark.parametrize(
    ("text", "model", "named", "must_quote"),
    [
        (TEXT, "one/a", False, True),
        (TEXT, "one/a", True, False),
        (TEXT, "one", False, False),
        ("Sales fell.", "one/a", False, False),
    ],
)
def test_where_it_is_sure_the_default_adapter_must_begin_with_a_quote(
    rig, index_of, use, cross_encoder, text, model, named, must_quote
):
    use(cross_encoder)
    reading = plan(rig.service, inquire(index_of(a=text), WHY), None, named)
    *_, (_, (reply,)) = read(rig.service, reading, model, Options(max_new_tokens=2))
    assert reply.text.startswith('"') == must_quote


@pytest.mark.parametrize("reason", [REASON, "Sales fell because of “Storm Éva” in C:\\Docks."])
def test_a_sentence_that_plainly_answers_is_quoted_word_for_word(
    rig, index_of, use, cross_encoder, reason
):
    use(cross_encoder)
    reading = plan(rig.service, inquire(index_of(a=TEXT.replace(REASON, reason)), WHY), None)
    *_, (_, (reply,)) = read(rig.service, reading, "one/a", Options(max_new_tokens=100))
    assert reply.text.startswith((f'"{reason}"\nAnswer: ', f'"{reason}"\nCalculation: '))


def test_it_is_fetched_once_and_then_needs_no_hub(answer_to, index_of, use, cross_encoder, hub):
    hub.repos["acme/ranker"] = cross_encoder
    use("acme/ranker")
    assert reranker.prepare(Source("acme/ranker", cross_encoder))[0].wait()
    hub.down = True
    assert answer_to(index_of(a=TEXT), WHY).passages[0].text == REASON
    assert len(hub.fetched) == 3


@pytest.mark.parametrize("fault", ["no repo", "no hub", "no folder", "corrupt", "a chat model"])
def test_search_goes_on_without_it_and_does_not_try_again(
    answer_to, index_of, use, cross_encoder, hub, zoo, tmp_path, fault
):
    broken = shutil.copytree(cross_encoder, tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"cut off")
    hub.down = fault == "no hub"
    folders = {"no folder": "./gone", "corrupt": broken, "a chat model": zoo.root / "one"}
    use(folders.get(fault, "acme/ranker"))
    index = index_of(a=TEXT)
    answer, attempts = answer_to(index, WHY), dict(reranker._ATTEMPTS)
    assert (answer.passages[0].page, answer.reply.notices) == (1, (NO_RERANKER,))
    assert answer_to(index, WHY).passages == answer.passages
    assert attempts == reranker._ATTEMPTS


def test_a_stalled_download_holds_up_no_question_and_serves_once_it_ends(
    answer_to, index_of, use, cross_encoder, hub, rig, monkeypatch
):
    monkeypatch.setattr(reranker, "DOWNLOAD_WAIT_SECONDS", 0)
    hub.repos["acme/ranker"], index = cross_encoder, index_of(a=TEXT)
    hub.flowing.clear()
    use("acme/ranker")
    assert answer_to(index, WHY).reply.notices == (NO_RERANKER,)
    hub.flowing.set()
    reranker.prepare(rig.service.catalog.reranker)[0].wait()
    assert answer_to(index, WHY).passages[0].text == REASON


def test_a_failure_is_tried_again_after_a_while(use, cross_encoder, hub, tmp_path, monkeypatch):
    source = Source("acme/ranker", tmp_path)
    assert reranker.reranker_of(source) is None
    hub.repos["acme/ranker"] = cross_encoder
    monkeypatch.setattr(reranker, "RETRY_SECONDS", 0)
    assert reranker.prepare(source)[0].wait()
