"""A source's text as HTML, with some of it marked. Lines with bars in them are set as a table."""

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby

Span = tuple[int, int]
_LINE, _CELL = re.compile(r"[^\n]+"), re.compile(r"(?:^|(?<=\|))[^|]*")
_BLANK_LINES = re.compile(r"\n\s+\n")
_RULE = re.compile(r"[-:| ]*-{3}[-:| ]*")  # under a Markdown table's headings


def text_html(text: str, marks: Sequence[Span] = ()) -> str:
    source, html = _Source(text, marks), ""
    lines = [line for line in _LINE.finditer(text) if line[0].strip()]
    for is_table, group in groupby(lines, lambda line: "|" in line[0]):
        run = [line.span() for line in group if not (is_table and _RULE.fullmatch(line[0]))]
        if is_table:
            html += _table(source, run)
        else:
            words = _BLANK_LINES.sub("\n\n", source.html((run[0][0], run[-1][1])))
            html += f'<div class="plain">{words}</div>'
    return html


def scrolling(table: str, name: str) -> str:
    """A table that is too wide scrolls sideways, by the keyboard too."""
    return f'<div class="wide" tabindex="0" role="group" aria-label="{escape(name)}">{table}</div>'


class _Source:
    def __init__(self, text: str, marks: Sequence[Span]) -> None:
        self.text = text
        self._marked = bytearray(len(text))  # 1 for each character that is marked
        at = 0
        for start, end in sorted(marks):
            start, end = max(start, at), min(end, len(text))
            if start < end:
                self._marked[start:end], at = b"\1" * (end - start), end

    def html(self, span: Span) -> str:
        start, html = span[0], ""
        for run in re.finditer(rb"\0+|(\x01+)", self._marked[slice(*span)]):
            words = escape(self.text[start + run.start() : start + run.end()])
            html += f"<mark>{words}</mark>" if run[1] else words
        return html

    def cells(self, line: Span) -> list[Span]:
        """Each without the spaces around it."""
        found = _CELL.finditer(self.text[slice(*line)])
        starts = ((line[0] + cell.end() - len(cell[0].lstrip()), cell[0]) for cell in found)
        return [(start, start + len(cell.strip())) for start, cell in starts]


def _table(source: _Source, lines: Sequence[Span]) -> str:
    rows = [source.cells(line) for line in lines]
    width = max(map(len, rows), default=0)
    body = "".join(f"<tr>{_cells(source, row, width)}</tr>" for row in rows)
    return scrolling(f'<table class="rows">{body}</table>', "Table") if rows else ""


def _cells(source: _Source, row: Sequence[Span], width: int) -> str:
    """A line with fewer cells than the rest stays whole, as its columns are not known."""
    cells = [*map(source.html, row)]
    if len(row) == width:
        return "".join(f"<td>{cell}</td>" for cell in cells)
    line = " | ".join(cells).strip("| ")
    if cells[0]:
        return f'<td colspan="{width}" class="whole">{line}</td>'
    return f'<td></td><td colspan="{width - 1}" class="over">{line}</td>'
