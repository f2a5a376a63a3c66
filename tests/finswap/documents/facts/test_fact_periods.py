from datetime import date

import pytest

from finswap.documents.facts.fact import Period
from tests.accounts import filing, periods, row

ANNUAL = "FORM 10-K\nFor the fiscal year ended {}\nTern Media Inc.\n---\n"
QUARTERLY = "FORM 10-Q\nFor the quarterly period ended {}\nTern Media Inc.\n---\n"


@pytest.mark.parametrize(
    ("heading", "period"),
    [
        ("2024", (2024, 4, 12, None)),
        ("FY24", (2024, 4, 12, None)),
        ("FY 2024", (2024, 4, 12, None)),
        ("Fiscal 2024 (Restated)", (2024, 4, 12, None)),
        ("2024A", (2024, 4, 12, None)),
        ("2024/25", (2025, 4, 12, None)),
        ("FY 2024-25", (2025, 4, 12, None)),
        ("Q3 2024", (2024, 3, 3, None)),
        ("3Q24", (2024, 3, 3, None)),
        ("Q3 FY24", (2024, 3, 3, None)),
        ("Third Quarter 2024", (2024, 3, 3, None)),
        ("Q3 2024 YTD", (2024, 3, 9, None)),
        ("H1 2024", (2024, 2, 6, None)),
        ("H2 2024", (2024, 4, 6, None)),
        ("9M 2024", (2024, 3, 9, None)),
        ("31.12.2024", (2024, 4, 12, "2024-12-31")),
        ("2024-12-31", (2024, 4, 12, "2024-12-31")),
        ("31-Mar-25", (2025, 4, 12, "2025-03-31")),
        ("Year ended 31st March, 2025", (2025, 4, 12, "2025-03-31")),
        ("Year to 30 June 2024 £", (2024, 4, 12, "2024-06-30")),
        ("52 weeks ended 28 September 2024", (2024, 4, 12, "2024-09-28")),
        ("Fifty-three weeks ended Jan. 2, 2021", (2020, 4, 12, "2021-01-02")),
        ("Thirty-Nine Weeks Ended September 28, 2024", (2024, 3, 9, "2024-09-28")),
        ("Six months to 30 June 2024 Unaudited", (2024, 2, 6, "2024-06-30")),
        ("01.01.2024 - 30.06.2024", (2024, 2, 6, "2024-06-30")),
        ("Jan-Sep 2024", (2024, 3, 9, "2024-09-30")),
    ],
)
def test_a_heading_names_a_period(heading, period):
    facts = row(filing(f"| {heading}\nRevenue | 910\nNet income | 120"), "Revenue")
    assert periods(facts) == [period]
    assert facts[0].column == ""


def test_a_quarterly_report_of_a_year_that_ends_in_september():
    read = filing(
        QUARTERLY.format("June 28, 2025") + "Consolidated Statements of Operations\n"
        "| Three Months Ended | < | Nine Months Ended | <\n"
        "| June 28, 2025 | June 29, 2024 | June 28, 2025 | June 29, 2024\n"
        "Net sales | 94 | 85 | 313 | 296\n---\n"
        "Consolidated Balance Sheets\n"
        "| June 28, 2025 | September 28, 2024\n"
        "Total assets | 331 | 364"
    )
    assert read.period == Period(2025, 3, 3, date(2025, 6, 28))
    assert periods(row(read, "Net sales")) == [
        (2025, 3, 3, "2025-06-28"),
        (2024, 3, 3, "2024-06-29"),
        (2025, 3, 9, "2025-06-28"),
        (2024, 3, 9, "2024-06-29"),
    ]
    assert periods(row(read, "Total assets"))[1] == (2024, 4, 0, "2024-09-28")


def test_trailing_twelve_months_do_not_move_the_year_end():
    read = filing(
        QUARTERLY.format("March 31, 2025") + "Consolidated Statements of Cash Flows\n"
        "| Three Months Ended March 31, 2025 | Twelve Months Ended March 31, 2025\n"
        "Net income | 17 | 65\n---\n"
        "Consolidated Balance Sheets\n| December 31, 2024 | March 31, 2025\nTotal assets | 62 | 64"
    )
    assert [p[:3] for p in periods(row(read, "Net income"))] == [(2025, 1, 3), (2025, 1, 12)]


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("Fiscal 2024 ended on February 1, 2025.", 2024),
        ("Fiscal 2025 ended on February 1, 2025.", 2025),
        ("In fiscal 2024 sales rose, as in fiscal 2023. Costs fell in fiscal 2024.", 2024),
        ("In fiscal 2025 sales rose, as in fiscal 2024. Costs fell in fiscal 2025.", 2025),
    ],
)
def test_a_retailer_names_its_own_year(text, year):
    read = filing(
        f"{ANNUAL.format('February 1, 2025')}{text}\nConsolidated Statements of Earnings\n"
        "Fiscal Years Ended | February 1, 2025 | February 3, 2024\nSales | 910 | 870"
    )
    assert read.period.year == year
    assert periods(read.facts) == [(year, 4, 12, "2025-02-01"), (year - 1, 4, 12, "2024-02-03")]


