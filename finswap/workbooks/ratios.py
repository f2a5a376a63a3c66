"""A sheet of the standard metrics, as live formulas over the statements' cells.

Each is computed as a question for it would be. The facts in that working are then swapped for
their cells, so the sheet and an answer cannot disagree on which rows a metric uses.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.compute import Computer, Quantity, Scope
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.ledger import DeclinedError, Ledger, Source
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.periods import in_order, short_name
from finswap.documents.formulas.result import result_of
from finswap.documents.formulas.standards import ITEMS, STANDARDS, Item, Metric
from finswap.workbooks.columns import Columns, name_of
from finswap.workbooks.merging import Placed
from finswap.workbooks.number_formats import FIXED, accounting, as_printed, unit_name
from finswap.workbooks.printed import TITLES, measure_of, same_period
from finswap.workbooks.record import Record, Spot
from finswap.workbooks.scales import Scales
from finswap.workbooks.spreadsheet import Cell, Sheet

MOST_PERIODS = 60  # the latest
NO_VALUE = "n/a"
_ABOUT = (
    "Live formulas over the statements. Nothing is annualised. "
    f"{NO_VALUE} means that a figure is missing, such as an opening balance."
)
AddSheet = Callable[[str, Sequence[float]], Sheet]


class _LatestWins(Ledger):
    """Where two filings differ, a question is declined. Here the later wins, as on the sheets."""

    def __init__(self, company: str, books: Sequence[Book]) -> None:
        super().__init__(company, books)
        self._each = [Ledger(company, [book]) for book in books]
        self._found = cache(self._search)

    def find(self, term: Term, period: Period) -> Source:
        found = self._found(term, period)
        if isinstance(found, DeclinedError):
            raise found.with_traceback(None)
        return found

    def _search(self, term: Term, period: Period) -> Source | DeclinedError:
        sources, refusal = [], DeclinedError("item", "No filing has the row.")
        item = None if term.printed else ITEMS[term.name]
        homes = ["balance"] if item and item.statement == "balance" else [*TITLES]
        for ledger in (ledger for ledger in self._each if ledger.books[0].choices(term)):
            try:
                sources.append(ledger.find(term, period))
            except DeclinedError as declined:
                refusal = declined
                if declined.reason == "ambiguous":
                    break
            if sources and sources[-1].fact.table.statement in homes:
                break
        if not sources:
            return refusal
        last = sources[-1]
        best = next((source for source in sources if source.fact.table.statement), sources[0])
        # The cash that opens a later cash flow may include restricted cash.
        is_stray = last.fact.table.statement in homes and best.fact.table.statement in TITLES
        return last if is_stray or last.value == best.value else best  # the one on a sheet


class RatioSheet:
    def __init__(
        self, company: str, books: Sequence[Book], scales: Scales, record: Record, add: AddSheet
    ) -> None:
        self._ledger = _LatestWins(company, books)
        self._scales, self._record, self._add_sheet = scales, record, add
        self._inputs: Sheet | None = None

    def write(self, periods: Iterable[Period]) -> None:
        columns = Columns(_spans(periods))
        sheet = self._add_sheet("Ratios", [34, 18, *columns.widths, 3, 70])
        sheet.add_row([Cell(f"{self._ledger.company}: ratios", bold=True)])
        sheet.add_row([_ABOUT])
        columns.add_headings(sheet, "Metric")
        for name, metric in STANDARDS.items():
            if not isinstance(metric, Metric) or "cagr(" in metric.formula:  # it needs a span
                continue
            cells, units = dict.fromkeys(columns.places, Cell(NO_VALUE, right=True)), []
            for period in columns.places:
                with suppress(DeclinedError):
                    cells[period], unit = self._cell(Term(name), period)
                    units.append(unit)
            if units:
                title = metric.title[0].upper() + metric.title[1:]
                unit = " or ".join(dict.fromkeys(units))
                sheet.add_row([title, unit, *columns.spread(cells), None, metric.formula])

    def _cell(self, term: Term, period: Period) -> tuple[Cell, str]:
        """With the name of its unit."""
        scope = Scope([period])
        quantity = Computer(self._ledger).compute(term, scope)
        unit = result_of(term, quantity, scope, Orders(), self._ledger).unit
        scale = self._scales.money if quantity.money + quantity.shares == 1 else 1
        value = quantity.value / scale
        places = 2 if quantity.money and quantity.shares else 0 if abs(value) >= 100 else 1
        shown = FIXED[unit].removesuffix('" days"') + "_)" if unit in FIXED else accounting(places)
        formula = f'IFERROR({self._formula(quantity)},"{NO_VALUE}")'
        return Cell(float(value), shown, formula, right=True), unit_name(unit, scale)

    def _formula(self, quantity: Quantity) -> str:
        """From `net_income[2019] / mean(assets[2018], assets[2019])`, and its sources in order."""
        rest, formula = quantity.formula, ""
        for source in quantity.sources:
            label, when = re.escape(source.label), re.escape(short_name(source.fact.period))
            found = re.search(rf'(?:"{label}"|(?P<item>\w+))\[{when}\]', rest)
            assert found, quantity.formula
            item = ITEMS.get(found["item"])
            formula += _spelled(rest[: found.start()]) + self._operand(source, item)
            rest = rest[found.end() :]
        return formula + _spelled(rest)

    def _operand(self, source: Source, item: Item | None) -> str:
        """Amounts and shares are brought to one scale, so that one over the other is right."""
        spot = self._record.spot_of(source.fact) or self._add_input(source, item)
        is_per_share = item and item.unit == "per_share"
        is_scaled = not is_per_share and measure_of(source.fact) in ("amount", "shares")
        factor = Fraction(spot.scale, self._scales.money if is_scaled else 1)
        text = spot.place if source.value == Fraction(source.fact.value) else f"-{spot.place}"
        text += f"*{factor.numerator}" if factor.numerator > 1 else ""
        text += f"/{factor.denominator}" if factor.denominator > 1 else ""
        return text if text == spot.place else f"({text})"

    def _add_input(self, source: Source, item: Item | None) -> Spot:
        """A figure from outside the three statements, such as an opening balance of equity."""
        if not self._inputs:
            self._inputs = self._add_sheet("Other inputs", [62, 14, 14, 18, 36, 7])
            self._inputs.add_headings(
                ["Used by a ratio", "Period", "Figure", "Unit", "File", "Page"]
            )
        document, fact, period = source.document, source.fact, name_of(source.fact.period)
        scale = self._scales.of([Placed(document, fact)])
        printed = ", ".join(filter(None, (source.label, fact.column)))
        label = Cell(f"{item.title}: “{printed}”" if item else printed, wrap=True)
        figure = as_printed(fact, scale), unit_name(fact.unit, scale)
        row = self._inputs.add_row([label, period, *figure, document.name, fact.page])
        spot = Spot(self._inputs, row, 3, scale)
        self._record.add_figure(spot, document, fact, period)
        return spot


def _spelled(between_facts: str) -> str:
    return between_facts.replace("mean(", "AVERAGE(").replace("abs(", "ABS(").replace(" ", "")


def _spans(periods: Iterable[Period]) -> list[Period]:
    """A balance sheet's date counts as the year or the quarter that ends then."""
    spans: list[Period] = []
    for period in sorted(periods, key=lambda p: (in_order(p)[:3], bool(p.months)), reverse=True):
        if period.months:
            is_known = any(same_period(span, period) for span in spans)
        else:
            is_known = any(same_period(span._replace(months=0), period) for span in spans)
        if not is_known and len(spans) < MOST_PERIODS:
            spans.append(
                period._replace(months=period.months or (12 if period.quarter == 4 else 3))
            )
    return spans
