"""Made-up annual and quarterly reports, and a way to question them with no model."""

from functools import cache
from importlib.resources import files

from finswap.documents.formulas.desk import Desk
from finswap.documents.read.reading import read_document
from tests import accounts

ANNUAL = """
    {company}
    Annual report for the year ended December 31, {0}
    The company had 1,200 employees. It paid a fine of $7 million to the harbour authority.
    ---
    Consolidated statements of income
    (in millions of dollars, except per share)
    | Year ended December 31, | < | <
    | {0} | {1} | {2}
    Total revenue | $ 1,000 | $ 800 | $ 640
    Cost of products | 400 | 350 | 300
    Cost of services | 200 | 150 | 100
    Research and development | 100 | 80 | 60
    Warranty costs | 50 | 20 | 30
    Operating income | 250 | 200 | 150
    Interest expense | (10) | (20) | (200)
    Income (loss) before income taxes | 240 | 180 | (50)
    Income taxes | (60) | (36) | 10
    Net income (loss) | 180 | 144 | (40)
    Net income attributable to noncontrolling interests | (30) | (24) | 0
    Net income (loss) attributable to {company} | $ 150 | $ 120 | $ (40)
    Earnings (loss) per share: | | |
      Basic | $ 1.58 | $ 1.26 | $ (0.42)
      Diluted | $ 1.50 | $ 1.20 | $ (0.42)
    Weighted-average shares outstanding: | | |
      Basic | 95 | 95 | 95
      Diluted | 100 | 100 | 95
    ---
    Consolidated balance sheets
    (in millions of dollars)
    | December 31, | <
    | {0} | {1}
    Cash and cash equivalents | $ 300 | $ 200
    Accounts receivable, less allowances of $5 and $4 | 120 | 80
    Inventories | 80 | 40
    Total current assets | 500 | 320
    Property and equipment, net | 700 | 480
    Total assets | $ 1,200 | $ 800
    Accounts payable | $ 150 | $ 90
    Accrued warranty | 100 | 70
    Total current liabilities | 250 | 160
    Long-term debt | 350 | 240
    Common stock | 540 | 360
    Noncontrolling interests | 60 | 40
    Total equity | 600 | 400
    Total liabilities and equity | $ 1,200 | $ 800
    ---
    Consolidated statements of cash flows
    (in millions of dollars)
    | Year ended December 31, | < | <
    | {0} | {1} | {2}
    Net income (loss) | $ 180 | $ 144 | $ (40)
    Depreciation and amortization | 70 | 56 | 50
    Net cash provided by operating activities | 250 | 200 | 10
    Purchases of property and equipment | (90) | (70) | (60)
    Net cash used in investing activities | (90) | (70) | (60)
    Dividends paid | (60) | (30) | 0
    Net cash used in financing activities | (60) | (30) | 0
    ---
    Note 9. Revenue by region
    (in millions of dollars)
    | Year ended December 31, | < | <
    | {0} | {1} | {2}
    United States | $ 700 | $ 600 | $ 500
    Europe | 300 | 200 | 140
    Total revenue | $ 1,000 | $ 800 | $ 640
"""
QUARTERLY = """
    {company}
    Quarterly report for the quarter ended June 30, {0}
    ---
    Condensed consolidated statements of operations
    (in thousands of dollars)
    | Three months ended June 30, | < | Six months ended June 30, | <
    | {0} | {1} | {0} | {1}
    Revenue | $ 300 | $ 240 | $ 580 | $ 470
    Cost of revenue | 200 | 170 | 400 | 340
    Operating income | 100 | 70 | 180 | 130
    Income tax expense | 25 | 20 | 45 | 35
    Net income | $ 75 | $ 50 | $ 135 | $ 95
"""


def html(company="Tern Media Inc.", year=2025, sketch=ANNUAL):
    return accounts.html(sketch.format(year, year - 1, year - 2, company=company))


@cache
def report(company="Tern Media Inc.", year=2025, sketch=ANNUAL):
    name = f"{company.split()[0].lower()}-{year}.html"
    return read_document(name, html(company, year, sketch).encode())


@cache
def example():
    data = files("finswap.documents").joinpath("example.pdf").read_bytes()
    return read_document("example.pdf", data)


def outcomes(*questions, of=None):
    """Each question follows the one before."""
    desk, previous = Desk(of or [report()]), None
    for question in questions:
        (outcome,) = desk.solve(question, previous, write=None)
        previous = outcome.turn
        yield outcome


def texts(*questions, of=None):
    """Each one's figure, or why it was declined. None if it is for the passages."""
    return [
        one.declined.reason if one.declined else "; ".join(r.text for r in one.results) or None
        for one in outcomes(*questions, of=of)
    ]
