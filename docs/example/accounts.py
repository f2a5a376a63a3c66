"""The made-up figures of the example report, in millions. Every total is computed."""

from decimal import Decimal
from typing import NamedTuple

Figures = list[Decimal]  # the latest year first


class Row(NamedTuple):
    label: str
    figures: Figures | None = None  # None for a heading
    is_total: bool = False


def row(label: str, figures: str) -> Row:
    return Row(label, [*map(Decimal, figures.split())])


def total(label: str, *rows: Row, less: tuple[Row, ...] = ()) -> Row:
    signed = [one.figures for one in rows] + [[-f for f in one.figures] for one in less]
    return Row(label, [sum(column) for column in zip(*signed, strict=True)], is_total=True)


def totalled(label: str, *rows: Row) -> list[Row]:
    return [*rows, total(label, *rows)]


def balance(label: str, opening: str, *rises: Row, falls: tuple[Row, ...] = ()) -> Row:
    """At the end of 2024, and a year later as the cash flow statement moves it."""
    change = total("", *rises, less=falls).figures[0]
    return Row(label, [Decimal(opening) + change, Decimal(opening)])


def with_earlier(one: Row, figures: str) -> Row:
    return Row(one.label, [*one.figures, *map(Decimal, figures.split())])


revenue = row("Revenue", "412.6 371.0 338.2")
cost = row("Cost of sales", "248.9 230.4 215.1")
gross = total("Gross profit", revenue, less=(cost,))
expenses = totalled(
    "Total operating expenses",
    row("Research and development", "18.9 16.3 14.2"),
    row("Selling, general and administrative", "86.5 80.2 75.3"),
)
operating = total("Operating income", gross, less=(expenses[-1],))
interest = row("Interest expense", "3.4 4.1 4.6")
pretax = total("Income before income taxes", operating, less=(interest,))
tax = row("Income tax expense", "13.2 9.8 7.1")
net = total("Net income", pretax, less=(tax,))
shares = row("Diluted weighted-average shares", "25.0 25.0 24.9")
per_share = [round(n / s, 2) for n, s in zip(net.figures, shares.figures, strict=True)]
INCOME = [revenue, cost, gross, *expenses, operating, interest, pretax, tax, net]
INCOME += [Row("Diluted earnings per share", per_share), shares]

depreciation = row("Depreciation and amortization", "16.8 15.4 14.7")
stock_pay = row("Stock-based compensation", "3.6 3.1 2.7")
receivables = row("Change in accounts receivable", "-5.4 -4.2 1.8")
inventories = row("Change in inventories", "-3.9 -2.6 4.4")
prepaid = row("Change in prepaid expenses", "-0.5 -0.3 -0.2")
payables = row("Change in accounts payable", "5.7 3.5 -3.9")
accrued = row("Change in accrued liabilities", "3.9 2.2 -1.1")
capex = row("Purchases of property and equipment", "-22.5 -18.0 -15.2")
disposals = row("Proceeds from sales of equipment", "0.8 0.4 0.6")
repaid = row("Repayments of long-term debt", "-8.0 -8.0 -8.0")
dividends = row("Dividends paid", "-8.5 -7.5 -7.0")
buybacks = row("Repurchases of common stock", "-6.0 -2.0 -1.0")
operations = totalled(
    "Net cash provided by operating activities",
    *(net._replace(is_total=False), depreciation, stock_pay),
    *(receivables, inventories, prepaid, payables, accrued),
)
investing = totalled("Net cash used in investing activities", capex, disposals)
financing = totalled("Net cash used in financing activities", repaid, dividends, buybacks)
increase = total("Net increase in cash", operations[-1], investing[-1], financing[-1])
opening_cash = row("Cash and cash equivalents at beginning of year", "38.4 26.2 16.5")
CASH_FLOWS = [
    *(Row("Operating activities"), *operations, Row("Investing activities"), *investing),
    *(Row("Financing activities"), *financing, increase, opening_cash),
    total("Cash and cash equivalents at end of year", increase, opening_cash),
]

current = totalled(
    "Total current assets",
    balance("Cash and cash equivalents", "38.4", increase),
    balance("Accounts receivable, net", "52.7", falls=(receivables,)),
    balance("Inventories", "71.3", falls=(inventories,)),
    balance("Prepaid expenses", "6.1", falls=(prepaid,)),
)
fixed = [
    balance("Property and equipment, net", "118.6", falls=(capex, disposals, depreciation)),
    row("Goodwill", "34.0 34.0"),
]
due = totalled(
    "Total current liabilities",
    balance("Accounts payable", "41.2", payables),
    balance("Accrued liabilities", "27.5", accrued),
    row("Current portion of long-term debt", "8.0 8.0"),
)
debt = balance("Long-term debt", "72.0", repaid)
liabilities = total("Total liabilities", due[-1], debt)
equity = totalled(
    "Total shareholders' equity",
    balance("Common stock and paid-in capital", "64.0", stock_pay, buybacks),
    balance("Retained earnings", "108.4", net, dividends),
)
BALANCES = [
    *(Row("Assets"), *current, *fixed, total("Total assets", current[-1], *fixed)),
    *(Row("Liabilities and shareholders' equity"), *due, debt, liabilities, *equity),
    total("Total liabilities and shareholders' equity", liabilities, equity[-1]),
]

SEGMENT_REVENUE = totalled(
    "Total revenue",
    row("Garden Tools", "198.3 165.2 146.0"),
    row("Workshop Tools", "151.9 153.6 147.7"),
    row("Parts and Repairs", "62.4 52.2 44.5"),
)
SEGMENT_INCOME = totalled(
    "Total operating income",
    row("Garden Tools", "33.8 22.9 16.1"),
    row("Workshop Tools", "17.6 18.4 17.3"),
    row("Parts and Repairs", "16.5 12.0 9.1"),
    row("Corporate and unallocated", "-9.6 -9.2 -8.9"),
)
REGIONS = totalled(
    "Total revenue",
    row("North America", "259.1 238.9 221.6"),
    row("Europe", "108.7 97.5 88.3"),
    row("Asia Pacific", "44.8 34.6 28.3"),
)
HISTORY = [
    with_earlier(revenue, "349.5 301.4"),
    with_earlier(gross, "122.0 109.4"),
    with_earlier(operating, "30.4 31.2"),
    with_earlier(net, "19.6 21.0"),
    with_earlier(operations[-1], "24.9 35.8"),
]
