"""Splits delimited text into rows, whether or not its quote marks were meant as quoting."""

import csv
import io
import re
from collections.abc import Sequence

from engine.core.courtesy import giving_way
from engine.core.errors import RequestError
from finswap.tables.columns import STATUS
from finswap.tables.header import MAX_TITLE_ROWS
from finswap.tables.table import MAX_BYTES, check_cells, check_lines, check_rows, is_filled

csv.field_size_limit(MAX_BYTES)
Grid = list[list[str]]


class _MisplacedQuoteError(RequestError):
    """The text cannot be split under this reading of its quote marks."""


def split_rows(name: str, text: str, separator: str) -> tuple[Grid, str]:
    """Every row, blank ones too, and a notice if the quote marks could be read in another way."""
    check_cells(name, text.count(separator))
    check_lines(name, max(text.count("\n"), text.count("\r")))
    try:
        grid = _quoted(name, text, separator)
    except _MisplacedQuoteError:
        if separator != "\t":
            raise
        # A tab-separated file seldom quotes, so there a quote mark may be just that.
        return _read(name, text, separator, quote=None), ""
    may_be_stray = '"' in text and STATUS not in text[:100_000]  # our own files have none
    if may_be_stray:
        for number, row in enumerate(grid, 1):
            if not any(_may_be_rows(cell, row, separator) for cell in row if "\n" in cell):
                continue
            if separator == "\t" and len(row) > 1:
                notice = f"The quote mark in row {number} was taken as text, as were all others."
                return _read(name, text, separator, quote=None), notice
            return grid, (
                f"Row {number} has several lines between quote marks, which were taken as one "
                "cell. If they are separate rows, remove the first quote mark."
            )
    return grid, ""


def _quoted(name: str, text: str, separator: str) -> Grid:
    # `1, "a, b"`: typed with a space after each separator, where it would hide a quote mark.
    if f'{separator} "' in text and text[text.find(separator) + 1] == " ":
        try:
            return _read(name, text, separator, skip_spaces=True)
        except _MisplacedQuoteError:
            pass  # it was prose: `He said, "no" twice`
    return _read(name, text, separator)


def _read(
    name: str, text: str, separator: str, quote: str | None = '"', skip_spaces: bool = False
) -> Grid:
    file = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes 4x
    reader = csv.reader(
        file, delimiter=separator, quotechar=quote, skipinitialspace=skip_spaces, strict=True
    )
    grid: Grid = []
    filled = 0
    try:
        for row in giving_way(reader):
            if is_filled(row):
                filled += 1
                check_rows(name, filled - MAX_TITLE_ROWS)
            elif grid and row == grid[-1]:
                row = grid[-1]  # a million blank rows then take no room
            grid.append(row)
    except csv.Error:
        problem = f"'{name}' has a misplaced quote mark in row {len(grid) + 1}."
        raise _MisplacedQuoteError(problem) from None
    return grid


def _may_be_rows(cell: str, row: Sequence[str], separator: str) -> bool:
    """Whether each line would be a whole row, had two stray quote marks not joined them."""
    lines = re.split(r"[\r\n]+", cell)
    if len(row) == 1:
        return True
    counts = [line.count(separator) - line.count(", ") * (separator == ",") for line in lines]
    whole = len(row) - 1
    return counts[0] + counts[-1] == whole and all(count == whole for count in counts[1:-1])
