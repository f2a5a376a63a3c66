"""Finds a place's text on its page, by its letters and digits alone.

The text has been mended since it left the page: lines were joined, hyphens and ligatures resolved
and bars put between cells. It may also begin or end on another page.
"""

import re
from bisect import bisect_left
from collections.abc import Callable

from finswap.documents.evidence.place import Place

Span = tuple[int, int]
LEAST_PART = 16  # letters and digits. A shorter part of the text could stand anywhere
_WORD = re.compile(r"[^\W_]+")
_GAP = re.compile(r"[\W_]+")
_OPENING, _CLOSING = "$€£¥₹(“-−", "%).”"


def locate(page: str, place: Place) -> Span | None:
    letters, wanted = _letters(page), _letters(place.text)
    start, end = _find(letters, _letters(place.context)) or (0, len(letters))
    if inside := _find(letters[start:end], wanted):
        first, last = start + inside[0], start + inside[1] - 1
    elif anywhere := _find(letters, wanted):
        first, last = anywhere[0], anywhere[1] - 1
    else:
        return None
    start, end = _offset(page, first), _offset(page, last) + 1
    while start and page[start - 1] in _OPENING and page[start - 1] in place.text[:3]:
        start -= 1
    while end < len(page) and page[end] in _CLOSING and page[end] in place.text[-3:]:
        end += 1
    return start, end


def is_whole(found: str, place: Place) -> bool:
    """Whether what `locate` found is all of the text, and not only its start or its end."""
    return _letters(found) == _letters(place.text)


def _letters(text: str) -> str:
    return _GAP.sub("", text).casefold()  # which also spells out a ligature


def _find(letters: str, wanted: str) -> Span | None:
    """All of it; or else from its start to its end, whatever differs between; or else either."""
    if not wanted:
        return None
    if (at := letters.find(wanted)) >= 0:
        return at, at + len(wanted)
    head = wanted[: _longest(lambda size: wanted[:size] in letters, len(wanted))]
    tail = wanted[len(wanted) - _longest(lambda size: wanted[-size:] in letters, len(wanted)) :]
    start = letters.find(head)
    end = letters.find(tail, start + len(head), start + 2 * len(wanted))
    if end >= 0 and min(len(head), len(tail)) >= LEAST_PART / 2:
        return start, end + len(tail)
    part = max(head, tail, key=len)
    at = letters.find(part)
    return (at, at + len(part)) if len(part) >= LEAST_PART else None


def _longest(is_there: Callable[[int], bool], most: int) -> int:
    return bisect_left(range(1, most + 1), True, key=lambda size: not is_there(size))


def _offset(page: str, letter: int) -> int:
    """Where on the page this one of its letters stands."""
    for word in _WORD.finditer(page):
        size = len(word[0].casefold())
        if letter < size:
            return word.start() + letter * len(word[0]) // size  # a ligature is several letters
        letter -= size
    return len(page) - 1
