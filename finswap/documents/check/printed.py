"""The figures of a passage, each with the scale, currency and sign that its table gives it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finswap.documents.check.mentions import Mention, find_mentions, is_bare
from finswap.documents.check.wording import of_label
from finswap.documents.numbers import Style, Units, read_cell, stated_units

_PER_SHARE = re.compile(r"(?i)\b(?:per|a)[ -](?:\w+ ){0,3}(?:share|unit|ADS)\b|\b[ED]PS\b")
_SHARES = re.compile(r"(?i)\bshares\b|\bweighted\b")
_CLASS_OF_SHARE = re.compile(r"(?i)\W*(?:basic|diluted)\b")
_CAPITAL = re.compile(r"(?i)\b(?:par|stock|capital|dividends|(?:re)?purchases?|issu\w+)\b")
_UNSCALED = re.compile(r"(?i)\b(?:number of (?!.*shares)|employees|headcount|ratio\b)")
_PERCENT = re.compile(r"(?i)%|\bper ?cent")
_RATE = re.compile(r"(?i)%|\b(?:per ?cent\w*|margin|rate|ratio|yield|growth|return on)\b")
_NOTES = re.compile(r"(?i)\s*notes?(?: no\.?)?\s*")
_BETWEEN_CELLS = re.compile(r"(?:[\s$€£¥₹%()—–-]|n/?[am])*")


class Printed(NamedTuple):
    mention: Mention
    scale: int | None  # None in a row of a table that states none
    currency: str | None = None  # what its table's heading states
    may_be_percent: bool = False  # it has no `%` of its own, but its row or its column has


def printed_figures(passage: str, style: Style) -> Iterator[Printed]:
    lines = passage.splitlines()
    stated = [stated_units(line) for line in lines]
    table = _Table(next((units for units in stated if units.scale), Units()))
    mentions = list(find_mentions(passage, style))[::-1]
    end = 0
    for line, units in zip(passage.splitlines(keepends=True), stated, strict=True):
        start, end = end, end + len(line)
        own = []
        while mentions and mentions[-1].start < end:
            own.append(_moved(mentions.pop(), -start))
        yield from table.read(line.rstrip(), own, units, style)


def _moved(mention: Mention, by: int) -> Mention:
    span = (mention.start + by, mention.end + by)
    return mention._replace(number=mention.number._replace(span=span))


def _cells(line: str, mentions: Sequence[Mention], style: Style) -> dict[int, Mention]:
    """The figures that fill the cells of a row, by column. Columns count from the right."""
    cells: dict[int, Mention] = {}
    if "|" in line:
        starts = {mention.start: mention for mention in mentions}
        end = len(line)
        for column, text in enumerate(reversed(line.split("|")[1:])):
            start = end - len(text)
            inside = [starts[at] for at in range(start, end) if at in starts]
            if inside and (number := read_cell(text.strip(" *_"), style)):
                role = "year" if inside[0].role == "year" and len(inside) == 1 else None
                number = number._replace(span=(start, end))
                sign = -1 if number.sign < 0 else inside[0].sign
                cells[column] = inside[0]._replace(number=number, role=role, sign=sign)
            end = start - 1
        return cells
    end = len(line)
    for column, mention in enumerate(reversed(mentions)):
        if mention.role not in (None, "year") or not _BETWEEN_CELLS.fullmatch(
            line, mention.end, end
        ):
            break
        cells[column], end = (
            mention._replace(sign=-1) if mention.sign is None else mention,
            mention.start,
        )
    return cells


class _Table:
    """What the lines so far say of the rows below them."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._section = ""
        self._percent_columns: set[int] = set()
        self._all_percent = False
        self._notes_column: int | None = None

    def read(self, line: str, mentions: list[Mention], units: Units, style: Style) -> list[Printed]:
        cells = _cells(line, mentions, style)
        if all(cell.role == "year" for cell in cells.values()):
            cells = {}
        if not cells and all(mention.role for mention in mentions):
            self._read_heading(line, units)
        elif not cells and units.scale:
            self._units = units
        filled = {at for cell in cells.values() for at in range(cell.start, cell.end)}
        figures = [self._in_prose(one, line) for one in mentions if one.start not in filled]
        if cells:
            label = line[: min(cell.start for cell in cells.values())]
            has_bars = "|" in line
            for column, cell in cells.items():
                if cell.role == "year" and not has_bars and column == len(cells) - 1:
                    figures.append(Printed(cell, 1))  # the end of its label, as in `Due 2030 500`
                else:
                    figures.append(self._in_row(cell, column, label))
        return figures

    def _read_heading(self, line: str, units: Units) -> None:
        if units.scale:
            self._units = units._replace(currency=units.currency or self._units.currency)
            self._percent_columns, self._all_percent = set(), False
        elif units.currency and not line.endswith("."):
            self._units = self._units._replace(currency=units.currency)
        if not units.scale and "except" not in line.lower():
            self._section = line
        headings = line.split("|")[::-1]
        if len(headings) == 1:
            self._all_percent |= bool(_PERCENT.search(line))
        for column, heading in enumerate(headings):
            if len(headings) > 1 and _RATE.search(heading):
                self._percent_columns.add(column)
            if len(headings) > 1 and _NOTES.fullmatch(heading):
                self._notes_column = column

    def _in_prose(self, mention: Mention, line: str) -> Printed:
        per_share = _PER_SHARE.match(line, mention.end + 1) or _PER_SHARE.search(
            line, max(0, mention.start - 40), mention.start
        )
        unscaled = mention.role or mention.counted or per_share
        scale = mention.number.scale or (1 if unscaled else self._units.scale or 1)
        return Printed(mention, scale, self._units.currency)

    def _in_row(self, cell: Mention, column: int, label: str) -> Printed:
        number, own = cell.number, stated_units(label.rstrip("$ |"))
        if column == self._notes_column and is_bare(number):
            return Printed(cell._replace(role="note"), 1)
        if number.percent:
            self._percent_columns.add(column)
        elif number.mark:
            self._percent_columns.discard(column)
        # `Basic` and `Diluted` say nothing themselves; their section does.
        name = f"{self._section} {label}" if _CLASS_OF_SHARE.match(label) else label
        scale, counted = own.scale or self._units.scale, False
        if self._is_per_share(cell, label, name):
            scale = 1
        elif _SHARES.search(name) and not _CAPITAL.search(name) and not number.mark:
            scale, counted = own.scale or own.share_scale or self._units.share_scale or scale, True
        elif _UNSCALED.search(label) and not number.mark:
            scale, counted = own.scale or 1, True
        in_percent = self._all_percent or column in self._percent_columns or _RATE.search(label)
        cell = cell._replace(role=None, wording=of_label(name), counted=counted)
        currency = own.currency or self._units.currency
        return Printed(cell, number.scale or scale, currency, bool(in_percent) and is_bare(number))

    def _is_per_share(self, cell: Mention, label: str, name: str) -> bool:
        has_cents = bool(re.search(r"[.,]\d\d(?!\d)", cell.text)) and cell.number.amount < 1000
        if _PER_SHARE.search(name):
            # `Dividends ($0.50 per share)` and `Shares used in earnings per share` are totals.
            is_total = _SHARES.search(name) or re.search(r"\d[.,]\d", label)
            return not is_total or (has_cents and not _SHARES.search(name))
        under_heading = _PER_SHARE.search(self._section) or _CLASS_OF_SHARE.match(label)
        return has_cents and bool(under_heading) and not _SHARES.search(f"{self._section} {label}")
