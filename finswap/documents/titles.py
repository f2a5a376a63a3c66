"""A document's titles, told from the wording of its lines, since fonts are not kept."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from engine.core.courtesy import giving_way
from finswap.documents.document import Document

ITEM, NOTE, CAPITALS, MINOR = 1, 2, 4, 6  # levels. Those between are for `_with_parents`
TITLE_CHARACTERS, TITLE_WORDS = 110, 12
RUNNING_REPEATS = 4  # a title that comes more often is a page's header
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


class Title(NamedTuple):
    text: str
    level: int
    pieces: range
    page: int
    number: str = ""  # such as "item 1a"


def titles_of(document: Document) -> list[Title]:
    return _with_parents(_without_repeats(_without_contents([*_titles(document)])))


def _titles(document: Document) -> Iterator[Title]:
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
            yield Title(title, level, range(start, end), first.page, f"{kind} {number}")
        elif is_typed and (marked := _MARKDOWN.fullmatch(text)):
            yield Title(_shortened(marked[2]), len(marked[1]), range(start, end), first.page)
        elif end >= stop and _is_title(text):
            opens_table = not start or pieces[start - 1].table != first.table
            if not first.table or opens_table or _STATEMENT.fullmatch(text):
                yield Title(text, _level(text), range(start, end), first.page)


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


def _without_contents(titles: list[Title]) -> list[Title]:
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


def _without_repeats(titles: list[Title]) -> list[Title]:
    counts = Counter(title.text for title in titles)
    kept: list[Title] = []
    open_title: dict[int, str] = {}  # by level
    for title in titles:
        is_running = counts[title.text] > RUNNING_REPEATS and title.level > NOTE
        goes_on = title.level <= NOTE and open_title.get(title.level) == title.text
        if not (is_running or goes_on):
            kept.append(title)
            open_title[title.level] = title.text
    return kept


def _with_parents(titles: list[Title]) -> list[Title]:
    """A title with no text of its own stands over the one that follows it."""
    raised = list(titles)
    for number, (title, following) in enumerate(pairwise(titles)):
        is_bare = title.pieces.stop == following.pieces.start and title.level == following.level
        if is_bare and title.level in (CAPITALS, MINOR):
            raised[number] = title._replace(level=title.level - 1)
    return raised
