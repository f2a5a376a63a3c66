"""One filing's statements as a workbook, judged from the saved file."""

import pytest
from openpyxl import load_workbook

from engine.core.errors import RequestError
from finswap.documents.read.reading import read_document
from finswap.workbooks import statements
from finswap.workbooks.statements import Statements
from tests import accounts
from tests.reports import ANNUAL, QUARTERLY, report
from tests.sheets import by_period, values

CASH = """
    Tern Media Inc.
    Quarterly report for the quarter ended June 30, 2025
    ---
    Condensed consolidated statements of cash flows
    (in thousands of dollars)
    | Three months ended June 30, | < | Six months ended June 30, | <
    | 2025 | 2024 | 2025 | 2024
    Net cash provided by operating activities | 50 | 40 | 90 | 70
    Net cash used in financing activities | (20) | (30) | (40) | (45)
    Cash at beginning of period | 120 | 90 | 100 | 75
    Cash at end of period | 150 | 100 | 150 | 100
"""
UK = """
    Auk Foods Ltd
    Balance sheet as at 31 March 2025
    | 2025 | 2024
    | £000 | £000
    Fixed assets | 900 | 800
    Current assets | |
      Stocks | 120 | 100
      Cash at bank | 380 | 200
    | 500 | 300
    Creditors: amounts falling due within one year | (210) | (150)
    Net current assets | 290 | 150
    Total assets less current liabilities | 1,190 | 950
    Creditors: amounts falling due after one year | (400) | (300)
    Net assets | 790 | 650
    Capital and reserves | |
      Share capital | 100 | 100
      Profit and loss account | 690 | 550
    Total equity | 790 | 650
"""


@pytest.fixture
def export(tmp_path):
    return lambda *documents: Statements(documents).save(tmp_path / "out.xlsx")


def sketched(sketch, name="tern.html"):
    return read_document(name, accounts.html(sketch).encode())


def flagged(path):
    """Each flagged cell's label and period, once it is seen to be marked there too."""
    workbook = load_workbook(path)
    notes = [note for note in values(path, "Notes") if note[0] == "Does not add up"]
    cells = [workbook[sheet][place] for _, sheet, place, _ in notes]
    assert all("Does not add up" in cell.comment.text and cell.fill.patternType for cell in cells)
    return [(c.parent.cell(c.row, 1).value, c.parent.cell(4, c.column).value) for c in cells]


def test_each_statement_is_a_sheet_of_numbers_in_printed_order(export):
    path = export(report())
    titles = ["Income statement", "Balance sheet", "Cash flow", "Ratios", "Notes", "Sources"]
    assert load_workbook(path).sheetnames == titles
    assert "In USD millions" in values(path, "Income statement")[1][0]
    rows = by_period(path, "Income statement")
    money = {"Unit": "USD millions"}
    assert rows[1] == ("Total revenue", money | {"FY2023": 640, "FY2024": 800, "FY2025": 1000})
    assert rows[7] == ("Interest expense", money | {"FY2023": -200, "FY2024": -20, "FY2025": -10})
    assert [(label, cells.get("Unit"), cells.get("FY2023")) for label, cells in rows[13:]] == [
        ("Earnings (loss) per share", None, None),
        ("Basic", "USD per share", -0.42),
        ("Diluted", "USD per share", -0.42),
        ("Weighted-average shares outstanding", None, None),
        ("Basic", "millions of shares", 95),
        ("Diluted", "millions of shares", 95),
        ("File", None, "tern-2025.html"),
        ("Page", None, "2"),
    ]
    assert flagged(path) == []


def test_every_figure_has_its_file_and_page(export):
    path = export(report())
    workbook, sources = load_workbook(path), values(path, "Sources")[1:]
    assert len(sources) == sum(bool(fact.table.statement) for fact in report().filing.facts)
    assert all(workbook[sheet][cell].value == figure for sheet, cell, _, _, figure, *_ in sources)
    pages = {(sheet, file, page) for sheet, *_, file, page in sources}
    titles = enumerate(["Income statement", "Balance sheet", "Cash flow"], 2)
    assert pages == {(title, "tern-2025.html", page) for page, title in titles}


def test_opening_and_closing_cash_stand_in_the_columns_where_they_were_printed(export):
    rows = dict(by_period(export(sketched(CASH)), "Cash flow"))
    periods = ["Q2 2025", "Q2 2024", "6M 2025", "6M 2024"]
    assert [rows["Cash at beginning of period"][p] for p in periods] == [120, 90, 100, 75]
    assert [rows["Cash at end of period"][p] for p in periods] == [150, 100, 150, 100]


