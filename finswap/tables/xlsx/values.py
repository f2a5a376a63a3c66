"""From what a cell stores to its text: shared strings, numbers and dates."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from finswap.tables.xlsx.package import Package
from finswap.tables.xlsx.parsing import Reader, elements


class _SharedStrings(Reader):
    """Reads only as far as it is asked, since most of the strings may be another sheet's."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        super().__init__()
        self._chunks = chunks
        self._texts: list[str] = []

    def end(self, tag: str) -> None:
        if tag == "si":
            self._texts.append(self.take_text())

    def text(self, index: int) -> str:
        while index >= len(self._texts):
            chunk = next(self._chunks, b"")
            self.parser.Parse(chunk, not chunk)
            if not chunk:
                break
        return self._texts[index]


class Values:
    def __init__(self, package: Package) -> None:
        self._package = package
        part = package.linked.get("sharedStrings")
        self._strings = _SharedStrings(package.chunks(part) if part else iter([]))
        self._epoch = MAC_EPOCH if package.counts_from_1904 else WINDOWS_EPOCH

    def text(self, stored: str, kind: str, style: str | None) -> str:
        """`kind` and `style` are the cell's attributes `t` and `s`."""
        if kind == "s":
            return self._strings.text(int(stored))
        if kind == "b":
            return str(stored.strip() in ("1", "true"))
        if kind != "n":
            return stored
        if style and style in self._date_styles:
            with suppress(ValueError, OverflowError):
                return str(from_excel(float(stored), self._epoch))
        if "." in stored and len(stored) > 15:
            with suppress(ValueError):
                return str(float(stored))  # 1.1 is stored as 1.1000000000000001
        return stored

    @cached_property
    def _date_styles(self) -> set[str]:
        if not (part := self._package.linked.get("styles")):
            return set()
        own, styles = elements(self._package.chunks(part), "numFmts/numFmt", "cellXfs/xf")
        formats = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        formats |= {one["numFmtId"]: one.get("formatCode", "")[:255] for one in own}
        dates = {number for number, code in formats.items() if is_date_format(code)}
        return {str(n) for n, style in enumerate(styles) if style.get("numFmtId") in dates}
