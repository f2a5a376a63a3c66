"""A page's text with a place marked in it."""

from dataclasses import dataclass

from finswap.documents.evidence.locating import Span, locate
from finswap.documents.evidence.place import Place

MAX_CHARACTERS = 12_000  # a file with no page breaks is one page, however long


@dataclass(frozen=True)
class Excerpt:
    text: str
    mark: Span | None
    is_cut: bool  # only the text near the mark is here


def excerpt_at(page: str, place: Place) -> Excerpt:
    span = locate(page, place)
    first = span[0] if span else 0
    start = max(min(first - MAX_CHARACTERS // 3, len(page) - MAX_CHARACTERS), 0)
    if start:
        start = page.find("\n", start, first) + 1 or start
    text = page[start : start + MAX_CHARACTERS]
    if start + len(text) < len(page) and (end := text.rfind("\n")) > (span or (0, 0))[1] - start:
        text = text[:end]  # a figure that was cut short would read as another
    mark = span and (span[0] - start, min(span[1] - start, len(text)))
    return Excerpt(text, mark, len(text) < len(page))
