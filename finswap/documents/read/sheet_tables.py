"""Finds the tables among rows of cells, where titles, notes and other tables stand around them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from finswap.documents.read.html_table import Written
from finswap.documents.read.sheet_cells import (
    LENGTH,
    PERIOD,
    YEAR,
    Line,
    begins_statement,
    is_amount,
    is_label,
)

MAX_SIDE_BY_SIDE = 12
_RULE = re.compile(r"[-=_—–]+")


class Part(NamedTuple):
    lines: Sequence[Line]
    is_table: bool = False
    heading_rows: int = 0

    @property
    def heading_cells(self) -> list[Written]:
        return [cell for line in self.lines[: self.heading_rows] for cell in line]


def split_tables(lines: Sequence[Line]) -> Iterator[Part]:
    """An empty line stands for a blank row."""
    for stack in _stacks(lines):
        yield from _split_stack(stack)


def _stacks(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Tables that stand side by side, one after the other."""
    cuts = _later_label_columns(lines)

    def crosses(line: Line) -> bool:
        return any(cell.start in cuts and is_amount(cell.text) for cell in line)

    blocks = [list(block) for _, block in groupby(lines, bool)]
    narrow: list[Line] = []
    for block in [*blocks, None]:
        if block and not any(map(crosses, block)):
            narrow += block
            continue
        for start, stop in zip([0, *cuts], [*cuts, float("inf")], strict=True):
            yield [[cell for cell in line if start <= cell.start < stop] for line in narrow]
        narrow = []
        if block:
            yield block


def _later_label_columns(lines: Sequence[Line]) -> list[int]:
    """Those where a row, having had a label and a figure, starts again with another of each."""
    labels = defaultdict(list)
    for line in lines:
        has_label = has_amount = False
        for cell, following in pairwise(line):
            if has_amount and is_label(cell.text) and is_amount(following.text):
                labels[cell.start].append(cell.text)
            has_amount = has_amount or (has_label and is_amount(cell.text))
            has_label = has_label or is_label(cell.text)
    varied = [at for at, texts in labels.items() if len(set(texts)) > max(1, 0.8 * len(texts))]
    return sorted(varied)[:MAX_SIDE_BY_SIDE]


def _split_stack(lines: Sequence[Line]) -> Iterator[Part]:
    table: list[Line] = []
    heading_rows = 0
    waiting: list[Line] = []  # the rows since the last row of figures
    years: set[str] = set()  # that headings have named
    for line in lines:
        if line and all(_RULE.fullmatch(cell.text) for cell in line):
            continue
        is_total = len(line) == 1 and bool(table) and line[0].start > 0 and is_amount(line[0].text)
        if not is_total and not _has_figures(line, years):
            waiting.append(line)
            years.update(YEAR.findall(" ".join(cell.text for cell in line[1:])))
            continue
        start, stop = _heading(waiting, line)
        is_new = stop > start and (_names_period(waiting[start:stop]) or [] in waiting[:start])
        is_new = is_new or begins_statement([cell.text for one in waiting for cell in one])
        if table and not is_new:
            table += [*filter(None, waiting), line]
        else:
            if table:
                yield Part(table, True, heading_rows)
            yield Part(waiting[:start])
            table = [*filter(None, waiting[start:]), line]
            heading_rows = sum(map(bool, waiting[start:stop]))
        waiting = []
    if table:
        yield Part(table, True, heading_rows)
    yield Part(waiting)


def _has_figures(line: Line, named_years: set[str]) -> bool:
    is_amounts = [is_amount(cell.text) for cell in line]
    if any(is_amounts[1:]):
        # A figure in the first column is an account's code, and a label must follow it.
        is_coded = line[0].start == 0 and is_amounts[0]
        return not is_coded or (False, True) in pairwise(is_amounts)
    # Under 2025 and 2024, `Rent | 2000 | 2000` has amounts and `Item | 2023 | 2022` has years.
    values = {cell.text for cell in line[1:] if not is_label(cell.text)}
    if not (named_years and values and is_label(line[0].text) and all(map(YEAR.fullmatch, values))):
        return False
    years = [int(year) for year in (*values, min(named_years), max(named_years))]
    return max(years) - min(years) > len(values) + len(named_years) + 1


def _heading(lines: Sequence[Line], first: Line) -> tuple[int, int]:
    """Where the column headings start and stop, among the rows above the `first` of figures."""
    label_column = next((cell.start for cell in first if is_label(cell.text)), first[0].start)
    figures_column = next(
        (cell.start for cell in first if cell.start > label_column), label_column + 1
    )

    def is_heading(number: int) -> bool:
        line = lines[number]
        if len(line) == 1:  # or else a title, which may be centred over the figures
            text = line[0].text
            heads = LENGTH.search(text) or PERIOD.fullmatch(text) or not is_label(text)
            is_over = line[0].start >= figures_column
            return is_over and bool(heads or (number and len(lines[number - 1]) > 1))
        return True

    filled = [number for number, line in enumerate(lines) if line]
    runs = [list(run) for heads, run in groupby(filled, is_heading) if heads]
    if not runs:
        is_section = bool(filled) and filled[-1] == len(lines) - 1 and len(filled) > 1
        start = len(lines) - (is_section and not re.search(r"\d|\(", lines[-1][0].text))
        return start, start
    dated = [run for run in runs if _names_period([lines[number] for number in run])]
    run = (dated or runs)[-1]
    top = 0
    while top < len(run) - 1 and _is_key_and_value(lines[run[top]], figures_column):
        top += 1
    return run[top], run[-1] + 1


def _is_key_and_value(line: Line, figures_column: int) -> bool:
    """Such as `Prepared by | A. Lee`, above the headings."""
    if len(line) != 2 or line[0].start >= figures_column or line[1].stop > line[1].start + 1:
        return False
    return not (LENGTH.search(line[1].text) or YEAR.fullmatch(line[1].text))


def _names_period(lines: Sequence[Line]) -> bool:
    return any(PERIOD.search(cell.text) for line in lines for cell in line if cell.start)
