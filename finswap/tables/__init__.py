"""Reads users' tables and writes them back, with a module for each format. May import `engine`."""

from pathlib import Path

from engine.core.encoding import decode_text
from engine.core.errors import RequestError
from finswap.tables.delimited import Delimited, Lines
from finswap.tables.json_lines import JsonLines
from finswap.tables.table import MAX_BYTES, STATUS, Table
from finswap.tables.workbook import Workbook

__all__ = ["Lines", "Table", "read_table"]


def read_table(path: Path, column: str | None = None, sheet: str | None = None) -> Table:
    """`column`, where the caller has named one, helps to find the header."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RequestError(f"'{path.name}' is over the limit of 20 MB.")
        data, suffix = path.read_bytes(), path.suffix.lower()
        if suffix == ".xlsx" or data.startswith(b"PK\3\4"):
            return Workbook(path.with_suffix(".xlsx").name, data, column, sheet)
        text = decode_text(data)
        if "\0" in text:
            raise UnicodeError("binary data")
    except OSError as error:
        raise RequestError(f"'{path.name}' cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise RequestError(f"'{path.name}' is not CSV, TSV, XLSX, JSON Lines or text.") from None
    if suffix in (".jsonl", ".ndjson", ".json"):
        return JsonLines(path.name, text)
    first_line = text.partition("\n")[0]
    tabbed = "\t" in first_line and (column or STATUS in first_line)
    if suffix in (".csv", ".tsv", ".tab") or tabbed:
        return Delimited(path.name, text, column)
    return Lines(path.name, text)
