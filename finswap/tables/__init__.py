"""Reads users' tables and writes them back, with a module for each format. May import `engine`."""

from pathlib import Path

from engine.core.encoding import decode_text
from engine.core.errors import RequestError
from finswap.tables.delimited import Delimited, Lines
from finswap.tables.foreign import FORMATS, check_opening
from finswap.tables.json_lines import JsonLines
from finswap.tables.separators import holds_table
from finswap.tables.table import MAX_BYTES, Table
from finswap.tables.workbook import Workbook

__all__ = ["Lines", "Table", "read_table"]


def read_table(path: Path, column: str | None = None, sheet: str | None = None) -> Table:
    """`column`, where the caller has named one, helps to find the sheet and the header."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RequestError(f"'{path.name}' is over the limit of 20 MB.")
        data = path.read_bytes()
    except OSError as error:
        raise RequestError(f"'{path.name}' cannot be read: {error.strerror}.") from None
    check_opening(path.name, data)
    if path.suffix.lower() == ".xlsx" or data.startswith(b"PK\3\4"):
        return Workbook(path.name, data, column, sheet)
    table = _text_table(path, data, column)
    if sheet:
        table.notices.append(f"'{path.name}' has no sheets, so the whole file was read.")
    return table


def _text_table(path: Path, data: bytes, column: str | None) -> Table:
    try:
        text = decode_text(data)
        if "\0" in text:
            raise UnicodeError("binary data")
    except UnicodeError:
        advice = "If it is text in another encoding, save it as UTF-8."
        raise RequestError(f"'{path.name}' is not {FORMATS}. {advice}") from None
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json"):
        return JsonLines(path.name, text)
    if suffix in (".csv", ".tsv", ".tab"):
        return Delimited(path.name, text, column)
    if suffix != ".txt" and text.startswith('{"'):
        return JsonLines(path.name, text)
    if holds_table(text, column):
        return Delimited(path.name, text, column)
    return Lines(path.name, text)
