"""Finds the tables among a document's lines, and the headings that each row needs."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from finswap.documents.read.lines import YEAR, Line

UNIT = re.compile(r"(?i)\b(thousand|million|billion)s\b|['’(]0{3}s?\b")
HEADING_LINES, LABEL_LINES = 8, 4
# One cell of figures, such as `$(1,044)`, `7.5%`, `—` or `n/a`.
_CELL = re.compile(r"[-−(]{0,2}[$€£¥]?[-−(]?\d[\d,.]*(?<![,.])[)%x]{0,2}|[—–-]+%?|n/?[am]", re.I)
_DATE = re.compile(r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?\b")
_LABEL = re.compile(r"[A-Z &,’'-]{5,}[ |]*|[^|\d]+:[ |]*")  # of a section, such as ASSETS
_PERIOD = re.compile(r"(?i)\bended\b|\b(?:FY|Q[1-4] ?)\d\d")


class Place(NamedTuple):
    table: int
    heading: tuple[int, ...] = ()  # line numbers; empty for a line of the heading itself


def find_tables(lines: Sequence[Line]) -> dict[int, Place]:
    counts = [0, *(_figures_in(line.text) for line in lines), 0]
    places: dict[int, Place] = {}
    table, last = 0, -1
    heading: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()
    for number, line in enumerate(lines):
        before, own, after = counts[number : number + 3]
        in_words = "|" in line.text and not own and _is_body(lines, number, places)
        if not (own > 1 or (own and (before or after)) or in_words):
            continue
        gap = range(last + 1, number)
        if table and _goes_on(lines, gap):
            labels = tuple(gap[-2:]) or labels
            places |= dict.fromkeys(gap, Place(table, heading))
        else:
            above = _heading(lines, gap)
            adjoins = len(above) == len(gap) and not any(UNIT.search(lines[n].text) for n in above)
            units = [n for n in heading if adjoins and UNIT.search(lines[n].text)]
            labels = tuple(takewhile(lambda n: _LABEL.fullmatch(lines[n].text), above[:0:-1]))[::-1]
            heading = (*units, *above[: len(above) - len(labels)]) or (number,)
            table += 1
            places |= dict.fromkeys(above, Place(table))
        places[number], last = Place(table, heading + labels), number
        # A total closes its section, and a long label was only the first half of this row.
        is_total = line.text.isupper() or line.text.lower().startswith("total")
        labels = tuple(n for n in labels if not is_total and len(lines[n].text) < 60)
    return places


def _figures_in(text: str) -> int:
    """How many cells of figures end the line. A line of years or dates has none."""
    if "|" in text:
        cells = text.replace(" ", "").split("|")[1:]
        found = [cell for cell in cells if _CELL.fullmatch(cell) and not YEAR.fullmatch(cell)]
        return 2 * len(found) if len(text) < 600 else 0
    if text[-1] not in "0123456789)%—–-xAMam":
        return 0
    found = []
    for word in reversed(_DATE.sub("date", text).split()):
        if word not in "$€£¥%":
            if not _CELL.fullmatch(word):
                break
            found.append(word)
    if all(map(YEAR.fullmatch, found)) or (len(found) == 1 and len(text) > 60):
        return 0
    return len(found)


def _is_body(lines: Sequence[Line], number: int, places: dict[int, Place]) -> bool:
    """A row of words is no heading when a row is just above it, or no figures come soon."""
    if not number or lines[number].after_blank or "|" not in lines[number - 1].text:
        return False
    text = lines[number].text
    if _names_periods(text) or len(text) >= 600 or len(text.strip("| ").split("|")) < 2:
        return False
    return number - 1 in places or not any(_figures_in(n.text) for n in lines[number : number + 4])


def _names_periods(text: str) -> bool:
    return len(YEAR.findall(text)) > 1 or len(_DATE.findall(text)) > 1 or bool(_PERIOD.search(text))


def _goes_on(lines: Sequence[Line], gap: range) -> bool:
    if len(gap) > LABEL_LINES or (lines[gap.start].after_blank and "|" in lines[gap.stop].text):
        return False
    texts = [lines[number].text for number in gap]
    return not any(text[-1] == "." or len(text) > 140 or _names_periods(text) for text in texts)


def _heading(lines: Sequence[Line], gap: range) -> tuple[int, ...]:
    above: list[int] = []
    for number in reversed(gap[-HEADING_LINES:]):
        text = lines[number].text
        ends_prose = text[-1] == "." or (text[-1] == ":" and (len(text) > 40 or text[0].islower()))
        if "|" not in text and (ends_prose or len(text) > 110):
            break
        if above and lines[number].page != lines[above[0]].page:
            break
        above.insert(0, number)
    return tuple(above)
