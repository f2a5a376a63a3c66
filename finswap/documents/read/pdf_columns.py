"""Where a PDF table's columns of figures are, and which of them each heading stands over."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from finswap.documents.read.lines import YEAR
from finswap.documents.read.pdf_lines import Line, Phrase

WIDEST_SPAN = 16  # columns
PERIOD = re.compile(  # such as `Three Months Ended`, `June 30,` or `Fiscal 2025`
    r"""
    \b (?: end(?:ed|ing) | months? | weeks | quarters? | years? | fiscal | as\ (?:of|at)
      | (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\ \d+ | (?:19|20)\d\d ) \b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = re.compile(r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b\.? \d")
_NOTES = re.compile(r"(?i)notes?(?: no\.?)?")


class Column(NamedTuple):
    left: float
    right: float


def find_columns(lines: Iterable[Line]) -> list[Column]:
    """Figures that overlap from side to side are in one column."""
    rows = [line.figures for line in lines if line.figures]
    # A figure on its own may be centred over several columns, so it cannot join two of them.
    columns = _merged((f.left, f.right) for row in rows if len(row) > 1 for f in row)
    lone = [row[0] for row in rows if len(row) == 1 and len(under(row[0], columns)) < 2]
    columns = _merged([*columns, *((figure.left, figure.right) for figure in lone)])
    if all(len(row) < len(columns) for row in rows):
        return _with_strays(columns, rows)
    return columns


def _with_strays(columns: list[Column], rows: list[list[Phrase]]) -> list[Column]:
    """Dashes are often set beside their column, and so are figures that are narrow."""
    filled: list[set[int]] = [set() for _ in columns]  # the rows in which each has a figure
    has_digits = [False] * len(columns)
    for number, row in enumerate(rows):
        for figure in row:
            column = nearest(figure, columns)
            filled[column].add(number)
            has_digits[column] |= any(map(str.isdigit, figure.text))
    height = rows[0][0].words[0].top - rows[0][0].words[0].bottom
    gaps = [after.left - before.right for before, after in pairwise(columns)]
    joined: set[int] = set()
    bridges = []
    for gap, n in sorted((gap, n) for n, gap in enumerate(gaps)):
        reach = height / 2 if has_digits[n] and has_digits[n + 1] else 4 * height
        if gap < reach and not filled[n] & filled[n + 1] and not {n, n + 1} & joined:
            bridges.append((columns[n].left, columns[n + 1].right))
            joined |= {n, n + 1}
    return _merged([*columns, *bridges])


def with_words(columns: list[Column], lines: Iterable[Line]) -> list[Column]:
    """Adds the columns that hold no figure, but words such as `n/a` or `Monthly`."""
    phrases = (phrase for line in lines for phrase in line.phrases if not phrase.is_figure)
    free = [p for p in phrases if p.left > columns[0].right and not under(p, columns)]
    return _merged([*columns, *((p.left, p.right) for p in free if len(p.text) > 1)])


def _merged(extents: Iterable[tuple[float, float]]) -> list[Column]:
    merged: list[list[float]] = []
    for left, right in sorted(extents):
        if not merged or left >= merged[-1][1] - 0.5:
            merged.append([left, right])
        elif right > merged[-1][1]:
            merged[-1][1] = right
    return [Column(left, right) for left, right in merged]


def under(phrase: Phrase, columns: Sequence[Column]) -> range:
    """The columns that it overlaps."""
    first = bisect_left(columns, phrase.left + 1, key=lambda column: column.right)
    return range(first, bisect_left(columns, phrase.right - 1, key=lambda column: column.left))


def nearest(phrase: Phrase, columns: Sequence[Column]) -> int:
    """The column that it overlaps most, or else is closest to."""
    covered = under(phrase, columns)
    if len(covered) == 1:
        return covered[0]
    near = range(max(covered.start - 1, 0), min(covered.stop + 1, len(columns)))

    def overlap(number: int) -> float:
        return min(phrase.right, columns[number].right) - max(phrase.left, columns[number].left)

    return max(near, key=overlap, default=min(covered.start, len(columns) - 1))


def spans(heads: Sequence[Sequence[Phrase]], columns: Sequence[Column]) -> list[list[range]]:
    """For each line of headings from the top down, the columns that each heading stands over."""
    below = [""] * len(columns)  # what the lower lines say of each column
    found = []
    for phrases in reversed(heads):
        ranges = _by_pattern(phrases, columns, below) or _by_centre(phrases, columns, below)
        found.append(ranges)
        for phrase, covered in zip(phrases, ranges, strict=True):
            for number in covered:
                below[number] = f"{phrase.text} {below[number]}".strip()
    return found[::-1]


def _by_pattern(
    phrases: Sequence[Phrase], columns: Sequence[Column], below: list[str]
) -> list[range]:
    """Over `2025 2024 2025 2024`, two headings take a pair each, however they are aligned."""
    first = 1 if _NOTES.fullmatch(below[0]) else 0
    if not phrases or len(phrases) >= len(columns) - first:
        return []
    are_periods = all(PERIOD.search(phrase.text) for phrase in phrases)
    if len(phrases) == 1:
        dated = [number for number, text in enumerate(below) if YEAR.search(text)]
        is_run = len(dated) > 1 and dated[-1] - dated[0] == len(dated) - 1
        is_run = is_run and len({below[number] for number in dated}) == len(dated)
        is_shared = are_periods and is_run and all(len(below[number]) < 8 for number in dated)
        groups = [range(dated[0], dated[-1] + 1)] if is_shared else []
    else:
        starts = [n for n in range(first, len(columns)) if below[n] == below[first]]
        size, rest = divmod(len(columns) - first, len(phrases))
        if len(starts) != len(phrases) or not below[first]:
            is_even = are_periods and not rest and len(set(below[first:])) <= size + 1
            starts = list(range(first, len(columns), size)) if is_even else []
        groups = [range(*ends) for ends in pairwise([*starts, len(columns)])]
        if groups:  # further columns, such as a total, are not the last heading's
            groups[-1] = groups[-1][: len(groups[0])]
    fits = groups and all(nearest(p, columns) in g for p, g in zip(phrases, groups, strict=True))
    return groups if fits else []


def _by_centre(
    phrases: Sequence[Phrase], columns: Sequence[Column], below: list[str]
) -> list[range]:
    """Each heading takes the run of columns that it is best centred on."""
    homes = [nearest(phrase, columns) for phrase in phrases]
    ranges: list[range] = []
    for phrase, home, next_home in zip(phrases, homes, [*homes[1:], len(columns)], strict=False):
        low = min(home, ranges[-1].stop) if ranges else 0
        free = range(
            max(low, home - WIDEST_SPAN), min(max(next_home, home + 1), home + WIDEST_SPAN)
        )
        ranges.append(_centred(phrase, home, free, columns, below))
    return ranges


def _centred(
    phrase: Phrase, home: int, free: range, columns: Sequence[Column], below: list[str]
) -> range:
    height = phrase.words[0].top - phrase.words[0].bottom
    middle = (phrase.left + phrase.right) / 2
    own = columns[home]
    may_span = bool(below[home] and PERIOD.search(phrase.text))
    is_flush = abs(phrase.right - own.right) < height or not below[home]
    if len(free) == 1 or (is_flush and len(under(phrase, columns)) < 2 and not may_span):
        return range(home, home + 1)

    def miss(run: range) -> float:
        """A column's figures keep to its right, so it may begin anywhere after the one before."""
        first, right = columns[run[0]], columns[run[-1]].right
        widest = columns[run[0] - 1].right if run[0] else first.left - 3 * height
        return max((widest + right) / 2 - middle, middle - (first.left + right) / 2, 0)

    runs = [range(a, b + 1) for a in range(free.start, home + 1) for b in range(home, free.stop)]
    least = min(map(miss, runs))
    close = [run for run in runs if miss(run) <= least + height / 2]
    if may_span:
        fitting = [run for run in close if _may_share(phrase.text, [below[n] for n in run])]
        return max(fitting, key=len, default=range(home, home + 1))
    covered = set(under(phrase, columns))
    return min(close, key=lambda run: (not covered <= set(run), len(run)))


def _may_share(heading: str, lower: list[str]) -> bool:
    """Columns under one period differ from each other, and have no month of their own if it has."""
    if _MONTH.search(heading) and any(map(_MONTH.search, lower)):
        return False
    return len(set(lower) - {""}) == len(lower)
