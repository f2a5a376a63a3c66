"""Statements check themselves. Only a sum that should hold, and does not, raises a doubt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate

from finswap.documents.facts.fact import Fact, Period
from finswap.documents.facts.outline import is_total

_LONGEST_SUM_ROWS = 30
_LEAST_TELLING = 100  # a total under this many of its last digit may agree by chance
_ASSETS = re.compile(r"(?i)total assets$")
_CLAIMS = re.compile(r"(?i)total (?:liabilities\b.*(?:equity|deficit)\)?|equity and liabilities)$")
_NET_INCOME = re.compile(r"(?i)(?:consolidated )?net \(?(?:income|earnings|loss)|profit for the")

_Column = tuple[Period, str]


def checked(facts: Sequence[Fact]) -> list[Fact]:
    """The same facts, with doubts marked and counts of shares put in their true scale."""
    tables: dict[int, dict[_Column, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    balances: dict[_Column, list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.table.statement and not fact.tag:
            tables[fact.table.number][fact.period, fact.column].append(fact)
            if fact.table.statement == "balance":  # its two sides may be two tables
                balances[fact.period, fact.column].append(fact)
    changed: dict[int, Fact] = {}
    for columns in tables.values():
        for column in columns.values():
            changed |= {id(old): new for old, new in _rescaled_shares(column)}
        changed |= {id(fact): replace(fact, doubted=True) for fact in _not_summing(columns)}
    for column in balances.values():
        changed |= {id(fact): replace(fact, doubted=True) for fact in _not_balancing(column)}
    return [changed.get(id(fact), fact) for fact in facts]


def _not_balancing(column: Sequence[Fact]) -> list[Fact]:
    assets = [fact for fact in column if _ASSETS.match(fact.label)]
    claims = [fact for fact in column if _CLAIMS.match(fact.label)]
    if len(assets) != 1 or len(claims) != 1:
        return []
    agree = abs(assets[0].value - claims[0].value) <= 2 * _last_digit(assets[0])
    return [] if agree else assets + claims


def _not_summing(columns: Mapping[_Column, Sequence[Fact]]) -> Iterator[Fact]:
    """Where rows sum to a total in at least half of the columns, they must in the rest."""
    totals: dict[int, list[Sequence[Fact]]] = defaultdict(list)  # by row: it, and those above it
    for column in columns.values():
        amounts = [
            fact for fact in column if "/" not in (fact.unit or "") and fact.unit != "percent"
        ]
        for at, fact in enumerate(amounts):
            if fact.table.statement != "equity" and is_total(fact.label):
                totals[fact.row].append(amounts[max(at - _LONGEST_SUM_ROWS, 0) : at + 1][::-1])
    for runs in totals.values():
        firsts = [_first_row_summed(run) for run in runs]
        telling = [
            row
            for row, (total, *above) in zip(firsts, runs, strict=True)
            if row is not None
            and above
            and row < above[0].row
            and abs(total.value) >= _LEAST_TELLING * _last_digit(total)
        ]
        if 2 * len(telling) < len(runs):
            continue
        for first, (total, *above) in zip(firsts, runs, strict=True):
            summed = [fact for fact in above if fact.row >= min(telling)]
            if first is None and not _is_explained(total, summed, above):
                yield from (total, *summed)


def _first_row_summed(run: Sequence[Fact]) -> int | None:
    total, *above = run
    digit = _last_digit(total)
    sums = accumulate(fact.value for fact in above)
    for count, (fact, so_far) in enumerate(zip(above, sums, strict=True), 1):
        if abs(so_far - total.value) <= digit * (count + 1) / 2:  # each row may have been rounded
            return fact.row
    return None


def _is_explained(total: Fact, summed: Sequence[Fact], above: Sequence[Fact]) -> bool:
    """By a row that is subtracted, or a subtotal further up, which is nil in the other columns."""
    gap = abs(sum(fact.value for fact in summed) - total.value)
    slack = _last_digit(total) * (len(summed) + 1) / 2
    amounts = [2 * fact.value for fact in summed]
    amounts += [fact.value for fact in above if is_total(fact.label)]
    return any(abs(gap - abs(amount)) <= slack for amount in amounts)


def _rescaled_shares(column: Sequence[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """A heading rarely says whether shares are in its scale. Income over income per share does."""
    if column[0].table.statement != "income":
        return
    income = [f.value for f in column if _NET_INCOME.match(f.label) and "/" not in (f.unit or "")]
    each = [f.value for f in column if (f.unit or "").endswith("/share") and f.value]
    shares = [fact for fact in column if fact.unit == "shares"]
    if not income or not each or not shares:
        return
    implied = abs(max(income, key=abs) / each[0])
    most = max(fact.value for fact in shares)
    for scale in (1, 10**3, 10**6):
        factor = Decimal(scale) / shares[0].scale
        if factor != 1 and implied / 2 < most * factor < implied * 2:
            for fact in shares:
                yield fact, replace(fact, value=fact.value / fact.scale * scale, scale=scale)


def _last_digit(fact: Fact) -> Decimal:
    """What one in its last printed place is worth."""
    return Decimal(fact.scale).scaleb(min(int(fact.value.as_tuple().exponent), 0))
