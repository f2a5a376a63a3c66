"""Several filings in one workbook."""

from itertools import permutations

import pytest
from openpyxl import load_workbook

from finswap.documents.read.reading import read_document
from finswap.workbooks.statements import Statements
from tests import accounts
from tests.reports import QUARTERLY, report
from tests.sheets import by_period, values

INCOME = """
    {company}
    Annual report for the year ended December 31, {0}
    ---
    Consolidated statements of income
    (in {units})
    | Year ended December 31, | <
    | {0} | {1}
"""
BALANCE = INCOME.replace("statements of income", "balance sheets").replace("Year ended ", "")


def filing(year, *rows, head=INCOME, company="Tern Media Inc.", units="millions of dollars"):
    top = head.format(year, year - 1, company=company, units=units)
    sketch = top + "".join(f"    {row}\n" for row in rows)
    return read_document(f"{company[:4]}{year}.html", accounts.html(sketch).encode())


def figures(path, title="Income statement"):
    """Each row's label, then its figure for each period."""
    (_, periods), *rows = by_period(path, title)
    notes = ("File", "Page", "Check")
    return [
        (label, *map(cells.get, periods)) for label, cells in rows if not label.startswith(notes)
    ]


@pytest.fixture
def export(tmp_path):
    return lambda *documents: Statements(documents).save(tmp_path / "out.xlsx")


def test_the_later_filing_wins_in_any_order_and_the_difference_is_noted(export):
    earlier = filing(2024, "Revenue | 800 | 700", "Costs | 610 | 500", "Net income | 190 | 200")
    later = filing(2025, "Revenue | 900 | 790", "Costs | 650 | 610", "Net income | 250 | 180")
    for documents in permutations([earlier, later]):
        path = export(*documents)
        assert figures(path)[:2] == [("Revenue", 700, 790, 900), ("Costs", 500, 610, 650)]
    kind, sheet, cell, text = values(path, "Notes")[3]
    assert (kind, load_workbook(path)[sheet][cell].comment.text) == (
        "Restated",
        f"Restated: {text}",
    )
    assert "$790 million in Tern2025.html (page 2)" in text
    assert "$800 million in Tern2024.html (page 2)" in text
    assert dict(by_period(path, "Ratios"))["Net margin"]["FY2024"] == pytest.approx(180 / 790)


def test_a_renamed_row_is_known_by_its_figures_its_meaning_or_its_gist(export):
    old = ["Net sales | 800 | 700", "Technology | 210 | 150", "Gain on disposals | 3 | 4"]
    new = ["Revenue | 900 | 790", "Product development | 260 | 210", "Loss on disposals | (7) | 2"]
    earlier = filing(2024, *old, "Net income | 593 | 554")
    later = filing(2025, *new, "Net income | 633 | 582")
    assert [row[1:] for row in figures(export(earlier, later))] == [
        (700, 790, 900),
        (150, 210, 260),
        (4, 2, -7),
        (554, 582, 633),
    ]


def test_rows_that_only_look_alike_stay_apart_and_a_profit_is_not_called_a_loss(export):
    earlier = filing(2021, "Revenue | 80 | 70", "Interest income | 5 | 4", "Net income | 85 | 74")
    later = filing(2025, "Revenue | 9 | 8", "Interest expense | 20 | 10", "Net loss | (11) | (2)")
    assert figures(export(earlier, later)) == [
        ("Revenue", 70, 80, 8, 9),
        ("Interest income", 4, 5, None, None),
        ("Interest expense", None, None, 10, 20),
        ("Net income / Net loss", 74, 85, -2, -11),
    ]


def test_a_repeated_label_is_matched_within_its_section(export):
    def balances(year, *current):
        total = sum(int(row.split("|")[1]) for row in current)
        rest = ["Other | 300 | 300", f"Total assets | {total + 300} | {total + 300}"]
        return filing(
            year, *current, f"Total current assets | {total} | {total}", *rest, head=BALANCE
        )

    path = export(
        balances(2021, "Cash | 110 | 110", "Other | 20 | 20"), balances(2025, "Cash | 150 | 150")
    )
    assert [(row[0], row[1], row[4]) for row in figures(path, "Balance sheet")] == [
        ("Cash", 110, 150),
        ("Other", 20, None),
        ("Total current assets", 130, 150),
        ("Other", 300, 300),
        ("Total assets", 430, 450),
    ]


