"""Finds the rows that each total of a printed statement sums, and where it does not add up."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import sqrt
from typing import NamedTuple

from engine.core.courtesy import giving_way
from finswap.documents.facts.fact import Fact, Period
from finswap.workbooks.printed import Line, Printed

MOST_PARTS = 60
MOST_FREE_SIGNS = 7  # the parts of a result whose costs and gains may all be printed unsigned
LEAST_TELLING = 100  # a total under this many of its last digit may agree by chance
_TOTAL = re.compile(
    r"(?i)(?:sub-?)?total\b|(?:net )?cash .*(?:operating|investing|financing) activ"
)
_RESULT = re.compile(r"(?i)\b(?:income|profit|loss|earnings|margin|result|ebit\w*|net)\b|^$")
_DEDUCTED = re.compile(r"(?i)^(?:less|deduct)\b|treasury|^accumulated (?:depreciation|amorti)")
_ASSETS = re.compile(r"(?i)total assets\W*$")
_CLAIMS = re.compile(r"(?i)total (?:liabilities\b.*(?:equity|deficit|investment)|equity and liab)")
_DIFFERENCE = re.compile(  # `Net sales | Cost of sales | Gross profit`
    r"""(?ix) (?:total[ ]|net[ ])* (?:revenues?|sales|turnover) [ ]
      \|[ ] (?:total[ ])? cost[ ]of [^|]*
      \|[ ] gross[ ](?:profit|margin) $
    | [^|]* before [^|]* tax\w* [ ]
      \|[ ] [^|]* tax [^|]*
      \|[ ] net[ ]\(?(?:income|earnings|loss)\S* (?:[ ]\(?(?:income|earnings|loss)\)?)? $"""
)

Parts = Sequence[tuple[int, Line]]  # each with its sign


class Total(NamedTuple):
    parts: Parts
    misses: dict[Period, float]  # what the parts come to, in whole units, where that differs


def totals_of(printed: Printed) -> dict[Line, Total]:
    """Reads downwards. A total takes the place of its parts, and may then be part of another."""
    totals: dict[Line, Total] = {}
    open_lines: list[Line] = []
    amounts = [line for line in printed.lines if line.measure == "amount"]
    for at, line in enumerate(giving_way(amounts)):
        above = amounts[max(at - MOST_PARTS, 0) : at]
        total = _total(line, open_lines[-MOST_PARTS:], above, totals)
        if total:
            totals[line] = total
            summed = {part for _, part in total.parts}
            open_lines[-MOST_PARTS:] = [o for o in open_lines[-MOST_PARTS:] if o not in summed]
        open_lines.append(line)
        if _ASSETS.match(
            line.label
        ):  # or the last row of equity would pass for assets less the rest
            open_lines.clear()
    return totals


def sides_of(printed: Printed) -> tuple[Line, Line] | None:
    """A balance sheet's total assets, and its total of liabilities and equity."""
    assets = [line for line in printed.lines if _ASSETS.match(line.label)]
    claims = [line for line in printed.lines if _CLAIMS.match(line.label)]
    return (assets[-1], claims[-1]) if printed.kind == "balance" and assets and claims else None


def last_digit(fact: Fact) -> float:
    """What one in its last printed place is worth."""
    return fact.scale * 10.0 ** min(int((fact.value / fact.scale).as_tuple().exponent), 0)


def _total(
    line: Line, open_lines: Sequence[Line], above: Sequence[Line], totals: dict[Line, Total]
) -> Total | None:
    is_named = bool(_TOTAL.match(line.label))
    is_result = is_named or bool(_RESULT.search(line.label))
    candidates = [*_runs(open_lines, is_result), *(_runs(above, False) if is_named else ())]
    best, most = None, 0.0
    for parts in candidates:
        misses = _misses(line, parts)
        agreeing = [fact for period, fact in line.facts.items() if period not in misses]
        telling = sum(abs(fact.value) >= LEAST_TELLING * last_digit(fact) for fact in agreeing)
        if is_named:
            is_sum = telling or not misses
        else:
            is_sum = _is_unnamed_sum(line, parts, misses, telling, is_result)
        if is_sum and len(agreeing) > most:
            best, most = Total(parts, misses), len(agreeing)
            if not misses:
                break
    if best:
        return best
    parts = _own_rows(line, open_lines, totals) if is_named else _difference(line, open_lines)
    return Total(parts, _misses(line, parts)) if len(parts) > 1 else None


def _is_unnamed_sum(
    line: Line, parts: Parts, misses: dict[Period, float], telling: int, is_result: bool
) -> bool:
    """A row that does not call itself a total must agree too well for chance."""
    if sum(any(fact.value for fact in part.facts.values()) for _, part in parts) < 2:
        return False
    exact = sum(
        bool(fact.value) and abs(_sum(parts, period) - float(fact.value)) < last_digit(fact) / 2
        for period, fact in line.facts.items()
    )
    if not misses:
        return telling > 1 or exact > 1 or bool(is_result and (telling or exact))
    return is_result and min(telling, exact) >= len(misses)


def _runs(lines: Sequence[Line], may_subtract: bool) -> Iterator[Parts]:
    """The last rows, ever more of them, with the likeliest signs first."""
    runs = [lines[-count:] for count in range(1, len(lines) + 1)]
    for run in runs:
        yield [(1, line) for line in run]
    for run in runs[1:]:
        if any(_DEDUCTED.search(line.label) for line in run):
            yield [(-1 if _DEDUCTED.search(line.label) else 1, line) for line in run]
    for run in runs[1:] if may_subtract else ():
        yield [(1, run[0]), *((-1, line) for line in run[1:])]
    for run in runs[1:MOST_FREE_SIGNS] if may_subtract else ():
        for signs in product((1, -1), repeat=len(run) - 1):
            yield list(zip((1, *signs), run, strict=True))


def _own_rows(line: Line, open_lines: Sequence[Line], totals: dict[Line, Total]) -> Parts:
    """What a total that agrees with nothing seems to sum: the rows since the last total."""
    own: list[Line] = []
    is_whole_side = _ASSETS.match(line.label) or _CLAIMS.match(line.label)
    for other in reversed(open_lines):
        is_inside = is_whole_side or (line.headings and other.headings[:1] == line.headings[:1])
        if (other in totals or _TOTAL.match(other.label)) and not is_inside:
            break
        own.insert(0, other)
    return [(1, other) for other in own]


def _difference(line: Line, open_lines: Sequence[Line]) -> Parts:
    """Gross profit and net income must follow from the two rows that usually lead to them."""
    labels = " | ".join(other.label for other in (*open_lines[-2:], line))
    if len(open_lines) < 2 or not _DIFFERENCE.match(labels):
        return []
    first, second = open_lines[-2:]

    def gap(parts: Parts) -> float:
        return sum(abs(_sum(parts, period) - float(f.value)) for period, f in line.facts.items())

    return min([(1, first), (-1, second)], [(1, first), (1, second)], key=gap)


def _sum(parts: Parts, period: Period) -> float:
    return sum(
        sign * float(line.facts[period].value) for sign, line in parts if period in line.facts
    )


def _misses(line: Line, parts: Parts) -> dict[Period, float]:
    """Each row may have been rounded, and those errors grow as the root of their number."""
    digits = min((len(parts) + 1) / 2, sqrt(len(parts) + 1))
    sums = {period: _sum(parts, period) for period in line.facts}
    return {
        period: sums[period]
        for period, fact in line.facts.items()
        if abs(sums[period] - float(fact.value)) > digits * last_digit(fact)
    }
