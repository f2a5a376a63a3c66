"""XLSX, with a page to each sheet, and CSV or TSV as one page."""

import csv
import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.worksheet._reader import WorkSheetParser

from engine.core.errors import RequestError
from finswap.documents.cells import Content
from finswap.documents.read.limits import check_size
from finswap.documents.read.office import office_file
from finswap.documents.read.sheet_cells import PERIOD, Line, is_footnote_mark, written
from finswap.documents.read.sheet_formats import shown_date, shown_number
from finswap.documents.read.writer import Writer
from finswap.tables.delimited import separator_of

MAX_CELLS = 200_000  # in a file. A workbook's rows count too, and its empty cells with a style
INDENT_POINTS = 9  # of one step of a cell's alignment
_CELL_TAG = re.compile(rb"<(?:\w+:)?(?:c|row|mergeCell)[ >/]")
_UNNAMED = re.compile(r"(?i)(?:sheet|tabelle|feuil|hoja|foglio|blad) ?\d*")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,15})?[Ee][+-][01]?\d")
_CUT_FIGURE = re.compile(r"\d,\d{3}\b")


def xlsx_content(name: str, data: bytes) -> Content:
    writer = Writer()
    with office_file(name, data, ".xlsx") as archive, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
        )
        sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        check_size(name, len(sheets))
        cells = characters = 0
        for sheet in sheets:
            cells += _CELL_TAG.subn(b"", archive.read(sheet._worksheet_path), MAX_CELLS + 1)[1]
            _check_cells(name, cells)
        for number, sheet in enumerate(sheets):
            lines = _sheet_lines(name, sheet, characters)
            characters += sum(len(cell.text) for line in lines for cell in line)
            if number:
                writer.break_page()
            has_title = any(lines) and not _UNNAMED.fullmatch(sheet.title)
            writer.sheet(sheet.title if has_title else "", lines)
    return writer.content()


def csv_content(name: str, text: str) -> Content:
    check_size(name, 1, len(text))
    if declared := re.match(r"sep=(.)\r?\n", text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = separator_of(_divided_lines(text), ";" if ";" in text else ",")
    lines: list[Line] = []
    cells = heading_width = 0
    for number, row in enumerate(_rows(name, text, separator), 1):
        line = list(
            filter(None, (written(_expanded(cell), column) for column, cell in enumerate(row)))
        )
        cells += len(line) or 1
        _check_cells(name, cells)
        if len(line) > 1 and any(PERIOD.fullmatch(cell.text) for cell in line[1:]):
            heading_width = max(heading_width, len(row) + bool(PERIOD.fullmatch(row[0].strip())))
        elif line and separator == "," and line[-1].stop > heading_width > 0:
            _check_commas(name, number, row)
        lines.append(line)
    writer = Writer()
    writer.sheet("", lines)
    return writer.content()


def _expanded(cell: str) -> str:
    """A spreadsheet may save 48210 as `4.821E+04`."""
    if not _EXPONENT.fullmatch(cell):
        return cell
    plain = f"{Decimal(cell.replace(',', '.')):f}"
    return plain.replace(".", ",") if "," in cell else plain


def _check_cells(name: str, count: int) -> None:
    if count > MAX_CELLS:
        raise RequestError(f"'{name}' is over the limit of {MAX_CELLS:,} cells. Split it.")


def _check_commas(name: str, number: int, row: Sequence[str]) -> None:
    if _CUT_FIGURE.search(",".join(cell for cell in row if "," not in cell)):
        raise RequestError(
            f"'{name}' has more cells than headings in row {number}. "
            "Put quotation marks around each figure that has a comma in it."
        )


def _divided_lines(text: str) -> str:
    """Titles and section names have no separator, and may be most of the first rows."""
    lines = text[:100_000].splitlines()
    return "\n".join(line for line in lines if re.search(r"[,;|\t]", line))


def _rows(name: str, text: str, separator: str) -> Iterator[list[str]]:
    # `Sales, "1,204"` has a space that would hide its quote mark. Elsewhere spaces are an indent.
    spaced = f'{separator} "' in text
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, skipinitialspace=spaced)
    start = 1
    for row in reader:
        if any(cell.count("\n") > 1 and cell.count(separator) > 2 for cell in row):
            raise RequestError(f"'{name}' has a misplaced quote mark in row {start}.")
        start = reader.line_num + 1
        yield row


def _sheet_lines(name: str, sheet: Any, characters: int) -> list[Line]:
    """By openpyxl's parser, since its sheets make a cell for every gap and every merged place."""
    book = sheet.parent
    rows = {}
    with sheet._get_source() as source:
        parser: Any = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, rich_text=True
        )
        for number, stored in parser.parse():
            line = []
            for cell in (ReadOnlyCell(sheet, **one) for one in stored if one["value"] is not None):
                text = _shown(cell)
                characters += len(text)  # a text is stored once, however many cells repeat it
                check_size(name, 1, characters)
                indent = INDENT_POINTS * (cell.alignment.indent or 0)
                line.append(written(text, cell.column - 1, 1, indent))
            rows[number] = list(filter(None, line))
    merged = parser.merged_cells.mergeCell if parser.merged_cells else []
    stops = {(area.min_row, area.min_col - 1): area.max_col for area in merged}
    lines: list[Line] = []
    for number, cells in rows.items():
        if lines and number - 1 not in rows:
            lines.append([])
        lines.append([c._replace(stop=stops.get((number, c.start), c.stop)) for c in cells])
    return lines


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date):
        return shown_date(value, cell.number_format)
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return shown_number(value, cell.number_format)
    if isinstance(value, CellRichText):
        return "".join(str(run) for run in value if not _is_raised_mark(run))
    return str(value)


def _is_raised_mark(run: str | TextBlock) -> bool:
    is_raised = isinstance(run, TextBlock) and run.font.vertAlign == "superscript"
    return is_raised and is_footnote_mark(str(run))
