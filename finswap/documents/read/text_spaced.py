"""Tables that are set out by spaces: lined up in a fixed font, or pasted from a PDF with one.

Such a table has no empty cells to count, so its headings say how many columns it has. A row with
fewer figures is read only where the columns line up. Otherwise it stays a line of words.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from finswap.documents.read.sheet_cells import (
    NO_VALUE,
    YEAR,
    Line,
    begins_statement,
    is_amount,
    written,
)
from finswap.documents.read.sheet_tables import Part
from finswap.documents.read.text_headings import CHUNK, WIDE, Head, is_heading, read_head
from finswap.documents.units import MARK

MAX_LINE_CHARACTERS, MAX_LABEL_CHARACTERS = 400, 90
MAX_HEADING_LINES, MAX_GAP_LINES = 8, 6
_WORD = re.compile(rf"(?:{MARK} (?=[-(\d—–]))?\S+(?: [%)](?!\S))?")
_ENDS_IN_FIGURE = re.compile(r"[\d%)—–-]|/[am]")
_LEADER = re.compile(r"(?:\. ?){3,}")
_RULE = re.compile(r"\s*[-=_]{3}[-=_\s]*")
_SPACED_THOUSANDS = re.compile(r"\d 0\d\d\b")  # so that a space need not end a figure
_NOTE = re.compile(r"\d{1,2}")
_NOTES = re.compile(r"(?<=  )\d\d?(?:[.,] ?\d\d?)*$")  # such as `3, 12` or `11.2`
_NOTE_OR_YEAR = re.compile(rf"{_NOTE.pattern}|{YEAR.pattern}|\(\d\)")


class _Chunk(NamedTuple):
    text: str
    start: int
    stop: int


class _Row(NamedTuple):
    line: str
    figures: Sequence[_Chunk]


def is_between_rows(line: str) -> bool:
    """A blank, a rule or a section's name, and not a sentence."""
    return len(line.strip()) <= MAX_LABEL_CHARACTERS and not line.rstrip().endswith(".")


def spaced_parts(lines: Sequence[str]) -> Iterator[str | Part]:
    """Each table, and each other line as it stands."""
    rows = [_Row(line, _figures(line)) for line in lines]
    done = 0
    for start, stop in _blocks(rows):
        first = max(done, start - MAX_HEADING_LINES)
        head = read_head(lines[first:start])
        if body := _body(rows[first + head.stop : stop], head):
            yield from lines[done : first + head.start]
            yield Part([*head.rows, *body], True, len(head.rows))
            done = stop
    yield from lines[done:]


def _figures(line: str) -> list[_Chunk]:
    """Those that end the line. A line of years, or one that ends in a date, has none."""
    if len(line) > MAX_LINE_CHARACTERS or not _ENDS_IN_FIGURE.search(line.rstrip()[-3:]):
        return []
    if _RULE.fullmatch(line) or is_heading(line):
        return []
    line = _LEADER.sub(lambda dots: " " * len(dots[0]), line)
    figures: list[_Chunk] = []
    for match in reversed(list((CHUNK if WIDE.search(line) else _WORD).finditer(line))):
        text = " ".join(match[0].split())
        if not (is_amount(text) or YEAR.fullmatch(text) or NO_VALUE.fullmatch(text)):
            break
        figures.insert(0, _Chunk(text, *match.span()))
    return figures if any(is_amount(figure.text) for figure in figures) else []


def _blocks(rows: Sequence[_Row]) -> Iterator[tuple[int, int]]:
    """From a first row of figures to a last. New headings or a sentence end a table."""
    start = stop = 0
    for number, row in enumerate(rows):
        if not row.figures:
            continue
        gap = [between.line for between in rows[stop:number]]
        is_near = stop > 0 and number - stop <= MAX_GAP_LINES and not begins_statement(gap)
        if not is_near or not all(is_between_rows(one) and not is_heading(one) for one in gap):
            if stop:
                yield start, stop
            start = number
        stop = number + 1
    if stop:
        yield start, stop


def _body(rows: Sequence[_Row], head: Head) -> list[Line]:
    """Empty unless most rows have as many figures as there are headings."""
    rows = [row for row in rows if row.line.strip() and not _RULE.fullmatch(row.line)]
    full = [row for row in rows if _is_full(row, head)]
    is_wide = all(WIDE.search(row.line) or _LEADER.search(row.line) for row in full)
    enough = 1 if head.columns > 1 else 2 if is_wide else 3  # a line of prose may end in a figure
    if len(full) < enough or 2 * len(full) < sum(bool(row.figures) for row in rows):
        return []
    if not is_wide and any(_SPACED_THOUSANDS.search(row.line) for row in rows):
        return []
    columns = zip(*(row.figures[-head.columns :] for row in full), strict=True)
    extents = [range(min(c.start for c in cs), max(c.stop for c in cs)) for cs in columns]
    lines_up = all(left.stop < right.start for left, right in pairwise(extents))
    if not (is_wide and lines_up) or any("\t" in row.line for row in rows):
        extents = []
    return [_line(row, head, extents) for row in rows]


def _is_full(row: _Row, head: Head) -> bool:
    """A note's number or a year may stand before the figures, but no other number."""
    spare = len(row.figures) - head.columns
    if spare == 0 and head.has_notes:
        first, last = row.figures[0].text, row.figures[-1].text
        return not _NOTE.fullmatch(first) or bool(_NOTE.fullmatch(last))
    return spare == 0 or (spare == 1 and bool(_NOTE_OR_YEAR.fullmatch(row.figures[0].text)))


def _line(row: _Row, head: Head, extents: Sequence[range]) -> Line:
    placed: dict[int, _Chunk] = {}
    if _is_full(row, head):
        placed = dict(enumerate(row.figures[-head.columns :], head.first_column))
    else:
        for figure in row.figures:
            for column, extent in enumerate(extents, head.first_column):
                if figure.start < extent.stop and extent.start < figure.stop:
                    placed[column] = figure
    unplaced = [figure for figure in row.figures if figure not in placed.values()]
    if head.has_notes and placed and unplaced and _NOTE.fullmatch(unplaced[-1].text):
        placed[1] = unplaced.pop()
    end = min((figure.start for figure in placed.values()), default=len(row.line))
    if unplaced and unplaced[-1].start > end:  # it stands in no column, so none is trusted
        placed, end = {}, len(row.line)
    cells = [written(placed[column].text, column) for column in sorted(placed)]
    label = _LEADER.sub(" ", row.line[:end])
    if head.has_notes:
        label = _NOTES.sub("", label.rstrip())
    return list(filter(None, [written(label, 0), *cells]))
