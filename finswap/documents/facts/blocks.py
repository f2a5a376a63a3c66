"""Parts a grid into headings and rows of figures. New headings partway down start a new block."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from finswap.documents.cells import Cell, Grid, Row
from finswap.documents.facts.columns import Column, read_columns, says_nothing
from finswap.documents.facts.when import NEVER, read_when
from finswap.documents.numbers import Number, Style, is_nil, read_cell
from finswap.documents.units import MARK, Units, stated_units

MAX_COLUMNS = 200  # figures further right make no facts
_HEADER_ROWS = 8
_YEARS_APART = 10
_LABEL_CHARACTERS = 400
_ZERO = Number(Decimal(0), 1, None, None, False, (0, 0))
_YEAR = re.compile(rf"(?:19|20)\d\d(?: [TkM]?{MARK})?")
_THOUSANDS = re.compile(r"\D{0,5}000\D{0,2}")
_MEASURED = re.compile(r"(?i)\d[\d.]* ?(?:years|days|x|pts?|bps)|n/?[am]")  # a value, but no figure
_SERIAL = re.compile(r"\(?(?:\d{1,3}|[IVXivx]{1,5}|[A-Za-z]|\d{4,6})[.)]?(?<!^19\d\d)(?<!^20\d\d)")
_WORDS = re.compile(r".{0,5}[A-Za-z]{3}")
_TITLE = re.compile(
    r"(?i)\bstatements?\b|balance sheet|profit (?:and|or) loss|subsidiaries$| (?:inc|ltd|plc)\.?$"
)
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


@dataclass
class Block:
    header: list[Row] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    corner: list[str] = field(default_factory=list)  # the headings' text above the labels
    columns: dict[int, Column] = field(default_factory=dict)


def read_blocks(grid: Grid, style: Style, day_first: bool) -> list[Block]:
    blocks = [Block()]
    has_figures = False
    for place, row in enumerate(_without_serials(grid.rows)):
        if not row.cells:
            continue
        block = blocks[-1]
        label = row.cells[0].text[:_LABEL_CHARACTERS] if row.cells[0].column == 0 else ""
        cells = [cell for cell in row.cells if 0 < cell.column <= MAX_COLUMNS]
        figures = [Figure(cell, number) for cell in cells if (number := _number(cell, style))]
        if figures and not _are_headings(label, figures, is_first=not has_figures):
            _add(block.lines, Line(place, row, _clean(label), figures))
            has_figures = True
        elif label and cells and all(_MEASURED.fullmatch(cell.text) for cell in cells):
            continue
        elif cells and (not has_figures or _starts_block(label, cells)):
            if has_figures:
                block = _split(block)
                blocks.append(block)
                has_figures = False
            block.header += [line.row for line in block.lines] + [row]
            block.lines.clear()
        elif label and cells:
            continue
        elif not has_figures and not block.lines and units_only(label):
            block.header.append(row)
        else:
            text = label or " ".join(cell.text for cell in cells)
            _add(block.lines, Line(place, row, _clean(text), ()))
    blocks = [block for block in blocks if any(line.figures for line in block.lines)]
    for before, block in zip([None, *blocks], blocks, strict=False):
        _read_header(block, before, day_first)
    return blocks


def used_columns(lines: Sequence[Line]) -> list[int]:
    return sorted({figure.cell.column for line in lines for figure in line.figures})


def _without_serials(rows: Sequence[Row]) -> Sequence[Row]:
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


def _as_caption(row: Row) -> Row:
    """A title that is centred over the table is no column's heading."""
    if len(row.cells) == 1 and _TITLE.search(row.cells[0].text):
        return row._replace(cells=(row.cells[0]._replace(column=0),))
    return row


def units_only(text: str) -> bool:
    return says_nothing(text) and stated_units(text) != Units()


def _number(cell: Cell, style: Style) -> Number | None:
    if number := read_cell(cell.text, style):
        return None if not number.amount and _THOUSANDS.fullmatch(cell.text) else number
    if is_nil(cell.text):
        return _ZERO._replace(percent="%" in cell.text)
    unmarked = _clean(cell.text)
    return read_cell(unmarked, style) if unmarked != cell.text else None


