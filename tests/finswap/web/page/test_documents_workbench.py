"""The documents tab's overview, evidence, findings, limits and spreadsheets."""

import openpyxl
from playwright.sync_api import expect

from tests import reports
from tests.browser import Reader

IS_IN_VIEW = """(element) => {
  const box = element.getBoundingClientRect();
  const onTop = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  return box.left >= 0 && box.right <= innerWidth && element.contains(onTop);
}"""


def test_the_overview_and_its_questions_need_no_lease(context, space, outcomes, tmp_path):
    page = (reader := Reader(context, space.url)).page
    reader.try_example()
    expect(page.locator(".company > summary")).to_contain_text("Brindlemoor Tools Inc.")
    expect(page.locator(".tiles > div").first.locator("> *")).to_have_text(
        ["Revenue", "$412.6 million", "+11.2% on 2024"]
    )
    expect(page.locator(".charts figcaption b")).to_have_text(["Revenue", "Margins", "Cash flow"])
    expect(page.get_by_role("img", name="2024 $371 million, 2025 $412.6 million")).to_be_visible()
    suggestion = page.locator(".suggestions button", has_text="segments was largest")
    suggestion.click()
    expect(reader.found("h3")).to_have_text(suggestion.inner_text())
    expect(reader.found(".finding")).to_contain_text("Garden Tools")
    expect(reader.found(".series tr").first).to_have_text("Garden Tools$198.3 million")
    reader.ask("Gross margin over the last five years")
    expect(reader.found(".series tbody th")).to_have_text([*map(str, range(2021, 2026))])
    expect(reader.found(".chart circle")).to_have_count(5)
    book = openpyxl.load_workbook(reader.downloaded("Statements to Excel", tmp_path))
    assert "Balance sheet" in book.sheetnames
    assert not outcomes()


def test_the_keyboard_opens_a_pdfs_page_and_gets_back(context, site):
    page = (reader := Reader(context, site.url)).page
    reader.try_example()
    reader.ask("Gross margin over the last five years")
    (figure := reader.found(".series button").last).focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="example.pdf, page 2 of 4")).to_be_visible()
    expect(reader.evidence.get_by_role("img", name="Gross profit | 163.7")).to_be_visible()
    mark = reader.evidence.locator(".place")
    assert mark.evaluate(IS_IN_VIEW)
    gross_profit = mark.get_attribute("style")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(reader.evidence.locator("header p")).to_contain_text("Revenue: $412.6 million")
    expect(mark).not_to_have_attribute("style", gross_profit)
    reader.press("Next page")
    expect(mark).to_have_count(0)
    expect(reader.evidence.locator("h2")).to_have_text("example.pdf, page 3 of 4")
    page.keyboard.press("Escape")
    expect(figure).to_be_focused()


def test_a_quote_opens_its_page_and_a_question_can_be_limited(context, site, release):
    page = (reader := Reader(context, site.url, release)).page
    reader.choose("Citer", "#reader")
    reader.ask("What was revenue?")
    reader.look(reader.found(".checks .cite"))
    expect(reader.evidence.locator(".place")).to_have_count(1)
    expect(reader.evidence.locator("mark")).to_have_text("Revenue rose to $412.6 million in 2025")
    reader.press("Close")
    page.get_by_label("Pages", exact=True).first.fill("9")
    reader.question.fill("What is on the cover?")
    reader.press("Ask")
    expect(reader.note).to_contain_text("page")
    expect(reader.question).to_have_value("What is on the cover?")
    page.get_by_label("Pages", exact=True).first.fill("1")
    reader.ask("What is on the cover?")
    expect(reader.found(".passage cite")).to_have_text(["release.pdf, page 1"])
    expect(reader.found(".closest")).to_contain_text("A cover.")


def test_a_question_can_be_limited_to_a_section(context, site):
    reader = Reader(context, site.url)
    reader.choose("Citer", "#reader")
    reader.pasted.fill("# Ships\n\nThe fleet grew.\n\n# Planes\n\nThe fleet shrank.")
    reader.page.get_by_label("Look in").select_option("Planes")
    reader.ask("What did the fleet do?")
    expect(reader.found(".about")).to_contain_text("Planes")
    expect(reader.found(".passage")).to_contain_text(["shrank"])
    expect(reader.page.locator("#findings")).not_to_contain_text("grew")


