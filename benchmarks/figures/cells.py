"""Scores the cells read from a filing's primary statements against the filer's own tags.

The filing is read twice with its tags stripped: as HTML, and printed to PDF. Rows are paired by
their labels, in order, within each statement. A cell is right if its row has a fact with its value,
scale, unit, period and fiscal year. It is wrong if the row has another in its place, and otherwise
missed. A tag's sign is the accounting one, which a statement may print negated, so the sign is
judged against the brackets that the filer printed.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from playwright.sync_api import sync_playwright

from benchmarks.figures.tagged_cells import KeyCell, KeyRow, answer_key
from finswap.documents.facts.fact import Fact, Filing
from finswap.documents.facts.filing import read_filing
from finswap.documents.read.html import html_content
from finswap.documents.read.pdf import pdf_content

CHROMIUM = "/usr/bin/chromium"
PRINT_LIMIT_MS = 600_000

Verdict = Literal["right", "wrong", "missed"]


class Judged(NamedTuple):
    verdict: Verdict
    row: KeyRow
    cell: KeyCell
    fact: Fact | None


def score_cells(html_path: Path, scratch: Path) -> dict[str, Counter[Verdict]]:
    """The counts for `html` and for `pdf`. Both are empty if the file has no statements."""
    html = html_path.read_text("utf-8")
    key, pdf = answer_key(html), printed(html_path, scratch)
    contents = {
        "html": html_content(stripped(html)),
        "pdf": pdf_content(pdf.name, pdf.read_bytes()),
    }
    return {
        form: Counter(judged.verdict for judged in judge(key, read_filing(content)))
        for form, content in contents.items()
    }


def stripped(html: str) -> str:
    """The filing as it is seen, with no inline XBRL."""
    html = re.sub(r"(?is)<ix:header\b.*?</ix:header>", "", html)
    return re.sub(r"(?i)</?ix:[^>]*>", "", html)


def printed(html_path: Path, scratch: Path) -> Path:
    """The filing, stripped and printed to a PDF in `scratch`, unless that is there already."""
    pdf = scratch / f"{html_path.stem}.pdf"
    if pdf.exists():
        return pdf
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(java_script_enabled=False, offline=True)
        page.route("**/*", lambda route: route.abort())
        page.set_content(stripped(html_path.read_text("utf-8")), timeout=PRINT_LIMIT_MS)
        data = page.pdf(format="Letter")
    scratch.mkdir(parents=True, exist_ok=True)
    partial = pdf.with_suffix(".part")
    partial.write_bytes(data)
    return partial.replace(pdf)


def judge(key: Sequence[KeyRow], filing: Filing) -> Iterator[Judged]:
    for statement in dict.fromkeys(row.statement for row in key):
        rows = [row for row in key if row.statement == statement]
        facts = (fact for fact in filing.facts if fact.table.statement == statement)
        read = [list(row) for _, row in groupby(facts, lambda f: (f.table.number, f.row))]
        pairs = dict(_paired([row.label for row in rows], [row[0].label for row in read]))
        for number, row in enumerate(rows):
            yield from _judge_row(row, read[pairs[number]] if number in pairs else [])


def _paired(wanted: Sequence[str], read: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Between equal labels, one that is the start or the end of another also pairs with it."""
    wanted, read = [*map(_letters, wanted)], [*map(_letters, read)]
    for _, start, stop, at, end in SequenceMatcher(None, wanted, read, False).get_opcodes():
        for number in range(start, stop):
            for other in range(at, end):
                short, long = sorted((wanted[number], read[other]), key=len)
                if short == long or (short and short in (long[: len(short)], long[-len(short) :])):
                    yield number, other
                    at = other + 1
                    break


def _letters(label: str) -> str:
    return re.sub(r"\(\w\)|[\W_]", "", label.lower())


def _judge_row(row: KeyRow, facts: list[Fact]) -> Iterator[Judged]:
    """Facts must come in the cells' order, as the columns of an equity statement share a period."""
    unmatched: list[KeyCell] = []
    spare: list[Fact] = []
    for cell in row.cells:
        at = next((at for at, fact in enumerate(facts) if _agrees(cell, fact)), None)
        if at is None:
            unmatched.append(cell)
            continue
        yield Judged("right", row, cell, facts[at])
        spare, facts = spare + facts[:at], facts[at + 1 :]
    for cell in unmatched:
        digits = abs(cell.value) / cell.scale
        rivals = (
            f for f in spare + facts if _same_time(cell, f) or abs(f.value) / f.scale == digits
        )
        rival = next(rivals, None)
        yield Judged("wrong" if rival else "missed", row, cell, rival)


def _agrees(cell: KeyCell, fact: Fact) -> bool:
    same_scale = fact.scale == cell.scale or not cell.value
    same_amount = fact.value == cell.value and same_scale and fact.unit == cell.unit
    return same_amount and _same_time(cell, fact)


def _same_time(cell: KeyCell, fact: Fact) -> bool:
    """A period may lack its date where the filing prints only its name."""
    year, quarter, months, end = fact.period
    return (year, quarter, months) == cell.fiscal and end in (cell.end, None)
