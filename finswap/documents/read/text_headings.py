"""The column headings of a table that is set out by spaces."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finswap.documents.read.sheet_cells import MONTH, NOTES, PERIOD, Line, is_amount, written
from finswap.documents.units import MARK

MAX_HEADING_CHARACTERS = 400
WIDE = re.compile(r"\t|\S {2,}\S")
CHUNK = re.compile(rf"(?:{MARK}\s+(?=[-(1-9—–]|0\.))?\S+(?: \S+)*")  # up to a tab or two spaces
_DAY = rf"(?:{MONTH}[ ]\d\d?,?|\d\d?[ ]{MONTH})"
_HEADING = re.compile(  # such as `Six months ended June 30,`, `2025`, `% Change` or `£000`
    rf"""(?ix) (?<!\S) (?:
      (?: (?:(?:three|six|nine|twelve|\d\d?|fiscal|half)[ -])? (?:months|weeks|years?|quarters?)
          [ ]end(?:ed|ing) | as[ ](?:of|at) )
      (?: [ ]{_DAY} (?:[ ]\d{{4}}(?![ ]\d{{4}}))? )?
    | {PERIOD.pattern.removeprefix("(?ix)")} | {_DAY}
    | notes? | (?:[%$][ ])?change | variance | budget | actual | \(?(?:restated|(?:un)?audited)\)?
    | (?-i:{MARK}) (?:[ ]?(?:['’]?000s?|m|k|bn))?
    ) (?!\S)"""
)


class Head(NamedTuple):
    start: int  # of its lines, among those given
    stop: int
    rows: Sequence[Line] = ()
    columns: int = 1  # of figures
    has_notes: bool = False

    @property
    def first_column(self) -> int:
        return 2 if self.has_notes else 1


class _Split(NamedTuple):
    label: str
    notes: str
    headings: list[str]


def is_heading(line: str) -> bool:
    """Whether it names the periods of columns, as `(in millions) 2025 2024` does."""
    label, _, headings = _split(line)
    if not any(PERIOD.search(text) or re.search(f"(?i){_DAY}", text) for text in headings):
        return False
    return len(headings) > 1 or not label or bool(WIDE.search(line))


def read_head(lines: Sequence[str]) -> Head:
    """Of the lines just above a table's first figures, which may end with a section's name."""
    dated = [number for number, line in enumerate(lines) if is_heading(line)]
    if not dated:
        return Head(len(lines), len(lines))
    splits = [_split(line) for line in lines]
    headings = splits[dated[-1]].headings
    shares_first = (
        len(headings) > 2 and not PERIOD.search(headings[0]) and PERIOD.search(headings[1])
    )
    columns = len(headings) - bool(shares_first)

    def fits(number: int) -> bool:
        label, notes, headings = splits[number]
        if len(headings) == 1 and columns > 1 and PERIOD.search(headings[0]):
            return False  # a title, such as `Year ended 31 March 2025`
        if not headings:
            return bool(notes) and not label
        return columns % len(headings) == 0 and (not label or len(headings) == columns > 1)

    start, stop = dated[-1], dated[-1] + 1
    while start > 0 and fits(start - 1):
        start -= 1
    while stop < len(lines) and fits(stop):
        stop += 1
    head = Head(start, stop, (), columns, any(split.notes for split in splits[start:stop]))
    rows = []
    for split in splits[start:stop]:
        if len(split.headings) > columns:  # as in `Year ended December 31, 2025 2024`
            rows.append(_row(_Split("", "", split.headings[:1]), head))
        rows.append(_row(split._replace(headings=split.headings[-columns:]), head))
    return head._replace(rows=rows)


def _split(line: str) -> _Split:
    if len(line) > MAX_HEADING_CHARACTERS:
        return _Split(line, "", [])
    if WIDE.search(line):
        headings = [chunk[0] for chunk in CHUNK.finditer(line)]
        has_label = headings and not line[0].isspace() and not _HEADING.fullmatch(headings[0])
        label = headings.pop(0) if has_label else ""
        if any(map(is_amount, headings)):
            return _Split(line, "", [])
    else:
        headings, label = [], line.rstrip()
        for match in reversed(list(_HEADING.finditer(line))):
            if match.end() != len(label):
                break
            headings.insert(0, match[0])
            label = line[: match.start()].rstrip()
    has_notes = bool(headings and NOTES.fullmatch(headings[0]))
    return _Split(label, headings[0] if has_notes else "", headings[has_notes:])


def _row(split: _Split, head: Head) -> Line:
    """Headings that are fewer than the columns share them evenly."""
    cells = [written(split.label, 0), written(split.notes, 1)]
    for number, text in enumerate(split.headings):
        span = head.columns // len(split.headings)
        cells.append(written(text, head.first_column + number * span, span))
    return list(filter(None, cells))
