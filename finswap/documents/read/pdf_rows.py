"""From a PDF table's lines to its rows: each figure in its column, and each label made whole."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median

from finswap.documents.cells import Cell, Row
from finswap.documents.read.pdf_columns import Column, nearest, with_words
from finswap.documents.read.pdf_glyphs import turned
from finswap.documents.read.pdf_heads import split_head
from finswap.documents.read.pdf_lines import Line, Phrase
from finswap.documents.read.pdf_spans import spans
from finswap.documents.read.pdf_tables import Table

LABEL_LINES = 8
_UNFINISHED = re.compile(  # such as `Net income attributable to`
    r"(?:[,;&/(-]|\b(?:and|or|of|to|for|from|in|on|at|by|with|the|before|net\ of|per))$",
    re.VERBOSE | re.IGNORECASE,
)
_RUNS_ON = re.compile(
    r"\(?[a-z](?![A-Z.)])|\(Notes? |\(?\$ ?\(?\d|\(\d[\d,.]* [a-z]"
)  # but not `iPhone` or `(a)`
_COUNT = re.compile(r"\d[\d,.]* (?:\w+ ){0,3}shares")  # which goes on from `$0.01 par value:`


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
    entries = [_entry(line, columns) for line in table.body if line.text.strip("$ ")]
    return Layout(head, _unwrapped(entries, columns[0].left), len(columns))


def as_row(entry: Entry) -> Row:
    line = next((line for line in entry.lines if line.figures), entry.lines[0])
    cells = [Cell(label_of(entry), 0)] if entry.label else []
    for phrase, columns in entry.cells:
        first, last = phrase.words[0], phrase.words[-1]
        box = turned((first.left, last.bottom, last.right, last.top), -line.page.turns)
        cell = Cell(phrase.text, columns.start + 1, len(columns), box)
        if cells and cell.column < cells[-1].column + cells[-1].span:
            cells[-1] = cells[-1]._replace(text=f"{cells[-1].text} {cell.text}")
        else:
            cells.append(cell)
    return Row(tuple(cells), line.page.number, round(entry.label[0].left) if entry.label else 0)


def label_of(entry: Entry) -> str:
    text = " ".join(phrase.text for phrase in entry.label)
    return re.sub(r"(?<=\w-) (?!and |or |to )", "", text) if len(entry.lines) > 1 else text


def _entry(line: Line, columns: Sequence[Column]) -> Entry:
    if not line.figures:
        return Entry([line], [phrase for phrase in line.phrases if phrase.text != "$"], [])
    edge = min(columns[0].left, line.figures[0].left)
    has_label = line.phrases[0] is not line.figures[0] and line.left < edge
    label = line.phrases[:1] + [p for p in line.phrases[1:] if p.right < edge] if has_label else []
    cells = []
    for phrase in line.phrases[len(label) :]:
        if phrase.text != "$":
            number = nearest(phrase, columns)
            cells.append((phrase, range(number, number + 1)))
    return Entry([line], label, cells)


def _unwrapped(entries: list[Entry], edge: float) -> list[Entry]:
    """Joins by the words first, which is surer, and then by the lines' lengths and spacing."""
    steps = [_step(a, b) for a, b in pairwise(entries) if a.cells and b.cells and b.label]
    row_step = median(steps) if steps else 0
    entries = _joined(entries, lambda row, entry, _: _is_centred(row, entry))
    entries = _joined(entries, lambda row, entry, _: _runs_on(row, entry))
    return _joined(entries, partial(_overflows, edge=edge, row_step=row_step))


def _joined(entries: list[Entry], wraps: Callable[[Entry, Entry, Entry], bool]) -> list[Entry]:
    rows = entries[:1]
    for entry, after in zip(entries[1:], entries[2:] + entries[-1:], strict=False):
        row = rows[-1]
        may_join = not (row.cells and entry.cells) and len(row.lines) < LABEL_LINES
        if (
            may_join
            and _step(row, entry) < 2.2 * entry.lines[0].height
            and wraps(row, entry, after)
        ):
            rows[-1] = Entry(
                row.lines + entry.lines, row.label + entry.label, row.cells + entry.cells
            )
        else:
            rows.append(entry)
    return rows


def _step(upper: Entry, lower: Entry) -> float:
    above, below = upper.lines[-1], lower.lines[0]
    return above.bottom - below.bottom if above.page is below.page else 1.5 * below.height


def _is_centred(row: Entry, entry: Entry) -> bool:
    """Figures may stand halfway between two lines of their label."""
    return _step(row, entry) < 0.75 * entry.lines[0].height


def _runs_on(row: Entry, entry: Entry) -> bool:
    if not row.label or row.label[-1].text.endswith(":"):
        return False
    end = row.label[-1].text
    if not entry.label:
        return _step(row, entry) < 1.7 * entry.lines[0].height  # figures a line below their label
    start = entry.label[0].text
    label = label_of(row)
    if label.count("(") > label.count(")") and start.count(")") > start.count("("):
        return True
    if _UNFINISHED.search(end[-12:]):
        return not row.cells or end[-1].isalpha() or not start[0].isupper()
    return bool(_RUNS_ON.match(start)) and not row.label[0].text[0].islower()


def _overflows(row: Entry, entry: Entry, after: Entry, edge: float, row_step: float) -> bool:
    """Whether `entry` has a line to itself only because `row` had no room for it."""
    if not (row.label and entry.label):
        return False
    end, start, height = row.label[-1], entry.label[0], entry.lines[0].height
    first_word = start.text.partition(" ")[0]
    needed = (len(first_word) + 1) * (start.right - start.left) / len(start.text)
    is_padded = row_step > 1.12 * height  # between rows, though not between a label's lines
    is_tight = _step(row, entry) < min(0.94 * row_step, 1.25 * height)
    if end.text.endswith(":"):
        return not row.cells and bool(_COUNT.match(start.text))
    if row.cells and start.text.endswith(":"):
        return False
    slack = 6 if is_padded else 3
    if end.right + needed < edge - slack * height or start.left < row.label[0].left - 1:
        return False
    if is_padded or row.cells:
        return is_tight
    if start.left > row.label[0].left + 1:  # a hanging line, unless it is the first of a section
        return after is entry or not after.label or abs(after.label[0].left - start.left) > 1
    return not first_word[0].isalpha()
