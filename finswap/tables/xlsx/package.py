"""An XLSX file as the ZIP archive that it is: its parts, and the sheets among them."""

import io
import posixpath
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from engine.core.errors import RequestError
from finswap.tables.foreign import refuse_archive
from finswap.tables.xlsx.parsing import CHUNK_BYTES, elements

MAX_UNPACKED_BYTES = 100_000_000
MAX_PARTS = 10_000
_SUFFIXES = {  # Excel opens a file only under the suffix of its content type
    "sheet.main+xml": ".xlsx",
    "sheet.macroEnabled.main+xml": ".xlsm",
    "template.main+xml": ".xltx",
    "template.macroEnabled.main+xml": ".xltm",
}


@dataclass(frozen=True)
class Tab:
    """A worksheet, as the workbook lists it."""

    title: str
    part: str
    is_visible: bool
    is_open: bool


class Package:
    def __init__(self, name: str, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {part.filename.lower(): part for part in self._archive.infolist()}
        self._without: dict[str, bytes] = {}
        self.main, self.suffix = self._main_part(name)
        folder, file = posixpath.split(self.main)
        (links,) = elements(
            self.chunks(f"{folder}/_rels/{file}.rels"), "Relationships/Relationship"
        )
        kinds = {link["Id"]: link["Type"].rpartition("/")[2] for link in links}
        targets = {link["Id"]: posixpath.join(folder, unquote(link["Target"])) for link in links}
        self.linked = {kinds[key]: targets[key] for key in kinds}  # the part of each kind
        wanted = "sheets/sheet", "bookViews/workbookView", "workbook/workbookPr"
        sheets, views, properties = elements(self.chunks(self.main), *wanted)
        self.counts_from_1904 = any(one.get("date1904") in ("1", "true") for one in properties)
        self.sheet_parts = [targets[sheet["id"]] for sheet in sheets if sheet.get("id")]
        opened = int(views[0].get("activeTab", 0)) if views else 0
        self.tabs = [
            Tab(
                one["name"],
                targets[one["id"]],
                one.get("state", "visible") == "visible",
                n == opened,
            )
            for n, one in enumerate(sheets)
            if kinds.get(one.get("id", "")) == "worksheet"
        ]
        if len(set(map(self._info, self.sheet_parts))) < len(self.sheet_parts):
            raise ValueError("two sheets are stored in one part")

    def chunks(self, part: str) -> Iterator[bytes]:
        with self._archive.open(self._info(part)) as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    def read(self, part: str) -> bytearray:
        data = bytearray()
        for chunk in self.chunks(part):
            data += chunk
        return data

    def save(self, path: Path, part: str, pieces: Iterable[bytes]) -> None:
        """A copy, in which `part` is made of `pieces`."""
        if part not in self._without:  # a run saves many times, and packs the other parts once
            self._without[part] = self._packed_without(part)
        path.write_bytes(self._without[part])
        with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            _write(archive, self._info(part).filename, pieces)

    def _packed_without(self, part: str) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for other in self._parts.values():
                if other is not self._info(part) and not other.is_dir():
                    _write(archive, other.filename, self.chunks(other.filename))
        return packed.getvalue()

    def _info(self, part: str) -> zipfile.ZipInfo:
        key = part.lower()
        return self._parts.get(key) or self._parts[posixpath.normpath(key).lstrip("/")]

    def _main_part(self, name: str) -> tuple[str, str]:
        """Checks the archive, and returns the part that lists the sheets, and the right suffix."""
        parts = self._archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise RequestError(f"'{name}' unpacks to more than the limit of 100 MB.")
        if len(parts) > MAX_PARTS:
            raise RequestError(f"'{name}' is over the limit of {MAX_PARTS:,} parts.")
        if "[content_types].xml" not in self._parts:
            refuse_archive(name, self._archive.namelist())
        if any(part.compress_type > zipfile.ZIP_DEFLATED for part in parts):
            raise ValueError("it is packed by a method that spreadsheets do not use")
        for part in parts:  # damage has to show now, and not when the results are saved
            for _ in self.chunks(part.filename):
                pass
        types = elements(self.chunks("[Content_Types].xml"), "Types/Override", "Types/Default")
        for one in (*types[0], *types[1]):
            for ending, suffix in _SUFFIXES.items():
                kind = one["ContentType"]
                if kind.endswith(ending) and ("spreadsheetml" in kind or "ms-excel" in kind):
                    return one.get("PartName", "/xl/workbook.xml"), suffix
        refuse_archive(name, self._archive.namelist())


def _write(archive: zipfile.ZipFile, part: str, pieces: Iterable[bytes]) -> None:
    with archive.open(part, "w") as file:
        waiting = bytearray()
        for piece in pieces:
            waiting += piece
            if len(waiting) >= CHUNK_BYTES:
                file.write(waiting)
                waiting.clear()
        file.write(waiting)
