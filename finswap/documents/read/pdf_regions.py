"""Parts a PDF page that is set in two columns, so that a row takes nothing from beside its table.

A table's rows are drawn across the page, while a page's columns are drawn one after the other.
"""

import re
from bisect import bisect_left
from collections import Counter
from itertools import groupby
from operator import attrgetter

from finswap.documents.read.pdf_words import Word

COLUMN_LINES = 6  # of words, that a second column has at least
NARROWEST_COLUMN = 0.25  # of the width of the page's text
_WORDS = re.compile(r"[^\W\d_]{3}")


def regions(words: list[Word]) -> list[list[Word]]:
    """The page's words, in groups that are each read from the top down."""
    drawn = [list(line) for _, line in groupby(words, attrgetter("source"))]
    gutter = _gutter(drawn)
    if gutter is None:
        return [words]
    floors = sorted(line[0].bottom for line in drawn if line[0].left < gutter < line[-1].right)
    bands: list[list[list[Word]]] = [[] for _ in range(len(floors) + 1)]
    for line in drawn:
        bands[bisect_left(floors, line[0].bottom - 2)].append(line)
    found: list[list[Word]] = [[]]
    for band in reversed(bands):
        left = [line for line in band if line[0].left < gutter]
        right = [line for line in band if line[0].left >= gutter]
        if min(sum(map(_is_worded, side)) for side in (left, right)) >= COLUMN_LINES:
            found += [[word for line in side for word in line] for side in (left, right, [])]
        else:
            found[-1] += [word for line in band for word in line]
    return found


def _gutter(drawn: list[list[Word]]) -> float | None:
    """Just left of where many lines of words begin, if that is well into the page."""
    if len(drawn) < 2 * COLUMN_LINES:
        return None
    left, right = min(line[0].left for line in drawn), max(line[-1].right for line in drawn)
    margin = NARROWEST_COLUMN * (right - left)
    inner = (line for line in drawn if left + margin < line[0].left < right - margin)
    starts = Counter(round(line[0].left) for line in inner if _is_worded(line))
    shared = [start for start, count in starts.items() if count >= COLUMN_LINES / 2]
    return min(shared) - 2 if shared else None


def _is_worded(line: list[Word]) -> bool:
    """A label or prose, and so more than a figure or a column's heading."""
    is_long = len(line) > 2 or len(line[0].text) > 20
    return is_long and bool(_WORDS.match(line[0].text))
