"""The ratios agree with the answers to questions, and a real spreadsheet computes them."""

import pytest
from openpyxl import load_workbook

from finswap.documents.formulas.standards import STANDARDS
from finswap.workbooks.statements import Statements
from tests.reports import ANNUAL, outcomes, report
from tests.sheets import by_period, recalculated, values

# Shares are in a scale of their own, and an opening balance is only in another table.
SKETCH = (
    ANNUAL.replace("except per share", "except per share, and shares in thousands")
    .replace("95 | 95 | 95", "95,000 | 95,000 | 95,000")
    .replace("100 | 100 | 95", "100,000 | 100,000 | 95,000")
    + """
    ---
    Selected financial data
    (in millions of dollars)
    | December 31, | < | <
    | {0} | {1} | {2}
    Total assets | $ 1,200 | $ 800 | $ 700
"""
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return Statements([report(sketch=SKETCH)]).save(tmp_path_factory.mktemp("ratios") / "out.xlsx")


@pytest.fixture(scope="module")
def computed(path):
    """By LibreOffice: the workbook as it is, and with two years' revenue changed."""
    edited = load_workbook(path)
    edited["Income statement"]["E6"], edited["Income statement"]["D6"] = 2000, 0
    return recalculated([load_workbook(path), edited], path.parent)


def test_every_ratio_is_what_a_question_for_it_gives(path):
    titles = {standard.title.lower() for standard in STANDARDS.values()}
    rows = [row for row in by_period(path, "Ratios") if row[0].lower() in titles]
    assert len(rows) > 40
    for title, cells in rows:
        for year in (2023, 2024, 2025):
            (outcome,) = outcomes(f"What was {title} in {year}?", of=[report(sketch=SKETCH)])
            scale = {"percent": 100, "USD millions": 10**6}.get(cells["Unit"], 1)
            asked = [pytest.approx(float(result.value / scale)) for result in outcome.results]
            assert [cells[f"FY{year}"]] == (asked or ["n/a"]), (title, year)


def test_a_figure_from_outside_the_statements_has_a_cell_and_a_source(path):
    figure = ("FY2023", 700, "USD millions", "tern-2025.html", 6)
    assert [row[1:] for row in values(path, "Other inputs")[1:]] == [figure]


@pytest.mark.slow
def test_libreoffice_computes_the_stored_values(path, computed):
    for title in ("Ratios", "Balance sheet"):
        stored = [(label, pytest.approx(cells)) for label, cells in by_period(path, title)]
        assert by_period(computed[0], title) == stored
    ratios = dict(by_period(computed[0], "Ratios"))
    assert ratios["Return on assets"]["FY2024"] == pytest.approx(120 / 750)
    assert ratios["Free cash flow per share"]["FY2025"] == pytest.approx((250 - 90) / 100)
    assert ratios["Net income growth"]["FY2024"] == pytest.approx(160 / 40)


@pytest.mark.slow
def test_the_formulas_follow_an_edited_figure_and_never_show_an_error(computed):
    ratios = dict(by_period(computed[1], "Ratios"))
    assert (ratios["Gross margin"]["FY2025"], ratios["Gross margin"]["FY2024"]) == (0.7, "n/a")
    assert not [cells for cells in ratios.values() if "#" in str(cells)]


def test_a_balance_comes_from_a_balance_sheet_before_a_later_cash_flow(tmp_path):
    later = """
        {company}
        Consolidated balance sheets
        (in millions of dollars)
        | December 31, | <
        | {0} | {1}
        Cash and cash equivalents | 380 | 300
        Other assets | 920 | 900
        Total assets | 1,300 | 1,200
        ---
        Consolidated statements of cash flows
        (in millions of dollars)
        | Year ended December 31, | <
        | {0} | {1}
        Net cash provided by operating activities | 80 | 90
        Cash and cash equivalents at beginning of year | 300 | 210
        Cash and cash equivalents at end of year | 380 | 300
    """
    path = Statements([report(), report(year=2026, sketch=later)]).save(tmp_path / "out.xlsx")
    assert dict(by_period(path, "Ratios"))["Cash ratio"]["FY2024"] == 200 / 160
