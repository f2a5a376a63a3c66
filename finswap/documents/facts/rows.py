"""A table's rows: the figure in each cell, and each label made whole."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from finswap.documents.cells import Cell, Row
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.when import NEVER
from finswap.documents.numbers import Number, Style, is_nil, read_cell

MAX_COLUMNS = 200  # figures further right make no facts
_CELL_CHARACTERS = 400
_LEAST_NUMBERED = 3
_ZERO = Number(Decimal(0), 1, None, None, False, (0, 0))
_THOUSANDS = re.compile(r"\D{0,5}000\D{0,2}")
_SERIAL = re.compile(r"\(?(?:\d{1,3}|[IVXivx]{1,5}|[A-Za-z]|\d{4,6})[.)]?(?<!^19\d\d)(?<!^20\d\d)")
_NUMBERED = re.compile(  # but not `1 January` or `3 Years`
    r"(?:\d\d?\.?|[IVX]{1,4}\.?|\(?(?:[a-z]|[ivx]{1,4})\)) (?=[A-Z])(?!(?:Year|Month|Day)s?\b)"
)
_WORDS = re.compile(r".{0,5}[A-Za-z]{3}")
_MARKS = re.compile(r"(?:\s?(?:\(\d\)|\([a-z]\)|[*†‡]))+(?=:?$)")
_LEADERS = re.compile(r"(?: ?[.…]){3,}")
_UNFINISHED = re.compile(r"(?:[,;]|\b(?:and|of|to|for|in|the|from|by|on|or|with))$", re.I)


class Figure(NamedTuple):
    cell: Cell
    number: Number


class Line(NamedTuple):
    """A row below the column headings. With no figures, it is a heading for the rows below."""

    place: int
    row: Row
    label: str
    figures: Sequence[Figure]


def used_columns(lines: Sequence[Line]) -> list[int]:
    return sorted({figure.cell.column for line in lines for figure in line.figures})


def bounded(row: Row) -> Row:
    """Without the columns and the text that are past the limits."""
    cells = (
        cell._replace(text=cell.text[:_CELL_CHARACTERS])
        if len(cell.text) > _CELL_CHARACTERS
        else cell
        for cell in row.cells
        if cell.column <= MAX_COLUMNS
    )
    return row._replace(cells=tuple(cells))


def without_serials(rows: Sequence[Row]) -> Sequence[Row]:
    """Indian accounts number their rows in a column to the left of the labels."""
    firsts = [cell for row in rows for cell in row.cells[:1] if cell.column == 0 and cell.span == 1]
    seconds = [cell for row in rows for cell in row.cells[:2] if cell.column == 1]
    serials = sum(bool(_SERIAL.fullmatch(cell.text)) for cell in firsts)
    if firsts and 2 * serials <= len(firsts):
        return rows
    labels = sum(bool(_WORDS.match(c.text)) and read_when(c.text)[0] == NEVER for c in seconds)
    if 2 * labels <= len(rows):
        return rows
    moved = []
    for row in rows:
        has_label = any(cell.column == 1 for cell in row.cells)
        cells = [
            c._replace(column=max(c.column - 1, 0)) for c in row.cells if c.column or not has_label
        ]
        moved.append(row._replace(cells=tuple(cells)))
    return moved


def without_numbering(rows: Sequence[Row]) -> Sequence[Row]:
    """In a PDF, those numbers run into the labels: `2 Other income`."""
    labels = [row.cells[0].text for row in rows if row.cells and row.cells[0].column == 0]
    if sum(_is_numbered(label) for label in labels) < _LEAST_NUMBERED:
        return rows
    return [
        row._replace(cells=(first._replace(text=first.text.partition(" ")[2]), *row.cells[1:]))
        if row.cells and (first := row.cells[0]).column == 0 and _is_numbered(first.text)
        else row
        for row in rows
    ]


@lru_cache(maxsize=4096)
def number_in(text: str, style: Style) -> Number | None:
    if number := read_cell(text, style):
        return None if not number.amount and _THOUSANDS.fullmatch(text) else number
    if is_nil(text):
        return _ZERO._replace(percent="%" in text)
    bare = unmarked(text)
    return read_cell(bare, style) if bare != text else None


def _is_numbered(label: str) -> bool:
    return bool(_NUMBERED.match(label)) and not read_when(label)[0].day


def unmarked(text: str) -> str:
    if text[-1:].isalnum() and "." not in text and "…" not in text:  # most have neither
        return text.strip()
    return _MARKS.sub("", _LEADERS.sub("", text)).strip()


def add_line(lines: list[Line], line: Line) -> None:
    """Mends a label that was wrapped over two rows."""
    before = lines[-1] if lines and not lines[-1].figures else None
    if before and line.label and not before.label.endswith(":"):
        goes_on = re.match("[a-z]{2}", line.label) and before.label[:1].isupper()
        if goes_on or _UNFINISHED.search(before.label[-6:]):
            label = f"{before.label} {line.label}"[:_CELL_CHARACTERS]
            lines[-1] = line._replace(label=label, row=line.row._replace(indent=before.row.indent))
            return
    lines.append(line)
