"""From a PDF table's lines to its rows: each figure in its column, and each label made whole."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from finswap.documents.cells import Cell, Row
from finswap.documents.read.pdf_columns import Column, nearest, spans, with_words
from finswap.documents.read.pdf_glyphs import turned
from finswap.documents.read.pdf_lines import Line, Phrase
from finswap.documents.read.pdf_tables import Table, split_head

LABEL_LINES = 6
_UNFINISHED = re.compile(  # such as `Net income attributable to`
    r"(?:[,;&/(–—-]|\b(?:and|or|of|to|for|from|in|on|at|by|with|the|before|net\ of|per))$",
    re.VERBOSE | re.IGNORECASE,
)
_RUNS_ON = re.compile(r"\(?[a-z](?![A-Z.)])|\(Notes? |\$ ?\d")  # but not `iPhone` or `(a)`


@dataclass
class Entry:
    """A row as it is printed, on one line or several."""

    lines: list[Line]
    label: list[Phrase]
    cells: list[tuple[Phrase, range]]  # with the columns that each is in, from 0


@dataclass
class Layout:
    head: list[Entry]
    body: list[Entry]
    width: int  # how many columns there are besides the labels'


def lay_out_table(table: Table) -> Layout:
    columns = with_words(table.columns, [line for line in table.body if line.figures])
    parts = [split_head(line, columns) for line in table.head]
    covered = spans([headings for _, headings in parts], columns)
    head = [
        Entry([line], label, list(zip(headings, ranges, strict=True)))
        for line, (label, headings), ranges in zip(table.head, parts, covered, strict=True)
    ]
    entries = [_entry(line, columns) for line in table.body]
    return Layout(head, list(_unwrapped(entries, columns[0].left)), len(columns))


def as_row(entry: Entry) -> Row:
    line = next((line for line in entry.lines if line.figures), entry.lines[0])
    cells = [Cell(label_of(entry), 0)] if entry.label else []
    for phrase, columns in entry.cells:
        first, last = phrase.words[0], phrase.words[-1]
        box = turned((first.left, last.bottom, last.right, last.top), -line.page.turns)
        cell = Cell(phrase.text, columns.start + 1, len(columns), box)
        if cells and cells[-1].column == cell.column:
            cell = cell._replace(text=f"{cells.pop().text} {cell.text}")
        cells.append(cell)
    return Row(tuple(cells), line.page.number, round(entry.label[0].left) if entry.label else 0)


def label_of(entry: Entry) -> str:
    text = " ".join(phrase.text for phrase in entry.label)
    return re.sub(r"(?<=\w-) (?!and |or |to )", "", text) if len(entry.lines) > 1 else text


def _entry(line: Line, columns: Sequence[Column]) -> Entry:
    if not line.figures:
        return Entry([line], [phrase for phrase in line.phrases if phrase.text != "$"], [])
    edge = min(columns[0].left, line.figures[0].left)
    label = [
        phrase for phrase in line.phrases if phrase.left < edge and _is_label(phrase, line, edge)
    ]
    cells = []
    for phrase in line.phrases[len(label) :]:
        if phrase.text != "$":
            number = nearest(phrase, columns)
            cells.append((phrase, range(number, number + 1)))
    return Entry([line], label, cells)


def _is_label(phrase: Phrase, line: Line, edge: float) -> bool:
    return phrase is line.phrases[0] or phrase.right < edge


def _unwrapped(entries: list[Entry], edge: float) -> Iterator[Entry]:
    steps = [_step(a, b) for a, b in pairwise(entries) if b.cells and a.cells and b.label]
    row_step = median(steps) if steps else 0
    row = entries[0]
    for above, entry, after in zip(entries, entries[1:], [*entries[2:], None], strict=False):
        may_join = not (row.cells and entry.cells) and len(row.lines) < LABEL_LINES
        if may_join and _wraps(row, above, entry, after, edge, row_step):
            row = Entry(row.lines + entry.lines, row.label + entry.label, row.cells + entry.cells)
        else:
            yield row
            row = entry
    yield row


def _step(upper: Entry, lower: Entry) -> float:
    return abs(upper.lines[0].bottom - lower.lines[0].bottom)


def _wraps(
    row: Entry, above: Entry, entry: Entry, after: Entry | None, edge: float, row_step: float
) -> bool:
    """Whether `entry` is more of `row`, whose last line is `above`."""
    height, step = entry.lines[0].height, _step(above, entry)
    is_overleaf = above.lines[0].page is not entry.lines[0].page
    if not (above.label and entry.label):
        # Figures may be centred beside two lines of label, or stand on a line below it.
        if entry.label or not row.label:
            return step < 0.8 * height
        return step < 0.8 * height or (step < 1.6 * height and not row.label[-1].text.endswith(":"))
    end, start = above.label[-1], entry.label[0]
    if step > 1.7 * height and not is_overleaf:
        return False
    if end.text.endswith(":"):
        return not row.cells and start.text[0].isdigit() and step < 0.93 * row_step
    if _UNFINISHED.search(end.text[-12:]) and not end.text.endswith(("—", "–")):
        return not row.cells or end.text[-1].isalpha() or not start.text[0].isupper()
    if _RUNS_ON.match(start.text) and not row.label[0].text[0].islower():
        return True
    first_word = start.words[0]
    is_full = end.right + height + first_word.right - first_word.left > edge - 3 * height
    if not is_full or is_overleaf or start.left < above.label[0].left - 1:
        return False
    if row_step > 1.2 * height or row.cells:  # rows are padded, and the lines of a label are not
        return step < 0.93 * row_step
    is_indented = start.left > above.label[0].left + 1
    has_sibling = bool(after and after.label and abs(after.label[0].left - start.left) < 1)
    return not (has_sibling and is_indented) and (is_indented or not start.text[0].isalpha())