def _clean(text: str) -> str:
    return _MARKS.sub("", _LEADERS.sub("", text[:_LABEL_CHARACTERS])).strip()


def _are_headings(label: str, figures: Sequence[Figure], is_first: bool) -> bool:
    """Years, unless they are amounts that only look so, as in `Revenue | 2010 | 1950`."""
    texts = [_clean(figure.cell.text) for figure in figures]
    if not all(map(_YEAR.fullmatch, texts)) or any(figure.cell.tag for figure in figures):
        return False
    years = sorted({int(text[:4]) for text in texts})
    in_sequence = years[-1] - years[0] == len(years) - 1
    if in_sequence and (len(years) > 1 or is_first):
        return True
    when, rest = read_when(label)
    is_plain = says_nothing(rest) and not when.year and not label.lower().startswith("total")
    return is_plain and years[-1] - years[0] <= _YEARS_APART


def _starts_block(label: str, cells: Sequence[Cell]) -> bool:
    if not label and len(cells) > 1:
        return True
    whens = [read_when(cell.text) for cell in cells]
    is_dated = any(when.year or when.months for when, _ in whens)
    if not label or says_nothing(read_when(label)[1]):
        return is_dated or len(cells) > 1
    return is_dated and len(cells) > 1 and all(says_nothing(rest) for _, rest in whens)


def _split(block: Block) -> Block:
    """Rows of words just above new column headings belong with them."""
    titles = []
    while not block.lines[-1].figures:
        titles.append(block.lines.pop().row)
    return Block(header=titles[::-1])


def _add(lines: list[Line], line: Line) -> None:
    """Mends a label that was wrapped over two rows."""
    before = lines[-1] if lines and not lines[-1].figures else None
    if before and line.label and not before.label.endswith(":"):
        goes_on = (
            line.label[0].islower() and line.label[1:2].islower() and before.label[:1].isupper()
        )
        if goes_on or _UNFINISHED.search(before.label[-6:]):
            label = f"{before.label} {line.label}"[:_LABEL_CHARACTERS]
            lines[-1] = line._replace(label=label, row=line.row._replace(indent=before.row.indent))
            return
    lines.append(line)


def _read_header(block: Block, before: Block | None, day_first: bool) -> None:
    block.header = [_as_caption(row) for row in block.header[-_HEADER_ROWS:]]
    used = used_columns(block.lines)
    rows = [_shifted(row.cells, used) for row in block.header]
    block.corner = [cells[0].text for cells in rows if cells[0].column == 0]
    header = [[cell for cell in cells if 0 < cell.column <= MAX_COLUMNS] for cells in rows]
    block.columns = read_columns(header, used, day_first)
    if before:
        _inherit(block, before)
    if references := {at for at, column in block.columns.items() if column.is_reference}:
        block.lines = [
            line._replace(figures=[f for f in line.figures if f.cell.column not in references])
            for line in block.lines
        ]


def _shifted(cells: Sequence[Cell], used: Sequence[int]) -> Sequence[Cell]:
    """A row of years that has no cell above the labels sits one column too far left."""
    if len(cells) != len(used) or cells[0].column or cells[-1].column + cells[-1].span > used[-1]:
        return cells
    if not all(when.year and not rest for when, rest in (read_when(c.text) for c in cells)):
        return cells
    return [cell._replace(column=at) for cell, at in zip(cells, used, strict=True)]


def _inherit(block: Block, before: Block) -> None:
    """New headings may change only the period, or only the names."""
    columns = block.columns
    has_years = any(column.when.year for column in columns.values())
    has_times = any(column.when != NEVER for column in columns.values())
    is_one_heading = len({column.text for column in columns.values()}) == 1
    for at, column in columns.items():
        old = before.columns.get(at, Column())
        if not has_years and not any(read_when(text)[0].year for text in block.corner):
            column = column._replace(when=column.when.over(old.when))
        if is_one_heading and has_times and not column.name:
            column = column._replace(name=old.name, text=f"{column.text} {old.name}")
        columns[at] = old if old.is_reference else column
