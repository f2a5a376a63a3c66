"""`/ask` under the ZeroGPU stand-in."""

import httpx
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from tests import papers


def asker(client, *files):
    def ask(question, **arguments):
        uploads = [*map(handle_file, files)]
        return client.predict(question, files=uploads, **arguments, api_name="/ask")

    return ask


def test_a_lookup_comes_from_the_table_and_takes_no_lease(space, filings):
    reply = asker(space.client("lou"), filings[0])("What was revenue in 2025?")
    period = "fiscal 2025 (ended December 31, 2025)"
    fact = {"label": "Net sales", "period": period, "value": 500_000_000, "unit": "USD"}
    assert reply["result"] == {
        "value": 500_000_000,
        "unit": "USD",
        "text": "$500 million",
        "formula": "revenue[2025]",
        "facts": [fact | {"file": "tern.html", "page": 2}],
    }
    assert (reply["text"].startswith("$500 million"), reply["declined"]) == (True, None)
    assert "Net sales" in reply["passages"][0]["text"]
    assert [reply[key] for key in ("model", "base", "adapter", "precision")] == [None] * 4
    assert (reply["notices"], space.leases("lou")) == (["No model ran."], [])


def test_a_follow_up_edits_the_formula_of_the_question_before(space, filings):
    ask, first = asker(space.client("flo"), filings[0]), "What was the gross margin in 2025?"
    result = ask("And a year earlier?", previous=first)["result"]
    assert (result["value"], result["formula"]) == (35, "gross_profit[2024] / revenue[2024]")
    result = ask("And net income?", previous="And a year earlier?")["result"]
    assert (result["value"], space.leases("flo")) == (80_000_000, [])


def test_an_absent_period_is_declined_with_the_nearest_row(space, filings):
    reply = asker(space.client("dee"), filings[0])("What was revenue in 2019?")
    assert (reply["result"], reply["declined"], reply["figures"]) == (None, "period", [])
    assert "no revenue for fiscal 2019" in reply["text"]
    assert ("Net sales" in reply["passages"][0]["text"], space.leases("dee")) == (True, [])


def test_with_two_companies_the_question_is_asked_back(space, filings):
    ask, question = asker(space.client("tom"), *filings), "What was revenue in 2025?"
    reply = ask(question)
    assert (reply["result"], reply["declined"]) == (None, "company")
    assert "Tern Media Inc. or Auk Foods Inc.?" in reply["text"]
    (fact,) = ask("Auk Foods", previous=question)["result"]["facts"]
    assert (fact["value"], fact["file"], space.leases("tom")) == (800_000_000, "auk.html", [])


@pytest.mark.parametrize(
    ("question", "model", "reader"),
    [
        ("What was revenue in 2025?", "citer", "citer"),
        ("Why did the board thank them?", None, "one"),
    ],
)
def test_a_named_model_and_prose_still_go_to_the_passages(space, filings, question, model, reader):
    ask = asker(space.client(f"pat-{reader}"), filings[0])
    reply = ask(question, model=model, options={"max_new_tokens": 4})
    assert (reply["model"], reply["result"], reply["declined"]) == (reader, None, None)
    assert "The board thanks the staff" in "".join(passage["text"] for passage in reply["passages"])
    assert len(space.leases(f"pat-{reader}")) == 1


def test_ask_checks_quotes_figures_and_sums_in_one_lease(space, release, tmp_path):
    (tmp_path / "empty.txt").touch()
    files = [handle_file(release), handle_file(tmp_path / "empty.txt")]
    reply = space.client("ann").predict("Revenue?", files=files, model="citer", api_name="/ask")
    assert reply["passages"][0] == {"file": "release.pdf", "page": 2, "text": papers.RELEASE[0]}
    assert [(q["found"], q["file"], q["page"]) for q in reply["quotes"]] == [
        (True, "release.pdf", 2),
        (False, None, None),
    ]
    assert reply["calculations"][0]["value"] == pytest.approx(11.2129, abs=1e-4)
    assert reply["figures"][-1] == {"text": "$77 million", "status": "unsupported"}
    assert (reply["notices"], len(space.leases("ann"))) == (["'empty.txt' is empty."], 1)


def test_a_summary_in_parts_takes_one_lease_and_a_weak_match_none(space):
    def ask(question, **arguments):
        context = "\f".join(f"# Voyage {n}\n" + "The sea was calm. " * 100 for n in "VWXYZ")
        return space.client("sue").predict(question, context, **arguments, api_name="/ask")

    reply = ask("Summarise it", model="citer", pages="2-4")
    assert reply["coverage"] == {
        "share": 1,
        "parts": 2,
        "text": "Read all of pages 2-4, in 2 parts.",
    }
    reply = ask("What is the captain's salary?", section="Voyage Z")
    assert (reply["declined"], {p["page"] for p in reply["passages"]}) == ("unsupported", {5})
    assert len(space.leases("sue")) == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"question": " ", "context": "Sales."}, "question is empty"),
        ({"question": "Why?"}, "no document"),
        ({"question": "Why?", "context": "Sales.", "model": "nobody"}, "nobody"),
        ({"question": "Why?", "context": "Sales.", "model": "one/mood"}, "cannot answer"),
        ({"question": "Why?", "context": "Sales.", "options": {"beams": 2}}, "beams"),
        ({"question": "Why?", "context": "Sales.", "pages": "2"}, "no page 2"),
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
