"""A document's sections, told from the wording of its lines, since fonts are not kept."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from engine.core.courtesy import giving_way
from finswap.documents.document import Document, Piece

ITEM, NOTE, CAPITALS, MINOR = 1, 2, 4, 6  # levels. Those between are for `_with_parents`
TITLE_CHARACTERS, TITLE_WORDS = 110, 12
RUNNING_REPEATS = 4  # a title that comes more often is a page's header
FEW_SECTIONS = 30
_NUMBERED = re.compile(  # "Item 1A. Risk Factors", "NOTE 7: DEBT"
    r"""(?i:part[ ][iv]+[.,]?[ ])?
    (?P<kind>(?i:item|note))[ ](?P<number>\d{1,2}(?:\.\d\d|[A-Ca-c])?)\b
    [-–—.:| ]* (?P<title>[A-Z\[].*)""",
    re.VERBOSE,
)
_BARE_NUMBER = re.compile(r"(?i)(?:item|note) [\d.]+[a-c]?[.:]")
_COUNTED = re.compile(r"\d{1,2}\. (?=[A-Z])")  # "7. Debt"
_MARKDOWN = re.compile(r"(#{1,6}) (.+)")
_PRINTED = re.compile(r"(?i)\.(?:pdf|x?html?)$")  # where a # marks a footnote
_REFERENCE = re.compile(
    r" for (?:further|more|additional|a) | (?:of|in|to) (?:this|our|the Notes) "
)
_PAGE_REFERENCE = re.compile(r" (?:\d{1,3}|N/A)$")
_MAIN = re.compile(  # the usual headings that have others under them
    r"""(?:consolidated[ ]|segment[ ])?results[ ]of[ ]operations
    | (?:financial[ ]condition,?[ ](?:and[ ])?)?liquidity(?:[ ]and[ ]capital[ ]resources)?
    | critical[ ]accounting[ ][a-z& ]+ | (?:executive[ ]|business[ ])?overview
    | risk[ ]factors | principal[ ]risks[a-z ]* | management.s[ ]discussion[a-z ]+
    | (?:strategic|directors.|(?:independent[ ])?auditor.s|remuneration)[ ]report
    | report[ ]of[ ]independent[a-z ]+ | signatures""",
    re.VERBOSE | re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"""(?:(?:u\.s\.|gaap|unaudited|condensed|consolidated|group)[ ])*
    (?: statements?[ ]of[ ](?!.*location)[a-z’' ,()]+ | balance[ ]sheets?
    | (?:income|cash[ ]flows?)[ ]statements? ) (?:[ ]\(unaudited\))?""",
    re.VERBOSE | re.IGNORECASE,
)
_NO_TITLE = re.compile(r"(?i)(?:part [iv]+|item \d.*|table of contents|.*\bcontinued\)?)$")


@dataclass(frozen=True)
class Section:
    title: str
    level: int  # it ends where one of the same level, or a lower number, begins
    body: range  # its pieces, with its title's and those of the sections within it
    pages: range
    opening: range  # its title's pieces


class _Title(NamedTuple):
    text: str
    level: int
    pieces: range
    page: int
    number: str = ""  # such as "item 1a"


_SECTIONS: WeakKeyDictionary[Document, Sequence[Section]] = WeakKeyDictionary()


def sections_of(document: Document) -> Sequence[Section]:
    """In reading order, so a section comes before those within it."""
    if document not in _SECTIONS:
        titles = _without_repeats(_without_contents([*_titles(document)]))
        _SECTIONS[document] = _sections(_with_parents(titles), document.pieces)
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


def _titles(document: Document) -> Iterator[_Title]:
    pieces, is_typed = document.pieces, not _PRINTED.search(document.name)
    starts = [n for n, piece in enumerate(pieces) if "\n" in piece.lead or not n]
    for start, stop in giving_way(pairwise([*starts, len(pieces)])):
        first = pieces[start]
        has_two = _BARE_NUMBER.fullmatch(first.text) or re.fullmatch(r"\d\d?\.", first.text)
        end = min(start + (2 if has_two else 1), len(pieces))
        text = " ".join(piece.text for piece in pieces[start:end])
        if (numbered := _NUMBERED.match(text)) and not _REFERENCE.search(text):
            kind, number = numbered["kind"].lower(), numbered["number"].upper()
            title = f"{kind.title()} {number}. {_shortened(numbered['title'])}"
            level = ITEM if kind == "item" else NOTE
            yield _Title(title, level, range(start, end), first.page, f"{kind} {number}")
        elif is_typed and (marked := _MARKDOWN.fullmatch(text)):
            yield _Title(_shortened(marked[2]), len(marked[1]), range(start, end), first.page)
        elif end >= stop and _is_title(text):
            opens_table = not start or pieces[start - 1].table != first.table
            if not first.table or opens_table or _STATEMENT.fullmatch(text):
                yield _Title(text, _level(text), range(start, end), first.page)


def _shortened(title: str) -> str:
    """A long title may have run on into its first sentence."""
    title = title.replace(" | ", " ").rstrip(" .")
    return title if len(title) <= TITLE_CHARACTERS else title[:TITLE_CHARACTERS].rpartition(" ")[0]


def _is_title(line: str) -> bool:
    text = line[counted.end() :] if (counted := _COUNTED.match(line)) else line
    is_short = 3 < len(text) <= TITLE_CHARACTERS and len(text.split()) <= TITLE_WORDS
    has_figures = re.search(r"[|$%]|\d[,./]\d|\d \d|\d{5}|, \d{4}", text)
    is_phrase = text[0].isupper() and (text[-1].isalnum() or text[-1] == ")")
    return is_short and is_phrase and not has_figures and not _NO_TITLE.match(text)


def _level(text: str) -> int:
    if _MAIN.fullmatch(text) or _COUNTED.match(text) or _STATEMENT.fullmatch(text):
        return NOTE
    return CAPITALS if text.isupper() else MINOR


def _without_contents(titles: list[_Title]) -> list[_Title]:
    """A table of contents is a page whose items, or notes, have page numbers or come again."""
    last_page = {title.number: title.page for title in titles}
    listed = Counter(
        (title.page, title.level)
        for title in titles
        if title.number and _PAGE_REFERENCE.search(title.text)
    )
    first_page = next((title.page for title in titles if title.number), 0)
    listed.update(
        (title.page, title.level)
        for title in titles
        if title.number and title.page <= first_page + 1 and last_page[title.number] > title.page
    )
    contents = {place for place, count in listed.items() if count >= 3}
    pages = {page for page, _ in contents}
    return [
        title
        for title in titles
        if (title.page, title.level) not in contents and (title.number or title.page not in pages)
        if not (title.number and _PAGE_REFERENCE.search(title.text))
    ]


def _without_repeats(titles: list[_Title]) -> list[_Title]:
    counts = Counter(title.text for title in titles)
    kept: list[_Title] = []
    open_title: dict[int, str] = {}  # by level
    for title in titles:
        is_running = counts[title.text] > RUNNING_REPEATS and title.level > NOTE
        goes_on = title.level <= NOTE and open_title.get(title.level) == title.text
        if not (is_running or goes_on):
            kept.append(title)
            open_title[title.level] = title.text
    return kept


def _with_parents(titles: list[_Title]) -> list[_Title]:
    """A title with no text of its own stands over the one that follows it."""
    raised = list(titles)
    for number, (title, following) in enumerate(pairwise(titles)):
        is_bare = title.pieces.stop == following.pieces.start and title.level == following.level
        if is_bare and title.level in (CAPITALS, MINOR):
            raised[number] = title._replace(level=title.level - 1)
    return raised


def _sections(titles: list[_Title], pieces: Sequence[Piece]) -> list[Section]:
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


def _closes(title: _Title, section: Section) -> bool:
    """Only another note or an item ends a note, whatever headings it has inside."""
    if section.title.startswith("Note ") and section.level == NOTE and title.level == NOTE:
        return bool(title.number) or title.text.lower().startswith(("report of", "signatures"))
    return title.level <= section.level
