from playwright.sync_api import expect

from tests import papers
from tests.browser import Visitor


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
