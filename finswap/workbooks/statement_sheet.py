"""Writes one merged statement as a sheet, and records its sources and what is to be noted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from finswap.documents.facts.fact import Fact, Period
from finswap.documents.formulas.amounts import amount_text, exact_places
from finswap.workbooks.columns import Columns, name_of
from finswap.workbooks.merging import Merged, Placed, Row
from finswap.workbooks.number_formats import as_printed, unit_name
from finswap.workbooks.printed import TITLES
from finswap.workbooks.record import Note, Record, Spot
from finswap.workbooks.scales import Scales
from finswap.workbooks.spreadsheet import AMBER, RED, Cell, Sheet, address

LABEL_WIDTHS = (62, 18)
MISSED, RESTATED = "Does not add up", "Restated"
_GAIN = re.compile(r"(?i)\b(?:income(?! tax)|earnings|profit|equity|provided|increase)\b")
_LOSS = re.compile(r"(?i)\b(?:loss|deficit|used|decrease)\b")


class StatementSheet:
    def __init__(self, merged: Merged, scales: Scales, record: Record) -> None:
        self._merged, self._scales, self._record = merged, scales, record
        self._columns = Columns(merged.columns)
        self.widths = [*LABEL_WIDTHS, *self._columns.widths]
        self._numbers: dict[Row, int] = {}

    def write(self, sheet: Sheet, company: str) -> None:
        merged, scales = self._merged, self._scales
        sheet.add_row([Cell(f"{company}: {TITLES[merged.kind].lower()}", bold=True)])
        if not merged.rows:
            sheet.add_row(["This statement was not found in the files."])
            return
        money = unit_name(scales.currency, scales.money) or "units"
        unstated = "" if scales.currency else " No currency is stated."
        sheet.add_row([f"In {money}, unless a row's unit differs. Signs are as printed.{unstated}"])
        self._columns.add_headings(sheet, "Line item", self._foreign_currencies(sheet))
        above: tuple[str, ...] = ()
        for row in merged.rows:
            for depth, heading in enumerate(row.headings):
                if row.headings[: depth + 1] != above[: depth + 1]:
                    sheet.add_row([Cell(heading, bold=True, wrap=True, indent=depth)])
            if row.headings != above[: len(row.headings)]:
                above = row.headings
            self._add_row(sheet, row)
        sheet.add_row()
        self._add_check(sheet)
        self._add_origins(sheet)
        for period, placed in merged.dropped:
            later = merged.columns[period].name
            why = f"{later} has no such row, and its column is used whole."
            text = f"{sheet.title}: {_said(placed, period)}. {why}"
            self._record.notes.append(Note("Row left out", text))

    def _foreign_currencies(self, sheet: Sheet) -> dict[Period, str]:
        scales, remarks = self._scales, {}
        for period, document in self._merged.columns.items():
            if (currency := scales.currencies[document]) not in (None, scales.currency):
                remarks[period] = f"({currency})"
                text = f"{sheet.title}: {name_of(period)} is in {currency}, and is not converted."
                self._record.notes.append(Note("Other currency", text))
        return remarks

    def _add_row(self, sheet: Sheet, row: Row) -> None:
        figures = list(row.figures.values())
        scale, cells = self._scales.of(figures), {}
        places = max(_places(fact, scale) for _, fact in figures)
        for period, column in self._columns.places.items():
            if placed := row.figures.get(period):
                spot = Spot(sheet, sheet.rows + 1, column, scale)
                self._record.add_figure(spot, *placed, name_of(period))
                notes = [Note(kind, text, spot) for kind, text in _remarks(row, period)]
                self._record.notes += notes
                cells[period] = replace(
                    as_printed(placed.fact, scale, places),
                    bold=row.is_total,
                    ruled=row.is_total,
                    fill=(RED if notes[0].kind == MISSED else AMBER) if notes else None,
                    note=" ".join(f"{note.kind}: {note.text}" for note in notes),
                )
        depth = max(len(row.headings) - row.is_total, 0)
        label = Cell(_label(row), bold=row.is_total, wrap=True, indent=depth)
        unit = unit_name(figures[0].fact.unit, scale)
        self._numbers[row] = sheet.add_row([label, unit, *self._columns.spread(cells)])

    def _add_check(self, sheet: Sheet) -> None:
        if not self._merged.sides:
            return
        assets, claims = self._merged.sides
        cells = {}
        for period, column in self._columns.places.items():
            if period in assets.figures and period in claims.figures:
                one, other = (row.figures[period].fact for row in (assets, claims))
                gap = as_printed(replace(one, value=one.value - other.value), self._scales.money)
                formula = "-".join(address(self._numbers[r], column) for r in (assets, claims))
                cells[period] = replace(gap, formula=formula)
        sheet.add_row(["Check: assets less the other side", None, *self._columns.spread(cells)])

    def _add_origins(self, sheet: Sheet) -> None:
        files, pages = {}, {}
        for period, document in self._merged.columns.items():
            column = filter(None, (row.figures.get(period) for row in self._merged.rows))
            numbers = sorted({fact.page for source, fact in column if source is document})
            files[period] = Cell(document.name, wrap=True, right=True)
            pages[period] = Cell(", ".join(map(str, numbers)), right=True)
        sheet.add_row(["File", None, *self._columns.spread(files)])
        sheet.add_row(["Page", None, *self._columns.spread(pages)])


def _label(row: Row) -> str:
    """The latest filing's, unless that would call an earlier year's profit a loss."""
    labels = [row.label, *(fact.label for _, fact in row.figures.values())]
    gains = [label for label in labels if _GAIN.search(label)]
    if row.label in gains or not (gains and _LOSS.search(row.label)):
        return row.label or "Subtotal"
    return next((label for label in gains if _LOSS.search(label)), f"{gains[0]} / {row.label}")


def _remarks(row: Row, period: Period) -> Iterator[tuple[str, str]]:
    placed = row.figures[period]
    if miss := row.misses.get(period):
        expected = _amount(Fraction(miss.expected).limit_denominator(10**6), placed.fact)
        yield MISSED, f"{_said(placed, period)}, but {miss.of} {expected}."
    for earlier in row.overruled.get(period, ()):
        if earlier.fact.value != -placed.fact.value:
            text = f"An earlier filing had {_figure(earlier)}."
            yield RESTATED, f"{_said(placed, period)}. {text}"
        else:
            text = "Periods that come from that earlier filing keep its signs."
            yield "Other sign", f"{_said(placed, period)}, and {_figure(earlier)}. {text}"


def _said(placed: Placed, period: Period) -> str:
    return f"“{placed.fact.label or 'Subtotal'}” for {name_of(period)} is {_figure(placed)}"


def _figure(placed: Placed) -> str:
    document, fact = placed
    return f"{_amount(Fraction(fact.value), fact)} in {document.name} (page {fact.page})"


def _amount(value: Fraction, like: Fact) -> str:
    return amount_text(value, like.unit, like.scale, _places(like, like.scale))


def _places(fact: Fact, scale: int) -> int:
    """Those that were printed, or as many as another scale needs."""
    printed = -int(fact.value.as_tuple().exponent) if scale == fact.scale else 0
    return exact_places(Fraction(fact.value) / scale, min(max(printed, 0), 6), most=6)
