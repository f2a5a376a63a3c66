"""Finds a place's text on its page, word for word or else by its letters and digits alone.

The text has been mended since it left the page: lines were joined, hyphens and ligatures resolved
and bars put between cells. It may also begin or end on another page.
"""

import re
from bisect import bisect_left
from collections.abc import Callable

from finswap.documents.evidence.place import Place

Span = tuple[int, int]
LEAST_PART = 16  # letters and digits. A shorter part of the text could stand anywhere
SHORT_CHARACTERS = 200  # a text whose digits could also be those of other figures
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_WORD = re.compile(r"[^\W_]+")
_GAP = re.compile(r"[\W_]+")
_OPENING, _CLOSING = "$€£¥₹(“-−", "%).”"


def locate(page: str, place: Place) -> Span | None:
    letters, wanted = _letters(page), _letters(place.text)
    context = _find(letters, _letters(place.context))
    start, end = context or (0, len(letters))
    if exact := _word_for_word(page, place.text, context):
        start, end = exact
    elif inside := _find(letters[start:end], wanted):
        start, end = _on_page(page, (start + inside[0], start + inside[1]))
    elif anywhere := _find(letters, wanted):
        start, end = _on_page(page, anywhere)
    else:
        return None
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


def _word_for_word(page: str, text: str, context: Span | None) -> Span | None:
    """By its letters and digits, `$15 million` would be found in `$115` or `$1.5 million` too."""
    if len(text) > SHORT_CHARACTERS or not (tokens := _TOKEN.findall(text)):
        return None
    words = r"(?:[\W_]++|(?<=\d)(?!\d)|(?<!\d)(?=\d))".join(map(re.escape, tokens))
    whole = re.compile(rf"(?i)(?<![^\W_])(?<!\d[.,]){words}(?![^\W_]|(?<=\d)[.,]\d)")
    found = whole.search(page, *(_on_page(page, context) if context else ()))
    return found.span() if found else None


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


def _on_page(page: str, letters: Span) -> Span:
    return _offset(page, letters[0]), _offset(page, letters[1] - 1) + 1


def _offset(page: str, letter: int) -> int:
    """Where on the page this one of its letters stands."""
    for word in _WORD.finditer(page):
        size = len(word[0].casefold())
        if letter < size:
            return word.start() + letter * len(word[0]) // size  # a ligature is several letters
        letter -= size
    return len(page) - 1
