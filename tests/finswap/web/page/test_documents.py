from html import escape

from playwright.sync_api import expect

from finswap.web.page.documents import EXAMPLE_QUESTION
from tests import papers
from tests.apps import until
from tests.browser import Reader

YEAR = "fiscal 2025 (ended December 31, 2025)"


def test_the_tab_marks_found_quotes_and_keeps_markup_inert(context, space, release, tmp_path):
    markup = "<img src='/leak.png' onerror='window.hacked=1'> ![x](/leak.png) ${window.hacked=1}"
    (tmp_path / "notes.md").write_text(markup)
    (tmp_path / "scan.pdf").write_bytes(papers.pdf([[]]))
    files = release, tmp_path / "notes.md", tmp_path / "scan.pdf"
    page = (reader := Reader(context, space.url, *files)).page
    expect(page.locator("#shelf .read")).to_have_text(["release.pdf: 2 pages", "notes.md: 1 page"])
    expect(page.locator("#shelf .filing").nth(1)).to_contain_text("no table of figures")
    expect(page.locator("#shelf .failure")).to_contain_text("probably scanned")
    reader.choose("Citer", "#reader")
    reader.ask("What was revenue?")
    expect(reader.found("mark")).to_have_text("Revenue rose to $412.6 million in 2025")
    expect(reader.found(".checks cite")).to_have_text("release.pdf, page 2")
    expect(reader.found(".unsupported").first).to_contain_text("Revenue fell by half")
    expect(reader.found(".computed")).to_contain_text("= 11.2129")
    expect(page.locator("#findings")).to_contain_text(markup)
    assert not page.evaluate("window.hacked")
    assert not [url for url in reader.requested if "leak" in url]
    reader.ask("And in 2024?")
    expect(reader.found("h3").first).to_have_text("What was revenue? And in 2024?")
    expect(reader.earlier.locator(".asked")).to_have_text("What was revenue?")


def test_the_switch_shows_the_bare_bases_answer_to_the_example(context, space):
    page = (reader := Reader(context, space.url)).page
    reader.choose("One · a", "#reader")
    reader.press("Try a fictional report")
    expect(page.locator("#question textarea")).not_to_be_empty()
    reader.ask("Who?")
    expect(reader.found(".about")).to_contain_text("Fictional example")
    page.locator("#with-base input").check()
    expect(reader.found(".author")).to_have_text(["One · a", "One"])


def test_the_example_leads_with_a_figure_that_no_model_wrote(context, space):
    context.set_extra_http_headers({"x-ip-token": "newcomer"})
    page = (reader := Reader(context, space.url)).page
    expect(page.locator("#reader input")).to_have_value("FinSwap chooses")
    reader.press("Try a fictional report")
    expect(page.locator("#question textarea")).to_have_value(EXAMPLE_QUESTION)
    reader.ask(EXAMPLE_QUESTION)
    expect(reader.found(".result > *")).to_contain_text(["39.7%", YEAR, "Brindlemoor Tools"])
    expect(reader.found(".formula")).to_have_text("gross_profit[2025] / revenue[2025]")
    expect(reader.found(".working")).to_have_text("= $163.7 million / $412.6 million")
    expect(reader.found(".receipt")).to_have_text("No model ran.")
    assert not space.leases("newcomer")
    page.locator("#with-base input").check()
    expect(reader.found(".receipt")).to_have_count(2)
    expect(reader.found(".author")).to_have_text("One")
    expect(reader.found(".figure")).to_have_text("39.7%")
    assert len(space.leases("newcomer")) == 1


def test_a_follow_up_edits_the_visitors_own_last_question(context, space, filings):
    reader, other = (Reader(context, space.url, filings[0]) for _ in range(2))
    expect(reader.page.locator("#shelf .filing")).to_contain_text("Tern Media Inc.")
    expect(reader.page.locator("#shelf .filing")).to_contain_text(YEAR)
    reader.ask("What was revenue in 2025?")
    expect(reader.found(".figure")).to_have_text("$500 million")
    expect(reader.found(".facts li > *")).to_have_text(
        ["Net sales", "$500 million", f"{YEAR} · tern.html, page 2"]
    )
    expect(reader.found(".rows tr").last.locator("td")).to_contain_text(["Net sales", "500", "400"])
    other.ask("What was the gross margin in 2025?")
    reader.ask("And a year earlier?")
    expect(reader.found(".figure")).to_have_text("$400 million")
    reader.ask("And net income?")
    expect(reader.found(".figure")).to_have_text("$80 million")
    reader.page.locator("#with-base input").check()
    expect(reader.found(".receipt")).to_have_count(2)
    expect(reader.found(".figure")).to_have_text("$80 million")
    expect(reader.earlier.locator(".gist")).to_have_text(["$400 million", "40.0%", "$500 million"])


