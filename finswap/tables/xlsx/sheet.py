"""Reads a worksheet: the text of its cells, and where each one lies in the XML."""

import re
from array import array
from dataclasses import dataclass, field
from string import digits

from openpyxl.utils.cell import column_index_from_string, range_boundaries

from engine.core.errors import RequestError
from finswap.tables.header import MAX_TITLE_ROWS
from finswap.tables.table import MAX_LINES, check_cells, check_rows, is_filled
from finswap.tables.xlsx.parsing import CHUNK_BYTES, Attributes, Reader
from finswap.tables.xlsx.values import Values

MAX_CHARACTERS = 50_000_000  # a text is stored once, however many cells repeat it
LAST_COLUMN = 16_384


@dataclass(slots=True)
class RowSpan:
    """Byte offsets into the XML. Each cell reaches to the next, and the last one to `stop`."""

    start: int
    stop: int = 0
    width: int = 0  # up to its last value or formula
    columns: "array[int]" = field(default_factory=lambda: array("H"))
    offsets: "array[int]" = field(default_factory=lambda: array("I"))


@dataclass(frozen=True, slots=True)
class Area:
    """Merged cells, or those that one formula fills."""

    ref: str
    first_row: int  # from 0
    last_row: int
    width: int  # from the sheet's left edge


class Sheet(Reader):
    def __init__(self, name: str, xml: bytearray, values: Values, only_rows: int = 0) -> None:
        """With `only_rows`, just so many are read, and the sheet's size is not checked."""
        super().__init__()
        self.xml = xml
        self.prefix = ""  # of the elements' namespace, with its colon
        self.rows: dict[int, list[str]] = {}  # those that are not blank, from 0
        self.spans: dict[int, RowSpan] = {}
        self.areas: list[Area] = []
        self.has_filter = False  # or an Excel table, which has one of its own
        self.hidden_columns: list[range] = []
        self.uncalculated = 0  # formulas that were saved without a value
        self._name, self._values, self._only_rows = name, values, only_rows
        self.last_row = -1  # the one being read, and in the end the last with a value or a formula
        self._column = -1
        self._cell: Attributes = {}
        self._has_formula = False
        self._texts: list[str] = []
        self._span = RowSpan(0)
        self._cells = self._characters = 0
        try:
            self._read()
        except _EnoughRowsError:
            self.xml = bytearray()
        del self.parser  # it refers back to this object, which would keep the XML in memory

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            ref, previous = attributes.get("r"), self._column
            column = column_index_from_string(ref.rstrip(digits)) - 1 if ref else previous + 1
            if not previous < column < LAST_COLUMN:
                raise ValueError(f"row {self.last_row + 1} has a cell out of place")
            self._column, self._cell, self._has_formula = column, attributes, False
            self._span.columns.append(column)
            self._span.offsets.append(self.parser.CurrentByteIndex)
        elif tag == "row" and self.open_tags[-1] == "sheetData":
            previous = self.last_row
            self.last_row = int(float(attributes["r"])) - 1 if "r" in attributes else previous + 1
            if not previous < self.last_row < MAX_LINES:
                raise ValueError(f"row {self.last_row + 1} is out of place")
            self._column, self._texts = -1, []
            self._span = RowSpan(self.parser.CurrentByteIndex)
        elif tag == "f" and self.open_tags[-1] == "c":
            self._has_formula = True
            if attributes.get("t") in ("array", "dataTable") and "ref" in attributes:
                self.areas.append(_area(attributes["ref"]))
        elif tag == "mergeCell":
            self.areas.append(_area(attributes["ref"]))
        elif tag in ("autoFilter", "tablePart"):
            self.has_filter = True
        elif tag == "col" and attributes.get("hidden") in ("1", "true"):
            self.hidden_columns.append(range(int(attributes["min"]) - 1, int(attributes["max"])))
        elif tag == "extLst" and self.open_tags[-1] == "row":
            self._span.stop = self.parser.CurrentByteIndex

    def end(self, tag: str) -> None:
        if tag == "c":
            kind = self._cell.get("t", "n")
            if stored := self.take_text():
                if gap := self._column - len(self._texts):
                    self._texts += [""] * gap
                self._texts.append(self._values.text(stored, kind, self._cell.get("s")))
            elif self._has_formula:
                self.uncalculated += kind != "str"
                self._span.width = self._column + 1
        elif tag == "row" and self.open_tags[-1] == "sheetData" and is_filled(self._texts):
            self._keep_row()

    def _keep_row(self) -> None:
        self._span.stop = self._span.stop or self.parser.CurrentByteIndex
        self._span.width = max(self._span.width, len(self._texts))
        self.rows[self.last_row], self.spans[self.last_row] = self._texts, self._span
        if len(self.rows) == self._only_rows:
            raise _EnoughRowsError
        if self._only_rows:
            return
        self._cells += len(self._texts)
        self._characters += sum(map(len, self._texts))
        check_rows(self._name, len(self.rows) - MAX_TITLE_ROWS)
        check_cells(self._name, self._cells)
        if self._characters > MAX_CHARACTERS:
            limit = f"{MAX_CHARACTERS:,} characters"
            raise RequestError(f"'{self._name}' is over the limit of {limit} on a sheet.")

    def _read(self) -> None:
        """The rows below the last value are skipped. A million of them may have a style."""
        xml = self.xml
        first, last = xml.find(b"sheetData"), xml.rfind(b"sheetData")
        if first < 0:
            raise ValueError("a sheet has no list of rows")
        self.prefix = xml[xml.rfind(b"<", 0, first) + 1 : first].decode()
        stop = xml.rfind(b"<", 0, last)
        last_value = max(xml.rfind(tag, first, stop) for tag in (b"v>", b"is>", b"f>"))
        if last_value < 0:
            return
        row_end = re.compile(rb"row\s*>").search(xml, last_value, stop)
        cut = row_end.end() if row_end else stop
        if not self._only_rows:  # counting tags refuses a huge sheet in a tenth of a second
            filled = (xml.count(b"v>", first, cut) + xml.count(b"is>", first, cut)) // 2
            check_cells(self._name, max(filled, xml.count(b"/>", first, cut)))
        for start, end in ((0, cut), (stop, len(xml))):
            for place in range(start, end, CHUNK_BYTES):
                self.parser.Parse(xml[place : min(place + CHUNK_BYTES, end)])
        self.parser.Parse(b"", True)


class _EnoughRowsError(Exception):
    """Stops the parser."""


def _area(ref: str) -> Area:
    _, first_row, last_column, last_row = range_boundaries(ref)
    return Area(ref, (first_row or 1) - 1, (last_row or MAX_LINES) - 1, last_column or LAST_COLUMN)
