"""Whether real filings' statements export and balance: `python -m benchmarks.statements FOLDER`.

The folder holds `filings/`, with PDFs and EDGAR's HTML. Which statements a filing holds is decided
from its bare text, without FinSwap's reader. The export is judged from the saved workbook alone.
"""

import argparse
import re
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import lxml.html
import pypdfium2
from openpyxl import load_workbook

from engine.core.errors import RequestError
from finswap.documents.shelf import Shelf
from finswap.workbooks.statements import Statements

LEAST_ROWS = 8
# Each statement's title, and a row with a figure that must follow within about a page. The text has
# no spaces, because some filings put them inside words.
HELD = {
    "Income statement": (
        r"statements?of(consolidated)?(income|operations|earnings)|incomestatements?",
        r"before\D{0,40}tax\D{0,90}\d",
    ),
    "Balance sheet": (r"balancesheet|financialposition", r"totalliabilities(and|,)\D{5,90}\d"),
    "Cash flow": (
        r"statements?ofcashflow|cashflows?statement",
        r"(operatingactivities|cashfromoperations)[^a-z]{0,9}\d",
    ),
}
PAGE_CHARACTERS = 3500


def bare_text(path):
    if path.suffix == ".pdf":
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            text = " ".join(page.get_textpage().get_text_range() for page in pdf)
    else:
        text = " ".join(lxml.html.fromstring(path.read_bytes()).itertext())
    return "".join(text.lower().split())


def statements_in(text):
    def holds(title, row):
        ends = (found.end() for found in re.finditer(title, text))
        return any(re.search(row, text[end : end + PAGE_CHARACTERS]) for end in ends)

    return [name for name, patterns in HELD.items() if holds(*patterns)]


def rows_of(sheet):
    """Each label, with its figures by column."""
    for label, _, *cells in sheet.iter_rows(min_col=1, max_col=max(sheet.max_column, 3)):
        if figures := {
            cell.column: cell.value
            for cell in cells
            if cell.data_type == "n" and cell.value is not None
        }:
            yield label.value, figures


def faults_of(workbook, text):
    for name in HELD:
        if len([*rows_of(workbook[name])]) < LEAST_ROWS:
            yield f"no {name.lower()}"
    rows = [*rows_of(workbook["Balance sheet"])]
    assets, claims = (
        [figures for label, figures in rows if re.match(pattern, label, re.IGNORECASE)][-1:]
        for pattern in (r"total assets$", r"total liabilities\b.*(equity|deficit)")
    )
    if not assets or assets != claims:
        yield "the balance sheet does not balance"
    elif any(f"{figure:,.0f}" not in text for figure in assets[0].values()):
        yield "total assets are not as printed"
    for kind, sheet, cell, _ in workbook["Notes"].iter_rows(values_only=True):
        if kind == "Does not add up":
            yield f"{sheet} {cell} does not add up"


def judged(path, scratch):
    """How many of the three statements it holds, and what is wrong with its export."""
    text = bare_text(path)
    held = statements_in(text)
    try:
        index, _ = Shelf().open(None, None, [path])
        saved = Statements(index.documents).save(scratch / f"{path.stem}.xlsx")
    except RequestError as refusal:
        return len(held), [str(refusal)] if held else []
    return len(held), [*faults_of(load_workbook(saved), text)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the workbooks")
    args = parser.parse_args()
    files, passed = Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(args.folder.glob("filings/*")):
            if path.suffix in (".pdf", ".html"):
                count, faults = judged(path, args.keep or Path(scratch))
                files[count] += 1
                passed[count] += not faults
                print(f"{path.name}: holds {count}; {'; '.join(faults) or 'right'}", flush=True)
    for count in sorted(files.keys() - {0}, reverse=True):
        print(
            f"Filings that hold {count} of the statements: {passed[count]} of {files[count]} right"
        )
