"""CSV, TSV and plain lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from engine.core.courtesy import giving_way
from engine.core.errors import RequestError
from finswap.tables.columns import RESULTS, is_result_name
from finswap.tables.header import Header, find_header
from finswap.tables.quoting import split_rows
from finswap.tables.separators import SEPARATORS, separator_of, table_separator
from finswap.tables.table import Results, Table, check_cells, check_columns, is_filled, lines_of

__all__ = ["Delimited", "Lines", "inert", "separator_of"]

FORMULA = re.compile(r"\s*[=+@-]")
# A sign that starts no formula, as in `-$1,200`, `+1.5%`, `-1e-3` or a lone `-`.
NUMBER = re.compile(r"\s*+[+-]\s*+([$€£¥]?\d[\d.,' ]*+([eE][+-]?\d+)?|\.\d+)?\s*+[%$€£¥]?\s*")
_AFTER_A_COMMA_IN_PROSE = re.compile(r" |\d{3}\b")


def inert(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


class Delimited(Table):
    def __init__(self, name: str, text: str, column: str | None) -> None:
        if declared := re.match(r'sep=([^"\r\n])\r?\n', text):
            self._separator, text = declared[1], text[declared.end() :]
        else:
            usual = "," if name.lower().endswith(".csv") else "\t"
            self._separator = table_separator(text, usual, column)
        self._grid, quoting_notice = split_rows(name, text, self._separator)
        rows = {n: row for n, row in enumerate(giving_way(self._grid)) if is_filled(row)}
        check_columns(name, max(map(_filled_width, giving_way(rows.values())), default=0))
        header = find_header(rows, column)
        if self._is_lone_column(header, rows):  # whose commas nobody quoted
            for n, row in giving_way(rows.items()):
                rows[n] = self._grid[n] = [self._separator.join(row[: _filled_width(row)])]
            header = find_header(rows, column)
        self._top, names = header.place, header.names
        rows = {n: row for n, row in rows.items() if n > self._top}
        _check_extra_cells(name, header, rows)
        self._width = max(map(_filled_width, giving_way([names, *rows.values()])))
        check_cells(name, self._width * len(rows))
        if any(map(is_result_name, names)):  # our own apostrophes are no part of the text
            names, rows = _as_typed(names), {n: _as_typed(row) for n, row in rows.items()}
        super().__init__(name, names[: self._width], rows)
        self.notices += filter(None, [header.notice, quoting_notice])

    def save(self, path: Path, results: Results, names: Sequence[str] = RESULTS) -> None:
        places = self.result_places(self._width, names)
        width = max(self._width, max(places) + 1)

        def with_values(row: list[str], values: Sequence[str | float | None]) -> list[str]:
            cells = row[:width] + [""] * (width - len(row))
            for place, value in zip(places, values, strict=True):
                cells[place] = self._text(value)
            return cells

        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            if self._separator not in SEPARATORS:
                file.write(f"sep={self._separator}\r\n")
            writer = csv.writer(file, delimiter=self._separator)
            if self._top < 0:
                writer.writerow(with_values(self.header, names))
            for n, row in enumerate(giving_way(self._grid)):
                values = names if n == self._top else results.get(n)
                writer.writerow(map(inert, with_values(row, values) if values else row))

    def _text(self, value: str | float | None) -> str:
        if isinstance(value, float) and self._separator == ";":  # such a locale has decimal commas
            return str(value).replace(".", ",")
        return "" if value is None else str(value).replace("\0", "\ufffd")  # or it is not text

    def _is_lone_column(self, header: Header, rows: dict[int, list[str]]) -> bool:
        if header.place >= 0 and len(header.names) == 1:
            return True
        if header.is_recognised or all(len(row) > 1 for row in rows.values()):
            return False
        later_cells = (cell for row in rows.values() for cell in row[1:] if cell)
        return all(map(_AFTER_A_COMMA_IN_PROSE.match, later_cells))


class Lines(Delimited):
    """One input a line. It comes back as tab-separated text under a header."""

    def __init__(self, name: str, text: str) -> None:
        blank: list[str] = []
        self._grid = [[line] if line else blank for line in lines_of(name, text)]
        self._separator, self._top, self._width = "\t", -1, 1
        Table.__init__(self, name, ["input"], {n: row for n, row in enumerate(self._grid) if row})


def _filled_width(row: Sequence[str]) -> int:
    return next((len(row) - n for n, cell in enumerate(reversed(row)) if cell.strip()), 0)


def _as_typed(row: list[str]) -> list[str]:
    return [cell[1:] if cell[:1] == "'" and inert(cell[1:]) == cell else cell for cell in row]


def _check_extra_cells(name: str, header: Header, rows: dict[int, list[str]]) -> None:
    """An unquoted separator cuts a text in two, and moves the cells after it to the right."""
    width = len(header.names)
    if header.place < 0 and rows:
        widths = Counter(len(row) for row in rows.values() if len(row) > 1)
        width = min(widths, key=lambda one: (-widths[one], one), default=1)
    is_spaced = any(heading.startswith(" ") for heading in header.names)
    for n, row in rows.items():
        if len(row) <= width:
            continue
        is_cut = not is_spaced and any(cell[:1] == " " and cell.strip() for cell in row[1:])
        if is_cut or is_filled(row[width:]):
            others = "the header has" if header.place >= 0 else "most rows have"
            raise RequestError(
                f"Row {n + 1} of '{name}' has {len(row):,} cells, but {others} {width}. Put quote "
                "marks around a text that holds the separator, or give each column a heading."
            )
