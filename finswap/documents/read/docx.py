"""A Word file's paragraphs and tables, in order. Its pages end where Word last broke them."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from finswap.documents.cells import Content
from finswap.documents.read.office import office_file
from finswap.documents.read.sheet_cells import Line, is_amount, is_footnote_mark, written
from finswap.documents.read.sheet_tables import split_tables
from finswap.documents.read.text import write_text
from finswap.documents.read.writer import Writer

TWIPS_PER_POINT = 20
_PARAGRAPH, _RUN, _TABLE, _ROW, _CELL = map(qn, ("w:p", "w:r", "w:tbl", "w:tr", "w:tc"))
_TEXT, _BREAK, _PAGE_END = qn("w:t"), qn("w:br"), qn("w:lastRenderedPageBreak")
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Content controls, links and tracked insertions only wrap their text. Deletions are not here.
_WRAPPERS = {
    qn(f"w:{tag}")
    for tag in "sdt sdtContent customXml smartTag hyperlink fldSimple ins moveTo".split()
}


def docx_content(name: str, data: bytes) -> Content:
    reader = _Reader()
    with office_file(name, data, ".docx"):
        reader.read(docx.Document(io.BytesIO(data)).element.body)
    return reader.content()


class _Reader:
    """It walks the XML, since python-docx's own cells cost the square of a table's size."""

    def __init__(self) -> None:
        self._writer = Writer()
        self._paragraphs: list[str] = []  # those not yet written, which tabs may make a table
        self._is_page_blank = True

    def read(self, container: Any) -> None:
        for block in _children(container, _PARAGRAPH, _TABLE):
            if block.tag == _TABLE:
                self._read_table(block)
                continue
            text = _text(block)
            if _is_on(block, "w:pPr/w:pageBreakBefore"):
                text = f"\f{text}"
            section = _find(block, "w:pPr/w:sectPr")
            if section is not None and _value(section, "w:type") != "continuous":
                text = f"{text}\f"
            for number, part in enumerate(text.split("\f")):
                if number:
                    self._break_page()
                if part.strip():
                    self._paragraphs.append(part)
                    self._is_page_blank = False

    def content(self) -> Content:
        self._flush()
        content = self._writer.content()
        return Content(content.pages[: -1 if self._is_page_blank else None], content.grids)

    def _flush(self) -> None:
        write_text(self._writer, "\n\n".join([*self._paragraphs, ""]))
        self._paragraphs.clear()

    def _break_page(self) -> None:
        """Word marks a break that was typed again where it took effect."""
        if not self._is_page_blank:
            self._flush()
            self._writer.break_page()
            self._is_page_blank = True

    def _read_table(self, table: Any) -> None:
        rows = [row for row in _children(table, _ROW) if _find(row, "w:trPr/w:del") is None]
        cells = [cell for row in rows for cell in _children(row, _CELL)]
        if any(cell.find(_TABLE) is not None for cell in cells):  # it only lays out the page
            for cell in cells:
                self.read(cell)
            return
        breaks = [next(row.iter(_PAGE_END), None) is not None for row in rows]
        if any(breaks[:1]):
            self._break_page()
        self._flush()
        lines = [line for row in rows for line in _lines(row)]
        for part in split_tables(lines):
            self._writer.write(part)
        self._writer.prose("")
        self._is_page_blank = False
        for _ in range(sum(breaks[1:])):  # a table stays whole, on the page where it starts
            self._writer.break_page()


def _children(element: Any, *tags: str) -> Iterator[Any]:
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag in _WRAPPERS:
            yield from _children(child, *tags)


def _find(element: Any, path: str) -> Any:
    for tag in path.split("/"):
        element = None if element is None else element.find(qn(tag))
    return element


def _value(element: Any, path: str, attribute: str = "w:val") -> str:
    found = _find(element, path)
    return "" if found is None else str(found.get(qn(attribute), ""))


def _is_on(element: Any, path: str) -> bool:
    return _find(element, path) is not None and _value(element, path) not in ("0", "false", "off")


def _count(element: Any, path: str, attribute: str = "w:val") -> int:
    value = _value(element, path, attribute)
    return int(value) if value.isdecimal() else 0


def _text(paragraph: Any) -> str:
    """With a form feed for a page break, and without hidden text or footnote marks."""
    texts = []
    for run in _children(paragraph, _RUN):
        text = "".join(map(_characters, run))
        is_raised = _value(run, "w:rPr/w:vertAlign") == "superscript"
        is_raised = is_raised or "Reference" in _value(run, "w:rPr/w:rStyle")
        if not _is_on(run, "w:rPr/w:vanish") and not (is_raised and _is_mark(text)):
            texts.append(text)
    return "".join(texts)


def _is_mark(raised: str) -> bool:
    """Word may cut `(1)` into three runs."""
    return is_footnote_mark(raised) or not raised.strip("()[], ")


def _characters(element: Any) -> str:
    if element.tag == _TEXT:
        return str(element.text or "")
    if element.tag == _BREAK:
        return "\f" if element.get(qn("w:type")) == "page" else "\n"
    return "\f" if element.tag == _PAGE_END else _CHARACTERS.get(element.tag, "")


def _lines(row: Any) -> Iterator[Line]:
    """One, unless each cell stacks the lines of several rows."""
    cells, column = [], _count(row, "w:trPr/w:gridBefore")
    for cell in _children(row, _CELL):
        paragraphs = list(_children(cell, _PARAGRAPH))
        span = _count(cell, "w:tcPr/w:gridSpan") or 1
        indent = _count(paragraphs[0], "w:pPr/w:ind", "w:left") if paragraphs else 0
        if text := "\n".join(map(_text, paragraphs)).replace("\f", "").rstrip():
            cells.append((text.split("\n"), column, span, indent / TWIPS_PER_POINT))
        column += span
    heights = {len(texts) for texts, *_ in cells}
    is_stack = len(cells) > 1 and len(heights) == 1 and sum(map(is_amount, cells[-1][0])) > 1
    for at in range(max(heights) if is_stack else 1):
        line = (
            written(texts[at] if is_stack else "\n".join(texts).lstrip("\n"), start, width, points)
            for texts, start, width, points in cells
        )
        yield list(filter(None, line))
