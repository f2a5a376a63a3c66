"""Tells a PDF table's headings from its labels, its title and the prose around it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finswap.documents.read.lines import TITLE
from finswap.documents.read.pdf_columns import Column, label_edge, under
from finswap.documents.read.pdf_lines import Line, Phrase, drop
from finswap.documents.read.pdf_margins import Margins
from finswap.documents.read.pdf_spans import PERIOD

HEADING_CHARACTERS = 70  # anything longer is prose, unless it is in brackets
OPENING_LINES = 20  # of headings and labels, before the first row of figures
TABLE_GAP, HEAD_GAP = 6.0, 3.2  # from one line down to the next, in heights of the font
INTERLEAVED = 0.8  # lines that are any closer are those of cells side by side
_NO_FIGURE = re.compile(r"\$|\*+|[xX]")  # in a figure's place


class Opening(NamedTuple):
    """The lines before a table's first row of figures."""

    above: list[Line]
    head: list[Line]
    labels: list[Line]


def opening(
    before: list[Line], body: list[Line], columns: list[Column], margins: Margins
) -> Opening:
    """Going up from the first row of figures, there are labels, then headings, then the title."""
    heads = _head_lines(before, body, columns, margins)
    if not heads:
        start = (
            len(before) - 1 if before and _leads_in(before[-1], body[0], columns) else len(before)
        )
        return Opening(before[:start], [], before[start:])
    top, bottom = heads[-1], heads[0]
    head = [before[n] for n in range(top, bottom + 1) if n in heads or not margins.holds(before[n])]
    labels = [line for line in before[bottom + 1 :] if not margins.holds(line)]
    return Opening(before[:top], head, labels)


def split_head(line: Line, columns: Sequence[Column]) -> tuple[list[Phrase], list[Phrase]]:
    """What stands over the labels, and what stands over the figures."""
    edge = label_edge(columns)
    count = sum(p.left < edge - min((p.right - p.left) / 4, 3 * line.height) for p in line.phrases)
    return line.phrases[:count], line.phrases[count:]


def are_labels(lines: Sequence[Line], columns: Sequence[Column]) -> bool:
    """Whether lines with no figures can be inside a table: they are not prose or new headings."""
    wide = [line for line in lines if line.left < columns[0].left and line.right > columns[-1].left]
    if len(wide) > 2 or any(line.text.endswith((".", "follows:", "following:")) for line in wide):
        return False
    headings = (phrase for line in lines for phrase in split_head(line, columns)[1])
    return sum(not _NO_FIGURE.fullmatch(phrase.text) for phrase in headings) < 2


def is_title(line: Line) -> bool:
    """Whether it names a statement."""
    text = line.phrases[0].text
    return len(text) < 120 and not text[0].islower() and bool(TITLE.search(text))


def _head_lines(
    before: list[Line], body: list[Line], columns: list[Column], margins: Margins
) -> list[int]:
    """Their places in `before`, from the lowest up."""
    middle = (min(line.left for line in body) + columns[-1].right) / 2
    heads: list[int] = []
    lower = body[0]
    for number in reversed(range(len(before))[-OPENING_LINES:]):
        line = before[number]
        labels, headings = split_head(line, columns)
        if margins.holds(line) and len(headings) < 2 and not (heads and PERIOD.search(line.text)):
            continue
        gap = drop(line, lower) if line.page is lower.page else 1
        if not 0 <= gap < (HEAD_GAP if heads else TABLE_GAP):
            break
        if heads and (heads[-1] - number > 3 or (labels and is_title(line))):
            break
        if any(len(p.text) > HEADING_CHARACTERS and p.text[0] != "(" for p in headings):
            break
        if heads and line.page is not lower.page and (heads[-1] > number + 1 or labels):
            break
        # A title is centred on the whole table, and so may well stand over the figures.
        is_centred = (
            len(line.phrases) == 1 and abs(line.left + line.right - 2 * middle) < 3 * line.height
        )
        is_stacked = (
            heads and gap < 1.2 and line.height < lower.height + 0.1 and _is_narrow(line, columns)
        )
        is_among_heads = heads and gap < INTERLEAVED
        if headings and (
            not is_centred or is_stacked or is_among_heads or PERIOD.search(line.text)
        ):
            heads.append(number)
        elif not are_labels([line], columns) or (heads and line.right > columns[0].right):
            break
        lower = line
    return heads


def _is_narrow(line: Line, columns: list[Column]) -> bool:
    return len(under(line.phrases[0], columns)) == 1 and line.right - line.left < 8 * line.height


def _leads_in(line: Line, first: Line, columns: list[Column]) -> bool:
    """Whether the line before a table with no headings is its own, as `Assets:` is."""
    is_label = line.text.endswith(":") and len(line.text) < 40
    is_beside = line.page is first.page and line.right < columns[0].left
    return is_beside and (is_label or first.text[0].islower())
