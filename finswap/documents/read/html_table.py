"""From an HTML table's cells as written to its columns as seen.

EDGAR gives `$`, `)` and `%` cells of their own and pads with empty ones, so one column of figures
is three to six of the table's.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from finswap.documents.read.xbrl import Figure

MAX_COLUMNS = 200  # past these, cells are still read, but spans and empty cells are not tracked
_EMPTY_CELL_POINTS = 10  # how far an empty cell before a label indents it
_OPENS = re.compile(r"\(?(?:[A-Z]{0,3}\$|[€£¥₹]|Rs\.?)? ?\(?|[•●]")
_CLOSES = re.compile(r"[)%][)% ]{0,2}|\)?(?:pts?|bps|x)")
_FIGURE = re.compile(  # such as `US$(1,044)`, `12.1p` or `—%`, but not a year
    r"(?!(?:19|20)\d\d$)[A-Z]{0,3}\W{0,5}(?:\d[\d\W]*+[a-z]{0,3}|[—–-][ %)]{0,2})"
)


class Written(NamedTuple):
    """A cell with text in it, from column `start` up to column `stop`."""

    text: str
    marked: str  # with its footnote marks
    start: int
    stop: int
    indent_points: float = 0
    figure: Figure | None = None


@dataclass
class WrittenRow:
    cells: list[Written] = field(default_factory=list)
    width: int = 0


class WrittenTable:
    """Gives each cell its place, around those that reach down from the rows above."""

    def __init__(self) -> None:
        self.rows: list[WrittenRow] = []
        self.page_starts: set[int] = set()  # the rows that begin a page
        self._reaching: dict[int, tuple[int, int]] = {}  # by first column: its stop and last row

    def break_page(self) -> None:
        in_new_row = bool(self.rows) and not self.rows[-1].cells
        self.page_starts.add(len(self.rows) - in_new_row)

    def place(self, colspan: str, rowspan: str) -> tuple[int, int]:
        if not self.rows:
            self.rows.append(WrittenRow())
        row, number = self.rows[-1], len(self.rows)
        start = row.width
        while start in self._reaching and self._reaching[start][1] >= number:
            start = self._reaching[start][0]
        row.width = start + _span(colspan)
        if rowspan and start < MAX_COLUMNS:
            self._reaching[start] = (row.width, number + _span(rowspan) - 1)
        return start, row.width


def _span(attribute: str) -> int:
    digits = attribute.strip()[:6]
    return max(int(digits), 1) if digits.isdecimal() else 1


def aligned(rows: Sequence[WrittenRow]) -> list[list[Written]]:
    """Each row's cells in the columns that a person sees, the labels in column 0."""
    joined = [_joined(row.cells) for row in rows]
    widths = {row.width for row in rows if row.cells and row.cells[-1].start}
    if len(widths) > 1:
        joined = _straightened(rows, joined)
    figures = [cell for row in joined for cell in row if cell.start and is_figure(cell.text)]
    points = _points(figures)
    labels_stop = min((cell.start for cell in figures), default=0)
    joined = [_with_label(row, labels_stop) for row in joined]
    words = [cell for row in joined for cell in row if cell.start and not _covered(cell, points)]
    points = sorted([0, *points, *_points(words)])
    return [[_renumbered(cell, points) for cell in row] for row in joined]


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def line_of(cells: Sequence[Written], columns: int) -> str:
    """A row as text. An empty cell leaves its bar, so that a figure stays under its year."""
    texts: list[str] = []
    traced = columns <= MAX_COLUMNS and any(cell.start for cell in cells)
    column = 1 if cells[0].start == 1 else 0
    for cell in cells:
        if traced:
            texts += [""] * (cell.start - column)
        texts.append(cell.text if is_figure(cell.text) else cell.marked)
        column = cell.stop
    if traced:
        texts += [""] * (columns - column)
    return " ".join(" | ".join(texts).split())


def _joined(cells: Iterable[Written]) -> list[Written]:
    joined: list[Written] = []
    for cell in cells:
        if not cell.text and joined:  # a footnote mark in a cell of its own
            continue
        last = joined[-1] if joined else None
        if last and last.text and _OPENS.fullmatch(last.text) and not _OPENS.fullmatch(cell.text):
            is_bullet = last.text in "•●"
            belongs = is_bullet or is_figure(cell.text) or cell.text.isdigit()
        else:
            belongs = bool(last and _CLOSES.fullmatch(cell.text) and is_figure(last.text))
        if last and belongs:
            text, figure = last.text + cell.text, last.figure or cell.figure
            joined[-1] = Written(text, text, last.start, cell.stop, last.indent_points, figure)
        else:
            joined.append(cell)
    return joined


def _straightened(rows: Sequence[WrittenRow], joined: list[list[Written]]) -> list[list[Written]]:
    """Rows of unequal length may have a cell for `$` or `)` only where they need one."""
    most = max(sum(cell.start > 0 for cell in row) for row in joined)
    closed_up = [_closed_up(row.cells, cells) for row, cells in zip(rows, joined, strict=True)]
    for attempt in (joined, closed_up):
        if len(_points(cell for row in attempt for cell in row if cell.start)) <= most:
            return attempt
    if any(sum(cell.start > 0 for cell in row) not in (0, most) for row in joined):
        return joined
    return [_packed(row) for row in joined]


def _closed_up(written: Sequence[Written], joined: Sequence[Written]) -> list[Written]:
    """As if the cells that were joined had been one."""
    stops = {cell.start: cell.stop for cell in written}
    cells, lost = [], 0
    for cell in joined:
        cells.append(cell._replace(start=cell.start - lost, stop=stops[cell.start] - lost))
        lost += cell.stop - stops[cell.start]
    return cells


def _packed(row: Sequence[Written]) -> list[Written]:
    first = 1 if row and row[0].start else 0
    return [cell._replace(start=at, stop=at + 1) for at, cell in enumerate(row, first)]


def _with_label(row: list[Written], labels_stop: int) -> list[Written]:
    if not row or not row[0].start or row[0].stop > labels_stop:
        return row
    indent = row[0].indent_points + row[0].start * _EMPTY_CELL_POINTS
    return [row[0]._replace(start=0, indent_points=indent), *row[1:]]


def _points(cells: Iterable[Written]) -> list[int]:
    """The fewest of the table's columns such that each cell covers one."""
    points: list[int] = []
    for stop, start in sorted({(cell.stop, cell.start) for cell in cells}):
        if not points or points[-1] < start:
            points.append(stop - 1)
    return points


def _covered(cell: Written, points: Sequence[int]) -> bool:
    return bisect_left(points, cell.start) < bisect_left(points, cell.stop)


def _renumbered(cell: Written, points: Sequence[int]) -> Written:
    start, stop = bisect_left(points, cell.start), bisect_left(points, cell.stop)
    return Written(cell.text, cell.marked, start, stop, cell.indent_points, cell.figure)
