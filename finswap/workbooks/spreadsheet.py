"""Writes a new workbook, in which text stays text and each formula carries its value."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import ceil
from pathlib import Path
from typing import Literal
from uuid import uuid4

from lxml import etree
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils.cell import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.worksheet import Worksheet

from engine.core.courtesy import give_way
from engine.core.errors import RequestError
from finswap.tables.saved import remember_result
from finswap.tables.xlsx.patching import MAX_CELL_CHARACTERS

MAX_TITLE_CHARACTERS = 31
RED, AMBER, GREY = "F8CBAD", "FFE699", "EDEDED"
_BOLD, _LINK = Font("Calibri", 11, bold=True), Font("Calibri", 11, underline="single")
_USUAL_WIDTH, _LINE_POINTS, _MOST_LINES = 9, 15, 27
_NOT_IN_A_TITLE = re.compile(r"[\\/?*\[\]:'\0-\x1f\ud800-\U0010ffff]")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads `_x0041_` as `A`
_RESERVED_TITLE = "history"  # by Excel
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Cell:
    value: str | float | None = None  # text is never taken for a formula, a number or an error
    format: str | None = None  # of a number, as `number_formats.py` gives it
    formula: str | None = None  # without its `=`. `value` is then what it comes to
    bold: bool = False
    wrap: bool = False
    right: bool = False  # for text that stands in a column of numbers
    indent: int = 0
    ruled: bool = False  # with a line above, as a total has
    fill: str | None = None
    note: str | None = None  # shown when the pointer rests on it
    link: str | None = None  # a cell of this workbook, from `Sheet.place`


Entry = Cell | str | float | None


class Sheet:
    def __init__(self, worksheet: Worksheet, widths: Sequence[float]) -> None:
        self._worksheet, self.title = worksheet, worksheet.title
        self._widths = dict(enumerate(widths, 1))
        self.rows = 0
        self.computed: dict[str, str | float | None] = {}  # each formula's value, by its address

    def add_row(self, entries: Iterable[Entry] = ()) -> int:
        """Returns its number, from 1."""
        give_way()
        self.rows += 1
        cells = {n: _as_cell(entry) for n, entry in enumerate(entries, 1) if entry is not None}
        needed = (_lines(cell, self._widths.get(n, _USUAL_WIDTH)) for n, cell in cells.items())
        lines = max(needed, default=1)
        for column, cell in cells.items():
            self._put(column, cell, in_tall_row=lines > 1)
        if lines > 1:  # not every reader fits a row to its text
            self._worksheet.row_dimensions[self.rows].height = _LINE_POINTS * min(
                lines, _MOST_LINES
            )
        return self.rows

    def add_headings(self, entries: Iterable[Entry]) -> int:
        """A row that stays in view, with all above it, and is printed on every page."""
        cells = map(_as_cell, entries)
        row = self.add_row(replace(cell, bold=True, wrap=True, fill=GREY) for cell in cells)
        self._worksheet.freeze_panes = f"B{row + 1}"
        self._worksheet.print_title_rows = f"{row}:{row}"
        return row

    def place(self, row: int, column: int) -> str:
        """A cell as another sheet names it. Both count from 1."""
        return f"'{self.title}'!{address(row, column)}"

    def _put(self, column: int, cell: Cell, in_tall_row: bool) -> None:
        written = self._worksheet.cell(self.rows, column)
        if cell.formula:
            written.value = f"={cell.formula}"
            self.computed[written.coordinate] = cell.value
        elif isinstance(cell.value, str):
            written.value = _fitted(cell.value)
            written.data_type = "s"
            if cell.value.lstrip().startswith(_FORMULA_STARTS):
                written.quotePrefix = True  # or it would become a formula once it is edited
        else:
            written.value = cell.value
        if cell.format:
            written.number_format = cell.format
        if cell.bold or cell.link:
            written.font = _LINK if cell.link else _BOLD
        if in_tall_row or cell.wrap or cell.right or cell.indent:
            written.alignment = _alignment(cell.right, cell.wrap, cell.indent)
        if cell.ruled:
            written.border = Border(top=Side("thin"))
        if cell.fill:
            written.fill = PatternFill("solid", cell.fill)
        if cell.note:
            written.comment = Comment(_fitted(cell.note), "FinSwap", height=120, width=360)
        if cell.link:
            written.hyperlink = Hyperlink(written.coordinate, location=cell.link)


class Spreadsheet:
    def __init__(self) -> None:
        self._workbook = Workbook()
        self._workbook.remove(self._workbook.worksheets[0])
        self._workbook.properties.creator = "FinSwap"
        self._sheets: list[Sheet] = []

    def add_sheet(self, title: str, widths: Sequence[float] = (), hidden: bool = False) -> Sheet:
        """The title is mended if Excel would refuse it. Widths are in characters."""
        worksheet = self._workbook.create_sheet(self._free_title(title))
        for column, width in enumerate(widths, 1):
            worksheet.column_dimensions[get_column_letter(column)].width = width
        worksheet.sheet_state = "hidden" if hidden else "visible"
        worksheet.page_setup.orientation = "landscape"
        worksheet.sheet_properties.pageSetUpPr.fitToPage = True
        worksheet.page_setup.fitToHeight = 0
        worksheet.page_margins = PageMargins(0.4, 0.4, 0.5, 0.5)
        self._sheets.append(Sheet(worksheet, widths))
        return self._sheets[-1]

    def save(self, path: Path) -> Path:
        """It replaces `path` in one step, and the server will let it be downloaded."""
        self._workbook.save(bare := io.BytesIO())
        computed = {
            f"xl/worksheets/sheet{n}.xml": s.computed for n, s in enumerate(self._sheets, 1)
        }
        draft = path.with_name(f".finswap-{uuid4().hex}")
        try:
            with zipfile.ZipFile(bare) as old, zipfile.ZipFile(draft, "w") as new:
                for part in old.infolist():
                    xml, values = old.read(part), computed.get(part.filename)
                    new.writestr(part, _with_values(xml, values) if values else xml)
            remember_result(draft)
            return draft.replace(path)
        except OSError as error:
            advice = "Close it if it is open, or name another file."
            raise RequestError(f"'{path}' cannot be written: {error.strerror}. {advice}") from None
        finally:
            draft.unlink(missing_ok=True)

    def _free_title(self, wanted: str) -> str:
        stem = " ".join(_NOT_IN_A_TITLE.sub(" ", wanted).split()) or "Sheet"
        taken = {_RESERVED_TITLE, *(sheet.title.lower() for sheet in self._sheets)}
        title, count = stem[:MAX_TITLE_CHARACTERS].strip(), 1
        while title.lower() in taken:
            count += 1
            title = f"{stem[: MAX_TITLE_CHARACTERS - len(str(count)) - 1]} {count}"
        return title


def address(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def _as_cell(entry: Entry) -> Cell:
    return entry if isinstance(entry, Cell) else Cell(entry)


@cache
def _alignment(right: bool, wrap: bool, indent: int) -> Alignment:
    side: Literal["right", "left"] | None = "right" if right else "left" if indent else None
    return Alignment(side, "top", wrap_text=wrap, indent=indent)


def _lines(cell: Cell, width: float) -> int:
    """About how many its text takes, allowing for wide letters and for breaks between words."""
    if not (cell.wrap and isinstance(cell.value, str)):
        return 1
    room = max(0.9 * (width - 2 * cell.indent), 1)
    return sum(ceil(len(line) / room) or 1 for line in cell.value.split("\n"))


def _fitted(text: str) -> str:
    """Excel counts a character outside the basic plane as two."""
    legal = _NOT_IN_XML.sub("\ufffd", text[: MAX_CELL_CHARACTERS + 1])
    units = _LOOKS_ESCAPED.sub("_x005F_", legal).encode("utf-16-le")
    if len(units) <= 2 * MAX_CELL_CHARACTERS:
        return units.decode("utf-16-le")
    return units[: 2 * (MAX_CELL_CHARACTERS - 1)].decode("utf-16-le", "ignore") + "…"


def _with_values(xml: bytes, values: Mapping[str, str | float | None]) -> bytes:
    """openpyxl stores a formula alone, which a previewer or pandas would show as empty."""
    root = etree.fromstring(xml)
    for cell in root.iter("{*}c"):
        if (value := values.get(cell.get("r"))) is not None:
            cell.set("t", "str" if isinstance(value, str) else "n")
            cell.find("{*}v").text = _fitted(value) if isinstance(value, str) else repr(value)
    return bytes(etree.tostring(root, encoding="utf-8"))
