"""The period of each figure in a table, from its column, its row, and the headings over both."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from itertools import pairwise

from finswap.documents.facts.balances import FLOWS, edge_of, is_balance, lists_balances, lists_flows
from finswap.documents.facts.blocks import Block
from finswap.documents.facts.captions import dating, one_time
from finswap.documents.facts.columns import Column, says_nothing
from finswap.documents.facts.fact import Period, Statement
from finswap.documents.facts.fiscal import Calendar
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.rows import Line
from finswap.documents.facts.when import NEVER, When, months_in

_LONGEST_YEAR_MONTHS = 18
_DATED_BALANCE = re.compile(r"(?i)\b(?:balances?|equity|cash|at|as of|outstanding|[a-z]+vested)\b")


class Periods:
    """For one block of a table. `usual_months` is the length of a column headed by a bare year."""

    def __init__(
        self,
        block: Block,
        captions: Sequence[str],
        kind: Statement | None,
        calendar: Calendar,
        usual_months: int | None,
    ) -> None:
        self._calendar, self._kind, self._usual_months = calendar, kind, usual_months
        self._has_years = any(column.when.year for column in block.columns.values())
        self._has_times = any(c.when.month or c.when.quarter for c in block.columns.values())
        self._corner = one_time(" ".join(block.corner))
        self._title = _title_time(captions, block)
        self._lists_balances = lists_balances(captions)
        self._lists_flows = lists_flows(captions) or _rolls_forward(block.lines)
        self._spacing = _spacing([column.when for column in block.columns.values()])
        if not self._has_years:
            self._spacing = self._spacing or _spacing([read_when(n.label)[0] for n in block.lines])
        self._sections = _sections(block.lines)
        self._are_balances = kind == "equity" or any(c.name for c in block.columns.values())
        self._between = {} if self._has_years else self._between_balances(block.lines)
        self._of_column = cache(self._resolved)

    def runs_down(self, line: Line) -> bool:
        """Whether a row's label is nothing but its period, so that the columns name the items."""
        if self._has_years or line.place in self._between:
            return False
        when, rest = read_when(line.label)
        is_vintage = when.year and (self._corner.end or self._sections[line.place].end)
        return when != NEVER and not when.several and not is_vintage and says_nothing(rest)

    def of(
        self, line: Line, headings: tuple[str, ...], column: Column, runs_down: bool
    ) -> Period | None:
        if column.when.several or (self._has_years and not column.when.year):
            return None
        if line.place in self._between:
            return self._between[line.place]
        label, when = line.label, column.when
        if when == NEVER and self._has_times:  # such as the `Total` of some months
            return None
        if runs_down:
            label, when = column.name, read_when(line.label)[0].over(when)
        section = self._sections[line.place]
        if section.quarter and section.year and when.year not in (None, section.year):
            return None  # the heading of another table, which was taken for a row
        edge = edge_of(label)
        nature = is_balance(label, headings, self._kind)
        if nature is None and column.name and not self._kind:
            nature = is_balance(f"Total {column.name}", (), None)
        if nature is None and self._lists_flows and when.months != 0:
            nature = False
        period = self._of_column(when, section, nature)
        if not period or not edge:
            return period
        is_opening = edge.day == 1 or (edge.month and period.end and period.end.month != edge.month)
        if not is_opening:
            return period._replace(months=0)
        months = period.months or (self._usual_months if period.quarter == 4 else None)
        return self._calendar.opening(period._replace(months=months)) if months else None

    def _resolved(self, column: When, section: When, of_balance: bool | None) -> Period | None:
        own = column.over(section).over(self._corner)
        is_flow = of_balance is False
        when = self._with_title(own, is_flow)
        if when.end and not column.month and not when.is_name:  # one day was given for all years
            end = self._calendar.nearest(when.end)
            when = when._replace(year=end.year, month=end.month, day=end.day)
        if of_balance:
            if when.months is None and not (when.month or when.quarter or self._usual_months):
                return None
            period = self._calendar.of(when._replace(months=when.months or 0))
            return period and period._replace(months=0)
        if is_flow and when.months == 0 and (self._kind in FLOWS or own.months is None):
            when = when._replace(months=None)
        if when.months is None and not when.to_date:
            when = when._replace(months=self._length(when, is_flow))
        return self._calendar.of(when)

    def _with_title(self, when: When, is_flow: bool) -> When:
        if when.month:  # a date alone heads a balance, whatever period the title speaks of
            return when.over(self._title) if is_flow or not when.year else when
        is_full_year = when.months == 12 and self._title.months in (3, 6, 9)  # in an interim report
        if when.year and (self._calendar.lag or is_full_year):  # the title's date is not its own
            return when.over(self._title._replace(month=None, day=None))
        return when.over(self._title)

    def _length(self, when: When, is_flow: bool) -> int | None:
        """Of a column that does not state its length."""
        if not when.end:
            return (
                0
                if self._usual_months and self._lists_balances and not is_flow
                else self._usual_months
            )
        if not is_flow:
            return 0
        if self._spacing and self._spacing < 12:
            return self._spacing
        at_year_end = self._calendar.ending(when.end, 0).quarter == 4
        return self._usual_months if at_year_end else None

    def _between_balances(self, lines: Sequence[Line]) -> dict[int, Period | None]:
        """Rows between `Balance at` one date and `Balance at` the next are of the time between."""
        dated = [(at, day) for at, line in enumerate(lines) if (day := self._balance_day(line))]

        if all(last - first == 1 for (first, _), (last, _) in pairwise(dated)):
            worded = [(at, day) for at, day in dated if _DATED_BALANCE.search(lines[at].label)]
            return {lines[at].place: self._calendar.ending(day, 0) for at, day in worded}
        found: dict[int, Period | None] = dict.fromkeys(line.place for line in lines)
        for (first, start), (last, end) in pairwise(dated):
            if 0 < (months := months_in((end - start).days)) <= _LONGEST_YEAR_MONTHS:
                period = self._calendar.ending(end, months)
                found |= dict.fromkeys((line.place for line in lines[first:last]), period)
        return found | {lines[at].place: self._calendar.ending(day, 0) for at, day in dated}

    def _balance_day(self, line: Line) -> date | None:
        if not line.figures or not any(character.isdigit() for character in line.label[-30:]):
            return None
        when, rest = read_when(line.label)
        if when.several or when.months or not when.end or not when.day:
            return None
        if _DATED_BALANCE.search(line.label) or (self._are_balances and says_nothing(rest)):
            return self._calendar.closing_day(when.end)
        return None


