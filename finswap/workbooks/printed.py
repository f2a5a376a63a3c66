"""A statement as one filing prints it: rows in order, and a column for each period."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from finswap.documents.document import Document
from finswap.documents.facts.balances import edge_of
from finswap.documents.facts.fact import Fact, Period, Statement
from finswap.documents.formulas.periods import NEAR_DAYS, ends_alike, moved_back

TITLES: dict[Statement, str] = {
    "income": "Income statement",
    "balance": "Balance sheet",
    "cash_flow": "Cash flow",
}


@dataclass(eq=False)
class Line:
    label: str
    headings: tuple[str, ...]
    facts: dict[Period, Fact] = field(default_factory=dict)  # by the period of their column

    @property
    def first(self) -> Fact:
        return next(iter(self.facts.values()))

    @cached_property
    def values(self) -> dict[Period, float]:
        return {period: float(fact.value) for period, fact in self.facts.items()}

    @property
    def measure(self) -> str:
        return measure_of(self.first)


@dataclass(frozen=True, eq=False)
class Printed:
    document: Document
    kind: Statement
    periods: Sequence[Period]
    lines: Sequence[Line]
    left_out: Sequence[str]  # the names of further columns for a period, such as `Parent`


def measure_of(fact: Fact) -> str:
    """`shares`, `percent`, `per share`, or else `amount`."""
    if fact.unit in ("shares", "percent"):
        return fact.unit
    return "per share" if "/" in (fact.unit or "") else "amount"


def last_digit(fact: Fact) -> float:
    """What one in its last printed place is worth."""
    return fact.scale * 10.0 ** min(int((fact.value / fact.scale).as_tuple().exponent), 0)


def same_period(one: Period, other: Period) -> bool:
    """Dates decide, since a release and an annual report may name a fiscal year differently."""
    if one.months != other.months:
        return False
    if one.end and other.end:
        return abs((one.end - other.end).days) <= NEAR_DAYS
    return one == other or ends_alike(one, other)


def printed_in(document: Document) -> list[Printed]:
    """A statement that is printed once for a quarter and again for the year to date is two."""
    found = []
    for kind in TITLES:
        facts = [fact for fact in document.filing.facts if fact.table.statement == kind]
        for part in _parts(facts):
            periods, names = _periods(part), _column_names(part)
            own = [fact for fact in part if fact.column == names[fact.period]]
            left_out = {fact.column for fact in part} - set(names.values())
            lines = [line for line in _lines(own, periods) if line.facts]
            found.append(Printed(document, kind, periods, lines, sorted(left_out)))
    return found


def _parts(facts: Sequence[Fact]) -> list[list[Fact]]:
    """A table goes on from the last one with its periods, as a balance sheet's second side does."""
    parts: list[list[Fact]] = []
    begun: dict[Period, list[Fact]] = {}
    for _, table in groupby(facts, lambda fact: fact.table):
        rows = list(table)
        periods = _periods(rows)
        is_tail = bool(parts) and rows[0].table.statement != "balance" and not periods[0].months
        part = parts[-1] if is_tail else next((begun[p] for p in periods if p in begun), None)
        if part is None:
            parts.append(part := [])
        part += rows
        begun |= dict.fromkeys(periods, part)
    return parts


def _periods(facts: Sequence[Fact]) -> list[Period]:
    """In printed order. The opening and closing cash of a statement of flows head no column."""
    flows = [fact for fact in facts if fact.period.months] or facts
    rows = [list(row) for _, row in groupby(flows, lambda fact: (fact.table.number, fact.row))]
    return list(dict.fromkeys(fact.period for fact in [*max(rows, key=len), *flows]))


def _column_names(facts: Sequence[Fact]) -> dict[Period, str]:
    """Of the columns for one period, that with no name is taken, or else the first."""
    names: dict[Period, str] = {}
    for fact in facts:
        if not fact.column or fact.period not in names:
            names[fact.period] = fact.column
    return names


def _lines(facts: Sequence[Fact], periods: Sequence[Period]) -> Iterator[Line]:
    labels = Counter(row for row, _ in {((f.table.number, f.row), f.label) for f in facts})
    runs_down = max(labels.values()) > 1  # its rows are periods, and its columns the items
    rows: dict[object, list[Fact]] = {}
    for fact in facts:
        rows.setdefault(fact.label if runs_down else (fact.table.number, fact.row), []).append(fact)
    known = set(periods)
    for row in rows.values():
        line = Line(row[0].label, row[0].headings)
        for fact in row:
            fitting = [fact.period] if fact.period in known else _columns_of(fact, periods)
            if free := [period for period in fitting if period not in line.facts]:
                line.facts[free[0]] = fact
        yield line


def _columns_of(balance: Fact, periods: Sequence[Period]) -> list[Period]:
    """Those that a balance among flows may stand in. A quarter and its half year close alike."""

    def stands_at(period: Period) -> bool:
        return same_period(balance.period, period._replace(months=0)) or ends_alike(
            balance.period, period
        )

    closed = [period for period in periods if stands_at(period)]
    opened = [period for period in periods if stands_at(moved_back(period, period.months))]
    edge = edge_of(balance.label)
    is_opening = edge and (edge.day == 1 or (edge.month and not closed))
    return opened if is_opening else closed
