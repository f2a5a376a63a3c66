"""Finds where a table splits a total into parts, by the sum that proves it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from finswap.documents.facts.fact import Fact, Period
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.periods import ends_alike

MAX_PARTS = 60  # which bounds the search for the rows that a total sums
_TOTAL = re.compile(r"(?i)^(?:sub-?)?total\b|\btotal$|^$")


class Entry(NamedTuple):
    name: str
    fact: Fact
    parts: tuple["Entry", ...] = ()  # if it is the sum of those before it

    @property
    def leaves(self) -> list["Entry"]:
        return [leaf for part in self.parts for leaf in part.leaves] or [self]


@dataclass(frozen=True)
class Line:
    """Figures of one period that run down a column, across a row, or under several headings."""

    entries: Sequence[Entry]
    shared: str  # the label or the column's name that all of them have


def lines_of(book: Book, period: Period, is_balance: bool = False) -> Iterator[Line]:
    months = 0 if is_balance else period.months
    groups: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for fact in (fact for row in book.rows for fact in row):
        is_amount = fact.unit != "percent" and "/" not in (fact.unit or "")
        if is_amount and fact.period.months == months and ends_alike(fact.period, period):
            table, label = fact.table.number, _without_asides(fact.label)
            groups[table, "down", fact.column].append(Entry(fact.label, fact))
            groups[table, fact.row, fact.label].append(Entry(fact.column, fact))
            if not fact.column:
                groups[table, "under", label].append(Entry(_heading(fact), fact))
    for (*_, shared), entries in groups.items():
        if len(entries) > 1:
            yield Line(entries, str(shared))


def split_at(line: Line, at: int) -> Entry | None:
    """The entry with the parts that add up to it, which stand just before it or just after."""
    total = line.entries[at]
    before, after = line.entries[max(0, at - MAX_PARTS) : at], line.entries[at + 1 :][:MAX_PARTS]
    for entries in (_nested(before), before):
        if parts := _summing(entries[::-1], total.fact):
            return total._replace(parts=parts[::-1])
    parts = _summing(after, total.fact)
    return total._replace(parts=parts) if parts else None


def is_about(one: Decimal, fact: Fact, roundings: int = 1) -> bool:
    """To within the rounding of that many figures, as the fact's table prints them."""
    if abs(one - fact.value) > abs(fact.value) / 200:
        return False
    exponent = (fact.value / fact.scale).normalize().as_tuple().exponent
    step = fact.scale * Decimal(10) ** min(0, int(exponent))
    return abs(one - fact.value) <= step * roundings / 2


def _nested(entries: Sequence[Entry]) -> list[Entry]:
    """With each subtotal in the place of its parts."""
    nested: list[Entry] = []
    for entry in entries:
        parts = _summing(nested[::-1], entry.fact, 1 if _TOTAL.search(entry.name) else 2)
        nested[len(nested) - len(parts) :] = [entry._replace(parts=parts[::-1])]
    return nested


def _summing(entries: Sequence[Entry], total: Fact, fewest: int = 2) -> tuple[Entry, ...]:
    """The first of the entries, as many as add up to the total."""
    running, not_nil = Decimal(0), 0
    for count, entry in enumerate(entries, 1):
        running += entry.fact.value
        not_nil += bool(entry.fact.value)
        if not_nil >= fewest and is_about(running, total, count):
            return tuple(entries[:count])
    return ()


def _without_asides(label: str) -> str:
    return " ".join(re.sub(r"\([^()]*\)", "", label).split())


def _heading(fact: Fact) -> str:
    return fact.headings[-1] if fact.headings else ""
