"""Finds the rows that each total of a printed statement sums, and where it does not add up."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.core.courtesy import giving_way
from finswap.documents.facts.fact import Period
from finswap.workbooks.printed import Line, Printed, last_digit
from finswap.workbooks.sums import (
    MOST_FREE_SIGNS,
    Parts,
    likely_parts,
    misses_of,
    sum_of,
    with_any_signs,
)

MOST_PARTS = 60
LEAST_TELLING = 100  # a total under this many of its last digit may agree by chance
_TOTAL = re.compile(  # the cash flow of a discontinued operation may be one row among others
    r"""(?ix) (?:sub-?)?total\b
    | (?!.*discontinued) (?:net[ ])?cash[ ] .* (?:operating|investing|financing)[ ]activities"""
)
_RESULT = re.compile(
    r"(?i)\b(?:income|profit|loss|earnings|margin|result|ebit\w*|net|end of)\b|crease\)? in cash|^$"
)
_SECTION = re.compile(r"(?i)(?:(?:non-? ?)?current|fixed|long-term) (?:assets|liabilities)$")
_ASSETS = re.compile(r"(?i)total assets\W*$")
_CLAIMS = re.compile(
    r"""(?ix) total[ ]liabilities\b .* (?:equity|deficit|capital|investment|net[ ]assets)
    | total[ ] .{0,20} (?:equity|capital\w*) [ ](?:and|&)[ ] liabilities"""
)
_PROFIT = re.compile(
    r"""(?ix) (?:total[ ])? operating[ ]\(?(?:income|profit|loss)
    | \(?(?:income|profit|loss|earnings)\b .* [ ]before[ ] .* tax"""
)
_COSTS = re.compile(r"(?i)cost of|gross|total .*(?:costs|expenses)|operating")  # not in a summary
_OF_TWO_ROWS = re.compile(  # `Net sales | Cost of sales | Gross profit`
    r"""(?ix) (?:total[ ]|net[ ])* (?:revenues?|sales|turnover) [ ]
      \|[ ] (?:total[ ])? cost[ ]of [^|]*
      \|[ ] gross[ ](?:profit|margin) $
    | [^|]* before [^|]* tax\w* [ ]
      \|[ ] [^|]* tax [^|]*
      \|[ ] net[ ]\(?(?:income|earnings|loss)\S* (?:[ ]\(?(?:income|earnings|loss)\)?)? $
    | net [^|]* (?:crease|change) [^|]* cash [^|]*
      \|[ ] [^|]* beginning [^|]* \|[ ] [^|]* \bend\b"""
)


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
        # Or the last row of equity would pass for assets less the rest.
        if _ASSETS.match(line.label):
            open_lines.clear()
    return totals


def sides_of(printed: Printed) -> tuple[Line, Line] | None:
    """A balance sheet's total assets, and its total of liabilities and equity."""
    lines = printed.lines if printed.kind == "balance" else []
    claims = [at for at, line in enumerate(lines) if _CLAIMS.match(line.label)]
    if lines and lines[-1].label.lower() in ("", "total"):
        claims.append(len(lines) - 1)
    assets = [at for at, line in enumerate(lines) if _ASSETS.match(line.label)]
    if not (assets and claims):
        return None
    # A bank goes on with the total assets of the entities that it consolidates.
    before = [at for at in assets if at < claims[0]]
    return lines[before[-1] if before else assets[0]], lines[claims[0]]


def _total(
    line: Line, open_lines: Sequence[Line], above: Sequence[Line], totals: dict[Line, Total]
) -> Total | None:
    if _SECTION.match(line.label) and open_lines and open_lines[-1].values == line.values:
        return Total([(1, open_lines[-1])], {})  # of a section with one row
    is_named = bool(_TOTAL.match(line.label))
    is_result = is_named or bool(_RESULT.search(line.label))
    candidates = likely_parts(line, open_lines, may_subtract=is_result)
    candidates += likely_parts(line, above, may_subtract=False) if is_named else []
    best, most = None, 0.0
    for parts in candidates:
        misses = misses_of(line, parts)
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
    parts = _own_rows(line, open_lines, totals) if is_named else _usual_rows(line, open_lines)
    return Total(parts, misses_of(line, parts)) if len(parts) > 1 else None


def _is_unnamed_sum(
    line: Line, parts: Parts, misses: dict[Period, float], telling: int, is_result: bool
) -> bool:
    """A row that does not call itself a total must agree too well for chance."""
    if sum(any(fact.value for fact in part.facts.values()) for _, part in parts) < 2:
        return False
    exact = sum(
        bool(fact.value) and abs(sum_of(parts, period) - float(fact.value)) < last_digit(fact) / 2
        for period, fact in line.facts.items()
    )
    if not misses:
        return telling > 1 or exact > 1 or bool(is_result and (telling or exact))
    return is_result and min(telling, exact) >= len(misses)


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


def _usual_rows(line: Line, open_lines: Sequence[Line]) -> Parts:
    """What a result that agrees with nothing should follow from, with the nearest signs."""
    labels = " | ".join(other.label for other in (*open_lines[-2:], line))
    if len(open_lines) > 1 and _OF_TWO_ROWS.match(labels):
        run = open_lines[-2:]
    elif _PROFIT.match(line.label) and 2 < len(open_lines) <= MOST_FREE_SIGNS:
        run = open_lines if _COSTS.search(" ".join(other.label for other in open_lines)) else []
    else:
        return []

    def gap(parts: Parts) -> float:
        return sum(abs(sum_of(parts, period) - float(f.value)) for period, f in line.facts.items())

    return min(with_any_signs(run), key=gap) if run else []