def test_bare_years_take_the_dates_of_the_balance_sheet():
    read = filing(
        ANNUAL.format("February 1, 2025")
        + "Consolidated Statements of Operations\n| 2024 | 2023\nSales | 910 | 870\n---\n"
        "Consolidated Balance Sheets\n| February 1, 2025 | February 3, 2024\nInventory | 12 | 11"
    )
    assert periods(row(read, "Sales")) == [(2024, 4, 12, "2025-02-01"), (2023, 4, 12, "2024-02-03")]


def test_a_release_in_weeks_without_a_form():
    read = filing("""
        Harbor Stores Corporation Reports Third Quarter Results
        Statements of Income
        | 12 Weeks Ended | < | 36 Weeks Ended | <
        | May 7, 2023 | May 8, 2022 | May 7, 2023 | May 8, 2022
        Net sales | 52 | 51 | 160 | 151
        Balance Sheets
        | May 7, 2023 | August 28, 2022
        Total assets | 66 | 64
    """)
    assert read.period == Period(2023, 3, 3, date(2023, 5, 7))
    assert [p[:3] for p in periods(read.facts)] == [
        *[(2023, 3, 3), (2022, 3, 3), (2023, 3, 9), (2022, 3, 9)],
        *[(2023, 3, 0), (2022, 4, 0)],
    ]


def test_a_fiscal_year_over_its_quarters_spans_two_calendar_years():
    read = filing(
        ANNUAL.format("June 30, 2023")
        + "Quarter Ended | September 30 | December 31 | March 31 | June 30\n"
        "Fiscal Year 2023 |\nRevenue | 50 | 52 | 53 | 56"
    )
    assert periods(read.facts)[1:3] == [(2023, 2, 3, "2022-12-31"), (2023, 3, 3, "2023-03-31")]


def test_quarters_by_ordinal_beside_their_total():
    read = filing("2024 | First | Second | Third | Fourth | Total\nRevenue | 1 | 2 | 3 | 4 | 10")
    lengths = [(1, 3), (2, 3), (3, 3), (4, 3), (4, 12)]
    assert [p[:3] for p in periods(read.facts)] == [(2024, *each) for each in lengths]


def test_the_total_of_three_months_is_not_a_year():
    read = filing("Sales in 2024\n| Jan | Feb | Mar | Total\nRevenue | 1 | 2 | 3 | 6")
    assert [(f.value, f.period.months) for f in read.facts] == [(1, 1), (2, 1), (3, 1)]


def test_dates_a_quarter_apart_head_quarters():
    read = filing("| 2024-03-31 | 2024-06-30 | 2024-09-30\nRevenue | 7 | 8 | 9\nProfit | 1 | 2 | 3")
    assert {fact.period.months for fact in read.facts} == {3}


def test_periods_may_run_down_the_side():
    read = filing("Year | Revenue | Net income\n2023 | 2010 | 1990\n2024 | 2,400 | 310")
    assert [(f.label, f.period.year, f.value, f.column) for f in read.facts] == [
        ("Revenue", 2023, 2010, ""),
        ("Net income", 2023, 1990, ""),
        ("Revenue", 2024, 2400, ""),
        ("Net income", 2024, 310, ""),
    ]


def test_an_equity_statement_is_dated_by_its_balances():
    read = filing("""
        Statement of changes in equity
        | Share capital | Retained earnings | Total
        At 1 April 2023 | 100 | 400 | 500
        Profit for the year | | 60 | 60
        At 31 March 2024 | 100 | 460 | 560
    """)
    totals = [fact for fact in read.facts if not fact.column]
    assert periods(totals) == [
        (2023, 4, 0, "2023-03-31"),
        (2024, 4, 12, "2024-03-31"),
        (2024, 4, 0, "2024-03-31"),
    ]


def test_cash_at_either_end_of_the_year_is_a_balance():
    read = filing("""
        Statement of cash flows for the year ended 31 December 2024
        | 2024 | 2023
        Inventories | (5) | (3)
        Cash at beginning of year | 20 | 12
        Cash at end of year | 31 | 20
    """)
    assert periods(read.facts[::2]) == [
        (2024, 4, 12, "2024-12-31"),
        (2023, 4, 0, "2023-12-31"),
        (2024, 4, 0, "2024-12-31"),
    ]


def test_new_headings_partway_down_change_the_period():
    read = filing("""
        | Three Months Ended June 30, 2025 | <
        | Europe | Asia
        Revenue | 5 | 6
        | Six Months Ended June 30, 2025 | <
        Revenue | 11 | 13
    """)
    found = [(f.column, f.period.months, f.value) for f in read.facts]
    assert found == [("Europe", 3, 5), ("Asia", 3, 6), ("Europe", 6, 11), ("Asia", 6, 13)]


@pytest.mark.parametrize(
    "table",
    [
        "| Europe | Asia\nRevenue | 5 | 6",
        "| 2025 | 2024\nRevenue | 5 | 6",
        "| 2025 vs. 2024 | 2024 vs. 2023\nRevenue | 5 | 6",
        "For the three and six months ended June 30, 2025:\n| Europe | Asia\nRevenue | 5 | 6",
        "| Three Months Ended June 30, 2025 | <\nRevenue | 5 | 6",
        "| Year Ending December 31, 2026 | Year Ending December 31, 2027\nAmortization | 5 | 6",
    ],
)
def test_no_fact_is_made_where_the_period_is_in_doubt_or_to_come(table):
    assert filing(QUARTERLY.format("June 30, 2025") + table).facts == []
