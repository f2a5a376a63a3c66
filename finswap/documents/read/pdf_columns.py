"""Where a PDF table's columns are, as its figures show."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from finswap.documents.read.pdf_lines import Line, Phrase

HEADING_POINTS = 90  # how wide the first column's heading may be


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
    height = rows[0][0].height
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


def label_edge(columns: Sequence[Column]) -> float:
    """Where the labels end. A heading may well be wider than the first column's figures."""
    first = columns[0]
    width = columns[1].right - first.right if len(columns) > 1 else HEADING_POINTS
    return min(first.left, first.right - min(width, HEADING_POINTS)) - 10
