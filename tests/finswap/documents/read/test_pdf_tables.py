"""Tables in PDFs, read by where their words stand."""

import io

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from finswap.documents.facts.filing import read_filing
from finswap.documents.read.pdf import pdf_content, pdf_pages

LEFT, RIGHTS, STEP = 60, (330, 400, 470, 540), 14


class Sheet:
    """Draws lines from the top down. `482^1` has a footnote mark."""

    def __init__(self, font="Helvetica", turn=0, rotation=0):
        self.file, self.font, self.turn = io.BytesIO(), font, turn
        self.canvas = Canvas(self.file, pagesize=(800, 800))
        self.canvas.setPageRotation(rotation)
        self.begin()

    def begin(self):
        self.y = 760
        self.canvas.translate(400, 400)
        self.canvas.rotate(self.turn)
        self.canvas.translate(-400, -400)

    def put(self, x, text, align=0, rise=0):
        """`align` is the share of the text that is left of `x`."""
        text, _, mark = text.partition("^")
        width = stringWidth(text, self.font, 9)
        self.canvas.setFont(self.font, 9)
        self.canvas.drawString(x - align * width, self.y + rise, text)
        self.canvas.setFont(self.font, 6)
        self.canvas.drawString(x + (1 - align) * width, self.y + rise + 3.5, mark)
        return self

    def row(self, label="", *cells, indent=0, rights=RIGHTS, step=STEP):
        self.put(LEFT + indent, label)
        for right, cell in zip(rights, cells, strict=False):
            self.put(right, cell, align=1)
        self.y -= step
        return self

    def rows(self, *rows, **settings):
        for row in rows:
            self.row(*row.split("|"), **settings)
        return self

    def turn_page(self):
        self.canvas.showPage()
        self.begin()
        return self

    def data(self):
        self.canvas.save()
        return self.file.getvalue()

    def read(self):
        return pdf_content("a.pdf", self.data())


def shown(grid):
    """Each row with bars between its columns. A cell's text is in each column that it spans."""
    lines = []
    for row in grid.rows:
        cells = {c.column + n: c.text for c in row.cells for n in range(c.span)}
        lines.append("|".join(cells.get(column, "") for column in range(max(cells) + 1)))
    return lines


def only_table(sheet):
    (grid,) = sheet.read().grids
    return shown(grid)


INCOME = ["|2025|2024", "Revenue|3,905|3,611", "Costs|(3,423)|(3,156)", "Profit|482|455"]


def test_a_figure_is_in_the_column_that_it_stands_under():
    rows = ["|2025|2024|2023", "Sales|900|800|700", "Impairment|||64", "Fines|7", "||—|3"]
    content = Sheet().rows(*rows).read()
    assert shown(content.grids[0]) == rows
    assert content.pages[0].split("\n")[1:4] == [
        "Sales 900 800 700",
        "Impairment |  |  | 64",
        "Fines | 7 |  |",
    ]


def test_text_that_is_drawn_column_by_column_reads_in_rows():
    sheet = Sheet().row("Alder Joinery Ltd")
    for column, x in enumerate((LEFT, *RIGHTS[:2])):
        for number, row in enumerate(INCOME):
            sheet.put(x, row.split("|")[column], align=bool(column), rise=-STEP * number)
    content = sheet.read()
    assert (shown(content.grids[0]), content.grids[0].above) == (INCOME, ["Alder Joinery Ltd"])
    assert content.pages[0].split("\n")[1:3] == ["2025 2024", "Revenue 3,905 3,611"]


def test_a_footnote_mark_joins_no_figure_and_no_label():
    sheet = Sheet().rows("|2025^3|2024", "Revenue^(a)|3,905|3,611^1,2", "Profit^4|482^1|(455)^(2)")
    content = sheet.row().row("The dividend for the year that has just ended was $1.35^2").read()
    assert shown(content.grids[0]) == ["|2025|2024", "Revenue|3,905|3,611", "Profit|482|(455)"]
    assert content.pages[0].split("\n")[2:] == [
        "Profit 482 (455)",
        "The dividend for the year that has just ended was $1.35 (2)",
    ]


