"""Parts a grid into headings and rows of figures. New headings partway down start a new block."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from finswap.documents.cells import Cell, Grid, Row
from finswap.documents.facts.columns import Column, read_columns, says_nothing
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.rows import (
    Figure,
    Line,
    add_line,
    bounded,
    number_in,
    unmarked,
    used_columns,
    without_numbering,
    without_serials,
)
from finswap.documents.facts.when import NEVER
from finswap.documents.numbers import Style
from finswap.documents.units import MARK, Units, stated_units

_HEADER_ROWS = 8
_YEARS_APART = 10
_YEAR = re.compile(rf"(?:19|20)\d\d(?: [TkM]?{MARK})?")
_MEASURED = re.compile(r"(?i)\d[\d.]* ?(?:years|days|x|pts?|bps)|n/?[am]")  # a value, but no figure
_TITLE = re.compile(
    r"(?i)\bstatements?\b|balance sheet|profit (?:and|or) loss|subsidiaries$| (?:inc|ltd|plc)\.?$"
)


@dataclass
class Block:
    header: list[Row] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    corner: list[str] = field(default_factory=list)  # the headings' text above the labels
    columns: dict[int, Column] = field(default_factory=dict)

    @property
    def has_figures(self) -> bool:
        return any(line.figures for line in self.lines)


def read_blocks(grid: Grid, style: Style, day_first: bool) -> list[Block]:
    blocks = [Block()]
    has_figures = False
    rows = without_numbering(without_serials([bounded(row) for row in grid.rows]))
    for place, row in enumerate(rows):
        if not row.cells:
            continue
        block = blocks[-1]
        label = row.cells[0].text if row.cells[0].column == 0 else ""
        cells = [cell for cell in row.cells if cell.column]
        figures = [Figure(c, number) for c in cells if (number := number_in(c.text, style))]
        if figures and not _are_headings(label, figures, is_first=not has_figures):
            add_line(block.lines, Line(place, row, unmarked(label), figures))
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
        elif label and cells:  # a row of words, which neither heads columns nor rows
            continue
        elif not has_figures and not block.lines and _states_units(label):
            block.header.append(row)
        else:
            text = label or " ".join(cell.text for cell in cells)
            add_line(block.lines, Line(place, row, unmarked(text), ()))
    blocks = [block for block in blocks if block.has_figures]
    for before, block in zip([None, *blocks], blocks, strict=False):
        _read_header(block, before, day_first)
    return [block for block in blocks if block.has_figures]  # and not only references


def _as_caption(row: Row) -> Row:
    """A title that is centred over the table is no column's heading."""
    if len(row.cells) == 1 and _TITLE.search(row.cells[0].text):
        return row._replace(cells=(row.cells[0]._replace(column=0),))
    return row


def _states_units(text: str) -> bool:
    return says_nothing(text) and stated_units(text) != Units()


def _are_headings(label: str, figures: Sequence[Figure], is_first: bool) -> bool:
    """Years, unless they are amounts that only look so, as in `Revenue | 2010 | 1950`."""
    texts = [unmarked(figure.cell.text) for figure in figures]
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


def _read_header(block: Block, before: Block | None, day_first: bool) -> None:
    block.header = [_as_caption(row) for row in block.header[-_HEADER_ROWS:]]
    used = used_columns(block.lines)
    rows = [_shifted(row.cells, used) for row in block.header]
    block.corner = [cells[0].text for cells in rows if cells[0].column == 0]
    header = [[cell for cell in cells if cell.column] for cells in rows]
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
