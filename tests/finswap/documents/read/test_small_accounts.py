"""From a file to its facts, and to the check of a reply against its passages."""

import csv
import io
from decimal import Decimal

import docx
import openpyxl
import pytest

from finswap.documents.check.figures import check_figures
from finswap.documents.document import split
from finswap.documents.read.reading import read_document
from tests import papers

TITLE = "Alder Joinery Ltd"
STATEMENTS = {
    "Profit and loss account for the year ended 31 March 2025": [
        ["Turnover", 2, 4821, 4319],
        ["Cost of sales", None, -3014, -2800],
        ["Impairment", None, None, -64],
        ["Profit for the year", None, 1807, 1455],
    ],
    "Balance sheet as at 31 March 2025": [
        ["Stock", 5, 915, 873],
        ["Trade debtors", None, 4431, 3998],
        ["Total current assets", None, 5346, 4871],
    ],
}
HEADINGS = [["", "Note", "2025", "2024"], ["", "", "£'000", "£'000"]]


def printed(rows, marks=",."):
    def cell(value):
        if not isinstance(value, int):
            return value or ""
        return (f"({-value:,})" if value < 0 else f"{value:,}").replace(",", marks[0])

    return [*HEADINGS, *([cell(value) for value in row] for row in rows)]


def as_docx():
    document = docx.Document()
    document.add_heading(TITLE)
    for title, rows in STATEMENTS.items():
        document.add_heading(title, 2)
        table = document.add_table(0, 4)
        for texts in printed(rows):
            for cell, text in zip(table.add_row().cells, texts, strict=True):
                cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_xlsx():
    book = openpyxl.Workbook()
    for title, rows in STATEMENTS.items():
        sheet = book.create_sheet()
        for row in [[TITLE], [title], [], *HEADINGS, *rows]:
            sheet.append([None, *row])
        for row in sheet.iter_rows(min_row=6):
            for cell in row:
                cell.number_format = "#,##0;(#,##0)"
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_csv(separator=",", marks=",.", encoding="utf-8"):
    writer = csv.writer(file := io.StringIO(), delimiter=separator)
    writer.writerow([TITLE])
    for title, rows in STATEMENTS.items():
        writer.writerows([[], [title], *printed(rows, marks)])
    return file.getvalue().encode(encoding)


def as_text(line):
    lines = [TITLE]
    for title, rows in STATEMENTS.items():
        lines += ["", title, "", *map(line, printed(rows))]
    return "\n".join(lines).encode()


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("a.docx", as_docx),
        ("a.xlsx", as_xlsx),
        ("a.csv", as_csv),
        ("b.csv", lambda: as_csv(";", ".,", "cp1252")),
        ("a.tsv", lambda: as_csv("\t", " ,", "utf-16")),
        ("a.md", lambda: as_text(lambda row: f"| {' | '.join(row)} |")),
        ("a.txt", lambda: as_text("\t".join)),
        ("b.txt", lambda: as_text(lambda row: "{:24}{:>6}{:>10}{:>10}".format(*row))),
    ],
)
def test_the_same_accounts_give_the_same_facts_in_every_format(name, build):
    filing = read_document(name, build()).filing
    assert filing.company == TITLE
    assert [(f.table.statement, f.label, f.period.year, f.value, f.unit) for f in filing.facts] == [
        (statement, label, year, Decimal(value * 1000), "GBP")
        for statement, rows in zip(("income", "balance"), STATEMENTS.values(), strict=True)
        for label, _, *values in rows
        for year, value in zip((2025, 2024), values, strict=True)
        if value
    ]


def test_the_date_of_an_export_is_not_its_period():
    data = b"# Exported: 2026-01-15\nItem,2025,2024\nRevenue,48,43\nNet income,5,4"
    periods = [fact.period for fact in read_document("a.csv", data).filing.facts[:2]]
    assert [(period.year, period.end) for period in periods] == [(2025, None), (2024, None)]


LOSS = """<html><body><p>Quillon Bio Inc. (in thousands, except per share amounts)</p><table>
<tr><td></td><td>2025</td><td>2024</td></tr>
<tr><td>Revenue</td><td>$</td><td>6,204</td><td>$</td><td>5,118</td></tr>
<tr><td>Net loss</td><td>$</td><td>(1,733</td><td>)</td><td>$</td><td>(902</td><td>)</td></tr>
<tr><td>Diluted earnings per share</td><td>$</td><td>(0.27</td><td>)</td><td>$</td><td>(0.14</td>
<td>)</td></tr></table></body></html>"""
MARKED = """<html><body><p>Marlow Freight plc (in millions)</p><table>
<tr><td></td><td>2025</td><td>2024</td></tr>
<tr><td>Revenue</td><td>3,905</td><td>3,611</td></tr>
<tr><td>Operating profit</td><td>482<sup>1</sup></td><td>455</td></tr></table>
<p>The dividend per share was $1.35<sup>2</sup> for the year.</p></body></html>"""
EUROPEAN = [
    "Nordlicht Werke AG (EUR thousands)",
    "2025 2024",
    "Revenue 48.000 41.250",
    "Total assets 1.204.300 1.150.900",
    "EBIT 5.310,5 4.870,2",
    "EBIT margin 11,1% 11,8%",
]
CRORE = "Kaveri Looms reported revenue of ₹1,42,318 crore. Other income was ₹865 crore."


@pytest.mark.parametrize(
    ("name", "data", "right", "wrong"),
    [
        (
            "loss.htm",
            LOSS.encode(),
            "-$0.27|A loss of $0.27 per share|EPS was $(0.27)|The net loss was $1.733 million",
            "$270|-$270|+$0.27|$0.27|EPS was $0.27|A loss of $0.27 thousand|Income of $1,733",
        ),
        ("marks.htm", MARKED.encode(), "$482 million|$1.35", "4821|$1.352|$2 million|$1.35m"),
        (
            "european.pdf",
            papers.pdf([EUROPEAN]),
            "€48 million|€48.000 thousand|€5,310.5 thousand|5.310,5|11.1%|11,1%|€1.2043 billion"
            "|Up €6.75 million: 48.000 - 41.250 = 6.750|48,000 - 41,250 = €6.75 million",
            "€48 thousand|1.204.999|$48 million|€5.31 thousand|48.000 - 41.250 = €6.75 thousand",
        ),
        (
            "crore.txt",
            CRORE.encode(),
            "₹1,42,318 crore|Rs 142,318 crore|INR 8.65 billion",
            "₹42,318 crore|₹865 million|₹865 lakh|$865 crore|₹865",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 13 else "",
)
def test_a_reply_is_checked_against_the_file(name, data, right, wrong):
    passages = [passage.text for passage in split(read_document(name, data))]

    def supported(answer):
        return all(figure.status != "unsupported" for figure in check_figures(answer, passages)[0])

    assert [answer for answer in right.split("|") if not supported(answer)] == []
    assert [answer for answer in wrong.split("|") if supported(answer)] == []
