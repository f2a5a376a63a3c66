"""From the text of pages to clean lines, without page numbers or running heads."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True))
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
TITLE = re.compile(  # of a statement
    r"(?i)statements? of|balance sheets?|(?:income|flows?) statements?|profit and loss account"
)
_ODD = re.compile(
    "\x1b\\[[\\d;]*m|[\0-\x08\x0e-\x1b\x7f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeffﬀ-ﬆ]"
)
_PAGE_NUMBER = re.compile(r"(?i)(?:page )?[-–— ]*(?:[a-z]-)?\d{1,3}(?: ?(?:of|/) ?\d+)?[-–— ]*")
_RULE = re.compile(r"[-=_|:+ ]{3,}")
_EDGE_LINES = 2


class Line(NamedTuple):
    text: str
    page: int
    after_blank: bool


def read_lines(pages: Sequence[str]) -> list[Line]:
    split = [_lines(text, page) for page, text in enumerate(pages, 1)]
    if len(pages) > 1:
        _drop_margins(split)
    return [line for lines in split for line in lines]


def _lines(text: str, page: int) -> list[Line]:
    lines: list[Line] = []
    blank = False
    for raw in _ODD.sub(lambda odd: LIGATURES.get(odd[0], ""), text).splitlines():
        if not (clean := " ".join(raw.split())):
            blank = bool(lines)
        elif not _RULE.fullmatch(clean):
            lines.append(Line(clean, page, blank))
            blank = False
    return lines


def _drop_margins(pages: list[list[Line]]) -> None:
    """They would land inside a sentence or a table that goes on overleaf. A title stays once."""
    edges = [lines[:_EDGE_LINES] + lines[_EDGE_LINES:][-_EDGE_LINES:] for lines in pages]
    repeats = Counter(key for edge in edges for key in set(map(_running_key, edge)) if key)
    seen = set()

    def is_margin(line: Line) -> bool:
        key = _running_key(line)
        running = key in seen and repeats[key] >= max(3, len(pages) / 3)
        return running or bool(_PAGE_NUMBER.fullmatch(line.text))

    for lines, edge in zip(pages, edges, strict=True):
        if len(lines) > 1:
            seen.add(_running_key(lines[-1]))  # a footer is never the title
        for end in (0, -1) * _EDGE_LINES:
            if lines and lines[end] in edge and is_margin(lines[end]):
                del lines[end]
        seen.update(map(_running_key, edge))
        if lines:
            lines[0] = lines[0]._replace(after_blank=False)


def _running_key(line: Line) -> str:
    """The same on every page for a running head. Empty for what reads as prose or as a table."""
    text = line.text
    if len(text) > 100 or len(YEAR.findall(text)) > 1 or re.search(r"[a-z]{5}\.$|\d[,.]\d", text):
        return ""
    return re.sub(r"^\d{1,3}\b|\b\d{1,3}(?=$| of \d+$)", lambda n: str(int(n[0]) - line.page), text)
