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
from finswap.workbooks.printed import Line, Printed, last_digit, same_period
from finswap.workbooks.totals import Total, sides_of, totals_of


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
        totals, items = totals_of(printed), _items(printed, book)
        traits = [traits_of(line, items.get(line), columns) for line in printed.lines]
        pairs = matched(traits, [r.earliest for r in self.rows], [r.latest for r in self.rows])
        known = {printed.lines[at]: self.rows[place] for at, place in pairs.items()}
        rows = {}
        for line, own in zip(printed.lines, traits, strict=True):
            is_total = own.is_total or line in totals
            rows[line] = row = known.get(line) or Row(line.label, line.headings, own, own, is_total)
            row.earliest = _with_amounts(own, row.earliest)
        misses, details = list(_misses(printed, totals)), _details(printed, totals, known)
        for period, column in columns.items():
            facts = {line: line.facts[period] for line in printed.lines if period in line.facts}
            figures = {rows[line]: Placed(printed.document, fact) for line, fact in facts.items()}
            if column in self.columns:
                self._compare(column, figures, {rows[line] for line in details})
                continue
            self.columns[column] = printed.document
            for row, placed in figures.items():
                row.figures[column] = placed
            for line, miss in ((line, miss) for line, at, miss in misses if at == period):
                rows[line].misses.setdefault(column, miss)
        if not self.sides and (sides := sides_of(printed)):
            self.sides = rows[sides[0]], rows[sides[1]]
        self._insert(rows, known, printed.lines)

    def _compare(self, column: Period, earlier: Mapping[Row, Placed], details: set[Row]) -> None:
        """If the two filings agree, the earlier may add what cannot be counted twice."""
        shared = {row: placed for row, placed in earlier.items() if column in row.figures}
        differing = [r for r, old in shared.items() if _differ(old.fact, r.figures[column].fact)]
        for row in differing:
            row.overruled.setdefault(column, []).append(earlier[row])
        for row, placed in earlier.items():
            if row in details and row not in shared and not differing:
                row.figures[column] = placed
            elif row not in shared and placed.fact.value:
                self.dropped.append((column, placed))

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
            else:
                row.headings = tuple(worded.get(gist_of(text), text) for text in line.headings)
                sibling = next(
                    (s for s in (last, following) if s and s.headings == line.headings), None
                )
                if sibling and len(known[sibling].headings) >= len(line.headings):
                    row.headings = known[sibling].headings
                if sibling and sibling is following:
                    before.setdefault(known[sibling], []).append(row)
                else:
                    after.setdefault(known[last] if last else None, []).append(row)
        old = ([*before.get(row, ()), row, *after.get(row, ())] for row in self.rows)
        self.rows = [*after.get(None, ()), *(row for group in old for row in group)]


def _next_known(lines: Sequence[Line], known: Mapping[Line, Row]) -> dict[Line, Line | None]:
    found, coming = {}, None
    for line in reversed(lines):
        found[line] = coming = line if line in known else coming
    return found


def _details(
    printed: Printed, totals: Mapping[Line, Total], known: Mapping[Line, Row]
) -> set[Line]:
    """Rows that are in no sum, such as interest paid, or that break down a later filing's row."""
    owners = {part: line for line, total in totals.items() for _, part in total.parts}
    details = set()
    for line in reversed(printed.lines):  # a total comes before its parts
        owner = owners.get(line)
        if not owner or (not known[owner].is_total if owner in known else owner in details):
            details.add(line)
    return details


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
