"""A PDF page's words with their places, and its footnote marks told apart from them.

Asking for a place is slow, so a line of prose is measured as if it were one word.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from finswap.documents.cells import Box
from finswap.documents.read.ligatures import with_ligatures
from finswap.documents.read.pdf_glyphs import HYPHEN, Glyphs

# Sizes are in heights of the font, here and in the other modules that read a PDF.
MARK_HEIGHT, MARK_RISE = 0.88, 0.12
PROSE_CHARACTER_WIDTH = 0.5  # a line that is any looser may have columns in it
PROSE_CHARACTERS = 50
MARK = re.compile(r"(?:[(\[]?(?:\d{1,2}|[a-z]|[ivx]{2,4}|[*†‡§#]+)(?:[)\]],?|,|$)){1,5}")  # (1)(a)
_LINE = re.compile(rf"[^\s{HYPHEN}][^\r\n{HYPHEN}]*{HYPHEN}?|{HYPHEN}")
_WORD = re.compile(r"\S+")
_LEADER = re.compile(r"[.·…_](?: ?[.·…_]){2,}|…+|[-=]{4,}")  # or a typed rule
_ENDS_IN_FIGURE = re.compile(r"[\d)%—–−€*-]$|\b(?:n/?[am]|nil)$", re.I)
_SENTENCE = re.compile(r" [a-z]+,? [a-z]+,? [a-z]+")
_TWO_FIGURES = re.compile(r"[\d—–][)%]* [$€£(]* ?[\d—–]")
_DIGITS = re.compile(r"\d[\d,.]*\d")
# A link's anchor parts the last letter from some titles: `Consolidated Balance Shee t`.
_BROKEN_TITLE = re.compile(r"([A-Z][\w ]{10,60} [A-Z][a-z]{2,}) ([b-z])")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    bottom: float
    right: float
    top: float
    source: int  # the line of the page's text that it is in


@dataclass
class Page:
    number: int
    turns: int
    texts: list[str]  # its lines, in the order in which they are drawn
    words: list[Word]


def read_page(glyphs: Glyphs, number: int) -> Page:
    lines = [(line.start(), line[0].rstrip()) for line in _LINE.finditer(glyphs.text)]
    ends = glyphs.boxes([at for start, text in lines for at in (start, start + len(text) - 1)])
    has_figures = any(_ENDS_IN_FIGURE.search(text[-4:]) for _, text in lines if not text.isdigit())
    has_figures = has_figures or sum(text.isdigit() for _, text in lines) > 1  # not a page number
    page = Page(number, glyphs.turns, [], [])
    for source, (start, text) in enumerate(lines):
        first, last = ends[2 * source], ends[2 * source + 1]
        title = _BROKEN_TITLE.fullmatch(text) if text[-2:-1] == " " else None
        whole = _mended(title[1] + title[2] if title else text)
        if has_figures and not title and not _is_prose(text, first, last):
            page.words += _words(glyphs, start, text, source)
        else:
            page.words.append(Word(whole, first[0], first[1], last[2], first[3], source))
        page.texts.append(whole)
    _bracket_marks(glyphs, lines, page.texts)
    page.words = [word for word in page.words if word.text.strip()]  # a bullet has no character
    return page


def is_mark(box: Box, beside: Box) -> bool:
    """Whether it is smaller than its neighbour, and raised."""
    height = beside[3] - beside[1]
    is_small = box[3] - box[1] < MARK_HEIGHT * height
    return is_small and MARK_RISE * height < box[1] - beside[1] < height


def _mended(text: str) -> str:
    return with_ligatures(text.replace(HYPHEN, "-"))


def _is_prose(text: str, first: Box, last: Box) -> bool:
    if len(text) < PROSE_CHARACTERS or _ENDS_IN_FIGURE.search(text[-4:]):
        return False
    height = max(first[3] - first[1], last[3] - last[1])
    is_level = abs(first[1] - last[1]) < height / 2  # PDFium does not break every line
    is_tight = 0 < last[2] - first[0] < PROSE_CHARACTER_WIDTH * height * len(text)
    return is_level and is_tight and bool(_SENTENCE.search(text)) and not _TWO_FIGURES.search(text)


def _words(glyphs: Glyphs, start: int, text: str, source: int) -> Iterator[Word]:
    text = _LEADER.sub(lambda dots: " " * len(dots[0]), text)
    found = [(start + word.start(), word[0]) for word in _WORD.finditer(text)]
    ends = glyphs.boxes([at for begin, word in found for at in (begin, begin + len(word) - 1)])
    for (begin, word), first, last in zip(found, ends[::2], ends[1::2], strict=True):
        is_level = abs(first[1] - last[1]) < MARK_RISE * (first[3] - first[1])
        is_whole = last[2] - first[0] <= len(word) * (first[3] - first[1])
        if is_level and is_whole:
            yield Word(_mended(word), first[0], first[1], last[2], first[3], source)
        else:
            yield from _parts(word, glyphs.boxes(range(begin, begin + len(word))), source)


def _parts(text: str, boxes: list[Box], source: int) -> Iterator[Word]:
    """Cuts a word where a mark begins or ends, and where PDFium has run two cells together."""
    start = 0
    for end in range(1, len(text) + 1):
        first, last = boxes[start], boxes[end - 1]
        if end == len(text) or _is_apart(last, boxes[end]):
            yield Word(_mended(text[start:end]), first[0], first[1], last[2], first[3], source)
            start = end


def _is_apart(before: Box, after: Box) -> bool:
    is_far = abs(after[0] - before[2]) > before[3] - before[1]
    return is_far or is_mark(after, before) or is_mark(before, after)


def _bracket_marks(glyphs: Glyphs, lines: list[tuple[int, str]], texts: list[str]) -> None:
    """Where a figure ends in a footnote mark, `$1.352` becomes `$1.35 (2)`."""
    runs = [
        (source, start, run)
        for source, (start, text) in enumerate(lines)
        for run in _DIGITS.finditer(text)
        if run[0][-4:-3] != ","  # a mark would have made the last group longer
    ]
    ends = glyphs.boxes(
        [start + at for _, start, run in runs for at in (run.start(), run.end() - 1)]
    )
    marked: dict[int, str] = {}
    # From the end, so that an insertion moves nothing that is still to be done.
    for (source, start, run), first, last in zip(runs[::-1], ends[-2::-2], ends[::-2], strict=True):
        if is_mark(last, first):
            boxes = glyphs.boxes(range(start + run.start(), start + run.end()))
            small = (
                n for n, box in enumerate(boxes) if is_mark(box, first) and run[0][n].isdigit()
            )
            at, text = run.start() + next(small), marked.get(source, run.string)
            marked[source] = f"{text[:at]} ({text[at : run.end()]}){text[run.end() :]}"
    for source, text in marked.items():
        texts[source] = _mended(text)
