"""One statement over all of a company's filings. Each period comes from the latest that has it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from finswap.documents.document import Document
from finswap.documents.facts.fact import Fact, Period, Statement
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.standards import ITEMS
from finswap.workbooks.matching import Traits, gist_of, matched, traits_of
from finswap.workbooks.printed import Line, Printed, same_period
from finswap.workbooks.totals import Total, last_digit, sides_of, totals_of


class Placed(NamedTuple):
    document: Document
    fact: Fact


class Miss(NamedTuple):
    """What a total should have come to, in whole units."""

    expected: float
    of: str  # what comes to that: `The rows that it totals`, or the balance sheet's other side


@dataclass(eq=False)
class Row:
    label: str  # as the latest filing that has it prints it
    headings: tuple[str, ...]
    latest: Traits
    earliest: Traits
    is_total: bool
    figures: dict[Period, Placed] = field(default_factory=dict)
    misses: dict[Period, Miss] = field(default_factory=dict)
    overruled: dict[Period, list[Placed]] = field(default_factory=dict)  # earlier filings' figures


class Merged:
    """A column is taken whole, so that it adds up though rows were split or joined meanwhile."""

    def __init__(self, kind: Statement) -> None:
        self.kind = kind
        self.rows: list[Row] = []
        self.columns: dict[Period, Document] = {}  # with the filing that each comes from
        self.dropped: list[tuple[Period, Placed]] = []  # of rows that a later filing did away with
        self.sides: tuple[Row, Row] | None = None  # a balance sheet's two totals

    def add(self, printed: Printed, book: Book) -> None:
        """Filings come the latest first."""
        columns = {period: self._column(period) for period in printed.periods}
        new = {period for period in columns.values() if period not in self.columns}
        self.columns |= {period: printed.document for period in columns.values() if period in new}
        totals, items = totals_of(printed), _items(printed, book)
        traits = [traits_of(line, items.get(line), columns) for line in printed.lines]
        pairs = matched(traits, [r.earliest for r in self.rows], [r.latest for r in self.rows])
        rows = {printed.lines[at]: self.rows[place] for at, place in pairs.items()}
        differing = {
            columns[period]
            for line, row in rows.items()
            for period, fact in line.facts.items()
            if columns[period] in row.figures and _differ(fact, row.figures[columns[period]].fact)
        }
        summed = {part for total in totals.values() for _, part in total.parts}
        known = dict(rows)
        for line, own in zip(printed.lines, traits, strict=True):
            row = rows.setdefault(line, Row(line.label, line.headings, own, own, line in totals))
            row.is_total |= own.is_total
            for period, fact in line.facts.items():
                column, placed = columns[period], Placed(printed.document, fact)
                is_aside = column not in differing and line not in summed  # such as interest paid
                if column in row.figures:
                    if _differ(fact, row.figures[column].fact):
                        row.overruled.setdefault(column, []).append(placed)
                elif column in new or is_aside:
                    row.figures[column] = placed
                elif fact.value:
                    self.dropped.append((column, placed))
            row.earliest = _with_amounts(own, row.earliest)
        for line, period, miss in _misses(printed, totals):
            if columns[period] in new:
                rows[line].misses.setdefault(columns[period], miss)
        if not self.sides and (sides := sides_of(printed)):
            self.sides = rows[sides[0]], rows[sides[1]]
        self._insert(rows, known, printed.lines)

    def _column(self, period: Period) -> Period:
        return next((known for known in self.columns if same_period(known, period)), period)

    def _insert(
        self, rows: Mapping[Line, Row], known: Mapping[Line, Row], lines: Sequence[Line]
    ) -> None:
        """A row that only this filing has goes beside its neighbour, under today's headings."""
        worded = {gist_of(text): text for row in reversed(self.rows) for text in row.headings}
        before: dict[Row, list[Row]] = {}
        after: dict[Row | None, list[Row]] = {}
        coming = _next_known(lines, known)
        last: Line | None = None
        for line in lines:
            row, following = rows[line], coming[line]
            if line in known:
                last = line
            elif not row.figures:
                continue
            elif last and last.headings == line.headings:
                row.headings = known[last].headings
                after.setdefault(known[last], []).append(row)
            elif following and following.headings == line.headings:
                row.headings = known[following].headings
                before.setdefault(known[following], []).append(row)
            else:
                row.headings = tuple(worded.get(gist_of(text), text) for text in line.headings)
                after.setdefault(known[last] if last else None, []).append(row)
        old = ([*before.get(row, ()), row, *after.get(row, ())] for row in self.rows)
        self.rows = [*after.get(None, ()), *(row for group in old for row in group)]


def _next_known(lines: Sequence[Line], known: Mapping[Line, Row]) -> dict[Line, Line | None]:
    found, coming = {}, None
    for line in reversed(lines):
        found[line] = coming = line if line in known else coming
    return found


def _items(printed: Printed, book: Book) -> dict[Line, str]:
    """The standard line item that a row is, as a question would find it."""
    lines = {id(line.first): line for line in printed.lines}
    items: dict[Line, str] = {}
    for name, item in ITEMS.items():
        for facts in book.choices(Term(name))[:1] if item.statement == printed.kind else ():
            for line in (lines[id(fact)] for fact in facts if id(fact) in lines):
                items.setdefault(line, name)
    return items


def _with_amounts(traits: Traits, later: Traits) -> Traits:
    """The next filing back may overlap any of those that were merged."""
    amounts, telling = {**later.amounts, **traits.amounts}, later.telling | traits.telling
    return traits._replace(amounts=amounts, telling=telling)


def _differ(one: Fact, other: Fact) -> bool:
    """By more than the rounding of the one that is printed with fewer digits."""
    digits = last_digit(one), last_digit(other)
    rounding = max(digits) / 2 if min(digits) < max(digits) else 0
    return abs(one.value - other.value) > rounding


def _misses(printed: Printed, totals: Mapping[Line, Total]) -> Iterator[tuple[Line, Period, Miss]]:
    for line, total in totals.items():
        for period, expected in total.misses.items():
            yield line, period, Miss(expected, "the rows that it totals come to")
    if sides := sides_of(printed):
        assets, claims = sides
        for period in assets.facts.keys() & claims.facts.keys():
            one, other = assets.facts[period], claims.facts[period]
            if abs(one.value - other.value) > last_digit(one):
                yield assets, period, Miss(float(other.value), f"“{claims.label}” is")
                yield claims, period, Miss(float(one.value), f"“{assets.label}” is")
