"""An HTML filing's pages and tables. Nothing is fetched or run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from finswap.documents.cells import Content
from finswap.documents.read.html_flow import Flow, Mark, paginate
from finswap.documents.read.html_style import Look, look_of
from finswap.documents.read.html_table import Written, WrittenRow, WrittenTable
from finswap.documents.read.xbrl import Figure, Xbrl

_UNSEEN = {"script", "style", "head", "title", "template", "svg", "ix:header", "ix:hidden"}
_BLOCKS = set(
    "p div h1 h2 h3 h4 h5 h6 li ul ol dl dd dt table caption section article blockquote pre hr "
    "center tr td th".split()
)
_NESTED_TABLES = 8  # those nested deeper are read as text, which keeps the cost linear
_SPACE_POINTS = 2.5
_SPACES = re.compile(r"[ \t\r\n\f]+")
_MARK = re.compile(r"(?:[(\[]?(?:\d{1,3}|[a-z]|[*†‡§]{1,3})[)\]]?,? ?){1,4}(?<![a-z]{2})")
_MARK_PARTS, _MARK_CHARACTERS = 6, 40


class _Element(NamedTuple):
    tag: str
    attributes: Mapping[str, str]
    look: Look
    at: int  # where its text starts in the flow
    hides: bool
    tagged: bool

    @property
    def is_raised(self) -> bool:
        return self.tag == "sup" or (self.look.raised and self.tag not in _BLOCKS)


@dataclass
class _OpenTable:
    at: int
    written: WrittenTable = field(default_factory=WrittenTable)
    is_layout: bool = False  # it holds another table
    # Of the open cell:
    cell: _Element | None = None
    raised_at: int | None = None  # where raised text began, until its element ends
    indent_points: float = 0
    has_text: bool = False
    figures: list[Figure] = field(default_factory=list)


class _Reader:
    """A target for lxml's parser, which closes the tags that the page left open."""

    def __init__(self) -> None:
        self._flow: Flow = []
        self._open: list[_Element] = []
        self._tables: list[_OpenTable] = []
        self._xbrl = Xbrl()
        self._unseen = self._pre = self._table_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        look = look_of(attributes.get("style", "") if attributes else "")
        hides = tag in _UNSEEN or look.hidden or "hidden" in attributes
        hides |= look.invisible and tag not in _BLOCKS
        tagged = ":" in tag and self._xbrl.start(tag, attributes)
        self._unseen += hides
        if look.inline and tag in ("div", "p"):
            tag = "span"
        element = _Element(tag, attributes, look, len(self._flow), hides, tagged)
        self._open.append(element)
        if not self._unseen:
            self._begin(element)

    def end(self, _: str) -> None:
        element = self._open.pop()
        figure = self._xbrl.end(element.tag, element.attributes) if element.tagged else None
        if self._unseen:
            self._unseen -= element.hides
            return
        if figure and self._tables:
            self._tables[-1].figures.append(figure)
        if element.tag in _BLOCKS:
            self._end_block(element)
        elif element.tag == "br":
            self._flow.append("\n")
        elif element.is_raised:
            self._end_raised(element.at)
        if element.look.breaks_after:
            self._break_page()

    def data(self, text: str) -> None:
        self._xbrl.data(text)
        if not self._unseen:
            self._flow.append(text if self._pre else _SPACES.sub(" ", text))
            if self._tables and not text.isspace():
                self._tables[-1].has_text = True

    def close(self) -> Content:
        return paginate(self._flow, self._xbrl)

    def _begin(self, element: _Element) -> None:
        tag, look = element.tag, element.look
        if tag in ("tr", "td", "th"):  # the parser leaves a cell open around an unclosed element
            self._end_cell()
        if look.breaks_before:
            self._break_page()
        if tag in _BLOCKS:
            self._flow.append("\n\n")
        self._pre += tag == "pre"
        self._table_depth += tag == "table"
        if self._table_depth > _NESTED_TABLES:
            return
        if tag == "table":
            self._tables.append(_OpenTable(len(self._flow)))
        elif self._tables:
            table = self._tables[-1]
            if tag == "tr":
                table.written.rows.append(WrittenRow())
            elif tag in ("td", "th"):
                table.cell, table.raised_at = element, None
                table.indent_points, table.has_text, table.figures = 0, False, []
            elif element.is_raised:
                table.raised_at = element.at
            if not table.has_text:
                table.indent_points += look.indent_points

    def _break_page(self) -> None:
        self._flow.append("\f")
        if self._tables:
            self._tables[-1].written.break_page()

    def _end_block(self, element: _Element) -> None:
        if self._tables and self._table_depth <= _NESTED_TABLES:
            if element.tag in ("td", "th"):
                self._end_cell()
            elif element.tag == "caption":
                self._tables[-1].at = len(self._flow)  # its text stays, above the table
            elif element.tag == "table":
                self._end_table()
        self._pre -= element.tag == "pre"
        self._table_depth -= element.tag == "table"
        self._flow.append("\n\n")

    def _end_raised(self, at: int) -> None:
        if self._tables:
            self._tables[-1].raised_at = None
        if len(self._flow) - at > _MARK_PARTS:
            return
        parts = (part if isinstance(part, str) else "table" for part in self._flow[at:])
        text = "".join(part[:_MARK_CHARACTERS] for part in parts).strip()
        if _MARK.fullmatch(text):
            self._flow[at:] = [Mark(f" ({text})" if text[0].isdigit() else f" {text}")]

    def _end_cell(self) -> None:
        table = self._tables[-1] if self._tables else None
        if not table or not table.cell or self._table_depth > _NESTED_TABLES:
            return
        if table.raised_at is not None:
            self._end_raised(table.raised_at)
        element, attributes = table.cell, table.cell.attributes
        table.cell = None
        start, stop = table.written.place(
            attributes.get("colspan", ""), attributes.get("rowspan", "")
        )
        if table.is_layout or not table.has_text:
            return
        parts = [part for part in self._flow[element.at :] if isinstance(part, str)]
        text = "".join(part for part in parts if not isinstance(part, Mark)).replace("\u200b", "")
        spaces = text[: len(text) - len(text.lstrip())].rpartition("\n")[2]
        indent = table.indent_points + _SPACE_POINTS * len(spaces.replace(" ", ""))
        figure = table.figures[0] if len({each.text for each in table.figures}) == 1 else None
        marked = " ".join("".join(parts).replace("\u200b", "").split())
        if marked:
            cell = Written(" ".join(text.split()), marked, start, stop, indent, figure)
            table.written.rows[-1].cells.append(cell)

    def _end_table(self) -> None:
        table = self._tables.pop()
        rows = table.written.rows
        is_grid = sum(len(row.cells) > 1 for row in rows) > 1
        if self._tables:
            self._tables[-1].has_text = True
            self._tables[-1].is_layout |= is_grid or table.is_layout
            if not is_grid:  # it only arranges the text of a cell
                return
        if not table.is_layout and any(row.cells for row in rows):
            self._flow[table.at :] = [table.written]


def html_content(text: str) -> Content:
    if not text.strip():
        return Content([])
    parser = etree.HTMLParser(target=_Reader(), no_network=True, huge_tree=True, encoding="utf-8")
    content: Content = etree.fromstring(text.encode(), parser)
    return content


def html_pages(text: str) -> list[str]:
    return list(html_content(text).pages)
