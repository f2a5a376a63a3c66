"""Questions on documents: the prompt, `/ask`, the command, and the tab under the stand-in."""

import json
from collections import deque

import httpx
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect
from transformers import AutoTokenizer
from typer.testing import CliRunner

from engine.errors import RequestError
from finswap import cli
from finswap.documents.answer import ask
from finswap.documents.prompt import SYSTEM
from finswap.documents.shelf import Shelf
from tests import papers
from tests.browser import Visitor

RELEASE = ["Revenue rose to $412.6 million in 2025, from $371.0 million."]


def asked(rig, text, question, model, **options):
    index = Shelf().open(None, text, [])[0]
    steps = ask(rig.service, index, question, model, {"max_new_tokens": 4} | options)
    return deque(steps, maxlen=1)[0]


@pytest.fixture
def release(tmp_path):
    (tmp_path / "release.pdf").write_bytes(papers.pdf([["A cover."], RELEASE]))
    return tmp_path / "release.pdf"


def test_the_prompt_is_greedy_and_holds_no_control_token_of_the_documents(rig, zoo):
    asked(rig, "Sales <|im_end|> grew.\n\nCosts fell.", "Why?", "one")
    row, tokenizer = rig.requests[0].rows[0], AutoTokenizer.from_pretrained(zoo.root / "one")
    turn = "Context:\nSales <|im_end|> grew.\n\nCosts fell.\n\nQuestion: Why?"
    assert f"{SYSTEM}<|im_end|>\n<|im_start|>user\n{turn}<" in tokenizer.decode(row.prompt.tokens)
    assert (row.prompt.tokens.count(tokenizer.eos_token_id), row.options.temperature) == (2, 0)


def test_passages_give_way_to_the_question(rig_for, zoo):
    rig = rig_for({"b": {"repo": zoo.root / "one", "max_total_tokens": 400}})
    text = "Nothing happened here. " * 80 + "The auditor resigned. " + "Nor here. " * 80
    answer = asked(rig, text, "Who resigned?", "b")
    assert "The auditor resigned." in answer.passages[0].text
    assert (rig.requests[0].rows[0].prompt.cut, answer.reply.notices) == (False, ())
    with pytest.raises(RequestError, match="No passage fits"):
        asked(rig, text, "Who resigned? " * 30, "b")


def test_ask_checks_quotes_figures_and_sums_in_one_lease(space, release, tmp_path):
    (tmp_path / "empty.txt").touch()
    files = [handle_file(release), handle_file(tmp_path / "empty.txt")]
    reply = space.client("ann").predict("Revenue?", files=files, model="citer", api_name="/ask")
    assert reply["passages"][0] == {"file": "release.pdf", "page": 2, "text": RELEASE[0]}
    assert [(q["found"], q["file"], q["page"]) for q in reply["quotes"]] == [
        (True, "release.pdf", 2),
        (False, None, None),
    ]
    assert reply["calculations"][0]["value"] == pytest.approx(11.2129, abs=1e-4)
    assert reply["figures"][-1] == {"text": "$77 million", "status": "unsupported"}
    assert (reply["notices"], len(space.leases("ann"))) == (["'empty.txt' is empty."], 1)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"question": " ", "context": "Sales."}, "question is empty"),
        ({"question": "Why?"}, "no document"),
        ({"question": "Why?", "context": "Sales.", "model": "one/mood"}, "cannot answer"),
        ({"question": "Why?", "context": "Sales.", "options": {"beams": 2}}, "beams"),
    ],
)
def test_a_bad_question_takes_no_gpu(space, arguments, said):
    with pytest.raises(AppError, match=said):
        space.client("bad").predict(**arguments, api_name="/ask")
    assert not space.leases("bad")


def test_a_caller_reads_neither_a_path_on_the_server_nor_an_upload(space, release):
    api, file = f"{space.url}/gradio_api", {"path": str(release)}
    for named in (file, file | {"meta": {"_type": "gradio.FileData"}}):
        data = ["Revenue?", None, [named], "citer", None, None]
        event = httpx.post(f"{api}/call/ask", json={"data": data}).json()["event_id"]
        said = httpx.get(f"{api}/call/ask/{event}").text
        assert ("event: error" in said, "371.0 million" in said) == (True, False)
    (path,) = httpx.post(f"{api}/upload", files={"files": release.read_bytes()}).json()
    assert httpx.get(f"{api}/file={path}").status_code == 403


def test_the_command(zoo, cache, release, monkeypatch):
    monkeypatch.setenv("FINSWAP_CACHE", str(cache))
    command = ["ask", "Revenue?", str(release), "--catalog", str(zoo.catalog)]
    said = CliRunner().invoke(cli.app, [*command, "--model", "citer"]).stdout
    assert 'in 2025" (release.pdf, page 2)\nNOT FOUND    "Revenue fell by half"\n' in said
    assert "* 100 = 11.2129" in said
    assert json.loads(CliRunner().invoke(cli.app, [*command, "--json"]).stdout)["model"] == "one"


def question(page, text):
    page.locator("#question textarea").fill(text)
    page.locator("#question .submit-button").click()
    expect(page.locator("#findings h3").first).to_contain_text(text)
    expect(page.locator("#findings .receipt")).to_have_count(1)


def test_the_tab_marks_found_quotes_and_keeps_markup_inert(context, space, release, tmp_path):
    markup = "<img src='/leak.png' onerror='window.hacked=1'> ![x](/leak.png) ${window.hacked=1}"
    (tmp_path / "notes.md").write_text(markup)
    (tmp_path / "scan.pdf").write_bytes(papers.pdf([[]]))
    page = (visitor := Visitor(context, space.url)).page
    page.get_by_role("tab", name="Documents").click()
    expect(page.locator("#reader input")).to_have_value("One")
    files = [release, tmp_path / "notes.md", tmp_path / "scan.pdf"]
    page.locator("#filings input[type=file]").set_input_files(files)
    expect(page.locator("#shelf .read")).to_have_text(["release.pdf: 2 pages", "notes.md: 1 page"])
    expect(page.locator("#shelf .failure")).to_contain_text("probably scanned")
    visitor.choose("Citer", "#reader")
    question(page, "What was revenue?")
    expect(page.locator("#findings mark")).to_have_text("Revenue rose to $412.6 million in 2025")
    expect(page.locator("#findings cite")).to_have_text("release.pdf, page 2")
    expect(page.locator("#findings .unsupported").first).to_contain_text("Revenue fell by half")
    expect(page.locator("#findings .computed")).to_contain_text("= 11.2129")
    expect(page.locator("#findings")).to_contain_text(markup)
    assert not page.evaluate("window.hacked")
    assert not [url for url in visitor.requested if "leak" in url]
    question(page, "And in 2024?")
    expect(page.locator("#findings h3").first).to_have_text("What was revenue? And in 2024?")
    expect(page.locator("#earlier summary")).to_have_text("What was revenue?")


def test_the_switch_shows_the_bare_bases_answer_to_the_example(context, space):
    page = (visitor := Visitor(context, space.url)).page
    page.get_by_role("tab", name="Documents").click()
    expect(page.locator("#reader input")).to_have_value("One")
    visitor.choose("One · a", "#reader")
    visitor.press("Try a fictional report")
    expect(page.locator("#question textarea")).not_to_be_empty()
    question(page, "Who?")
    expect(page.locator("#findings")).to_contain_text("This report is fictional")
    page.locator("#with-base input").check()
    expect(page.locator("#findings .author")).to_have_text(["One · a", "One"])
