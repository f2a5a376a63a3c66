"""What a cell looks like, which is all that tells a heading from data, or text from ids."""

import re
from enum import Enum, auto

SAMPLE_CHARACTERS = 200
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"""
    (?: \d{{1,4}} [-/.] \d\d? [-/.] \d{{1,4}}             # 2025-01-31
      | (?:\d\d?[ -])? {_MONTH} [ -] [\d, ]{{2,8}}        # 31 Jan 2025, or Jan 31, 2025
    ) (?: [ t] \d\d?: [\d:.+z -]+ (?:[ap]m)? )?           # 09:30 am
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NOTHING = re.compile(r"[\W_]*|#?n/?a|nan|null|none|tbd", re.IGNORECASE)
_LINK = re.compile(r"(?:https?://|www\.|[\w.+-]+@)\S+")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")


class Kind(Enum):
    NOTHING = auto()  # `-`, `n/a`
    NUMBER = auto()
    YEAR = auto()
    DATE = auto()
    LINK = auto()
    CODE = auto()  # `INV-0042`
    WORD = auto()
    PHRASE = auto()  # two words
    SENTENCE = auto()


def kind_of(cell: str) -> Kind:
    text = cell.strip()[:SAMPLE_CHARACTERS]
    if _NOTHING.fullmatch(text):
        return Kind.NOTHING
    if _DATE.fullmatch(text):
        return Kind.DATE
    if _LINK.fullmatch(text):
        return Kind.LINK
    has_digit = any(map(str.isdigit, text))
    if has_digit and not _LETTERS.search(text) and not text[0].isalpha():
        return Kind.YEAR if re.fullmatch(r"(?:19|20)\d\d", text) else Kind.NUMBER
    words = len(text.split())
    if words > 2 or len(_UNSPACED_SCRIPT.findall(text)) > 6:
        return Kind.SENTENCE
    if words == 2:
        return Kind.PHRASE
    return Kind.CODE if has_digit else Kind.WORD


def is_text(cell: str) -> bool:
    """Whether it has several words, as an id, a figure or a date has not."""
    return kind_of(cell) in (Kind.PHRASE, Kind.SENTENCE)


def is_id_or_number(cell: str) -> bool:
    kind = kind_of(cell)
    if kind is Kind.WORD:
        return cell.isupper()  # a ticker
    if kind is Kind.PHRASE:
        return cell.isupper() and any(map(str.isdigit, cell))  # `USD 12`
    return kind is not Kind.SENTENCE