def test_signs_that_stand_apart_are_joined_to_their_figure():
    sheet = Sheet().row("", "2025", "2024")
    sheet.put(275, "$").put(332, ")").put(345, "$").row("Net loss", "(1,044", "984")
    sheet.put(333, "%").put(403, ")%").row("Margin", "7.5", "(2.1")
    sheet.put(275, "$").put(345, "$").row("Dividends", "—", "n/a")
    assert only_table(sheet)[1:] == [
        "Net loss|$(1,044)|$984",
        "Margin|7.5%|(2.1)%",
        "Dividends|$—|$n/a",
    ]


def test_a_dash_that_is_set_beside_its_column_is_in_it():
    sheet = Sheet().rows("|2025|2024", "Sales|900|800", "Costs|70|60")
    sheet.put(295, "-").put(401, "-").row("Fines")
    assert only_table(sheet)[-1] == "Fines|-|-"


@pytest.mark.parametrize("leader", ["." * 40, " ." * 25, "…" * 9])
def test_dot_leaders_are_dropped(leader):
    rows = [row.replace("|", f"{leader}|", 1) for row in INCOME[1:]]
    assert only_table(Sheet().rows(INCOME[0], *rows)) == INCOME


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman", "Courier"])
def test_figures_that_are_grouped_by_spaces_stay_whole(font):
    rows = ["|2025|2024", "Net sales|1 234 567|987 654", "Net result|-12 400,5|310", "Staff|9|120"]
    content = Sheet(font).rows(*rows).read()
    assert shown(content.grids[0]) == rows
    assert "Net sales | 1 234 567 | 987 654" in content.pages[0]


@pytest.mark.parametrize(("x", "align"), [(350, 0.5), (290, 0), (400, 1)])
def test_a_heading_spans_its_years_however_it_is_aligned(x, align):
    sheet = (
        Sheet().put(x, "Three Months Ended", align).put(x + 140, "Six Months Ended", align).row()
    )
    sheet.put(x, "June 30,", align).put(x + 140, "June 30,", align).row()
    sheet.rows("|2025|2024|2025|2024", "Sales|1,200|1,100|2,300|2,150", "Costs|9|8|17|15")
    assert only_table(sheet)[:2] == [
        "|Three Months Ended|Three Months Ended|Six Months Ended|Six Months Ended",
        "|June 30,|June 30,|June 30,|June 30,",
    ]


def test_a_narrow_heading_spans_three_years_but_not_their_change():
    sheet = Sheet().put(390, "Fiscal", 0.5).row()
    sheet.rows("|2025|2024|2023|Change", "Sales|1,200|1,100|900|9%", "Costs|9|8|7|13%")
    assert only_table(sheet)[0] == "|Fiscal|Fiscal|Fiscal"


def test_a_heading_that_wraps_keeps_to_its_column_and_reads_as_one():
    rows = ["|July 2,", "|2025|Dec. 31, 2024", "Cash|2,632|416", "Stock|90|80"]
    content = Sheet().rows(*rows).read()
    assert shown(content.grids[0]) == rows
    assert content.pages[0].startswith("July 2, 2025 Dec. 31, 2024\n")


def test_a_wrapped_label_is_one_row_and_a_section_heading_is_its_own():
    sheet = Sheet().rows("|2025|2024", "Current assets:", "Cash|5|6", "EQUITY")
    sheet.rows("Income attributable to", "Tern Media Inc.|7|8")
    sheet.rows("Proceeds from the sale of plant", "and equipment, net of the", "costs of sale|1|2")
    sheet.rows("Gain on the sale of a long-|3|4", "term investment", "Other items")
    sheet.row("Common stock, 900 shares", step=5).row("", "9", "9", step=5).row("Issued")
    assert only_table(sheet.row("Total", "25", "29"))[1:] == [
        "Current assets:",
        "Cash|5|6",
        "EQUITY",
        "Income attributable to Tern Media Inc.|7|8",
        "Proceeds from the sale of plant and equipment, net of the costs of sale|1|2",
        "Gain on the sale of a long-term investment|3|4",
        "Other items",
        "Common stock, 900 shares Issued|9|9",
        "Total|25|29",
    ]


def test_figures_in_a_label_stay_in_it():
    sheet = Sheet().rows("|2025|2024", "Debtors, less allowances of $95 and $103|700|650")
    sheet.rows("Hedges, net of tax of $12 and", "$(190)|30|20", "Notes due 2030|5|5")
    assert only_table(sheet)[1:] == [
        "Debtors, less allowances of $95 and $103|700|650",
        "Hedges, net of tax of $12 and $(190)|30|20",
        "Notes due 2030|5|5",
    ]


