"""A figure's value in whole units, with its scale and unit."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from finswap.documents.cells import Tag
from finswap.documents.facts.blocks import Block
from finswap.documents.facts.columns import Column, says_nothing
from finswap.documents.facts.measures import (
    NOT_MONEY,
    Measure,
    column_measure,
    decimal_places,
    row_measure,
)
from finswap.documents.facts.rows import Figure, Line
from finswap.documents.facts.scales import first_stated, units_of
from finswap.documents.numbers import Number
from finswap.documents.units import MARKS, Units

_MOST_SHARES = 10**12  # a count above this was printed whole, whatever the heading says
_MAY_STATE_UNITS = re.compile(r"\(|000|illions|housands")
_OF_SHARES = re.compile(r"(?i)s of shares\)")  # `(millions of shares)`
_ASIDE = re.compile(r"\([^()]*\)")
_HUNDREDTHS = re.compile(r"(?i)\b(?:pence|cents)\b|\([pc¢]\)")


class Amount(NamedTuple):
    value: Decimal
    scale: int
    unit: str | None


class Amounts:
    """For one block of a table. It is shown the rows in order, each with `begin`."""

    def __init__(self, block: Block, units: Units) -> None:
        self._table = first_stated([*map(units_of, block.corner), units])._replace(
            currency=units.currency
        )
        # Above the labels there may be a heading for all of them, such as `Number of shares`.
        self._corner = [
            text for text in block.corner[-1:] if not says_nothing(text) or _OF_SHARES.search(text)
        ]
        self._with_marks = {
            figure.cell.column
            for line in block.lines
            for figure in line.figures
            if figure.number.mark
        }
        self._row = Units()
        self._measure: Measure | None = None
        self._in_hundredths = False
        self._headings: Sequence[str] = ()
        # A column of rates has `%` on its first row only. These are its decimal places.
        self._rates: dict[int, int | None] = {}

    def begin(self, line: Line, headings: Sequence[str]) -> None:
        texts = [line.label, *reversed(headings)]
        self._row = first_stated(map(_label_units, texts))
        self._measure = row_measure(line, [*self._corner, *headings], self._measure)
        self._in_hundredths = self._measure is Measure.PER_SHARE and any(
            map(_HUNDREDTHS.search, texts)
        )
        if headings != self._headings:
            self._rates.clear()
        self._headings = headings

    def of(self, figure: Figure, column: Column) -> Amount | None:
        """None where its scale cannot be told."""
        number = figure.number
        measure = self._measure_of(figure, column)
        printed = number.amount * number.sign if number.amount else number.amount
        if figure.cell.tag:
            return _tagged(figure.cell.tag, number, measure)
        if measure is Measure.PERCENT:
            return Amount(printed, 1, "percent")
        scale: int | None
        if measure is Measure.COUNT:
            scale = number.scale or self._row.scale or 1
            return Amount(printed * scale, scale, None)
        if measure is Measure.SHARES:
            scale = number.scale or self._share_scale(column)
            if scale and number.amount * scale > _MOST_SHARES:
                scale = 1
            return Amount(printed * scale, scale, "shares") if scale else None
        currency = self._currency(number, column)
        if measure is Measure.PER_SHARE:
            if (self._in_hundredths or _HUNDREDTHS.search(column.text)) and not number.mark:
                printed = printed.scaleb(-2)
            return Amount(printed, 1, currency and f"{currency}/share")
        scale = number.scale or self._row.scale or column.units.scale or self._table.scale
        if measure is Measure.PRICE:
            scale = number.scale or 1
        unit = None if measure is Measure.QUANTITY else currency
        return Amount(printed * scale, scale, unit) if scale else None

    def _measure_of(self, figure: Figure, column: Column) -> Measure | None:
        number, at = figure.number, figure.cell.column
        if number.percent:
            self._rates.setdefault(at, decimal_places(number))
            return Measure.PERCENT
        of_column = column_measure(column.name) if column.name else None
        if number.mark:
            self._rates[at] = None
        is_of_shares = of_column is Measure.SHARES  # though under `Stock, $0.01 par value`
        is_money = at in self._with_marks or (column.units.currency and not is_of_shares)
        is_large = of_column is Measure.PERCENT and number.amount >= 1000
        if is_large or (is_money and of_column in NOT_MONEY):
            of_column = None
        rate_places = self._rates.setdefault(at, None)
        if of_column and (of_column is Measure.PERCENT or self._measure is not Measure.PER_SHARE):
            return of_column
        is_rate = rate_places == decimal_places(number) or not number.amount
        if not self._measure and rate_places is not None and is_rate and number.amount < 1000:
            return Measure.PERCENT
        return self._measure

    def _share_scale(self, column: Column) -> int | None:
        row, table = self._row, self._table
        of_column = column.units.share_scale or (column.units.scale if column.name else None)
        return row.share_scale or row.scale or of_column or table.share_scale or table.scale

    def _currency(self, number: Number, column: Column) -> str | None:
        table = self._table.currency
        if number.mark:
            return table if table in MARKS[number.mark] else number.currency
        stated = self._row.currency or column.units.currency
        return table if not stated or (stated == "USD" and table in MARKS["$"]) else stated


def _label_units(label: str) -> Units:
    """A label may mention a currency that is not its own: `(Gain) loss on yen bonds`."""
    if not _MAY_STATE_UNITS.search(label):
        return Units()
    units = units_of(label)
    if units.scale or any(units_of(aside).currency for aside in _ASIDE.findall(label)):
        return units
    return units._replace(currency=None)


def _tagged(tag: Tag, number: Number, measure: Measure | None) -> Amount:
    sign = number.sign if tag.value else 1
    unit = tag.unit or ""
    if unit == "shares" or re.fullmatch(r"[A-Z]{3}(?:/share)?", unit):
        return Amount(abs(tag.value) * sign, tag.scale, unit)
    if measure is Measure.PERCENT or abs(tag.value) * 100 == number.amount:
        return Amount(number.amount * sign, 1, "percent")
    return Amount(abs(tag.value) * sign, tag.scale, None)
