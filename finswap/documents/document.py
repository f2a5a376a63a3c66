"""A document as pieces (sentences and table lines), and the passages that are made of them."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from engine.core.courtesy import giving_way
from finswap.documents.facts.fact import Filing
from finswap.documents.numbers import Style, style_of

SHORT_CHARACTERS, FULL_CHARACTERS = 200, 650  # of a passage, without a table's headings


class Piece(NamedTuple):
    text: str
    page: int
    lead: str  # the white space before it
    turn: int = 0  # where in `text` the next page begins, if it does
    table: int = 0  # tables count from 1
    heading: tuple[int, ...] = ()  # the pieces without which a table's row means nothing

    def page_at(self, offset: int) -> int:
        return self.page + (0 < self.turn <= offset)


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    pages: int
    pieces: Sequence[Piece]
    filing: Filing = field(default_factory=Filing)

    @cached_property
    def style(self) -> Style:
        return style_of(piece.text for piece in giving_way(self.pieces))

    def parts(self, numbers: Iterable[int]) -> Iterator[tuple[str, int]]:
        """Each piece's number in reading order, with the white space that goes before it."""
        before = None
        for number in sorted(numbers):
            piece = self.pieces[number]
            if before is None or before == number - 1:
                yield "" if before is None else piece.lead, number
            else:
                yield "\n" if self.pieces[before].table == piece.table > 0 else "\n\n", number
            before = number

    def text(self, numbers: Iterable[int]) -> str:
        return "".join(space + self.pieces[number].text for space, number in self.parts(numbers))


@dataclass(frozen=True)
class Passage:
    document: Document
    page: int
    body: range
    further: tuple[int, ...] = ()  # rows of the same page that do not adjoin the body

    @property
    def numbers(self) -> set[int]:
        pieces, firsts = self.document.pieces, (self.body[0], *self.further)
        return {*self.body, *self.further, *(n for first in firsts for n in pieces[first].heading)}

    @property
    def text(self) -> str:
        return self.document.text(self.numbers)


def split(document: Document, breaks: Container[int] = ()) -> Iterator[Passage]:
    """No passage has two pages. A sentence that crosses a break is in a passage of each.

    A new one begins at each piece in `breaks`.
    """
    pieces, start, size = document.pieces, 0, 0
    page = pieces[0].page
    for number, piece in enumerate(pieces):
        must_end = piece.page != page or number in breaks
        if number > start and (must_end or _ends(pieces[number - 1], piece, size)):
            yield Passage(document, page, range(start, number))
            start, size, page = number, 0, piece.page
        size += len(piece.text) if piece.heading or not piece.table else 0
        if piece.turn:
            yield Passage(document, page, range(start, number + 1))
            start, size, page = number, len(piece.text), page + 1
    yield Passage(document, page, range(start, len(pieces)))


def _ends(before: Piece, piece: Piece, size: int) -> bool:
    if size + len(piece.text) > FULL_CHARACTERS:
        return size >= SHORT_CHARACTERS / 2
    if before.table or piece.table:
        return before.table != piece.table and (before.table > 0 or size >= SHORT_CHARACTERS)
    is_title = len(before.text) < 80 and before.text[-1] != "."
    return piece.lead != " " and size >= SHORT_CHARACTERS and not is_title


def by_document(passages: Iterable[Passage]) -> dict[Document, set[int]]:
    used: dict[Document, set[int]] = {}
    for passage in passages:
        used.setdefault(passage.document, set()).update(passage.numbers)
    return used


def told_apart(names: Sequence[str]) -> list[str]:
    """Two files may have one name, as `2023/10-K.pdf` and `2024/10-K.pdf` do."""
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