def test_rows_keep_their_indents_and_figures_their_boxes():
    sheet = Sheet().rows(*INCOME[:2]).row("Of which rent", "40", "30", indent=12)
    _, outer, inner = sheet.read().grids[0].rows
    left, bottom, right, top = inner.cells[1].box
    assert inner.indent - outer.indent == 12
    assert (round(left), round(right), bottom < 760 - 2 * STEP < top) == (320, 330, True)


def test_accounts_with_a_column_of_notes():
    rows = ["||2025|2024", "|Note|£'000|£'000", "Turnover|3|8,120|7,433", "Costs||(5,002)|(4,870)"]
    rows += ["Interest|7, 8|(12)|(9)", "Tax|9(a)|(600)|(510)", "||2,506|2,044"]
    assert only_table(Sheet().rows(*rows)) == rows


def test_accounts_with_an_inner_and_an_outer_column_for_each_year():
    rows = ["|£|£|£|£", "Fixed assets||9,000||8,000", "Stock|150||730", "Cash|420||75"]
    rows += ["|570||805", "Net assets||9,570||8,805"]
    sheet = Sheet().put(358, "2025", 0.5).put(498, "2024", 0.5).row().rows(*rows)
    assert only_table(sheet) == ["|2025|2025|2024|2024", *rows]


def test_figures_that_look_like_years_are_figures():
    rows = ["|2025|2024", "Sales|5400|5100", "Rent|2040|1985", "Wages|2010|990"]
    assert only_table(Sheet().rows(*rows)) == rows


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_turned_page_reads_as_an_upright_one(turn, rotation):
    sheet = Sheet(turn=turn, rotation=rotation).row("Income statement").rows(*INCOME)
    (grid,) = sheet.read().grids
    assert (grid.above, shown(grid)) == (["Income statement"], INCOME)
    assert all(0 < edge < 800 for edge in grid.rows[1].cells[1].box)


def test_two_statements_on_a_page_are_two_tables():
    balance = ["|2025|2024", "Cash|18|12", "Stock|9|8"]
    sheet = Sheet().rows("Income statement", "(in millions)", *INCOME, "Balance sheet", *balance)
    assert [(grid.above, shown(grid)) for grid in sheet.read().grids] == [
        (["Income statement", "(in millions)"], INCOME),
        (["Balance sheet"], balance),
    ]


def test_a_table_takes_nothing_from_the_prose_beside_it():
    rows = [
        INCOME[0],
        *(f"Sales in region {letter}|1,20{n}|90{n}" for n, letter in enumerate("ABCDEFG")),
    ]
    sheet = Sheet().rows(*rows, rights=(280, 350))
    for number in range(9):
        sheet.put(420, "and so the prose runs on in a column of its own", rise=STEP * number)
    assert only_table(sheet) == rows


def broken(*overleaf, rights=RIGHTS):
    sheet = Sheet().rows("Table of Contents", "Income statement", *INCOME[:3]).row()
    sheet.put(300, "41").turn_page().row("Table of Contents").rows(*overleaf, rights=rights)
    return sheet.row().put(300, "42").read()


@pytest.mark.parametrize("repeated", [[], [INCOME[0]], ["Income statement (continued)", INCOME[0]]])
@pytest.mark.parametrize("rights", [RIGHTS, (350, 420)], ids=["in line", "shifted"])
def test_a_table_goes_on_over_a_page_break(repeated, rights):
    (grid,) = broken(*repeated, INCOME[3], rights=rights).grids
    assert (shown(grid), [row.page for row in grid.rows]) == (INCOME, [1, 1, 1, 2])


@pytest.mark.parametrize("start", [["Statement of cash flows", INCOME[0]], ["|2023|2022"]])
def test_another_title_or_other_headings_overleaf_begin_another_table(start):
    first, second = broken(*start, "Receipts|5|6").grids
    assert (shown(first), shown(second)) == (INCOME[:3], [start[-1], "Receipts|5|6"])


