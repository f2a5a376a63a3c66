"""Layouts that banks, retailers and filers abroad use, each of which could give a wrong fact."""

import pytest

from finswap.documents.facts.filing import read_filing
from finswap.documents.read.html import html_content
from finswap.documents.read.reading import read_document
from tests.accounts import amounts, filing, html, periods, row

COVER = (
    "FORM 10-K\nFor the fiscal year ended December 28, 2024\nTern Media Inc.\n"
    "(Exact name of registrant as specified in its charter)\n---\n"
)
YEARS = "(in millions) | 2024 | 2023\n"


@pytest.mark.parametrize(
    "stray", ["Board pack, 12 February 2026", "London, 12 November 2025", "12 November 2025"]
)
def test_the_date_of_a_letter_is_not_that_of_its_table(stray):
    read = filing(f"{stray}\nIncome statement\n£000 | 2025 | 2024\nRevenue | 3,684 | 3,309")
    assert periods(read.facts) == [(2025, 4, 12, None), (2024, 4, 12, None)]


def test_years_of_weeks_take_their_ends_from_the_title():
    read = filing(
        f"{COVER}Consolidated Statement of Income\n"
        f"Fiscal years ended December 28, 2024 and December 30, 2023\n{YEARS}Revenue | 9 | 8"
    )
    assert read.facts[0].table.statement == "income"
    assert periods(read.facts) == [(2024, 4, 12, "2024-12-28"), (2023, 4, 12, "2023-12-30")]


def test_an_interim_report_sets_a_whole_year_beside_its_parts():
    read = filing(
        "Half-year report 2025\nIncome statement\n"
        "EUR m | Q2 2025 | H1 2025 | H1 2024 | 2024\nRevenue | 80 | 158 | 149 | 310\n"
        "Cash flow statement\nEUR m | 1.1.–30.6.2025 | 1-6/2024 | 1.1.–31.12.2024\n"
        "Interest paid | 3 | 4 | 7"
    )
    lengths = [(fact.period.year, fact.period.months) for fact in read.facts]
    assert lengths == [(2025, 3), *[(2025, 6), (2024, 6), (2024, 12)] * 2]


def test_rows_between_an_opening_and_a_closing_balance_are_flows():
    read = filing(
        f"{COVER}(in millions) | December 28, 2024 | December 30, 2023\n"
        "Balance at beginning of year | 5 | 4\nSettlements | 2 | 1\nBalance at end of year | 7 | 5"
    )
    assert [fact.period.months for fact in read.facts] == [0, 0, 12, 12, 0, 0]


def test_a_table_of_segments_has_flows_and_balances():
    read = filing(
        f"{COVER}{YEARS}Operating income | |\n Europe | 5 | 4\n Equity in affiliates | 1 | 1\n"
        "Total operating income | 6 | 5\nAssets | |\n Europe | 50 | 40\nTotal assets | 50 | 40"
    )
    months = [(fact.headings, fact.period.months) for fact in row(read, "Europe")[::2]]
    assert months == [(("Operating income",), 12), (("Assets",), 0)]


@pytest.mark.parametrize(
    ("units", "rows", "amount"),
    [
        ("(Dollars & Shares in Millions)", "Sales | $23 | $22", (23e6, "USD")),
        ("(Amounts in thousands of RMB)", "Sales | 23 | 22", (23e3, "CNY")),
        ("($ in millions)", "(Gain) loss on Japanese yen debt | 18 | 19", (18e6, "USD")),
        ("($ in millions)", "Outstanding shares — 477 and 484 | 5 | 5", (5e6, "USD")),
        ("($ in millions)", "Employees (thousands) | 327 | 320", (327e3, None)),
        (
            "(₹ in crores)",
            "Earnings per share (of ₹ 2 each) | |\n(a) Basic | 14.81 | 9.72",
            (14.81, "INR/share"),
        ),
        (
            "(A$'000)",
            "Profit | 9 | 8\n | Cents | Cents\nBasic earnings per share | 15.5 | 25.5",
            (0.155, "AUD/share"),
        ),
    ],
)
def test_units_are_not_taken_from_words_that_only_look_like_them(units, rows, amount):
    fact = filing(f"{units}\n | 2024 | 2023\n{rows}").facts[-2]
    assert (amounts([fact]), fact.column, fact.period.year) == ([amount], "", 2024)


def test_a_translation_for_convenience_is_set_apart():
    read = filing("(in thousands)\n | 2023 | 2024 | <\n | RMB | RMB | US$\nSales | 93 | 130 | 18")
    assert [(fact.unit, fact.column) for fact in read.facts[1:]] == [("CNY", ""), ("USD", "USD")]


def test_a_table_that_repeats_the_statements_figures_is_in_their_scale():
    read = filing(
        f"Income statement\n{YEARS}Sales | 9,412 | 8,377\nSales by region are below.\n"
        "Region | 2024 | 2023 | 2022\nEurope | 4,001 | 3,999 | 3,001\nTotal | 9,412 | 8,377 | 7,001"
    )
    assert amounts(row(read, "Europe")[:1]) == [(4001e6, None)]


