"""Collects the pages and the grids of a Word file, a workbook or a text, in reading order."""

import re
from collections import deque
from collections.abc import Sequence

from finswap.documents.cells import Cell, Content, Grid, Row
from finswap.documents.numbers import stated_units
from finswap.documents.read.html_table import line_of
from finswap.documents.read.sheet_cells import Line
from finswap.documents.read.sheet_columns import in_columns
from finswap.documents.read.sheet_periods import by_period
from finswap.documents.read.sheet_tables import Part, split_tables

LINES_ABOVE = 8
MAX_UNITS_CHARACTERS = 200  # a longer line is prose, whatever scale it mentions
_MARKDOWN = re.compile(r"^ *#+ |\*+|(?<!\w)_+|_(?!\w)")
# When a report was made says nothing of the period that it covers.
_EXPORT_DATE = re.compile(
    r"(?i)(?:date )?(?:exported|printed|generated|created|downloaded|prepared)(?: on| at)?[ :|]+\d"
)


class Writer:
    def __init__(self) -> None:
        self._pages: list[list[str]] = [[]]
        self._grids: list[Grid] = []
        self._above: deque[str] = deque(maxlen=LINES_ABOVE)

    def prose(self, line: str) -> None:
        self._pages[-1].append(line)
        plain = " ".join(_MARKDOWN.sub("", line).split())
        if plain and not _EXPORT_DATE.match(plain):
            self._above.append(plain)

    def break_page(self) -> None:
        self._pages.append([])

    def sheet(self, title: str, lines: Sequence[Line]) -> None:
        """Units stated above a sheet's first table hold for each later one that states none."""
        self._above.clear()
        self.prose(title)
        units: list[str] | None = None
        for part in split_tables(lines):
            if part.is_table:
                stated = [line for line in self._above if _states_scale(line)]
                if units is None:
                    units = stated[-1:]
                elif not stated and not any(_states_scale(c.text) for c in part.heading_cells):
                    for line in units:
                        self.prose(line)
            self.write(part)

    def write(self, part: Part) -> None:
        if not part.is_table:
            for line in part.lines:
                self.prose(" | ".join(cell.marked for cell in line))
            return
        lines = in_columns(part.lines, part.heading_rows)
        columns = max(line[-1].stop for line in lines)
        self._pages[-1] += [*(line_of(line, columns) for line in lines), ""]
        page = len(self._pages)
        rows = [_row(line, page) for line in by_period(lines, part.heading_rows)]
        self._grids.append(Grid(rows, tuple(self._above)))
        if part.heading_rows:  # or it was only a line or two among the next table's titles
            self._above.clear()

    def content(self) -> Content:
        return Content(["\n".join(page) for page in self._pages], self._grids)


def _states_scale(line: str) -> bool:
    return len(line) <= MAX_UNITS_CHARACTERS and bool(stated_units(line).scale)


def _row(line: Line, page: int) -> Row:
    cells = tuple(Cell(cell.text, cell.start, cell.stop - cell.start) for cell in line)
    return Row(cells, page, line[0].indent_points)
