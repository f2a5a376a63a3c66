"""Says in a sentence how figures stand or moved."""

from collections.abc import Sequence
from itertools import pairwise

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.moves import Move
from finswap.documents.formulas.periods import in_order, long_name, short_name
from finswap.documents.formulas.result import Result


def listed(names: Sequence[str], last_word: str = "and") -> str:
    return f" {last_word} ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def label_of(result: Result) -> str:
    return short_name(result.periods[-1])


def when(result: Result) -> str:
    """Such as "in fiscal 2024" or "at June 30, 2025", by the facts that were used."""
    periods = [source.fact.period for source in result.sources]
    last = max([period for period in periods if period.months] or periods, key=in_order)
    if len(result.periods) > 1:
        return f"from {short_name(result.periods[0])} to {short_name(result.periods[-1])}"
    return f"in {period_name(last)}" if last.months else f"at {long_name(last)}"


def period_name(period: Period) -> str:
    is_named = period.months in (3, 12) or period.months == 3 * (period.quarter or 0)
    return long_name(period._replace(end=None) if period.quarter and is_named else period)


def name_of(result: Result, owner: str = "") -> str:
    """To start a sentence with."""
    subject = result.subject
    if owner:
        return f"{owner}'s {subject}"
    if subject.endswith(("ratio", "rate", "cycle", "multiplier")):
        return f"The {subject}"
    return subject[0].upper() + subject[1:]


def standing(result: Result, owner: str = "") -> str:
    is_balance = not any(source.fact.period.months for source in result.sources)
    verb = "stood at" if is_balance else "came to"
    return f"{name_of(result, owner)} {verb} {result.text} {when(result)}."


def moving(
    run: Sequence[Result],
    owner: str = "",
    gain: int = 0,
    is_signed: bool = True,
    step_months: int = 12,
) -> str:
    """`gain` is the way that is better, if it is to be said. Without `is_signed`, no way is."""
    first, last = run[0], run[-1]
    if len(run) == 1:
        return standing(last, owner)
    move = Move(first, last)
    ends = f"from {first.text} {when(first)} to {last.text} {when(last)}"
    if not move.way:
        told = f"was the same {when(last)} as {when(first)}: {last.text}"
    elif not is_signed:
        told = f"went {ends}, as printed"
    elif gain:
        verb = "improved" if move.way == gain else "worsened"
        told = f"{verb} {ends}, {'up' if move.way > 0 else 'down'} {move.size}"
    else:
        told = f"{'rose' if move.way > 0 else 'fell'} by {move.size}, {ends}"
    return f"{name_of(last, owner)} {told}.{_course(run, step_months) if is_signed else ''}"


def _course(run: Sequence[Result], step_months: int) -> str:
    """What happened between the ends."""
    if len(run) < 3:
        return ""
    moves = [Move(*pair) for pair in pairwise(run)]
    way = Move(run[0], run[-1]).way or 1
    if against := [move for move in moves if move.way == -way]:
        return f" It {'fell' if way > 0 else 'rose'} {_times(against, step_months)}."
    if level := [move for move in moves if not move.way]:
        return f" It did not move {_times(level, step_months)}."
    has_gap = any(_skips(move, step_months) for move in moves)
    each = "from each period shown to the next" if has_gap else "in each period shown"
    return f" It {'rose' if way > 0 else 'fell'} {each}."


def _times(moves: Sequence[Move], step_months: int) -> str:
    """A move across a missing period may have happened in that one."""
    steps = [label_of(move.after) for move in moves if not _skips(move, step_months)]
    gaps = (move for move in moves if _skips(move, step_months))
    times = [f"in {listed(steps)}"] if steps else []
    times += [f"from {label_of(move.before)} to {label_of(move.after)}" for move in gaps]
    return ", and ".join(times)


def _skips(move: Move, step_months: int) -> bool:
    before, after = (in_order(result.periods[-1]) for result in (move.before, move.after))
    return 12 * (after[0] - before[0]) + 3 * (after[1] - before[1]) > step_months
