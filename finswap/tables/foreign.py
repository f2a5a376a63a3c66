"""Names a file that is no table, or a table in a format that is not read."""

import re
from collections.abc import Collection
from typing import NoReturn

from engine.core.errors import RequestError

FORMATS = "CSV, TSV, XLSX, JSON Lines or text"
_OLE = b"\xd0\xcf\x11\xe0"  # old Office files, and the wrapper of an encrypted new one
_OLE_STREAMS = {
    "EncryptedPackage": "protected by a password",
    "WordDocument": "a Word document (.doc)",
    "PowerPoint Document": "a PowerPoint presentation (.ppt)",
    "Workbook": "an old Excel workbook (.xls)",
}
_OLE_SUFFIXES = {".xls": _OLE_STREAMS["Workbook"], ".doc": _OLE_STREAMS["WordDocument"]}
_OPENINGS = {
    rb"\s*%PDF-": "a PDF",
    rb"\{\\rtf": "an RTF document",
    rb"(?i)\s*<(?:!doctype html|html|table)[\s>]": "a web page (HTML)",
    rb"\s*<\?xml\s": "an XML file",
    rb"\x1f\x8b": "a gzip archive",
    rb"PAR1\x15": "a Parquet file",
    rb"SQLite format 3\0": "an SQLite database",
    rb"(?s)PK.{28}mimetype.{0,60}opendocument\.spread": "an OpenDocument spreadsheet (.ods)",
    rb"(?s)PK.{28}mimetype.{0,60}opendocument\.text": "an OpenDocument text (.odt)",
}
_ARCHIVE_PARTS = {
    "word/": "a Word document (.docx)",
    "ppt/": "a PowerPoint presentation (.pptx)",
    "xl/workbook.bin": "a binary Excel workbook (.xlsb)",
    "Index/": "a Numbers or Pages file",
    "content.xml": "an OpenDocument file (.ods or .odt)",
}


def check_opening(name: str, data: bytes) -> None:
    """Refuses a file whose first bytes show it to be something else."""
    if data.startswith(_OLE):
        kinds = [kind for part, kind in _OLE_STREAMS.items() if part.encode("utf-16-le") in data]
        kinds += [kind for suffix, kind in _OLE_SUFFIXES.items() if name.lower().endswith(suffix)]
        _refuse(name, kinds[0] if kinds else "an old Office file (.xls or .doc)")
    opening = data[:1000].removeprefix(b"\xef\xbb\xbf")
    for pattern, kind in _OPENINGS.items():
        if re.match(pattern, opening):
            _refuse(name, kind)


def refuse_archive(name: str, parts: Collection[str]) -> NoReturn:
    """For a ZIP archive that holds no workbook."""
    for start, kind in _ARCHIVE_PARTS.items():
        if any(part.startswith(start) for part in parts):
            _refuse(name, kind)
    _refuse(name, "a ZIP archive")


def _refuse(name: str, kind: str) -> NoReturn:
    raise RequestError(
        f"'{name}' is {kind}, which a batch cannot read. Save the rows as {FORMATS}."
    )
