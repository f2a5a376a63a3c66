"""What a cell of a Word table, a sheet or a text holds: an amount, a period or a label."""

import re
from collections.abc import Sequence

from finswap.documents.numbers import Style, is_nil, read_cell
from finswap.documents.read.html_table import Written
from finswap.documents.read.lines import TITLE
from finswap.documents.units import MARKS

Line = Sequence[Written]  # a row's cells that have text, from left to right

YEAR = re.compile(r"(?:19|20)\d\d")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
PERIOD = re.compile(  # such as 2025, FY25, Q3 2025, 31 March 2025, Mar-25 or 31/03/2025
    rf"""(?ix) (?<![\w.,]) (?:
      \d\d?[./-]\d\d?[./-](?:\d\d){{1,2}} | \d{{4}}-\d\d-\d\d
    | (?:\d\d?(?:st|nd|rd|th)?[ -])? {MONTH} [ -] (?:\d\d?,?[ ])? (?:19|20)\d\d | {MONTH}-\d\d
    | (?:(?:Q[1-4]|H[12])[ ]?)? (?:(?:FY|fiscal)[ ]?'?(?:\d\d){{1,2}} | (?:19|20)\d\d)
      (?:[-–/](?:\d\d){{1,2}})? (?:[ ]?(?:Q[1-4]|H[12])|[ABEFP])?
    ) (?![\w%]|[.,]\d)"""
)
LENGTH = re.compile(r"(?i)\b(?:end(?:ed|ing)|as (?:of|at)|months|weeks|quarter|year to|YTD)\b")
NOTES = re.compile(r"(?i)notes?")
_WORD = re.compile(r"[^\W\d_] ?&? ?[^\W\d_]")  # such as `Tax` or `R&D`
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
NO_VALUE = re.compile(r"(?i)n\.?/?[am]\.?|#[A-Z/0]+[!?]?")
_RAISED = re.compile(r"(?<=[^\s⁰¹²³⁴-⁹⁽⁾]) ?⁽?[⁰¹²³⁴-⁹]{1,2}⁾?$")
_MARK = re.compile(r"(?:[(\[]?(?:\d{1,2}|[a-z](?![a-z])|[*†‡§])[)\]]?,? ?){1,4}")
_SPACE_POINTS = 2.5


def written(text: str, start: int, span: int = 1, indent_points: float = 0) -> Written | None:
    """None for an empty cell. Spaces before a label indent it."""
    lines = text.replace("\u200b", "").translate(_FULL_WIDTH).strip().splitlines()
    is_stacked = len(lines) > 1 and sum(is_amount(line.strip()) for line in lines) > 1
    marked = " ".join(("; " if is_stacked else " ").join(lines).split())  # `100 200` is one figure
    indent_points += _SPACE_POINTS * (len(text) - len(text.lstrip()))
    if not marked:
        return None
    return Written(_RAISED.sub("", marked), marked, start, start + span, indent_points)


def is_footnote_mark(raised: str) -> bool:
    """Whether raised text is a mark such as `1`, `(a)` or `2,3`, and not the `st` of `1st`."""
    return bool(_MARK.fullmatch(raised.strip()))


def begins_statement(texts: Sequence[str]) -> bool:
    """Whether lines between rows of figures hold another statement's title and date."""
    return any(map(TITLE.search, texts)) and any(map(PERIOD.search, texts))


def is_amount(text: str) -> bool:
    """A figure in either style, or a dash; but not a year, nor a heading such as `£000`."""
    if YEAR.fullmatch(text):
        return False
    number = read_cell(text, Style.POINT) or read_cell(text, Style.COMMA)
    if number:
        return bool(number.amount) or "000" not in text or "0.0" in text
    return is_nil(text)


def is_label(text: str) -> bool:
    if not _WORD.search(text) or text in MARKS or NO_VALUE.fullmatch(text):
        return False
    return not is_amount(text) and not PERIOD.fullmatch(text)