def test_a_statement_is_found_with_its_title_broken_or_lost():
    costs = "".join(f"Cost of item {letter} | 1 | 1\n" for letter in "ABCDEFGHIJ")
    read = filing(
        f"{COVER}{YEARS}Revenue | 19 | 18\n{costs}Net income | 9 | 8\n---\n"
        f"CONSOLIDATED BALANCE S HEETS\n{YEARS}Cash | 3 | 4\n---\n"
        f"CONSOLIDATED STATEMENTS OF CASH FLOWS\n{YEARS}Capex | (2) | (1)"
    )
    kinds = [row(read, label)[0].table.statement for label in ("Revenue", "Cash", "Capex")]
    assert kinds == ["income", "balance", "cash_flow"]


def test_a_title_inside_its_table_begins_another_table():
    page = html(
        f"Balance sheet | < | <\n{YEARS}Loans | 90 | 80\n\n"
        f"Held by trusts | < | <\n{YEARS}Loans | 9 | 8"
    )
    facts = read_filing(html_content(page)).facts
    assert [fact.table.statement for fact in facts[::2]] == ["balance", None]


def test_a_bookkeepers_export_has_two_statements_of_one_column():
    data = (
        b"Profit and Loss\nJanuary - December 2024\n,Total\nSales,412.15\nRent,24.00\n\n"
        b'Balance Sheet\n"As of December 31, 2024"\n,Total\nChecking,12.80\nInventory,20.00'
    )
    facts = read_document("a.csv", data).filing.facts[::2]
    assert [fact.table.statement for fact in facts] == ["income", "balance"]
    assert periods(facts) == [(2024, 4, 12, "2024-12-31"), (2024, 4, 0, "2024-12-31")]


def test_a_heading_over_every_other_column_does_not_spread():
    read = filing(
        "Sales growth for the year ended May 31, 2024\n | Stores | Stores | Online | Online\n"
        " | | Adjusted | | Adjusted\nCanada | 1% | 2% | 3% | 4%"
    )
    columns = [fact.column for fact in read.facts]
    assert columns == ["Stores", "Stores Adjusted", "Online", "Online Adjusted"]


def test_a_heading_lasts_through_a_subtotal_and_to_the_sum_of_its_parts():
    read = filing(
        f"{YEARS}Current assets: | |\n Cash | 1 | 1\n Bonds | 2 | 2\n"
        " Total cash and bonds | 3 | 3\n Stock | 4 | 4\nTotal current assets | 7 | 7\n"
        "Diluted earnings per share: | |\n Continuing operations | 4.01 | 3.01\n"
        "Net income | 3.92 | 2.92"
    )
    assert row(read, "Stock")[0].headings == ("Current assets",)
    assert row(read, "Net income")[0].headings == ("Diluted earnings per share",)


def test_numbers_before_the_labels_are_dropped():
    read = filing(f"{YEARS}1 Revenue | 9 | 8\n2 Expenses | 5 | 4\n(a) Materials | 3 | 2")
    assert [fact.label for fact in read.facts[::2]] == ["Revenue", "Expenses", "Materials"]


def test_a_table_of_contents_is_no_statement():
    title = "Consolidated Statements of Cash Flows"
    read = filing(
        f"{COVER}{title}\nFor the year 2024 | 3\nFor the year 2023 | 4\n---\n"
        f"Consolidated Statements of Income\n{YEARS}Revenue | 9 | 8\n"
        f"{title.upper()}\n{YEARS}Interest paid | 7 | 5"
    )
    assert [fact.table.statement for fact in row(read, "Interest paid")] == ["cash_flow"] * 2


def test_a_table_goes_on_below_a_heading_that_stands_outside_it():
    read = filing(f"Balance sheet\n{YEARS}Cash | 9 | 8\nLong-term assets:\nGoodwill | 7 | 5")
    assert amounts(row(read, "Goodwill")) == [(7e6, None), (5e6, None)]


@pytest.mark.parametrize(
    "label",
    ["Total cash per above", "Gains, net of tax for the three and six months ended June 30, 2024 "
     "and June 30, 2023"],
)  # fmt: skip
def test_a_label_s_own_words_change_neither_its_scale_nor_its_period(label):
    read = filing(f"Statement of cash flows\n{YEARS}{label} | $9 | $8")
    assert [(fact.value, fact.period.months) for fact in read.facts] == [(9e6, 12), (8e6, 12)]


def test_shares_are_shares_under_a_heading_with_a_par_value():
    read = filing(
        "Statement of stockholders' equity\n(in thousands)\n| Common stock, $0.001 par value | <\n"
        "| Shares | Amount\nBalance at December 31, 2024 | 51,767 | $52"
    )
    assert amounts(read.facts) == [(51_767e3, "shares"), (52e3, "USD")]
