"""What a format's reader returns: the text of each page, and each table as a grid of cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

Box = tuple[float, float, float, float]  # left, bottom, right and top, in a PDF page's points


class Tag(NamedTuple):
    """What inline XBRL says of a figure."""

    name: str  # such as `us-gaap:Revenues`
    value: Decimal  # in whole units, with the tag's sign, which need not be the printed one
    scale: int  # 1, 1000 and so on
    unit: str | None
    start: date | None  # None for a balance at a date
    end: date
    members: tuple[str, ...] = ()  # the segment, product or class that it is limited to


class Cell(NamedTuple):
    """A cell with text in it, less any footnote mark. An empty cell is a column that has none."""

    text: str
    column: int  # from 0, where the labels are
    span: int = 1
    box: Box | None = None
    tag: Tag | None = None


class Row(NamedTuple):
    cells: tuple[Cell, ...]
    page: int
    indent: float = 0  # of its label. It means something only beside the other rows' indents


@dataclass(frozen=True)
class Grid:
    """A table, with its rows of column headings. It may run over a page break."""

    rows: Sequence[Row]
    above: Sequence[str] = ()  # the lines of text just before it, where its title and units are


@dataclass(frozen=True)
class Content:
    pages: Sequence[str]
    grids: Sequence[Grid] = ()
    cover: Mapping[str, str] = field(default_factory=dict)  # inline XBRL's `dei:` values, by name