def test_a_refusal_gives_its_reason_and_the_nearest_rows_but_no_figure(context, space, filings):
    reader = Reader(context, space.url, *filings)
    reader.ask("What was revenue in 2025?")
    expect(reader.found(".refusal")).to_contain_text("Tern Media Inc. or Auk Foods Inc.?")
    reader.ask("Auk Foods")
    expect(reader.found(".figure")).to_have_text("$800 million")
    reader.ask("And in 2019?")
    expect(reader.found(".refusal")).to_contain_text("There is no revenue for fiscal 2019")
    expect(reader.found("details[open] summary")).to_have_text("Nearest rows")
    expect(reader.found(".rows")).to_contain_text("800.0")
    expect(reader.found(".figure")).to_have_count(0)


def test_each_company_gets_a_figure_of_its_own(context, space, filings):
    reader = Reader(context, space.url, *filings)
    reader.ask("What was Tern Media's gross margin in 2025?")
    reader.ask("And for Tern Media and Auk Foods?")
    expect(reader.found(".figure")).to_have_text(["40.0%", "25.0%"])
    expect(reader.found(".subject")).to_contain_text(["Tern Media", "Auk Foods"])
    expect(reader.found(".facts li")).to_have_count(4)


def test_a_files_name_and_its_rows_stay_text(context, space, filings):
    tag = "<img src=leak>"
    text = filings[0].read_text().replace("of dollars)", f"of dollars) {escape(tag)}")
    (file := filings[0].with_name("a&lt;b.html")).write_text(text)
    reader = Reader(context, space.url, file)
    expect(reader.page.locator("#shelf .read")).to_have_text("a&lt;b.html: 2 pages")
    reader.ask("What was revenue in 2025?")
    expect(reader.found(".facts cite")).to_have_text("a&lt;b.html, page 2")
    expect(reader.found(".passage")).to_contain_text(tag)
    reader.look(reader.found(".facts .cite"))
    expect(reader.evidence.locator("h2")).to_have_text("a&lt;b.html, page 2 of 2")
    expect(reader.evidence.locator(".titles")).to_contain_text(tag)
    reader.press("Close")
    reader.ask("And in 2019?")
    expect(reader.found(".refusal")).to_contain_text("a&lt;b.html")
    expect(reader.page.locator("#workbench img")).to_have_count(0)
    assert not [url for url in reader.requested if "leak" in url]


def test_stop_before_any_reply_says_so_now_and_among_the_earlier_questions(
    context, space, release, outcomes, held_leases
):
    page = (reader := Reader(context, space.url, release)).page
    reader.choose("Citer", "#reader")
    page.locator("#question textarea").fill("Who?")
    reader.press("Ask")
    expect(page.locator("#findings")).to_contain_text("Waiting for a GPU")
    reader.press("Stop")
    expect(page.locator("#findings")).to_contain_text("Stopped.")
    expect(page.locator("#findings")).not_to_contain_text("Waiting")
    until(lambda: outcomes() == ["no-slot"])  # it has left ZeroGPU's queue
    held_leases(9)
    reader.ask("What was revenue?")
    expect(page.locator("#earlier")).to_contain_text("Stopped.")
    expect(page.locator("#earlier")).not_to_contain_text("Waiting")


def test_an_error_takes_the_place_of_waiting(context, space, release):
    page = (reader := Reader(context, space.url, release)).page
    reader.choose("gone", "#reader")
    page.locator("#question textarea").fill("Who?")
    reader.press("Ask")
    expect(reader.found(".failure")).to_contain_text("no-such-base")
    expect(reader.found(".activity")).to_have_count(0)


def test_the_bare_base_gets_a_fresh_token(context, space, release, outcomes, one_lease_a_token):
    reader = Reader(context, space.url, release)
    reader.choose("One · a", "#reader")
    reader.page.locator("#with-base input").check()
    reader.ask("Who?", replies=2)
    expect(reader.found(".author")).to_have_text(["One · a", "One"])
    assert outcomes() == ["ok", "token-expired", "ok"]
