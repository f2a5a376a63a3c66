"""From a PDF page's words to the lines that a reader sees, each cut into phrases and figures."""

import re
from calendar import month_name
from collections.abc import Iterator
from dataclasses import dataclass

from finswap.documents.read.pdf_words import MARK, Page, Word, is_mark

SAME_LINE = 0.3  # between the middles of two words, in heights of the font
TOUCHING, SPACE = 0.07, 0.48  # the widest gaps within a word, and within a phrase
YEARS_APART = 12  # in one line of headings. `2040 1985` are figures with no separator
_SYMBOL = r"(?:[A-Z]{0,2}\$|[€£¥₹]|Rs\.?)"
_FIGURE = re.compile(  # such as `$(1,044)`, `-5.310,5`, `1 234 567`, `7.5%` or a dash
    rf"""
    [-−–+(]{{0,2}} {_SYMBOL}? [-−–+(]?
    (?: \d+ (?:[,.'’\ ]\d{{2,3}})* (?:[.,]\d+)? | \.\d+
      | [-−–—―‒]{{1,3}} | [Nn]il | N/?[AM] | n[/.][am]\.? )
    [)%x€*-]{{0,3}} (?:\ ?(?:pts?|bps?|p))?
    """,
    re.VERBOSE,
)
# Such as `2025`, `31.12.2025` or `£000`, which head a column.
_HEADING = re.compile(rf"(?:19[89]|20[0-4])\d\**|\d\d?\.\d\d?\.(?:\d\d){{1,2}}|\(?{_SYMBOL}?000\)?")
_DAY = re.compile(r"[1-3]?\d")
_MONTHS = tuple(name.lower() for name in month_name[1:])
_NOTE = re.compile(r"\([1-9a-h]\)")  # a footnote mark that is not raised
_OPENS = re.compile(rf"\(?{_SYMBOL}\(?|\(")
_CLOSES = frozenset([")", "%", ")%", "%)"])
_IN_FIGURES = frozenset("0123456789,.()")
_GROUPED = re.compile(r"\D{0,3}\d{1,3}(?: \d{3})*")
_GROUP = re.compile(r"\d{3}(?:[.,]\d+)?\D{0,2}")


@dataclass(slots=True)
class Phrase:
    text: str
    left: float
    right: float
    words: list[Word]
    is_figure: bool = False

    @property
    def height(self) -> float:
        return self.words[-1].top - self.words[-1].bottom


@dataclass(slots=True)
class Line:
    phrases: list[Phrase]
    page: Page
    bottom: float
    height: float
    words: list[Word]  # with its footnote marks, which no phrase has
    figures: list[Phrase]  # less one that begins a label

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return self.phrases[-1].right


def printed_lines(page: Page, words: list[Word]) -> list[Line]:
    """From the top down."""
    lines: list[Line] = []
    for level in _with_marks(list(_levels(words))):
        level.sort(key=lambda word: word.left)
        kept = _unmarked(level) if len(level) > 1 else level
        phrases = _phrases(kept)
        if lines:
            _unwrap_days(phrases, lines[-1])
            if not lines[-1].phrases:
                level = lines.pop().words + level
        figures = _figures(phrases)
        last = kept[-1]
        lines.append(Line(phrases, page, last.bottom, last.top - last.bottom, level, figures))
    return lines


def drop(upper: Line, lower: Line) -> float:
    """How far it is from one line down to the other, in heights of the font."""
    return (upper.bottom - lower.bottom) / max(upper.height, lower.height, 1)


def _levels(words: list[Word]) -> Iterator[list[Word]]:
    level: list[Word] = []
    floor = 0.0
    for word in sorted(words, key=lambda word: -word.top - word.bottom):
        middle = (word.top + word.bottom) / 2
        if level and middle < floor:
            yield level
            level = []
        if not level:
            floor = middle - SAME_LINE * (word.top - word.bottom)
        level.append(word)
    if level:
        yield level


def _with_marks(levels: list[list[Word]]) -> Iterator[list[Word]]:
    """Marks that are raised far make a level of their own, just above their line."""
    for level, below in zip(levels, [*levels[1:], []], strict=False):
        if below and all(_marks(word, below[-1]) for word in level):
            below[:0] = level
        else:
            yield level


def _marks(word: Word, other: Word) -> bool:
    if word.bottom <= other.bottom or not MARK.fullmatch(word.text):
        return False
    return is_mark((0, word.bottom, 0, word.top), (0, other.bottom, 0, other.top))


