"""XLSX. The sheet that was open is read, and the others and all formatting come back too."""

import io
import zipfile
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from engine.core.errors import RequestError, brief
from finswap.tables.table import RESULTS, Results, Table, check_rows, header_row

MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 5_000_000


class Workbook(Table):
    def __init__(
        self, name: str, data: bytes, column: str | None, sheet: str | None = None
    ) -> None:
        try:
            self._book = _load(name, data)
            self._sheet: Any = self._book[sheet] if sheet else self._book.active
            self._width = self._sheet.max_column
            used = [key[0] for key, cell in self._sheet._cells.items() if cell.value is not None]
        except RequestError:
            raise
        except Exception as error:  # zipfile, the XML parser and openpyxl each have their own
            cause = brief(error)
            raise RequestError(f"'{name}' is not a readable XLSX workbook ({cause}).") from None
        if (height := max(used, default=1)) * self._width > MAX_CELLS:
            raise RequestError(f"'{name}' is over the limit of {MAX_CELLS:,} cells on a sheet.")
        values = self._sheet.iter_rows(min_row=1, min_col=1, max_row=height, values_only=True)
        grid = [["" if value is None else str(value) for value in row] for row in values]
        self._top = header_row(grid, column)
        if self._top < 0:
            self._sheet.insert_rows(1)
            self._sheet.cell(1, 1, "input")
            self._top, grid = 0, [["input"], *grid]
        rows = dict(enumerate(grid[self._top + 1 :], self._top + 1))
        super().__init__(name, grid[self._top], rows)
        self.sheets = [one.title for one in self._book.worksheets if one._cells]
        self.sheet = self._sheet.title

    def save(self, path: Path, results: Results) -> None:
        places = self.result_places(self._width)
        for n, values in {self._top: RESULTS, **results}.items():
            for place, value in zip(places, values, strict=True):
                _put(self._sheet.cell(n + 1, place + 1), value)
        self._book.save(path)


def _put(cell: Any, value: object) -> None:
    cell.value = ILLEGAL_CHARACTERS_RE.sub("\ufffd", value) if isinstance(value, str) else value
    if cell.data_type == "f":  # openpyxl takes any text that starts with = for a formula
        cell.data_type = "s"


def _load(name: str, data: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise RequestError(f"'{name}' unpacks to more than the limit of 100 MB.")
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):
                check_rows(name, archive.read(part).count(b"</row>") - 50)
    book: Any = openpyxl.load_workbook(io.BytesIO(data))
    formulas = [c for sheet in book.worksheets for c in sheet._cells.values() if c.data_type == "f"]
    if formulas:  # each gives way to the value that it showed, or else to its own text
        shown = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
        for cell in formulas:
            value = shown[cell.parent.title][cell.coordinate].value
            _put(cell, str(getattr(cell.value, "text", cell.value)) if value is None else value)
    return book
