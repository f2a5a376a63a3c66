"""Yes or no, from one measure's figures. None wherever the figures do not settle it."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from finswap.documents.formulas.formula import Operation, Term
from finswap.documents.formulas.ledger import DeclinedError
from finswap.documents.formulas.moves import Move, better_way
from finswap.documents.formulas.result import Result
from finswap.documents.formulas.series import Measure
from finswap.documents.formulas.standards import standard_formula
from finswap.documents.formulas.trends.cues import LEVELS, MOVES, Limit
from finswap.documents.formulas.trends.inquiry import Inquiry

# A figure is stable while its range is within the first, and is not once it passes the second.
STABLE_POINTS, STABLE_SHARE = (2, 4), (Fraction(1, 10), Fraction(1, 4))
_RISES = {"up", "more", "exceeds", "faster", "growth"}
_BY_PERCENT = {"growth", "up", "down", "always", "ever", "run"}
_FALLS = {"down", "less", "below", "slower"}


def verdict(inquiry: Inquiry, measure: Measure, run: Sequence[Result]) -> bool | None:
    cues = inquiry.cues
    if "opinion" in cues or (not is_signed(measure, run) and not cues & {"change", "flat"}):
        return None
    if is_of_level(inquiry):
        return _every(inquiry, [_level(inquiry, result) for result in run])
    if len(run) < 2 or cues >= {"stable", "volatile"}:
        return None
    if "ever" in cues and cues & {"stable", "volatile", "flat"}:
        return None
    if cues & {"stable", "volatile"}:
        return _is_stable(run, inquiry.limit) if "stable" in cues else _is_volatile(run)
    if inquiry.limit:
        return None
    moves = [Move(*pair) for pair in pairwise(run)]
    if cues & {"flat", "change"} and not cues & (_RISES | _FALLS | {"better", "worse"}):
        return _has_changed(moves, cues)
    way = _asked_way(inquiry, measure, run) * inquiry.span.way
    if not way or _lacks_its_than(inquiry, measure, run):
        return None
    if "always" in cues:
        return all(move.way == way for move in moves)
    if "ever" in cues:
        return any(move.way == way for move in moves)
    if inquiry.span.is_last_year:
        return agreed([move.way == way for move in moves])
    whole = Move(run[0], run[-1]).way == way
    is_open = not (inquiry.span.count or inquiry.span.times.whens)  # "Is it trending up?"
    return agreed([whole, moves[-1].way == way]) if is_open else whole


def agreed(verdicts: Sequence[bool | None]) -> bool | None:
    return verdicts[0] if len(set(verdicts)) == 1 else None


def is_of_level(inquiry: Inquiry) -> bool:
    """Whether it asks where a figure stands, and not how it moved."""
    cues = inquiry.cues
    moves = cues & (MOVES | LEVELS) - {"growth"}
    if cues & {"stable", "volatile"}:
        return False
    if inquiry.limit:
        is_by_percent = "growth" in cues and inquiry.limit.unit == "%" and not cues - _BY_PERCENT
        return inquiry.limit.is_of_level or is_by_percent or not moves
    return bool(cues & {"positive", "negative", "profit", "loss"}) and not moves


def _every(inquiry: Inquiry, verdicts: Sequence[bool | None]) -> bool | None:
    if "ever" in inquiry.cues and True in verdicts:
        return True
    return False if "always" in inquiry.cues and False in verdicts else agreed(verdicts)


def _lacks_its_than(inquiry: Inquiry, measure: Measure, run: Sequence[Result]) -> bool:
    """As "Was it higher in 2022?" does, which may mean than now."""
    span = inquiry.span
    is_alone = len(span.times.whens) == 1 and not span.has_baseline
    is_past = span.is_last_year or run[-1].periods[-1].year < measure.ledger.own.year
    return bool(inquiry.cues & {"more", "less"}) and is_alone and is_past


def is_signed(measure: Measure, run: Sequence[Result]) -> bool:
    """A row that is known only by its label may print a cost in brackets."""
    is_row = isinstance(measure.expression, Term) and measure.expression.printed
    return not (is_row and any(result.value < 0 for result in run))


def gain_of(measure: Measure, run: Sequence[Result]) -> int:
    """The way that is better. None is, for a ratio over a deficit or a loss."""
    expression = measure.expression
    formula = standard_formula(expression) if isinstance(expression, Term) else None
    if isinstance(formula, Operation) and formula.sign == "/":
        base = replace(measure, expression=formula.right)
        try:
            if any(base.at(result.periods[-1]).value < 0 for result in run):
                return 0
        except DeclinedError:
            return 0
    return better_way(expression)


def _asked_way(inquiry: Inquiry, measure: Measure, run: Sequence[Result]) -> int:
    """0 if it offers both ways, as "Did it rise or fall?" does."""
    cues = inquiry.cues - {"growth"} or inquiry.cues
    rises, falls = cues & _RISES, cues & _FALLS
    if cues & {"better", "worse"}:
        way = ("better" in cues) - ("worse" in cues)
        return 0 if rises or falls or "flat" in cues else way * gain_of(measure, run)
    way = 0 if "flat" in cues else bool(rises) - bool(falls)
    if not (rises or falls) and "growth" in inquiry.cues:
        way = 1
    signs = {result.value < 0 for result in run}
    if inquiry.names_deficit:  # a loss grows as the figure falls
        return -way if signs == {True} else 0
    return 0 if signs == {True} else way  # of a negative figure, "larger" may mean either


def _has_changed(moves: Sequence[Move], cues: frozenset[str]) -> bool | None:
    if not any(move.way for move in moves):
        return "flat" in cues
    if "flat" not in cues:
        return True
    is_slight = all(50 * abs(m.after.value - m.before.value) < abs(m.before.value) for m in moves)
    return None if is_slight or "change" in cues else False


def _level(inquiry: Inquiry, result: Result) -> bool | None:
    cues, limit, value = inquiry.cues, inquiry.limit, result.value
    if not limit:
        way = bool(cues & {"positive", "profit"}) - bool(cues & {"negative", "loss"})
        return way * value > 0 if way else None
    if limit.side == "within" or not _is_in_its_unit(limit, result):
        return None
    if cues >= {"down", "growth"} and not limit.is_of_level:  # "fell by more than 10%"
        if value > 0:
            return False
        value = -value
    elif inquiry.names_deficit and value < 0:
        value = -value
    elif inquiry.names_deficit or (
        {"up", "growth"} <= cues and limit.side == "below" and value < 0
    ):
        return None
    sides = {"above": value > limit.value, "at least": value >= limit.value}
    return sides.get(limit.side, value < limit.value)


def _is_in_its_unit(limit: Limit, result: Result) -> bool:
    is_amount = result.unit not in ("percent", "ratio", "days")
    if not limit.value:
        return True
    if limit.unit in ("%", ""):
        return result.unit == "percent" if limit.unit else result.unit in ("ratio", "days")
    return is_amount and (limit.unit == "amount" or limit.unit in result.text)


def _is_stable(run: Sequence[Result], limit: Limit | None) -> bool | None:
    values, is_percent = [result.value for result in run], run[0].unit == "percent"
    if limit:
        if limit.unit != "%" or limit.side not in ("within", "below") or not all(values):
            return None
        steps = (abs(b - a) * (1 if is_percent else 100 / abs(a)) for a, b in pairwise(values))
        return max(steps) <= limit.value
    spread, size = max(values) - min(values), max(map(abs, values))
    points = spread if is_percent else 0
    if points <= STABLE_POINTS[0] and spread <= STABLE_SHARE[0] * size:
        return True
    is_wide = points > STABLE_POINTS[1] or spread > STABLE_SHARE[1] * size
    has_fallen = any(before - after > STABLE_SHARE[0] * size for before, after in pairwise(values))
    return False if is_wide and (is_percent or has_fallen) else None  # an amount may grow steadily


def _is_volatile(run: Sequence[Result]) -> bool | None:
    is_stable = _is_stable(run, None)
    has_turned = {1, -1} <= {Move(*pair).way for pair in pairwise(run)}
    return False if is_stable else True if is_stable is False and has_turned else None
