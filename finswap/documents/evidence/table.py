"""The table that holds a place, rebuilt from the reader's grid, with its cells marked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from finswap.documents.cells import Grid, Row
from finswap.documents.evidence.layout import Address, Layout
from finswap.documents.evidence.locating import is_whole, locate
from finswap.documents.evidence.place import Place

MAX_ROWS, MAX_COLUMNS, CELL_CHARACTERS = 120, 24, 700
MAX_HEADING_ROWS, LINES_ABOVE, MAX_INDENT = 6, 3, 3
TITLE_CHARACTERS = 300


class Shown(NamedTuple):
    text: str
    span: int = 1
    is_marked: bool = False


class Line(NamedTuple):
    cells: tuple[Shown, ...]  # their spans add up to the same in each line
    indent: int = 0  # in steps


@dataclass(frozen=True)
class Table:
    titles: Sequence[str]
    headings: Sequence[Line]
    lines: Sequence[Line]
    is_cut: bool  # only the rows and columns near the mark are here


def table_at(layout: Layout, place: Place) -> Table | None:
    address = layout.facts.get(place.fact)
    marked = [address] if address else _cells_that_say(layout, place)
    if not marked:
        return None
    number, first_row, first_column = marked[0]
    grid = layout.grids[number]
    first_fact = min((at.row for at in layout.facts.values() if at.grid == number), default=0)
    headed = _heading_rows(grid.rows[: min(first_fact, MAX_HEADING_ROWS)])
    body = _around(range(headed, len(grid.rows)), first_row, MAX_ROWS)
    width = max(cell.column + cell.span for row in grid.rows for cell in row.cells)
    columns = [0, *_around(range(1, width), first_column, MAX_COLUMNS)]
    indents = sorted({grid.rows[n].indent for n in body if _is_labelled(grid.rows[n])})
    cells = {(at.row, at.column) for at in marked}

    def line(n: int) -> Line:
        row = grid.rows[n]
        steps = min(sum(indent < row.indent for indent in indents), MAX_INDENT)
        return Line(_in_columns(row, columns, {at for of, at in cells if of == n}), steps)

    is_cut = headed + len(body) < len(grid.rows) or len(columns) < width
    return Table(_titles(grid), [*map(line, range(headed))], [*map(line, body)], is_cut)


def _cells_that_say(layout: Layout, place: Place) -> list[Address]:
    """Those that hold a quote, if one table holds all of its context."""
    whole = Place(place.page, place.context or place.text)
    for number, grid in enumerate(layout.grids):
        rows = [(n, row) for n, row in enumerate(grid.rows) if row.page == place.page]
        cells = [(Address(number, n, c.column), c.text) for n, row in rows for c in row.cells]
        text = "".join(f"{words} " for _, words in cells)
        around = locate(text, whole) if cells else None
        if around and is_whole(text[slice(*around)], whole) and (span := locate(text, place)):
            ends = accumulate(len(words) + 1 for _, words in cells)
            return [
                address
                for (address, words), end in zip(cells, ends, strict=True)
                if end - 1 - len(words) < span[1] and span[0] < end - 1
            ]
    return []


def _heading_rows(rows: Sequence[Row]) -> int:
    """Of the rows above the first figure, the last may be labels such as `Revenues:`."""
    return max((n for n, row in enumerate(rows, 1) if any(c.column for c in row.cells)), default=0)


def _is_labelled(row: Row) -> bool:
    return bool(row.cells) and row.cells[0].column == 0


def _around(all_of: range, wanted: int, most: int) -> range:
    start = min(max(wanted - most // 2 - all_of.start, 0), max(len(all_of) - most, 0))
    return all_of[start : start + most]


def _in_columns(row: Row, columns: Sequence[int], marked: Collection[int]) -> tuple[Shown, ...]:
    shown, at = list[Shown](), 0
    for cell in row.cells:
        free = enumerate(columns[at:], at)
        covered = [n for n, column in free if cell.column <= column < cell.column + cell.span]
        if covered:
            text = cell.text[:CELL_CHARACTERS] + ("…" if len(cell.text) > CELL_CHARACTERS else "")
            shown += [Shown("")] * (covered[0] - at)
            shown.append(Shown(text, len(covered), cell.column in marked))
            at = covered[-1] + 1
    return (*shown, *[Shown("")] * (len(columns) - at))


def _titles(grid: Grid) -> list[str]:
    lines = grid.above[-LINES_ABOVE:]
    return [n if len(n) <= TITLE_CHARACTERS else f"…{n[-TITLE_CHARACTERS:]}" for n in lines]
