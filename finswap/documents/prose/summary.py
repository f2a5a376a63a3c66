"""Cuts what is to be summarised into parts, and says how much of it they hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from finswap.documents.document import Document, Passage, by_document
from finswap.documents.prose.scope import pages_text

PARTS, PART_CHARACTERS = 6, 3000
OPENING_CHARACTERS = 150  # of a passage that is not read whole
Part = tuple[Passage, ...]  # of one file, in reading order


@dataclass(frozen=True)
class Coverage:
    share: float  # of the characters
    parts: int
    text: str


def in_parts(passages: Sequence[Passage], most: int, characters: int) -> list[Part]:
    """Everything if it fits in `most` parts, or else openings of paragraphs from all through it."""
    files: dict[Document, list[Passage]] = {}
    for passage in passages:
        files.setdefault(passage.document, []).append(passage)
    shown = [*files.values()][:most]
    parts = []
    for own in shown:
        filled = _filled(own, characters)
        allowed = most // len(shown)
        parts += filled if len(filled) <= allowed else _sampled(own, allowed, characters)
    return [part for part in parts if part]


def coverage_of(parts: Sequence[Part], passages: Sequence[Passage], name: str) -> Coverage:
    read = [passage for part in parts for passage in part]
    share = min(1.0, _size(read) / _size(passages))
    in_some = f", in {len(parts)} parts" if len(parts) > 1 else ""
    if share == 1:
        return Coverage(share, len(parts), f"Read all of {name}{in_some}.")
    amount = f"{math.floor(100 * share)}%" if share >= 0.01 else "under 1%"
    advice = "Ask for a section or fewer pages to have all of it read."
    return Coverage(round(share, 4), len(parts), f"Read {amount} of {name}{in_some}. {advice}")


def label_of(part: Part, with_file: bool) -> str:
    pages = pages_text([range(part[0].page, part[-1].page + 1)])
    return f"{part[0].document.name}, {pages}" if with_file else pages.capitalize()


def _size(passages: Sequence[Passage]) -> int:
    used = by_document(passages).items()
    return sum(len(document.pieces[n].text) for document, numbers in used for n in numbers)


def _filled(passages: Sequence[Passage], characters: int) -> list[Part]:
    """Parts of like size, since a last one of a few lines would be summarised at length."""
    sizes = [len(passage.text) for passage in passages]
    count = math.ceil(sum(sizes) / characters)
    return _stretches(passages, sizes, count)


def _stretches(passages: Sequence[Passage], sizes: Sequence[int], count: int) -> list[Part]:
    stretches: list[list[Passage]] = [[] for _ in range(count)]
    total = sum(sizes)
    for passage, end in zip(passages, accumulate(sizes), strict=True):
        stretches[(end - 1) * count // total].append(passage)
    return [tuple(stretch) for stretch in stretches if stretch]


def _sampled(passages: Sequence[Passage], count: int, characters: int) -> list[Part]:
    openings = [*filter(None, map(_opening, passages))]
    if sum(len(opening.text) for opening in openings) < count * characters / 2:
        openings = list(passages)  # it is mostly tables, or one long paragraph
    stretches = _stretches(openings, [len(opening.text) for opening in openings], count)
    return [_thinned(stretch, characters) for stretch in stretches]


def _opening(passage: Passage) -> Passage | None:
    """The first sentences, if the passage begins a paragraph of prose."""
    pieces, size = passage.document.pieces, 0
    if "\n" not in pieces[passage.body[0]].lead or pieces[passage.body[-1]].table:
        return None
    for count, number in enumerate(passage.body, 1):
        size += len(pieces[number].text)
        if size >= OPENING_CHARACTERS:
            return replace(passage, body=passage.body[:count])
    return None


def _thinned(passages: Part, characters: int) -> Part:
    """As many as fit, evenly spaced."""
    total = sum(len(passage.text) for passage in passages)
    count = max(1, min(len(passages), len(passages) * characters // total))
    return tuple(passages[n * len(passages) // count] for n in range(count))
