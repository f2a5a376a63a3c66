"""The run of periods across a sheet: years first, then quarters, then each other length."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.periods import in_order
from finswap.workbooks.spreadsheet import Cell, Sheet

FIRST_COLUMN = 3  # after the label and the unit
_WIDTH, _GAP_WIDTH = 13, 3


class Columns:
    def __init__(self, periods: Iterable[Period]) -> None:
        self.places: dict[Period, int] = {}  # each one's column, from 1
        self.widths: list[float] = []
        self._groups: dict[Period, Cell] = {}
        ordered = sorted(periods, key=lambda period: (_group(period), in_order(period)))
        for (_, name), group in groupby(ordered, _group):
            self.widths += [_GAP_WIDTH] if self.widths else []
            members = list(group)
            self._groups[members[0]] = Cell(name, bold=True)
            for period in members:
                self.places[period] = FIRST_COLUMN + len(self.widths)
                self.widths.append(_WIDTH)

    def spread(self, cells: Mapping[Period, Cell]) -> list[Cell | None]:
        row: list[Cell | None] = [None] * len(self.widths)
        for period, cell in cells.items():
            row[self.places[period] - FIRST_COLUMN] = cell
        return row

    def add_headings(
        self, sheet: Sheet, first: str, remarks: Mapping[Period, str] | None = None
    ) -> None:
        """A remark, such as a currency of its own, follows the period's name."""
        names = {p: f"{name_of(p)} {(remarks or {}).get(p, '')}".strip() for p in self.places}
        sheet.add_row([None, None, *self.spread(self._groups)])
        headings = self.spread({period: Cell(name, right=True) for period, name in names.items()})
        sheet.add_headings([first, "Unit", *headings])
        ends = {
            p: Cell(f"{p.end:%b} {p.end.day}, {p.end.year}", right=True) for p in names if p.end
        }
        if ends:
            has_flows = any(period.months for period in ends)
            sheet.add_row(["Period ended" if has_flows else "As of", None, *self.spread(ends)])


def name_of(period: Period) -> str:
    """`FY2024`, `Q2 2025` or `6M 2025`."""
    if _is_year(period):
        return f"FY{period.year}"
    if period.quarter and period.months in (0, 3):
        return f"Q{period.quarter} {period.year}"
    if period.quarter and period.months == 3 * period.quarter:
        return f"{period.months}M {period.year}"
    end = f"{period.end:%b %Y}" if period.end else str(period.year)
    return f"{period.months}M to {end}" if period.months > 1 else end


def _is_year(period: Period) -> bool:
    if period.months:
        return period.months == 12 and period.quarter in (4, None)
    return period.quarter == 4


def _group(period: Period) -> tuple[int, str]:
    if _is_year(period):
        return -1, "Years" if period.months else "Year ends"
    names = {0: "Other dates", 1: "Months", 3: "Quarters"}
    return period.months, names.get(period.months, f"{period.months} months")
