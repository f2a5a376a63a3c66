"""The facts of one table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finswap.documents.cells import Row
from finswap.documents.facts.amounts import Amounts
from finswap.documents.facts.blocks import Block
from finswap.documents.facts.draft import Draft
from finswap.documents.facts.fact import Fact, Period, Statement, Table
from finswap.documents.facts.fiscal import Calendar
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.outline import outline
from finswap.documents.facts.periods import Periods
from finswap.documents.facts.statements import looks_like
from finswap.documents.units import Units

_NOT_ACTUAL = re.compile(
    r"(?i)\b(?:guidance|outlook|pro[ -]?forma|(?:forecast|budget)(?!.*actual)"
    r"|(?<=we )expect|(?<=company )expects)\b"
)
_LINE_CHARACTERS = 2000
_EMPTY_CELLS = 20  # the most that are shown side by side


class Setting(NamedTuple):
    """What the document as a whole tells its tables."""

    calendar: Calendar
    usual_months: int | None  # of a column headed by a bare year. None in an interim report
    last_year: int | None  # in a periodic report, later years are those of payments to come


def table_facts(
    draft: Draft, number: int, statement: Statement | None, units: Units, setting: Setting
) -> Iterator[Fact]:
    first = draft.follows if draft.follows and not draft.title else draft
    kind = statement or looks_like(draft)
    for block in draft.blocks:
        captions = first.captions[: len(first.captions) - len(first.blocks[0].corner)]
        heading = "\n".join([*captions, *map(_printed, block.header)])
        title = first.title
        if block is not draft.blocks[0] and block.corner != draft.blocks[0].corner:
            title = " ".join([title, *block.corner])
        table = Table(number, title, statement, heading)
        periods = Periods(block, captions, kind, setting.calendar, setting.usual_months)
        yield from _block_facts(block, table, periods, units, setting)


def _block_facts(
    block: Block, table: Table, periods: Periods, units: Units, setting: Setting
) -> Iterator[Fact]:
    amounts = Amounts(block, units)
    translated = _translated(block)
    said = None if table.statement else _NOT_ACTUAL.search(table.title)
    not_actual = said[0] if said else ""
    for line, headings in outline(block.lines):
        amounts.begin(line, headings)
        runs_down = periods.runs_down(line)
        printed, facts = _printed(line.row), []
        for figure in line.figures:
            cell, column = figure.cell, block.columns[figure.cell.column]
            period: Period | None
            if cell.tag:
                period = setting.calendar.of_tag(cell.tag)
            else:
                period = periods.of(line, headings, column, runs_down)
            amount = amounts.of(figure, column)
            if not period or not amount:
                continue
            if setting.last_year and period.year > setting.last_year and not cell.tag:
                continue
            label, name = line.label, column.name or translated.get(cell.column) or not_actual
            if runs_down and read_when(label)[0].year in (None, period.year):
                label, name = column.name or column.text, not_actual
            fact = Fact(
                label, period, amount.value, amount.scale, amount.unit, table,
                line.row.page, line.place, printed, headings, name, cell.box, cell.tag,
            )  # fmt: skip
            facts.append(fact)
        yield from _unambiguous(facts)


def _translated(block: Block) -> dict[int, str]:
    """The currency of each column that repeats another for the reader's convenience."""
    currencies = {at: c.units.currency for at, c in block.columns.items() if c.units.currency}
    own = next(iter(currencies.values()), None)
    return {at: currency for at, currency in currencies.items() if currency != own}


def _unambiguous(facts: Sequence[Fact]) -> Sequence[Fact]:
    """Two figures in a row that seem to mean the same show that a heading was missed."""
    keys = [(fact.label, fact.period, fact.column, fact.unit) for fact in facts]
    if len(set(keys)) == len(keys):
        return facts
    values = Counter(key for key, _ in {(k, f.value) for k, f in zip(keys, facts, strict=True)})
    return [fact for key, fact in zip(keys, facts, strict=True) if fact.tag or values[key] == 1]


def _printed(row: Row) -> str:
    texts, column = [], 0
    for cell in row.cells:
        texts += [""] * min(cell.column - column, _EMPTY_CELLS) + [cell.text]
        column = cell.column + cell.span
    return " ".join(" | ".join(texts).split())[:_LINE_CHARACTERS]
