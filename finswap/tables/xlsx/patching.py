"""Writes a sheet's XML again with cells added. All else in it stays, byte for byte."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from xml.sax.saxutils import escape

from openpyxl.utils.cell import get_column_letter

from engine.core.courtesy import giving_way
from finswap.tables.xlsx.package import Package
from finswap.tables.xlsx.parsing import CHUNK_BYTES
from finswap.tables.xlsx.sheet import RowSpan, Sheet

MAX_CELL_CHARACTERS = 32_767
Cells = Mapping[int, str | float | None]  # by column
_ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")  # a hint of a row's width, which gets outdated
_STYLE = re.compile(rb"""[^>]*?(\ss=["']\d+["'])""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")
_DIMENSION = re.compile(rb"""(<(?:\w+:)?dimension\s+ref=["'])[^"']*""")
_ROW_REFERENCE = re.compile(
    rb"""(<(?:\w+:)?(?:row|c|mergeCell|hyperlink)(?=\s)[^<>]*?\s(?:r|ref)=["'])([^"']*)"""
)
_REFERS_TO_ROWS = re.compile(
    rb"""
    <(?:\w+:)?
    (?: f | definedName | conditionalFormatting | dataValidation | autoFilter | sortState | brk
      | drawing | legacyDrawing | tablePart | pivotCache | protectedRange
    ) [\s/>]
    | <(?:\w+:)? hyperlink \s [^<>]* location=  # a link to a cell
    | 1048576["']  # the last row, which has nowhere to go
    """,
    re.VERBOSE,
)


def rows_can_move(package: Package) -> bool:
    """Whether nothing but links and merged cells depends on where a row is."""
    for part in (package.main, *package.sheet_parts):
        overlap = b""
        for chunk in package.chunks(part):
            if _REFERS_TO_ROWS.search(overlap + chunk):
                return False
            overlap = chunk[-4000:]
    return True


def patched(sheet: Sheet, rows: Mapping[int, Cells], new_top: Cells | None) -> Iterator[bytes]:
    """The XML, in pieces. `new_top` becomes a first row, and moves all the others down."""
    xml = sheet.xml
    place = xml.index(b">", xml.index(b"sheetData")) + 1
    width = max(span.width for span in sheet.spans.values())
    width = max([width, *(max(cells) + 1 for cells in [*rows.values(), new_top] if cells)])
    height = sheet.last_row + (2 if new_top else 1)
    extent = f"A1:{get_column_letter(width)}{height}".encode()
    yield _DIMENSION.sub(rb"\g<1>" + extent, bytes(xml[:place]))
    if new_top:
        cells = b"".join(_cell(sheet.prefix, 0, n, new_top[n], b"") for n in sorted(new_top))
        yield f'<{sheet.prefix}row r="1">'.encode() + cells + f"</{sheet.prefix}row>".encode()
    for piece in _rest(sheet, rows, place):
        yield _ROW_REFERENCE.sub(_one_row_down, piece) if new_top else piece


def _rest(sheet: Sheet, rows: Mapping[int, Cells], place: int) -> Iterator[bytes]:
    for number in giving_way(sorted(rows)):
        span = sheet.spans[number]
        yield from _copied(sheet.xml, place, span.start)
        yield _row(sheet, number, span, rows[number])
        place = span.stop
    yield from _copied(sheet.xml, place, len(sheet.xml))


def _copied(xml: bytearray, start: int, stop: int) -> Iterator[bytes]:
    """In pieces that end where a tag begins."""
    while start < stop:
        end = xml.find(b"<", start + CHUNK_BYTES, stop)
        end = stop if end < 0 else end
        yield bytes(xml[start:end])
        start = end


def _row(sheet: Sheet, number: int, span: RowSpan, values: Cells) -> bytes:
    xml = sheet.xml
    first = bisect_left(span.columns, min(values))
    bounds: Sequence[int] = [*span.offsets[first:], span.stop]
    cells = {
        n: bytes(xml[a:b])
        for n, a, b in zip(span.columns[first:], bounds, bounds[1:], strict=False)
    }
    for column, value in values.items():
        old = cells.get(column, b"")
        if not _FORMULA.search(old):  # one that the user put among the results is theirs
            style = _STYLE.match(old)
            cells[column] = _cell(sheet.prefix, number, column, value, style[1] if style else b"")
    opening = _SPANS.sub(b"", xml[span.start : span.offsets[0]])
    return b"".join(
        [opening, xml[span.offsets[0] : bounds[0]], *map(cells.__getitem__, sorted(cells))]
    )


def _cell(prefix: str, row: int, column: int, value: str | float | None, style: bytes) -> bytes:
    """A text is stored as an inline string, which no spreadsheet runs."""
    opening = f'<{prefix}c r="{get_column_letter(column + 1)}{row + 1}"{style.decode()}'
    if value is None or value == "":
        return f"{opening}/>".encode()
    if not isinstance(value, str):
        return f"{opening}><{prefix}v>{value}</{prefix}v></{prefix}c>".encode()
    text = _LOOKS_ESCAPED.sub("_x005F_", _ILLEGAL.sub("\ufffd", value[:MAX_CELL_CHARACTERS]))
    text = escape(text).replace("\r", "&#13;")
    inner = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return f'{opening} t="inlineStr">{inner}</{prefix}c>'.encode("ascii", "xmlcharrefreplace")


def _one_row_down(found: re.Match[bytes]) -> bytes:
    return found[1] + re.sub(rb"\d+", lambda row: b"%d" % (int(row[0]) + 1), found[2])
