import pytest

from finswap.documents.cells import Cell, Content, Grid, Row
from finswap.documents.facts.filing import read_filing
from tests.accounts import amounts, filing, periods, row

COVER = "FORM 10-K\nFor the fiscal year ended December 31, 2024\n---\n"
YEARS = "(in millions) | 2024 | 2023\n"
PROSE = "Some words fill this page.\n---\n" * 3


def kinds(read):
    return {fact.label: fact.table.statement for fact in read.facts}


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("CONSOLIDATED STATEMENTS OF OPERATIONS (Unaudited)", "income"),
        ("Statements of Operations and Comprehensive Loss", "income"),
        ("Statements of Consolidated (Loss) Income", "income"),
        ("INCOME STATEMENTS", "income"),
        ("Profit and loss account for the year ended 31 March 2024", "income"),
        ("Statement of profit or loss and other comprehensive income", "income"),
        ("Statement of Profit and Loss", "income"),
        ("COMPREHENSIVE INCOME STATEMENTS", "comprehensive"),
        ("Consolidated Statements of Comprehensive (Loss) Income", "comprehensive"),
        ("Statement of financial position as at 31 March 2024", "balance"),
        ("Alder Joinery Ltd balance sheet", "balance"),
        ("CASH FLOWS STATEMENTS", "cash_flow"),
        ("Group cash flow statement", "cash_flow"),
        ("Statements of Changes in Common Shareowners’ Equity", "equity"),
        ("Selected Balance Sheet Data", None),
        ("Pro Forma Statement of Operations", None),
        ("Cash Flows", None),
        ("Consolidated Statements of Cash Flows as follows ($ in millions):", None),
        ("These amounts are in the consolidated balance sheets as follows:", None),
    ],
)
def test_a_title_tells_the_statement(title, kind):
    assert kinds(filing(f"{title}\n{YEARS}Other | 5 | 6")) == {"Other": kind}


def test_only_the_statements_that_stand_together_are_primary():
    read = filing(
        f"{COVER}Consolidated Statements of Income\n{YEARS}In commentary | 1 | 2\n---\n{PROSE}"
        f"Consolidated Statements of Income\n{YEARS}Revenue | 9 | 8\n---\n"
        f"Consolidated Balance Sheets\n{YEARS}Cash | 3 | 4\n---\n"
        f"Consolidated Statements of Cash Flows\n{YEARS}Capex | (2) | (1)\n---\n{PROSE}"
        f"Parent Company Only\nBalance Sheets\n{YEARS}Of the parent | 1 | 2\n---\n"
        f"Europe\nResults of the segment were as follows:\n{YEARS}Of Europe | 1 | 2"
    )
    primary = {label: kind for label, kind in kinds(read).items() if kind}
    assert primary == {"Revenue": "income", "Cash": "balance", "Capex": "cash_flow"}
    assert row(read, "Of Europe")[0].table.title == "Europe Results of the segment were as follows:"


def test_a_quarter_and_its_half_year_may_each_have_their_statements():
    tables = [
        f"Consolidated Statements of {title}\n"
        f"Millions, for the {length} Months Ended June 30, | 2025 | 2024\n"
        f"{title} {length} | 5 | 6\n"
        for length in ("Three", "Six")
        for title in ("Income", "Comprehensive Income")
    ]
    read = filing("".join(tables))
    assert list(kinds(read).values()) == ["income", "comprehensive"] * 2
    assert amounts(read.facts[:1]) == [(5e6, None)]


@pytest.mark.parametrize("headings", ["", YEARS, f"Balance Sheets (continued)\n{YEARS}"])
def test_a_statement_goes_on_overleaf(headings):
    read = filing(
        f"Balance Sheets\n{YEARS}Cash | 3 | 4\nTotal assets | 3 | 4\n41\n---\nTable of Contents\n"
        f"{headings}Debt | 1 | 2\nEquity | 2 | 2"
    )
    debt = row(read, "Debt")
    assert [(f.value, f.period[:3], f.page) for f in debt] == [
        (1e6, (2024, 4, 0), 2),
        (2e6, (2023, 4, 0), 2),
    ]
    assert debt[0].table.statement == "balance"


def test_a_row_knows_the_headings_over_it():
    read = filing("""
        Balance Sheets
        | 2024
        ASSETS |
        Current assets: |
        Cash | 3
        Total current assets | 3
        Property |
          Land | 4
          | 4
        Goodwill | 2
        Total assets | 9
        Debt | 1
    """)
    assert [(fact.label, *fact.headings) for fact in read.facts] == [
        ("Cash", "ASSETS", "Current assets"),
        ("Total current assets", "ASSETS", "Current assets"),
        ("Land", "ASSETS", "Property"),
        ("", "ASSETS", "Property"),
        ("Goodwill", "ASSETS"),
        ("Total assets", "ASSETS"),
        ("Debt",),
    ]