def test_the_sections_of_several_files_say_whose_they_are(context, site, tmp_path):
    (tern := tmp_path / "tern.md").write_text("# Chair's view\n\nGood.\n\n# Ships\n\nMore.")
    (auk := tmp_path / "auk.md").write_text("# CHAIR'S VIEW\n\nBad.\n\n# Planes\n\nFewer.")
    sections = Reader(context, site.url, tern, auk).page.get_by_label("Look in")
    expect(sections.locator("option")).to_have_text(
        ["Every section", "Chair's view", "Ships", "Planes"]
    )
    labels = sections.locator("optgroup").evaluate_all("(all) => all.map(({ label }) => label)")
    assert labels == ["In several files", "tern.md", "auk.md"]


def test_on_a_phone_a_table_keeps_its_columns_and_its_mark_is_in_view(context, site, tmp_path):
    (file := tmp_path / "tern.html").write_text(reports.html(sketch=reports.QUARTERLY))
    (annual := tmp_path / "annual.html").write_text(reports.html(year=2024))
    page = (reader := Reader(context, site.url, file, annual)).page
    page.set_viewport_size({"width": 390, "height": 800})
    reader.ask("What was net income for the six months ended June 30, 2024?")
    page.get_by_text("The charts’ figures").click()
    assert page.locator("#overview .wide").evaluate("(rows) => rows.scrollWidth > rows.clientWidth")
    assert page.locator("#bench").bounding_box()["width"] <= 390
    reader.look(reader.found(".figure button"))
    mark, row = reader.evidence.locator("mark"), reader.evidence.locator("tr.holds")
    expect(mark).to_have_text("$ 95")
    assert mark.evaluate(IS_IN_VIEW)
    assert row.get_by_role("rowheader", name="Net income").evaluate(IS_IN_VIEW)
    lefts = "(row) => [...row.cells].map((cell) => Math.round(cell.getBoundingClientRect().left))"
    assert row.evaluate(lefts) == reader.evidence.locator("thead tr").last.evaluate(lefts)


def test_two_files_of_one_name_each_open_their_own_evidence(context, site, filings):
    reader = Reader(context, site.url)
    for file in filings:
        (folder := file.with_suffix("")).mkdir()
        reader.upload(file.rename(folder / "report.html"))
    expect(reader.page.locator(".company h2")).to_have_text(["Tern Media Inc.", "Auk Foods Inc."])
    reader.ask("What was Auk Foods' revenue in 2025?")
    reader.look(reader.found(".figure button"))
    expect(reader.evidence.locator("mark")).to_have_text("$ 800.0")


def test_a_stopped_grid_gives_what_is_finished_and_goes_on_after_a_reload(
    context, space, filings, tmp_path, held_leases
):
    page = (reader := Reader(context, space.url, *filings)).page
    cells, progress = page.locator("#grid td"), page.locator("#grid .progress")
    page.locator("#grid summary").click()
    reader.press("Run the grid")
    expect(progress).to_have_text("There is no question. Put one on each line.")
    page.get_by_label("One question a line").fill("What was revenue?\nWho does the board thank?")
    reader.press("Run the grid")
    expect(progress).to_contain_text("2 of 4 cells")
    expect(progress).to_contain_text("Waiting for a GPU")
    reader.press("Stop the grid")
    expect(progress).to_have_text("2 of 4 cells · Stopped. Run it again to do the rest")
    sheet = openpyxl.load_workbook(reader.downloaded("Download the grid", tmp_path)).active
    assert ("What was revenue?", 500_000_000, 800_000_000) in [*sheet.values]
    reader.reload()
    expect(cells).to_contain_text(["$500 million", "$800 million", "Not done yet", "Not done yet"])
    reader.look(cells.nth(1).locator("button"))
    expect(reader.evidence.locator("mark")).to_have_text("$ 800.0")
    reader.press("Close")
    held_leases(9)
    reader.press("Run the grid")
    expect(progress).to_have_text("4 of 4 cells")