def _unmarked(words: list[Word]) -> list[Word]:
    kept: list[Word] = []
    for word in words:
        if not _marks(word, kept[-1] if kept else words[-1]):
            kept.append(word)
    return kept


def _phrases(words: list[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    for word, after in zip(words, [*words[1:], None], strict=True):
        if word.text[0] == "(" and phrases and _is_note(phrases[-1], word):
            continue
        is_figure = bool(_FIGURE.fullmatch(word.text))
        joint = _joint(phrases[-1], word, is_figure, after) if phrases else None
        if joint is None:
            phrases.append(Phrase(word.text, word.left, word.right, [word], is_figure))
            continue
        phrase = phrases[-1]
        phrase.text, phrase.right = phrase.text + joint + word.text, word.right
        phrase.words.append(word)
        phrase.is_figure = len(phrase.text) < 30 and bool(_FIGURE.fullmatch(phrase.text))
    return phrases


def _figures(phrases: list[Phrase]) -> list[Phrase]:
    """It has none if the line is one of headings or an item of a numbered list."""
    figures = [phrase for phrase in phrases if phrase.is_figure]
    if figures and figures[0] is phrases[0] and len(phrases) > 1:
        is_label = not phrases[1].is_figure or _HEADING.fullmatch(phrases[0].text)
        figures = figures[1:] if is_label else figures
    if not all(_HEADING.fullmatch(figure.text) for figure in figures):
        return figures
    years = [int(figure.text) for figure in figures if figure.text.isdigit() and int(figure.text)]
    return figures if years and max(years) - min(years) > YEARS_APART else []


def _unwrap_days(phrases: list[Phrase], above: Line) -> None:
    """Moves `Three Months Ended June` down from the line above, to the `30` that ends it."""
    days = [phrase for phrase in phrases if phrase.is_figure]
    if above.figures or not all(_DAY.fullmatch(day.text) for day in days):
        return
    for day in days:
        for month in [p for p in above.phrases if p.text.lower().endswith(_MONTHS)]:
            is_monthly = " " not in month.text and len(days) < len(phrases)  # `Staff 12`, in `May`
            if month.left < day.right <= month.right + 1 and not is_monthly:
                above.phrases.remove(month)
                day.text, day.is_figure = f"{month.text} {day.text}", False
                day.left, day.right = month.left, month.right


def _is_note(phrase: Phrase, word: Word) -> bool:
    is_close = word.left - phrase.right < SPACE * (word.top - word.bottom)
    return phrase.is_figure and is_close and bool(_NOTE.fullmatch(word.text))


def _joint(phrase: Phrase, word: Word, is_figure: bool, after: Word | None) -> str | None:
    """What goes between a phrase and the next word, or None if that word begins another."""
    height, gap = word.top - word.bottom, word.left - phrase.right
    if gap < TOUCHING * height:
        is_one_figure = phrase.text[-1] in _IN_FIGURES and word.text[0] in _IN_FIGURES
        if is_one_figure or word.source != phrase.words[-1].source:
            return ""  # a spreadsheet's padding may be drawn through a figure: `1 ,234`
    is_close = gap < SPACE * height or (gap < height and _is_typed(word, gap))
    if not phrase.is_figure:
        if (is_figure or word.text == "(") and _OPENS.fullmatch(phrase.text):
            return ""
    elif word.text in _CLOSES and gap < height and not _HEADING.fullmatch(phrase.text):
        return ""
    elif not is_close:
        return None
    elif word.text == "€" and (not after or after.left - word.right > gap):
        return ""
    elif is_figure or _OPENS.fullmatch(word.text):
        return _between_figures(phrase.text, word.text)
    return " " if is_close else None


def _between_figures(first: str, second: str) -> str | None:
    """Two that are a space apart may be one: `- 12`, `1 234` or `2025 £000`."""
    if first in ("-", "−", "–") and second[0].isdigit():
        return ""
    is_grouped = _GROUPED.fullmatch(first) and _GROUP.fullmatch(second)
    return " " if is_grouped or (_HEADING.fullmatch(first) and not second[0].isdigit()) else None


def _is_typed(word: Word, gap: float) -> bool:
    """A typewriter's space is as wide as any other of its characters."""
    return abs(gap - (word.right - word.left) / len(word.text)) < gap / 50
