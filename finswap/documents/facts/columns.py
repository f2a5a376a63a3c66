"""What each column's headings say: its period, its units, and whatever else sets it apart."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from finswap.documents.cells import Cell
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.when import NEVER, When
from finswap.documents.units import MARK, NAME, SCALE_WORD, Units, stated_units

_REFERENCES = re.compile(r"(?i)\(?(?:notes?|page|ref|schedule|anhang)\.?(?: nos?\.?| ref\.?)?\)?")
_UNITS = re.compile(  # such as `(in millions, except per share data)`, `£'000` or `EUR m`
    rf"""\( [^()]* (?:{SCALE_WORD}\b|000|(?i:except)) [^()]* \)
    | (?<![A-Za-z]) (?:[TkM]?{MARK}|{NAME}) [ ]? (?:['’‘]?000s?|[mkM]|bn|[Cc]r)? (?![A-Za-z])
    | (?i:(?:(?:and[ ])?shares[ ])?\bin[ ])? \b{SCALE_WORD}\b (?i:,?[ ](?:except|unless)[^()]*)?
    | ['’‘]000s? | \b(?i:cents|pence)\b""",
    re.VERBOSE,
)
_NOTHING = re.compile(  # words that do not make a column other than the whole company's
    r"""(?ix) \b(?: (?:un)?audited | (?:as[ ])?(?:restated|revised|recast) | reviewed | actuals?
    | consolidated | group | totals? | amounts? | fiscal | financial | fy | years? | periods?
    | ended | ending | end | for | the | of | in | on | and | or | from | to | current | previous
    | prior | preceding | corresponding | balances? | (?:u\.?s\.?[ ])?gaap | ifrs
    | (?:see[ ])?note[ ]\d+ )\b | \(\w\) | [\W\d_](?<!%)"""
)
_ORDINAL = re.compile(r"(?i)first|second|third|fourth|1st|2nd|3rd|4th")
_WHOLE_YEAR = re.compile(r"(?i)(?:total|full|fiscal)?[ -]?(?:year)?|annual|fy")


class Column(NamedTuple):
    when: When = NEVER
    name: str = ""  # empty for a plain column of the whole company's figures
    text: str = ""  # as printed
    units: Units = Units()
    is_reference: bool = False  # it holds the numbers of notes or pages


def read_columns(
    header: Sequence[Sequence[Cell]], used: Sequence[int], day_first: bool
) -> dict[int, Column]:
    """`header` is the rows of headings, less the label column. `used` columns hold figures."""
    references = {cell.column for row in header for cell in row if _REFERENCES.fullmatch(cell.text)}
    header = [[cell for cell in row if not _REFERENCES.fullmatch(cell.text)] for row in header]
    figures = [column for column in used if column not in references]
    texts: dict[int, dict[int, str]] = defaultdict(dict)  # by column, then by row
    for level, row in enumerate(header):
        for cell in row:
            for column in _under(cell, figures):
                texts[column][level] = cell.text
    for level in range(len(header)):
        _widen(header, level, figures, texts)
    stacks = {column: [text for _, text in sorted(texts[column].items())] for column in figures}
    by_quarter = sum(any(map(_names_quarter, stack)) for stack in stacks.values()) > 3
    columns = {at: _column(tuple(stack), by_quarter, day_first) for at, stack in stacks.items()}
    columns = _with_totals(_with_months(columns), stacks)
    return columns | dict.fromkeys(references, Column(is_reference=True))


@lru_cache(maxsize=4096)
def heading_units(text: str) -> Units:
    """In plainer words first: `RMB` would be read as billions of ringgit."""
    text = text.replace("RMB", "CNY").replace(" & ", " and ")
    return stated_units(text.replace("illions and shares", "illions, shares"))


@lru_cache(maxsize=4096)
def says_nothing(text: str) -> bool:
    """Whether a heading holds no more than units and words such as `Unaudited`."""
    return not _NOTHING.sub("", _UNITS.sub("", text))


def _with_months(columns: dict[int, Column]) -> dict[int, Column]:
    """A spreadsheet stores a month as its first day."""
    dated = [column.when for column in columns.values() if column.when.month]
    if len({when.month for when in dated}) > 2 and all(when.day == 1 for when in dated):
        return {at: c._replace(when=c.when._replace(day=None)) for at, c in columns.items()}
    return columns


def _with_totals(columns: dict[int, Column], stacks: Mapping[int, list[str]]) -> dict[int, Column]:
    """Beside `Q2 2025` and `H1 2025`, `2024` is a whole year, but a `Total` need not be."""
    whens = [column.when for column in columns.values()]
    parts = sum(bool(when.quarter or (when.month and not when.day)) for when in whens)
    is_level = len({len(stack) for stack in stacks.values()}) == 1  # so no heading was missed
    found = dict(columns)
    for at, column in columns.items():
        when = column.when
        if when.months or when.month or not stacks[at]:
            continue
        if stacks[at][-1].lower() == "total" and parts % 12:
            found[at] = column._replace(when=When(several=True))
        elif when == When(when.year) and when.year and parts > 1 and is_level:
            found[at] = column._replace(when=when._replace(months=12))
    return found


def _under(cell: Cell, columns: Sequence[int]) -> Sequence[int]:
    return columns[
        bisect_left(columns, cell.column) : bisect_left(columns, cell.column + cell.span)
    ]


def _widen(
    header: Sequence[Sequence[Cell]],
    level: int,
    figures: Sequence[int],
    texts: Mapping[int, dict[int, str]],
) -> None:
    """A heading centred over a group of columns may touch only the middle ones."""
    row = header[level]
    below = next(filter(None, header[level + 1 :]), ())
    may_name_groups = len(row) > 1 and len(below) >= len(figures)
    if not row or len(figures) <= len(row) or len(figures) % len(row):
        return
    size = len(figures) // len(row)
    groups = [figures[start : start + size] for start in range(0, len(figures), size)]
    for cell, group in zip(row, groups, strict=True):
        is_astray = len(row) > 1 and not group[0] - 1 <= cell.column <= group[-1]
        if is_astray or not set(_under(cell, figures)) <= set(group):
            return
    offsets = [cell.column - group[0] for cell, group in zip(row, groups, strict=True)]
    if max(offsets) - min(offsets) > 1:
        return
    for cell, group in zip(row, groups, strict=True):
        when = read_when(cell.text)[0]
        if when == NEVER and not may_name_groups and not says_nothing(cell.text):
            continue
        for column in group:
            own = read_when(" ".join(texts[column].values()))[0]
            clashes = (when.year and own.year) or (when.months and own.months)
            if not clashes and not (when.month and own.month):
                texts[column].setdefault(level, cell.text)


def _names_quarter(text: str) -> bool:
    return bool(_ORDINAL.fullmatch(text) or read_when(text)[0].quarter)


@lru_cache(maxsize=1024)
def _column(stack: tuple[str, ...], by_quarter: bool, day_first: bool) -> Column:
    text = " ".join(stack)
    said = text
    if by_quarter and stack and _WHOLE_YEAR.fullmatch(stack[-1]):
        said = re.sub(r"(?i)quarters?", "", " ".join(stack[:-1])) + " full year"
    elif by_quarter:
        said = " ".join(f"{part} quarter" if _ORDINAL.fullmatch(part) else part for part in stack)
    when, rest = read_when(said, day_first)
    if when.months is None and re.search(r"(?i)\bfy|\byears?\b", said) and not when.to_date:
        when = when._replace(months=None if when.month and when.year and "ear" not in said else 12)
    name = "" if says_nothing(rest) else " ".join(_UNITS.sub(" ", rest).replace("()", "").split())
    name = re.sub(r"(?i)^(?:for(?: the)?|of)\b", "", name).strip(" ,;:/-")
    units = heading_units(" | ".join(stack))
    return Column(when, name, text, units if units.scale else heading_units(text))
