"""What the documents tab keeps, and what it says when it cannot."""

import json
from pathlib import Path

import openpyxl
from playwright.sync_api import expect

from tests import reports
from tests.browser import Reader

MARKUP = "<img src=leak onerror='window.hacked=1'>"
FILL_STORAGE = """() => {
  for (let size = 2 ** 22; size >= 1; size /= 2) {
    try { localStorage.setItem(`filler${size}`, "x".repeat(size)); } catch {}
  }
}"""


def store(reader, entries):
    script = "(entries) => Object.assign(localStorage, entries)"
    reader.page.evaluate(script, {f"finswap.answer.{id}": text for id, text in entries.items()})


def test_a_reload_keeps_every_answer_the_files_and_the_draft(context, site, filings, tmp_path):
    reader = Reader(context, site.url, filings[0])
    reader.ask("What was revenue in 2025?")
    (first,) = reader.stored()
    older = {
        f"{n:016}": first | {"id": f"{n:016}", "asked_at": f"2020-01-{n:02}T00:00:00Z"}
        for n in range(1, 12)
    }
    store(reader, {id: json.dumps(entry) for id, entry in older.items()})
    reader.ask("And a year earlier?")
    reader.pasted.fill("The harbour was busy.")
    reader.question.fill("And net income?")
    reader.reload()
    expect(reader.found(".figure")).to_have_text("$400 million")
    expect(reader.earlier.locator(".gist")).to_have_text(["$500 million"] * 12)
    expect(reader.files.locator(".read")).to_have_text(
        ["tern.html: 2 pages", "Pasted text: 1 page"]
    )
    expect(reader.question).to_have_value("And net income?")
    reader.question.press("Enter")
    expect(reader.found(".figure")).to_have_text("$80 million")  # still a year earlier

    text = reader.downloaded("Export Markdown", tmp_path).read_text()
    assert text.count("\n## ") == text.count("Receipt: No model ran.") == 14
    assert text.rstrip().endswith("| tern.html, page 2 |\n\nReceipt: No model ran.")
    book = openpyxl.load_workbook(reader.downloaded("Export Excel", tmp_path))
    assert [*book["Answers"].values][-1][:3] == (14, "And net income?", 80_000_000)


def test_clearing_and_deleting_can_be_undone_after_a_reload(context, site, filings):
    reader = Reader(context, site.url, filings[0])
    reader.ask("What was revenue in 2025?")
    reader.ask("What was net income in 2025?")
    before, other_tab = reader.stored(), Reader(context, site.url)
    expect(other_tab.found(".figure")).to_have_text("$120 million")
    reader.press("Delete the answer to: What was net income")
    for tab in (reader, other_tab):
        expect(tab.found(".figure")).to_have_text("$500 million")
    reader.press("Clear")
    expect(reader.note).to_have_text("2 answers deleted.")
    assert not reader.stored()
    reader.reload()
    reader.press("Undo")
    expect(reader.found(".figure")).to_have_text("$120 million")
    assert reader.stored() == before


def test_full_storage_is_said_and_costs_no_answer(context, site, filings, tmp_path):
    reader = Reader(context, site.url, filings[0])
    reader.ask("What was the gross margin in 2025?")
    reader.page.evaluate(FILL_STORAGE)
    reader.ask("What was net income in 2025?")
    warning = reader.page.locator("#asking .storage")
    expect(warning).to_contain_text("a reload would lose 1 answer")
    assert "$120 million" in reader.downloaded("Export Markdown", tmp_path).read_text()
    reader.earlier.click()
    reader.press("Delete the answer to: What was the gross margin")
    expect(warning).to_be_hidden()
    assert [entry["question"] for entry in reader.stored()] == ["What was net income in 2025?"]


def test_what_is_stored_stays_text_and_what_is_damaged_costs_only_itself(context, site, filings):
    reader = Reader(context, site.url, filings[0])
    reader.ask("What was revenue in 2025?")
    (entry,) = reader.stored()
    marked = json.dumps(entry)
    for text in ("What was revenue in 2025?", "$500 million", "tern.html", "Net sales"):
        marked = marked.replace(text, MARKUP)
    later = json.dumps(entry | {"version": 2, "asked_at": "2020-01-01T00:00:00Z"})
    store(reader, {entry["id"]: marked, "later": later, "cut": marked[:50], "odd": "[1]"})
    reader.reload()
    expect(reader.found(":is(h3, .figure)")).to_have_text([MARKUP] * 2)
    expect(reader.earlier).to_have_text(["An answer that cannot be read"] * 3)
    reader.look(reader.found(".figure button"))
    expect(reader.evidence.locator("h2")).to_contain_text(MARKUP)
    assert not reader.page.evaluate("window.hacked || document.querySelector('#workbench img')")
    assert reader.page.evaluate("localStorage['finswap.answer.later']") == later


