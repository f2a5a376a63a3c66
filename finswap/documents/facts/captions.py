"""What the lines above a table say: which statement it is, and of what time."""

import re
from collections.abc import Sequence
from functools import lru_cache

from finswap.documents.facts.columns import says_nothing
from finswap.documents.facts.fact import Statement
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.when import When

_NEAR_LINES = 4
_TITLE_CHARACTERS = 160
_OF = r"statements?[ ]of[ ](?:consolidated[ ]|condensed[ ]|combined[ ])*"
_NAMES: dict[Statement, str] = {
    "cash_flow": rf"{_OF}cash[ ]?flows? | cash[ ]?flows?(?:[ ]statements?)?",
    "balance": rf"""balance[ ]sheets? | {_OF}(?:financial[ ])?(?:position|condition)
        | consolidated[ ]financial[ ]position""",
    "income": rf"""{_OF}\(?(?:net[ ])?(?:income|operations|earnings|loss|profit|financial[ ]perf)
        | (?<!comprehensive[ ]) (?:income|earnings|operations)(?:[ ]\(loss\))?[ ]statements?
        | p[ ]?&[ ]?l\b
        | profit[ ](?:and|&|or)[ ]loss | income[ ]and[ ]expenditure | results[ ]of[ ]operations
        | statement[ ]of[ ](?:\w+[ ]){{0,3}}financial[ ]results""",
    "comprehensive": rf"""{_OF}(?:total[ ]|other[ ])?comprehensive
        | comprehensive[ ](?:income|loss)(?:[ ]\(loss\))?[ ]statements?""",
    "equity": rf"""{_OF}(?:changes[ ]in[ ])?.{{0,70}}(?:equity|deficit|capital|investment)
        | (?:equity|changes[ ]in[ ]equity)[ ]statements?""",
}
_TITLES = {kind: re.compile(rf"(?ix)\b(?:{name})") for kind, name in _NAMES.items()}
_TITLE_WORDS = (
    "consolidated statements statement balance sheets sheet operations income earnings flows cash "
    "comprehensive financial position equity"
)
# Letter spacing, or a link's anchor, may put a space inside a word: `BALANCE S HEETS`.
_BROKEN_WORD = re.compile(rf"(?i)\b(?:{'|'.join(map(' ?'.join, _TITLE_WORDS.split()))})\b")
_POINTS_DOWN = re.compile(r"(?i):$|\b(?:tables?|follow|below)")
_OF_ACCOUNTS = re.compile(r"(?i)\b(?:statements?|accounts|balances?|results)\b")


def is_prose(line: str) -> bool:
    words = line.split()
    if line.startswith("(") and line.endswith(")"):
        return False
    if "as follows" in line:
        return True
    is_lower = sum(word[0].islower() for word in words) > len(words) / 2
    ends = line.endswith((".", ":")) and not re.search(
        r"(?i)\b(?:inc|co|corp|ltd|\w)\.$", line[-6:]
    )
    return is_lower and (ends or len(words) > 16)


def bare_title(caption: str) -> str:
    """Without its dates and its remarks, such as `(Unaudited)`."""
    text = re.sub(r"\([^()]{7,}\)", "", read_when(caption)[1]).strip()
    return _BROKEN_WORD.sub(lambda word: word[0].replace(" ", ""), text)


@lru_cache(maxsize=4096)
def statement_named(caption: str) -> Statement | None:
    """By a title. A sentence that mentions a statement names none."""
    text = bare_title(caption)
    if is_prose(caption) or len(text) > _TITLE_CHARACTERS:
        return None
    return next((kind for kind, title in _TITLES.items() if title.search(text)), None)


def dating(captions: Sequence[str]) -> str:
    """Those that may tell the table's time. The date of a letter or a meeting does not."""
    title = max((at for at, text in enumerate(captions) if statement_named(text)), default=None)
    telling = []
    for at, caption in enumerate(captions):
        is_in_title = title is not None and at >= title
        if not is_in_title and at < len(captions) - _NEAR_LINES:
            continue
        when, rest = read_when(caption)
        if is_prose(caption):
            tells = bool(_POINTS_DOWN.search(caption))
        elif is_in_title or not when.month or when.months is not None or when.several:
            tells = True
        elif says_nothing(rest):
            tells = all(says_nothing(read_when(text)[1]) for text in captions[at + 1 :])
        else:
            tells = bool(_OF_ACCOUNTS.search(rest))
        if tells:
            telling.append(caption)
    return " ".join(telling)


def one_time(text: str) -> When:
    """`For the years ended December 31, 2024 and 2023` still tells the length and the day."""
    when = read_when(text[-400:])[0]
    quarter = when.quarter if when.months or when.to_date else None
    return when._replace(several=False, day=when.day if when.month else None, quarter=quarter)