def test_british_accounts_with_notes_and_two_columns_to_a_year():
    read = filing("""
        Alder Joinery Limited
        Balance sheet
        As at 31 March 2025
        | | | 2025 | | 2024
        | Notes | £ | £ | £ | £
        Fixed assets | 4 | | | |
        Tangible assets | 5 | | 9,150 | | 8,730
        Current assets |
        Debtors | 6 | 44,310 | | 39,980 |
    """)
    assert read.company == "Alder Joinery Limited"
    assert amounts(read.facts) == [(9150, "GBP"), (8730, "GBP"), (44310, "GBP"), (39980, "GBP")]
    assert periods(read.facts) == [(2025, 4, 0, "2025-03-31"), (2024, 4, 0, "2024-03-31")] * 2


def test_the_group_s_columns_are_plain_and_the_company_s_are_not():
    read = filing("""
        Statements of financial position
        | Group | < | Company | <
        | 2025 | 2024 | 2025 | 2024
        Cash | 9 | 8 | 2 | 1
    """)
    assert [fact.column for fact in read.facts] == ["", "", "Company", "Company"]


def test_indian_accounts_number_their_rows():
    read = filing("""
        Statement of Profit and Loss
        (₹ in lakhs)
        Sr. No. | Particulars | Note No. | Year ended 31.03.2025 | Year ended 31.03.2024
        I | Revenue from operations | 21 | 1,42,318.50 | 1,30,000.00
        II | Other income | 22 | 865.00 | 700.00
        | Earnings per equity share | | |
        | Basic | | 12.40 | 11.10
    """)
    assert [(fact.label, *amounts([fact])[0]) for fact in read.facts[::2]] == [
        ("Revenue from operations", 142_318.5e5, "INR"),
        ("Other income", 865e5, "INR"),
        ("Basic", 12.4, "INR/share"),
    ]


def test_an_untitled_table_may_mix_flows_and_balances():
    read = filing(f"{YEARS}Revenue | 48 | 41\nTotal assets | 120 | 115\nEBIT | 5 | 4")
    assert [(f.table.statement, f.period.months) for f in read.facts[::2]] == [
        ("income", 12),
        ("income", 0),
        ("income", 12),
    ]


def test_guidance_is_set_apart_and_is_not_the_document_s_period():
    read = filing("""
        Tern Media Announces Second Quarter Results (Nasdaq: TERN)
        | Q2 2025 | Q2 2024
        Revenue | $91 | $87
        Net income | 12 | 11
        Outlook
        | Q3 2025 | FY 2025
        Revenue | $95 | $380
    """)
    assert (read.company, read.tickers, read.period[:3]) == ("Tern Media", ("TERN",), (2025, 2, 3))
    assert [fact.column for fact in row(read, "Revenue")] == ["", "", "Outlook", "Outlook"]


def test_a_form_s_cover():
    read = filing("""
        UNITED STATES SECURITIES AND EXCHANGE COMMISSION
        ________ FORM 10-K ________
        For the fiscal year ended June 30, 2024
        Quillon Bio, Inc.
        (Exact name of registrant as specified in its charter)
        Title of each class | Trading Symbol | Exchange
        Common Stock, $0.01 par value | QBIO | The Nasdaq Stock Market LLC
    """)
    assert (read.company, read.tickers, read.form) == ("Quillon Bio, Inc.", ("QBIO",), "10-K")
    assert read.period[:3] == (2024, 4, 12)


def test_headings_that_touch_only_the_middle_of_their_columns():
    def cells(*placed):
        return Row(tuple(Cell(text, column) for column, text in placed), 1)

    rows = [
        cells((2, "Tern Media Inc.")),
        cells((1, "Three Months Ended June 30,"), (4, "Six Months Ended June 30,")),
        cells(*enumerate(["2025", "2024"] * 2, 1)),
        cells((0, "Income before taxes and")),
        cells(*enumerate(["minority interests", "1", "2", "3", "4"])),
    ]
    facts = read_filing(Content(["text"], [Grid(rows)])).facts
    assert [(f.period.year, f.period.months, f.column) for f in facts] == [
        *[(2025, 3, ""), (2024, 3, "")],
        *[(2025, 6, ""), (2024, 6, "")],
    ]
    assert facts[0].label == "Income before taxes and minority interests"
