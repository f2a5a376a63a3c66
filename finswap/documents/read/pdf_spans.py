"""Which of a PDF table's columns each heading stands over."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from finswap.documents.read.lines import YEAR
from finswap.documents.read.pdf_columns import Column, nearest, under
from finswap.documents.read.pdf_lines import Phrase

WIDEST_SPAN = 12  # columns to either side
_DAY = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\ \d+"
PERIOD = re.compile(  # such as `Three Months Ended`, `June 30,` or `Fiscal 2025`
    rf"""\b(?: end(?:ed|ing) | months? | weeks | quarters? | years? | fiscal | as\ (?:of|at)
    | {_DAY} | (?:19|20)\d\d )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = re.compile(rf"(?i)\b{_DAY}")
_NOTES = re.compile(r"(?i)notes?(?: no\.?)?")
_REMARK = re.compile(r"(?i)\(.*(?:thousands|millions|billions|audited).*\)")


def spans(heads: Sequence[Sequence[Phrase]], columns: Sequence[Column]) -> list[list[range]]:
    """For each line of headings from the top down, the columns that each heading stands over."""
    below = [""] * len(columns)  # what the lower lines say of each column
    beneath: dict[int, tuple[Phrase, range]] = {}  # the highest heading so far over each column
    found = []
    for phrases in reversed(heads):
        lower = [beneath.get(nearest(phrase, columns)) for phrase in phrases]
        go_on = all(one and _is_on(p, one[0]) for p, one in zip(phrases, lower, strict=True))
        ranges = [] if go_on else _by_pattern(phrases, columns, below)
        ranges = ranges or _by_place(phrases, columns, below, beneath)
        found.append(ranges)
        for phrase, covered in zip(phrases, ranges, strict=True):
            for number in () if _REMARK.fullmatch(phrase.text) else covered:
                below[number] = f"{phrase.text} {below[number]}".strip()
                beneath[number] = phrase, covered
    return found[::-1]


def _by_pattern(
    phrases: Sequence[Phrase], columns: Sequence[Column], below: list[str]
) -> list[range]:
    """The lower lines may show the groups, and then it matters little how a heading is aligned."""
    first = 1 if _NOTES.fullmatch(below[0]) else 0
    if not 0 < len(phrases) < len(columns) - first:
        return []
    are_periods = all(PERIOD.search(phrase.text) for phrase in phrases)
    if len(phrases) == 1:
        groups = _years(below) if are_periods else []
    else:
        groups = _repeats(below, first, len(phrases), are_periods)
    fits = groups and all(nearest(p, columns) in g for p, g in zip(phrases, groups, strict=True))
    return groups if fits else []


def _years(below: list[str]) -> list[range]:
    """Over `2025 2024 2023`, a lone `Year ended December 31,` takes them all."""
    years = {n: year[0] for n, text in enumerate(below) if (year := YEAR.match(text))}
    is_run = len(years) > 1 and max(years) - min(years) == len(years) - 1
    are_distinct = len(list(groupby(years.values()))) == len(set(years.values()))
    return [range(min(years), max(years) + 1)] if is_run and are_distinct else []


def _repeats(below: list[str], first: int, count: int, are_periods: bool) -> list[range]:
    """Over `2025 2024 2025 2024`, two headings take a pair each."""
    starts = [number for number in range(first, len(below)) if below[number] == below[first]]
    if len(starts) != count or not below[first]:
        size, rest = divmod(len(below) - first, count)
        if rest or not are_periods or len(set(below[first:])) > size + 1:
            return []
        starts = list(range(first, len(below), size))
    *groups, last = (range(*ends) for ends in pairwise([*starts, len(below)]))
    return [*groups, last[: len(groups[0])]]  # a further column, such as a total, is not the last's


def _by_place(
    phrases: Sequence[Phrase],
    columns: Sequence[Column],
    below: list[str],
    beneath: dict[int, tuple[Phrase, range]],
) -> list[range]:
    homes = [nearest(phrase, columns) for phrase in phrases]
    ranges: list[range] = []
    for phrase, home, next_home in zip(phrases, homes, [*homes[1:], len(columns)], strict=False):
        low = min(home, ranges[-1].stop) if ranges else 0
        high = max(next_home, home + 1)
        free = range(max(low, home - WIDEST_SPAN), min(high, home + WIDEST_SPAN))
        lower, covered = beneath.get(home, (None, free))
        if lower and free.start <= covered.start and covered.stop <= high and _is_on(phrase, lower):
            ranges.append(covered)
        else:
            ranges.append(_centred(phrase, home, free, columns, below))
    return ranges


def _is_on(upper: Phrase, lower: Phrase) -> bool:
    """Whether they are two lines of one cell, as `Retained` and `Earnings` are."""
    shifts = upper.left - lower.left, upper.right - lower.right
    is_aligned = min(abs(shifts[0] + shifts[1]) / 2, abs(shifts[1])) < upper.height / 3
    is_tight = upper.words[0].bottom - lower.words[0].bottom < 1.2 * upper.height
    return is_aligned and is_tight and not PERIOD.search(upper.text)


def _centred(
    phrase: Phrase, home: int, free: range, columns: Sequence[Column], below: list[str]
) -> range:
    """The run of columns that it is best centred on."""
    middle, covered = (phrase.left + phrase.right) / 2, under(phrase, columns)
    may_span = bool(below[home] and PERIOD.search(phrase.text))
    is_flush = abs(phrase.right - columns[home].right) < phrase.height / 2 or not below[home]
    if len(free) == 1 or (is_flush and len(covered) == 1 and not may_span):
        return range(home, home + 1)

    def miss(run: range) -> float:
        """A column's figures keep to its right, so it may begin anywhere after the one before."""
        first, right = columns[run[0]], columns[run[-1]].right
        widest = columns[run[0] - 1].right if run[0] else first.left - 3 * phrase.height
        return max((widest + right) / 2 - middle, middle - (first.left + right) / 2, 0)

    runs = [range(a, b + 1) for a in range(free.start, home + 1) for b in range(home, free.stop)]
    least = min(map(miss, runs))
    close = [run for run in runs if miss(run) <= least + phrase.height / 2]
    if may_span:
        fitting = [run for run in close if _may_share(phrase.text, [below[n] for n in run])]
        return max(fitting, key=len, default=range(home, home + 1))
    return min(close, key=lambda run: (not set(covered) <= set(run), len(run)))


def _may_share(heading: str, lower: list[str]) -> bool:
    """Columns under one period differ from each other, and have no month of their own if it has."""
    if _MONTH.search(heading) and any(map(_MONTH.search, lower)):
        return False
    return len(set(lower) - {""}) == len(lower)
