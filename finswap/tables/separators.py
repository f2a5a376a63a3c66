"""Finds what separates the cells of a text file, and whether it has cells at all."""

import csv
import io
from collections import Counter
from contextlib import suppress
from itertools import islice

from finswap.tables.columns import INPUT_NAMES, is_result_name, plain_name
from finswap.tables.header import SAMPLE_ROWS, USUAL_HEADINGS, find_header
from finswap.tables.table import is_filled

SEPARATORS = ("\t", ";", ",", "|")


def separator_of(text: str, usual: str) -> str:
    """The one that splits the most rows, the first of them above all, into as many cells."""
    return max((usual, *SEPARATORS), key=lambda separator: _evenness(text, separator))


def table_separator(text: str, usual: str, column: str | None) -> str:
    """A header can tell it too, where most of the rows are a title."""
    for separator in (usual, *SEPARATORS):
        if any(len(row) > 3 and any(map(is_result_name, row)) for row in _top(text, separator)):
            return separator
    best = separator_of(text, usual)
    for separator in (best, *SEPARATORS):
        if _has_headings(_top(text, separator), column):
            return separator
    return best


def holds_table(text: str, column: str | None) -> bool:
    """Whether a file with a suffix such as `.txt` is more than a list of lines."""
    separator = table_separator(text, "\t", column)
    rows = _top(text, separator)
    if _has_headings(rows, column):
        return True
    if column and rows and [plain_name(cell) for cell in rows[0]] == [plain_name(column)]:
        return True
    tabbed = sum(sum(map(bool, row)) > 1 for row in rows) if separator == "\t" else 0
    return tabbed > max(1, len(rows) / 2)


def _has_headings(rows: list[list[str]], column: str | None) -> bool:
    header = find_header(dict(enumerate(rows)), column)
    if header.place < 0 or len(header.names) < 2:
        return False
    names = set(map(plain_name, header.names)) - {""}
    if any(map(is_result_name, header.names)):
        return True
    is_named = bool(names & {*INPUT_NAMES, plain_name(column or "")})
    below = rows[header.place + 1 :]
    is_split = 2 * sum(len(row) > 1 for row in below) >= len(below)
    return is_split and (is_named or len(names & USUAL_HEADINGS) > 1)


def _top(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
        rows += islice(filter(is_filled, reader), SAMPLE_ROWS)
    return rows


def _evenness(text: str, separator: str) -> tuple[float, int]:
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
        widths = Counter(len(row) for row in islice(reader, 50) if row)
        if split := [(count, width) for width, count in widths.items() if width > 1]:
            count, width = max(split)
            return (count / widths.total(), width) if 2 * count >= widths.total() else (0, 0)
    return 0, 0
