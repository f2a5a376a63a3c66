"""A document's sections, each from its title to the next one that is as important."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

from finswap.documents.document import Document, Piece
from finswap.documents.titles import NOTE, Title, titles_of

FEW_SECTIONS = 30


@dataclass(frozen=True)
class Section:
    title: str
    level: int  # it ends where one of the same level, or a lower number, begins
    body: range  # its pieces, with its title's and those of the sections within it
    pages: range
    opening: range  # its title's pieces


_SECTIONS: WeakKeyDictionary[Document, Sequence[Section]] = WeakKeyDictionary()


def sections_of(document: Document) -> Sequence[Section]:
    """In reading order, so a section comes before those within it."""
    if document not in _SECTIONS:
        _SECTIONS[document] = _sections(titles_of(document), document.pieces)
    return _SECTIONS[document]


def main_sections(document: Document) -> Sequence[Section]:
    """Those to offer in a list."""
    sections = sections_of(document)
    if len(sections) <= FEW_SECTIONS:
        return sections
    return [section for section in sections if section.level <= NOTE] or sections[:FEW_SECTIONS]


def bare_title(title: str) -> str:
    """Without its number."""
    return re.sub(r"^(?:(?:Item|Note) \S+|\d+\.) ", "", title)


def openings(document: Document) -> set[int]:
    """The pieces at which a passage must begin. Titles that follow one another stay together."""
    sections = sections_of(document)
    after_a_title = {
        following.body.start
        for section, following in pairwise(sections)
        if section.opening.stop == following.body.start
    }
    return {section.body.start for section in sections} - after_a_title


def titles_over(document: Document, numbers: Sequence[int]) -> Iterator[list[str]]:
    """For each of these pieces, which are in order, the titles that it stands under."""
    waiting, within = deque(sections_of(document)), list[Section]()
    for number in numbers:
        while waiting and waiting[0].body.start <= number:
            within.append(waiting.popleft())
        within = [section for section in within if number in section.body]
        yield [section.title for section in within]


def _sections(titles: list[Title], pieces: Sequence[Piece]) -> list[Section]:
    def ended(section: Section, stop: int) -> Section:
        last = pieces[stop - 1]
        pages = range(section.pages.start, last.page_at(len(last.text)) + 1)
        return replace(section, body=range(section.body.start, stop), pages=pages)

    sections: list[Section] = []
    unfinished: list[int] = []
    for title in titles:
        while unfinished and _closes(title, sections[unfinished[-1]]):
            number = unfinished.pop()
            sections[number] = ended(sections[number], title.pieces.start)
        unfinished.append(len(sections))
        pages = range(title.page, title.page + 1)
        sections.append(Section(title.text, title.level, title.pieces, pages, title.pieces))
    for number in unfinished:
        sections[number] = ended(sections[number], len(pieces))
    return sections


def _closes(title: Title, section: Section) -> bool:
    """Only another note or an item ends a note, whatever headings it has inside."""
    if section.title.startswith("Note ") and section.level == NOTE and title.level == NOTE:
        return bool(title.number) or title.text.lower().startswith(("report of", "signatures"))
    return title.level <= section.level
