import pytest

from tests.accounts import amounts, filing, row

INCOME = """
    Consolidated Statements of Income
    {units}
    | 2025
    Revenue | $6,204
    Restructuring | —
    Net income | $(1,800)
    Net income per share: |
      Basic | $(0.27)
    Net income attributable to Tern | (0.26)
    {shares}: |
      Basic | {count}
    Effect of dilutive securities | 12
    Dividends ($0.10 per share) | 660
    Operating margin | 12.5%
"""


def test_only_money_and_shares_are_scaled():
    units = "(In millions, except shares, which are reflected in thousands, and per-share amounts)"
    sketch = INCOME.format(units=units, shares="Shares used per share", count="6,666,000")
    assert amounts(filing(sketch).facts) == [
        *[(6204e6, "USD"), (0, "USD"), (-1800e6, "USD")],
        *[(-0.27, "USD/share"), (-0.26, "USD/share"), (6666e6, "shares"), (12e3, "shares")],
        *[(660e6, "USD"), (12.5, "percent")],
    ]


@pytest.mark.parametrize(
    ("units", "shares", "count"),
    [
        ("(in thousands, except per share data)", "Weighted average shares", "6,666"),
        ("(in thousands, except share and per share data)", "Weighted average shares", "6,666,000"),
        ("(dollars in thousands)", "Weighted average shares", "6,666,000"),
        ("(dollars in thousands)", "Weighted average shares (millions)", "6.666"),
    ],
)
def test_a_count_of_shares_agrees_with_income_per_share(units, shares, count):
    read = filing(INCOME.format(units=units, shares=shares, count=count))
    assert amounts(row(read, "Basic", shares)) == [(6_666_000, "shares")]


@pytest.mark.parametrize(
    ("above", "heading", "printed", "amount"),
    [
        ("Tern Media Inc. (in millions)", "2025", "910", (910e6, None)),
        ("Tern Media Inc.", "2025", "910", (910, None)),
        ("Tern Media Ltd", "2025 £'000", "910", (910e3, "GBP")),
        ("Tern Media Ltd", "2025 £", "910", (910, "GBP")),
        ("Tern Media plc", "2025 £m", "(9.1)", (-9.1e6, "GBP")),
        ("Nordlicht Werke AG (EUR thousands)", "2025", "5.310,5", (5_310_500, "EUR")),
        ("Nordlicht Werke AG", "2025 € thousand", "1.204.300", (1_204_300e3, "EUR")),
        ("(₹ in crore)", "2025", "1,42,318", (142_318e7, "INR")),
        ("All amounts are in thousands of Canadian dollars.", "2025", "$910", (910e3, "CAD")),
        ("We also hold euro notes. Sales were as follows:", "2025", "$910", (910, "USD")),
    ],
)
def test_scale_and_currency_come_from_the_headings(above, heading, printed, amount):
    (fact,) = filing(f"{above}\n| {heading}\nRevenue | {printed}").facts
    assert (amounts([fact]), fact.column) == ([amount], "")


def test_pence_and_counts_under_a_scale():
    read = filing("""
        | 2025
        | £000
        Revenue | 910
        Basic earnings per share (pence) | 12.4
        Diluted earnings per share | 12.1p
        Number of employees | 48
        Operating margin | 0.31
    """)
    assert amounts(read.facts) == [
        *[(910e3, "GBP"), (0.124, "GBP/share"), (0.121, "GBP/share")],
        *[(48, None), (0.31, None)],
    ]


def test_a_share_s_amount_has_no_unit_where_no_currency_is_stated():
    read = filing("(in millions)\n| 2025\nRevenue | 910\nEarnings per share | 1.35")
    assert amounts(read.facts) == [(910e6, None), (1.35, None)]


def test_a_column_of_rates_has_its_sign_on_the_first_row_only():
    read = filing("""
        (in millions)
        | 2025 | 2024 | Change
        Revenue | $910 | $870 | 5%
        Costs | 700 | 680 | 3
        | |
        Statutory rate |
    """)
    assert amounts(row(read, "Costs")) == [(700e6, "USD"), (680e6, "USD")]
    rates = filing("(in millions)\n| 2025\nStatutory rate | 21.0%\nState taxes | 1.2")
    assert amounts(rates.facts) == [(21, "percent"), (1.2, "percent")]


def test_a_table_with_no_scale_among_scaled_ones_gives_no_money():
    read = filing("""
        Statements of Income
        (in millions)
        | 2025 | 2024
        Revenue | $910 | $870
        Fees paid to the auditor were as follows:
        | 2025 | 2024
        Audit | $412 | $398
    """)
    assert {fact.label for fact in read.facts} == {"Revenue"}


def test_an_equity_statement_counts_shares_in_one_column():
    read = filing("""
        Statements of Stockholders' Equity
        (in millions)
        | Common Stock | < | Treasury Shares
        | Shares | Amount |
        Balance at December 31, 2023 | 103 | $5 | $(40)
        Repurchases | (3) | — | (9)
        Balance at December 31, 2024 | 100 | $5 | $(49)
    """)
    assert amounts(row(read, "Repurchases")) == [(-3e6, "shares"), (0, "USD"), (-9e6, "USD")]


BALANCE = """
    Balance sheet
    | 2025 | 2024
    Cash | 1,420 | 1,075
    Debtors | {debtors} | 3,980
    Total assets | 5,730 | 5,055
    Creditors | 730 | 55
    Equity | {equity} | 5,000
    Total liabilities and equity | {claims} | 5,055
"""


@pytest.mark.parametrize(
    ("debtors", "equity", "claims", "doubted"),
    [
        ("4,310", "5,000", "5,730", []),
        ("4,311", "5,000", "5,730", []),  # rounded
        ("43,101", "5,000", "5,730", ["Cash", "Debtors", "Total assets"]),
        ("4,310", "6,000", "6,730", ["Total assets", "Total liabilities and equity"]),
    ],
)
def test_figures_that_do_not_add_up_are_doubted(debtors, equity, claims, doubted):
    read = filing(BALANCE.format(debtors=debtors, equity=equity, claims=claims))
    found = [(fact.label, fact.period.year) for fact in read.facts if fact.doubted]
    assert found == [(label, 2025) for label in doubted]
