"""A figure in a table, with all that gives it meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from finswap.documents.cells import Box, Tag

Statement = Literal["income", "comprehensive", "balance", "cash_flow", "equity"]


class Period(NamedTuple):
    year: int  # the filer's own name for the fiscal year in which it ends
    quarter: int | None  # the fiscal quarter at whose end it ends: 4 for a year. None if unknown
    months: int  # 0 for a balance at a date. 12 or 13 weeks count as 3, and 36 or 39 as 9
    end: date | None = None  # None where the document gives only a name, such as 2025 or Q3


@dataclass(frozen=True, slots=True)
class Table:
    number: int  # from 1, in reading order
    title: str
    statement: Statement | None  # set for the primary statements alone, never for a note's table
    heading: str  # its title, units and column headings as printed, to show above one of its rows


@dataclass(frozen=True, slots=True)
class Fact:
    label: str  # as printed, less any footnote mark. Empty for a total that has no label
    period: Period
    value: Decimal  # in whole units, signed as printed: `(1,577)` in millions is -1577000000
    scale: int  # 1, 1000 and so on
    unit: str | None  # `USD`, `USD/share`, `shares` or `percent`. None if no currency is stated
    table: Table
    page: int
    row: int  # its row's place in the table
    line: str  # its whole row as printed, with bars between the cells
    headings: tuple[str, ...] = ()  # those that its row stands under, the outermost first
    column: str = ""  # what its column's heading says besides the period, such as `Europe`
    box: Box | None = None
    tag: Tag | None = None
    doubted: bool = False  # its statement's own sums suggest that it was misread


@dataclass(frozen=True)
class Filing:
    """Whose document it is, what it reports on, and its facts in reading order."""

    company: str | None = None  # as printed, such as `Tern Media Inc.`
    tickers: tuple[str, ...] = ()
    form: str | None = None  # such as `10-K`
    period: Period | None = None  # its own: the year of a 10-K, the quarter of a 10-Q or a release
    facts: Sequence[Fact] = ()