def test_a_row_that_was_folded_into_another_is_not_counted_twice(export):
    rows = ["Revenue | 800 | 700", "Wages | 500 | 450", "Rent | 110 | 50", "Net income | 190 | 200"]
    later = filing(2025, "Revenue | 900 | 800", "Wages | 650 | 610", "Net income | 250 | 190")
    path = export(filing(2024, *rows), later)
    assert figures(path)[1:3] == [("Wages", 450, 610, 650), ("Rent", 50, None, None)]
    (note,) = [text for kind, *_, text in values(path, "Notes") if kind == "Row left out"]
    assert note.startswith("Income statement: “Rent” for FY2024 is $110 million in Tern2024.html")


def test_an_earlier_filing_that_agrees_adds_its_detail_under_its_heading(export):
    rest = "Cash | 100 | 100", "Total assets | 600 | 600"
    parts = (
        "Property: | |",
        "  Land | 200 | 200",
        "  Plant | 300 | 300",
        "  Net property | 500 | 500",
    )
    earlier, later = (
        filing(2024, *parts, *rest, head=BALANCE),
        filing(2025, "Net property | 500 | 500", *rest, head=BALANCE),
    )
    assert figures(export(earlier, later), "Balance sheet")[:4] == [
        ("Property", None, None, None),
        ("Land", 200, 200, None),
        ("Plant", 300, 300, None),
        ("Net property", 500, 500, 500),
    ]


def test_quarters_stand_apart_from_years_and_all_are_in_one_scale(export):
    path = export(report(sketch=QUARTERLY, year=2026), report())
    years, quarters = ("FY2023", "FY2024", "FY2025"), ("Q2 2025", "Q2 2026")
    _, _, _, headings, _, revenue, *_ = values(path, "Income statement")
    assert headings[2:] == (*years, None, *quarters, None, "6M 2025", "6M 2026")
    assert revenue[1:8] == ("USD thousands", 640_000, 800_000, 1_000_000, None, 240, 300)


def test_a_change_of_scale_is_no_restatement_and_a_change_of_currency_is_marked(export):
    later = filing(2025, "Revenue | 900 | 800", "Net income | 250 | 190")
    rows = "Revenue | 800,240 | 700,125", "Net income | 189,700 | 200,000"
    path = export(later, filing(2024, *rows, units="thousands of dollars"))
    assert figures(path)[0] == ("Revenue", 700.125, 800, 900)
    assert "Restated" not in [note[0] for note in values(path, "Notes")]
    path = export(later, filing(2023, *rows, units="thousands of euros"))
    assert values(path, "Income statement")[3][2:5] == ("FY2022 (EUR)", "FY2023 (EUR)", "FY2024")
    assert dict(by_period(path, "Ratios"))["Revenue growth"]["FY2024"] == "n/a"


def test_each_company_gets_sheets_of_its_own():
    auk = filing(2024, "Revenue | 30 | 20", "Net income | 3 | 2", company="Auk Foods Inc.")
    export = Statements([report(), auk])
    assert (
        "2 companies, with sheets for each: Tern Media Inc.; Auk Foods Inc." in export.notices[-1]
    )
    assert figures(export.save(), "Tern Income statement")[0] == ("Total revenue", 640, 800, 1000)
    assert figures(export.save(), "Auk Income statement")[0] == ("Revenue", 20, 30)
    assert dict(by_period(export.save(), "Auk Ratios"))["Net margin"]["FY2024"] == 0.1


@pytest.mark.parametrize(
    ("company", "rows", "companies"),
    [
        ("Tern Media Inc.", ("Revenue | 800 | 700", "Net income | 190 | 200"), 1),
        ("Tern Media Inc.", ("Revenue | 31 | 20", "Net income | 3 | 2"), 2),
        ("", ("Revenue | 31 | 20", "Net income | 3 | 2"), 2),
    ],
)
def test_a_file_with_no_name_joins_only_figures_that_it_repeats(company, rows, companies):
    later = filing(2025, "Revenue | 900 | 800", "Net income | 250 | 190", company=company)
    assert len(Statements([later, filing(2024, *rows, company="")]).companies) == companies