def _title_time(captions: Sequence[str], block: Block) -> When:
    """Under `January 2, 2021`, the heading `2020` names a year and does not date it."""
    when = one_time(dating(captions))
    years = {column.when.year for column in block.columns.values()} - {None}
    if when.year and years and when.year not in years:
        return when._replace(month=None, day=None)
    return when


def _rolls_forward(lines: Sequence[Line]) -> bool:
    """Whether the rows lead from an opening balance to a closing one."""
    labels = [line.label for line in lines if line.figures]
    first, last = edge_of(labels[0]), edge_of(labels[-1])
    return first is not None and first.day == 1 and last is not None and last.day != 1


def _sections(lines: Sequence[Line]) -> dict[int, When]:
    """For each row, the time that the last heading among the rows gave."""
    sections, section = {}, NEVER
    for line in lines:
        if not line.figures:
            when, rest = read_when(line.label)
            if when != NEVER and (says_nothing(rest) or when.months or when.end):
                section = one_time(line.label)
        sections[line.place] = section
    return sections


def _spacing(whens: Sequence[When]) -> int | None:
    """The months between columns, if they follow each other evenly."""
    ends = {when._replace(year=when.year or 2001).end for when in whens}
    days = sorted(end for end in ends if end)
    gaps = {months_in((later - day).days) for day, later in pairwise(days)}
    return gaps.pop() if len(gaps) == 1 and (len(days) > 2 or gaps == {1}) else None
