"""CSV, TSV and plain lines."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from engine.core.errors import RequestError
from finswap.tables.table import MAX_BYTES, RESULTS, STATUS, Results, Table, check_rows, header_row

csv.field_size_limit(MAX_BYTES)
FORMULA = re.compile(r"\s*[=+@-]")
# A sign that starts no formula, as in `-$1,200`, `+1.5%`, `-1e-3` or a lone `-`.
NUMBER = re.compile(r"\s*[+-]\s*([$€£¥]?\d[\d.,' ]*([eE][+-]?\d+)?|\.\d+)?\s*[%$€£¥]?\s*")


def inert(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def separator_of(text: str, usual: str) -> str:
    """The one that splits the most rows, the first of them above all, into as many cells."""

    def evenness(separator: str) -> tuple[float, int]:
        with suppress(csv.Error):
            reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
            widths = Counter(len(row) for row in islice(reader, 50) if row)
            if split := [(count, width) for width, count in widths.items() if width > 1]:
                count, width = max(split)
                return (count / widths.total(), width) if 2 * count >= widths.total() else (0, 0)
        return 0, 0

    return max((usual, "\t", ";", ",", "|"), key=evenness)


class Delimited(Table):
    def __init__(self, name: str, text: str, column: str | None) -> None:
        if declared := re.match(r"sep=(.)\r?\n", text):
            self._separator, text = declared[1], text[declared.end() :]
        else:
            self._separator = separator_of(text, "," if name.lower().endswith(".csv") else "\t")
        self._grid = self._parse(name, text)
        self._top = header_row(self._grid, column)
        header = self._grid[self._top] if self._top >= 0 else ["input"]
        rows = dict(enumerate(self._grid[self._top + 1 :], self._top + 1))
        if len(header) == 1:  # a lone column, whose commas nobody quoted
            for n, row in rows.items():
                rows[n] = self._grid[n] = [self._separator.join(row)] if row else []
        if STATUS in header:  # our own apostrophes are no part of the text
            rows = {n: [c[1:] if inert(c[1:]) == c else c for c in row] for n, row in rows.items()}
        super().__init__(name, header, rows)

    def save(self, path: Path, results: Results) -> None:
        width = max(map(len, self._grid))
        places = self.result_places(width)
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, delimiter=self._separator)
            if self._top < 0:
                writer.writerow([*self.header, *RESULTS])
            for n, row in enumerate(self._grid):
                cells = list(row)
                if values := RESULTS if n == self._top else results.get(n):
                    cells += [""] * (max(places) + 1 - len(cells))
                    for place, value in zip(places, values, strict=True):
                        cells[place] = self._text(value)
                writer.writerow(map(inert, cells))

    def _text(self, value: str | float | None) -> str:
        if isinstance(value, float) and self._separator == ";":  # such a locale has decimal commas
            return str(value).replace(".", ",")
        return "" if value is None else str(value)

    def _parse(self, name: str, text: str) -> list[list[str]]:
        # `1, "a, b"`: typed with a space after each separator, where it would hide a quote mark.
        gap = f"{self._separator} "
        spaced = gap in text.partition("\n")[0] and f'{gap}"' in text
        form: dict[str, Any] = {"delimiter": self._separator, "skipinitialspace": spaced}
        # A tab-separated file seldom quotes, so there a quote mark may be just that.
        for quote in ['"', None] if self._separator == "\t" else ['"']:
            reader = csv.reader(io.StringIO(text, newline=""), quotechar=quote, strict=True, **form)
            grid: list[list[str]] = []
            with suppress(csv.Error):
                for row in reader:
                    grid.append(row)
                    check_rows(name, len(grid) // 2 - 50)  # room for a title and blank rows
                return grid
        raise RequestError(f"'{name}' has a misplaced quote mark in row {len(grid) + 1}.")


class Lines(Delimited):
    """One input a line. It comes back as tab-separated text under a header."""

    def __init__(self, name: str, text: str) -> None:
        lines = re.split(r"\r\n|[\r\n]", text.rstrip("\r\n"))
        check_rows(name, len(lines) // 2)
        self._grid, self._separator, self._top = [[line] for line in lines], "\t", -1
        Table.__init__(self, name, ["input"], dict(enumerate(self._grid)))
