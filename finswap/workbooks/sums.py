"""Signed sums of a statement's rows, and the search for those that come to another row."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import sqrt

import numpy as np

from finswap.documents.facts.fact import Period
from finswap.workbooks.printed import Line, last_digit

MOST_FREE_SIGNS = 7  # the parts of a result whose costs and gains may all be printed unsigned
MOST_CANDIDATES = 10
_DEDUCTED = re.compile(r"(?i)^(?:less|deduct)\b|treasury|^accumulated (?:depreciation|amorti)")

Parts = Sequence[tuple[int, Line]]  # each with its sign


def sum_of(parts: Parts, period: Period) -> float:
    return sum(sign * line.values.get(period, 0.0) for sign, line in parts)


def misses_of(line: Line, parts: Parts) -> dict[Period, float]:
    """What the parts come to, in whole units, wherever that is not the line's figure."""
    sums, digits = {period: sum_of(parts, period) for period in line.facts}, _slack(len(parts))
    return {
        period: sums[period]
        for period, fact in line.facts.items()
        if abs(sums[period] - line.values[period]) > digits * last_digit(fact)
    }


def likely_parts(line: Line, above: Sequence[Line], may_subtract: bool) -> list[Parts]:
    """The runs at the end of `above` that come to it in most columns, the likeliest signs first."""
    if not above:
        return []
    patterns = list(_patterns(above, may_subtract))
    signs = np.array([(0,) * (len(above) - len(pattern)) + pattern for pattern in patterns])
    values = np.array([[other.values.get(period, 0.0) for period in line.facts] for other in above])
    slack = np.outer([_slack(len(p)) for p in patterns], [*map(last_digit, line.facts.values())])
    agreeing = (abs(signs @ values - [*line.values.values()]) <= slack).sum(axis=1)
    best = (
        patterns[n] for n in np.argsort(-agreeing, kind="stable")[:MOST_CANDIDATES] if agreeing[n]
    )
    return [list(zip(pattern, above[-len(pattern) :], strict=True)) for pattern in best]


def with_any_signs(run: Sequence[Line]) -> Iterator[Parts]:
    return (list(zip(signs, run, strict=True)) for signs in _any_signs(len(run)))


def _patterns(above: Sequence[Line], may_subtract: bool) -> Iterator[tuple[int, ...]]:
    """Signs for the last rows, ever more of them."""
    counts = range(1, len(above) + 1)
    by_label = tuple(-1 if _DEDUCTED.search(line.label) else 1 for line in above)
    yield from ((1,) * count for count in counts)
    yield from (by_label[-count:] for count in counts[1:] if -1 in by_label[-count:])
    if may_subtract:
        yield from ((1,) + (-1,) * (count - 1) for count in counts[1:])
        yield from (signs for count in counts[1:MOST_FREE_SIGNS] for signs in _any_signs(count))


def _any_signs(count: int) -> Iterator[tuple[int, ...]]:
    return ((1, *signs) for signs in product((1, -1), repeat=count - 1))


def _slack(parts: int) -> float:
    """In last digits. Each row may have been rounded, and errors grow as their number's root."""
    return min((parts + 1) / 2, sqrt(parts + 1))