@pytest.mark.parametrize("left_behind", [2, 3])
def test_a_title_or_headings_may_be_left_on_the_page_before(left_behind):
    lines = ["Income statement", "(in millions)", *INCOME]
    sheet = Sheet().rows(*lines[:left_behind]).put(300, "7").turn_page().rows(*lines[left_behind:])
    (grid,) = sheet.read().grids
    assert (grid.above, shown(grid)) == (lines[:2], INCOME)


def test_a_row_that_a_page_break_cut_is_read_once():
    sheet = Sheet().rows(*INCOME[:2], "C t|3 423|3 156)").turn_page().rows(*INCOME[2:])
    content = sheet.read()
    assert shown(content.grids[0]) == INCOME
    assert content.pages[0] == "2025 2024\nRevenue 3,905 3,611"


def test_a_footer_is_no_row():
    sheet = Sheet().rows(*INCOME).row().row("Tern Media 2025 Annual Report", "", "56")
    assert only_table(sheet) == INCOME


def test_a_running_foot_with_its_page_number_is_no_title_of_the_table_overleaf():
    sheet = Sheet()
    for page, title in enumerate(["Costs", "Sales", "Staff", "Loans"], 1):
        sheet.row(f"{title} by region").rows("|2025|2024", "North|310|290", "South|120|140")
        sheet.y = 40
        sheet.row("Tern Media accounts", "", str(page)).turn_page()
    grids = pdf_content("a.pdf", sheet.data()).grids
    assert [grid.above for grid in grids[1:3]] == [["Sales by region"], ["Staff by region"]]


def test_prose_makes_no_table_and_keeps_its_text():
    lines = ["Revenue rose by 4% to $412.6 million in 2025, from 371", "in 2024. Staff grew by 12"]
    assert not Sheet().rows(*lines).read().grids
    assert pdf_pages("a.pdf", Sheet().rows(*lines).data()) == ["\n".join(lines)]


def test_a_typed_table_is_read_through_its_rules():
    lines = ["           2025      2024", "Revenue   3,905     3,611", "          -----     -----"]
    lines += ["Fines                  64", "          =====     ====="]
    assert only_table(Sheet("Courier").rows(*lines)) == [*INCOME[:2], "Fines||64"]


def test_columns_that_are_one_space_apart_are_counted():
    assert only_table(Sheet().rows(*(row.replace("|", " ") for row in INCOME))) == INCOME


def test_a_numbered_list_is_no_table():
    sheet = Sheet()
    for number in ("1.1", "1.2", "1.3"):
        sheet.put(100, "“Board” means the directors").row(number)
    assert not sheet.read().grids


def test_the_same_headings_for_another_period_begin_another_table():
    first, second = ["Year 2025|Gross|Tax", "Hedges|9|2"], ["Year 2024|Gross|Tax", "Hedges|7|1"]
    grids = Sheet().rows(*first).turn_page().rows(*second).read().grids
    assert [shown(grid) for grid in grids] == [first, second]


def test_a_day_that_wraps_below_its_month_is_a_heading():
    sheet = Sheet().rows("|September|September", "|30|30", "|2025|2024", "Sales|412|371")
    (grid,) = sheet.read().grids
    assert [row.cells[-1].text for row in grid.rows] == ["September 30", "2024", "371"]


def test_a_day_may_wrap_onto_a_line_with_other_headings():
    head = "||||Quarter to June", "(In millions)||Year to June 30||30", "|2025|2024|2025|2024"
    facts = read_filing(Sheet().rows(*head, "Sales|412|371|98|91", "Tax|9|8|3|2").read()).facts
    read = [(fact.value / 10**6, fact.period.months) for fact in facts[:4]]
    assert read == [(412, 12), (371, 12), (98, 3), (91, 3)]


def test_a_sparse_page_that_is_drawn_letter_by_letter_reads_in_lines():
    sheet = Sheet()
    for text in ("Tern Media Inc.", "Annual report", "Accounts", "Sales", "Costs", "Profit") * 2:
        for at, letter in enumerate(text):
            sheet.put(LEFT + stringWidth(text[:at], sheet.font, 9), letter)
        sheet.y -= 9
    assert pdf_pages("a.pdf", sheet.data())[0].splitlines()[0] == "Tern Media Inc."


def test_small_figures_under_months_are_no_days():
    rows = ["|May|June", "Staff|30|31", "Sales|412|371"]
    assert [shown(grid) for grid in Sheet().rows(*rows).read().grids] == [rows]
