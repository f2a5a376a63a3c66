"""Cuts an HTML filing's run of text and tables into pages, and makes a grid of each table."""

from collections import deque

from finswap.documents.cells import Cell, Content, Grid, Row
from finswap.documents.read.html_table import Written, WrittenTable, aligned, is_figure, line_of
from finswap.documents.read.xbrl import Xbrl

_LINES_ABOVE = 8

Flow = list[str | WrittenTable]  # a form feed in the text is a page break


class Mark(str):
    """A footnote's mark, which must not join the figure before it."""


class _Pages:
    def __init__(self) -> None:
        self.pages: list[list[str]] = []
        self.above: deque[str] = deque(maxlen=_LINES_ABOVE)
        self._is_open = False

    def write(self, text: str) -> None:
        for number, part in enumerate(text.split("\f")):
            if number:
                self._is_open = False
            # One break is often marked twice: after the page that ends, and before the next.
            if not self._is_open and part.strip():
                self.pages.append([])
                self._is_open = True
            if self._is_open:
                self.pages[-1].append(part)

    def write_prose(self, text: str) -> None:
        self.write(text)
        lines = (" ".join(line.split()) for line in text.replace("\f", "\n").split("\n") if line)
        self.above.extend(filter(None, lines))


def paginate(flow: Flow, xbrl: Xbrl) -> Content:
    pages = _Pages()
    grids: list[Grid] = []
    prose: list[str] = []
    for item in flow:
        if isinstance(item, str):
            prose.append(item)
            continue
        pages.write_prose("".join(prose))
        prose.clear()
        if grid := _write_table(item, pages, xbrl):
            grids.append(grid)
    pages.write_prose("".join(prose))
    return Content(["".join(page) for page in pages.pages], grids, xbrl.cover)


def _write_table(table: WrittenTable, pages: _Pages, xbrl: Xbrl) -> Grid | None:
    """A table without figures may hold a title, so its rows count as text above the next."""
    seen = aligned(table.rows)
    columns = max(cell.stop for cells in seen for cell in cells)
    has_figures = any(cell.start and is_figure(cell.text) for cells in seen for cell in cells)
    titles = _title_rows(seen, columns) if has_figures else len(seen)
    rows = []
    for number, cells in enumerate(seen):
        if number in table.page_starts:
            pages.write("\f")
        if cells and number < titles:
            pages.write_prose(line_of(cells, columns) + "\n")
        elif cells:
            pages.write(line_of(cells, columns) + "\n")
            if kept := tuple(_cell(cell, xbrl) for cell in cells if cell.text):
                rows.append(Row(kept, len(pages.pages), cells[0].indent_points))
    if len(seen) in table.page_starts:
        pages.write("\f")
    if not has_figures:
        return None
    grid = Grid(rows, tuple(pages.above))
    pages.above.clear()
    return grid


def _title_rows(rows: list[list[Written]], columns: int) -> int:
    """How many run across the whole table, above its column headings."""
    for number, cells in enumerate(rows):
        if cells and (cells[0].start, cells[0].stop) != (0, columns):
            texts = (cell.text for cell in cells if cell.text.strip("£$€'’") != "000")
            is_heading = cells[-1].start and not any(map(is_figure, texts))
            return number if is_heading else 0
    return 0


def _cell(cell: Written, xbrl: Xbrl) -> Cell:
    tag = xbrl.tag_of(cell.figure) if cell.figure else None
    return Cell(cell.text, cell.start, cell.stop - cell.start, tag=tag)