def test_a_file_that_is_gone_is_said_to_be_and_can_be_added_again(context, site, tmp_path):
    (file := tmp_path / "skua.html").write_text(reports.html(f"Skua {tmp_path.name} Inc."))
    reader = Reader(context, site.url)
    with reader.page.expect_response("**/gradio_api/upload?*") as upload:
        reader.upload(file)
    reader.ask("What was revenue in 2025?")
    Path(upload.value.json()[0]).unlink()  # as Gradio does after an hour
    reader.reload()
    expect(reader.files).to_contain_text("No longer on the server")
    expect(reader.found(".figure")).to_have_text("$1,000 million")
    reader.question.fill("And in 2024?")
    reader.press("Ask")
    expect(reader.note).to_contain_text("'skua.html' is no longer on the server")
    expect(reader.question).to_have_value("And in 2024?")
    reader.look(reader.found(".figure button"))
    expect(reader.evidence).to_contain_text("Add it again, and this will open.")
    reader.press("Close")
    reader.upload(file)
    expect(reader.files.locator(".read")).to_have_text(["skua.html: 5 pages"])
    reader.look(reader.found(".figure button"))
    expect(reader.evidence.locator("mark")).to_have_text("$ 1,000")


def test_the_example_asks_first_and_is_never_mixed_with_a_filing(context, site, filings):
    reader = Reader(context, site.url, filings[0])
    reader.pasted.fill("My own notes.")
    reader.question.fill("My own question")
    reader.press("Try a fictional report")
    asking = reader.page.get_by_role("alertdialog")
    expect(asking).to_contain_text("take the place of tern.html and your pasted text")
    reader.press("Keep mine")
    expect(reader.files).to_contain_text(["tern.html", "Pasted text"])
    expect(reader.pasted).to_have_value("My own notes.")
    reader.press("Try a fictional report")
    reader.press("Replace")
    expect(reader.files).to_have_count(1)
    expect(reader.question).to_have_value("My own question")
    reader.ask("What was revenue in 2024?")
    expect(reader.found(".figure")).to_have_text("$371 million")
    reader.upload(filings[0])
    expect(reader.files).to_have_count(1)
    expect(reader.page.locator("#shelf")).to_contain_text("The fictional report was put away")
    reader.ask("What was net income?")
    assert reader.stored()[-1]["follows"] is None  # so no follow-up can take its year from fiction
    expect(reader.earlier).to_contain_text("fictional")
    reader.press("Remove tern.html")
    reader.try_example()
    reader.pasted.fill("My own notes.")
    expect(reader.files.locator(".read")).to_have_text(["Pasted text: 1 page"])


def test_the_bare_base_joins_the_last_answer_and_reads_what_that_read(context, site):
    reader = Reader(context, site.url)
    reader.choose("One · a", "#reader")
    reader.pasted.fill("The harbour was busy.")
    reader.ask("Who?")
    (before,) = reader.stored()
    reader.pasted.fill("The airport was quiet.")
    reader.question.fill("Why?")
    reader.page.locator("#with-base input").check()
    expect(reader.found(".receipt")).to_have_count(2)
    (after,) = reader.stored()
    assert after["answers"][0] == before["answers"][0]
    assert [p["text"] for p in after["answers"][1]["passages"]] == ["The harbour was busy."]
    expect(reader.question).to_have_value("Why?")


def test_a_question_during_an_answer_waits_in_its_box(context, space, release, held_leases):
    reader = Reader(context, space.url, release)
    reader.choose("Citer", "#reader")
    reader.question.fill("Who?")
    reader.press("Ask")
    expect(reader.found(".activity")).to_contain_text("Waiting for a GPU")
    expect(reader.page.locator("#question .submit-button")).to_have_count(0)
    reader.question.fill("Why?")
    reader.question.press("Enter")
    expect(reader.note).to_have_text("An answer is being written. Wait for it, or press Stop.")
    reader.reload()
    expect(reader.found("h3")).to_have_text("Who?")
    expect(reader.found(".notice")).to_have_text("Stopped.")
    expect(reader.question).to_have_value("Why?")


def test_a_lost_server_costs_no_question(context, site, filings):
    reader = Reader(context, site.url, filings[0])
    reader.page.route("**/queue/join*", lambda route: route.fulfill(status=503, json={}))
    reader.question.fill("What was revenue in 2025?")
    reader.press("Ask")
    expect(reader.note).to_have_text("The server could not answer. Try again.")
    reader.page.unroute("**/queue/join*")
    reader.press("Ask")
    expect(reader.found(".figure")).to_have_text("$500 million")


def test_a_question_that_starts_with_same_is_a_new_one(context, site, filings):
    reader = Reader(context, site.url, filings[0])
    reader.ask("What was net income?")
    reader.ask("Same-store sales growth?")
    expect(reader.found("h3")).to_have_text("Same-store sales growth?")
    assert reader.stored()[-1]["whole"] == "Same-store sales growth?"