def test_periods_that_run_down_a_table_become_columns(export):
    csv = b"Year,Revenue,Costs,Net income\n2024,800,700,100\n2025,900,750,150\n"
    rows = dict(by_period(export(read_document("small.csv", csv)), "Income statement"))
    assert rows["Costs"] == {"FY2024": 700, "FY2025": 750}


@pytest.mark.parametrize(
    ("printed", "misprinted", "totals"),
    [
        ("Inventories | 80 | 40", "Inventories | 80 | 49", [("Total current assets", "FY2024")]),
        (
            "Inventories | 80 | 40",
            "Inventories | 89 | 49",
            [("Total current assets", "FY2024"), ("Total current assets", "FY2025")],
        ),
        ("Warranty costs | 50", "Warranty costs | 57", [("Operating income", "FY2025")]),
        (
            "and equity | $ 1,200",
            "and equity | $ 1,260",
            [("Total assets", "FY2025"), ("Total liabilities and equity", "FY2025")],
        ),
        ("Inventories | 80", "Inventories | 81", []),  # which rounding explains
    ],
)
def test_a_total_that_does_not_add_up_is_flagged(export, printed, misprinted, totals):
    assert flagged(export(report(sketch=ANNUAL.replace(printed, misprinted)))) == totals


def test_net_assets_and_totals_without_labels_are_checked_too(export):
    assert flagged(export(sketched(UK))) == []
    assert flagged(export(sketched(UK.replace("120", "170")))) == [("Subtotal", "FY2025")]


@pytest.mark.parametrize(
    ("after", "rows"),
    [
        (
            "Total liabilities and equity | $ 1,200 | $ 800",
            ["Held by consolidated trusts: | |", "Loans | 70 | 60", "Total assets | 70 | 60"],
        ),
        (
            "Depreciation and amortization | 70 | 56 | 50",
            ["Other | (5) | 0 | 0", "Cash from operating activities, discontinued | 5 | 0 | 0"],
        ),
    ],
)
def test_a_row_that_only_sounds_like_a_total_raises_no_flag(export, after, rows):
    assert (
        flagged(export(report(sketch=ANNUAL.replace(after, "\n    ".join([after, *rows]))))) == []
    )


def test_a_section_of_one_row_is_not_counted_twice(export):
    sketch = """
        Statement of financial position (in thousands of euros)
        | 31.12.2024 | 31.12.2023
        Total assets | 950 | 870
        Total equity | 450 | 380
        Borrowings | 350 | 360
        Non-current liabilities | 350 | 360
        Trade payables | 150 | 130
        Current liabilities | 150 | 130
        Total liabilities | 500 | 490
        Total equity and liabilities | 950 | 870
    """
    assert flagged(export(sketched(sketch))) == []
    wrong = sketch.replace("payables | 150", "payables | 170").replace("ies | 150", "ies | 170")
    assert flagged(export(sketched(wrong))) == [("Total liabilities", "FY2024")]


def test_a_label_or_a_name_that_looks_like_a_formula_stays_text(export):
    sketch = ANNUAL.replace("Warranty costs", "=1+1").replace("of products", 'of products "]+A1')
    document = read_document(
        "=2+2.html", accounts.html(sketch.format(2025, 2024, 2023, company="Tern Inc.")).encode()
    )
    workbook = load_workbook(export(document))
    cells = [cell for sheet in workbook for row in sheet for cell in row]
    texts = [cell for cell in cells if cell.value in ("=1+1", "=2+2.html")]
    assert {(cell.value, cell.data_type) for cell in texts} == {("=1+1", "s"), ("=2+2.html", "s")}
    margin = next(row for row in workbook["Ratios"] if row[0].value == "Gross margin")
    assert margin[4].value == '=IFERROR((R!E6-(R!E7+R!E8))/R!E6,"n/a")'.replace(
        "R!", "'Income statement'!"
    )


def test_what_a_file_lacks_is_said(tmp_path):
    letter = read_document("letter.txt", b"Dear shareholders.")
    export = Statements([report(sketch=QUARTERLY), letter], ["'bad.pdf' is empty."])
    assert export.notices == [
        "'bad.pdf' is empty.",
        "No balance sheet or cash flow statement was found in 'tern-2025.html'.",
        "No income statement, balance sheet or cash flow statement was found in 'letter.txt'.",
    ]
    assert [note[3] for note in values(export.save(), "Notes")[1:]] == export.notices
    assert "not found" in values(export.save(), "Cash flow")[1][0]
    with pytest.raises(RequestError, match=r"was found in 'letter\.txt'"):
        Statements([letter])


def test_too_many_figures_are_refused(monkeypatch):
    monkeypatch.setattr(statements, "MAX_FIGURES", 50)
    with pytest.raises(RequestError, match="97 figures, over the limit of 50"):
        Statements([report()])
