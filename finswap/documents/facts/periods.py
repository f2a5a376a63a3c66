"""The period of each figure in a table, from its column, its row, and the headings over both."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise

from finswap.documents.facts.blocks import Block, Line
from finswap.documents.facts.columns import Column, says_nothing
from finswap.documents.facts.fact import Period, Statement
from finswap.documents.facts.fiscal import Calendar
from finswap.documents.facts.when import NEVER, When, months_in, read_when

_OPENING = re.compile(r"(?i)\b(?:beginning|start) of\b|\bbeginning\b|\bopening\b|brought forward")
_CLOSING = re.compile(
    r"(?i)\bend of\b|\bending\b|\bclosing (?:bal|cash)|carried forward|(?:year|period)[- ]end\b"
)
_DATED_BALANCE = re.compile(r"(?i)\b(?:balances?|equity|cash|at|as of)\b")
_BALANCE = re.compile(
    r"""(?ix) (?:total[ ]|net[ ])? (?:
      (?:(?:non-?)?current[ ]|fixed[ ])? (?:assets|liabilities) | inventor(?:y|ies) | goodwill
    | cash(?:,|[ ]and|[ ]&)[ ]cash[ ]equivalents | cash(?:[ ]at[ ]bank.*)? | working[ ]capital
    | (?:long-term[ ]|short-term[ ])?(?:debt|borrowings) | (?:\w+holders['’]?[ ])?(?:equity|funds)
    | (?:accounts|trade)[ ](?:receivables?|payables?|debtors|creditors) | retained[ ]earnings
    ) (?:,?[ ]net)? $"""
)
_BALANCES_HEADING = re.compile(r"(?i)balance sheets?\b|financial position|reconciliation of cash")
_FLOW = re.compile(
    r"""(?ix) (?:total[ ]|net[ ]|gross[ ]|operating[ ]|diluted[ ]|basic[ ])*
    (?:revenues?|sales|turnover|income|profit|earnings|loss|ebit(?:da)?|eps|cost[ ]of)\b"""
)
_FLOWS: tuple[Statement, ...] = ("income", "comprehensive", "cash_flow")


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
        self._corner = _one_time(" ".join(block.corner))
        self._title = _one_time(" ".join(captions[-4:]))
        self._spacing = _spacing([c.when.end for c in block.columns.values() if c.when.end])
        self._sections = _sections(block.lines)
        self._between = {} if self._has_years else self._between_balances(block.lines)
        self._of_column = lru_cache(maxsize=None)(self._resolved)

    def down_the_side(self, line: Line) -> Period | None:
        """The period of a row whose label is nothing but one."""
        when, rest = read_when(line.label)
        if self._has_years or when == NEVER or when.several or not says_nothing(rest):
            return None
        if line.place in self._between:
            return None
        when = when.over(self._sections[line.place]).over(self._corner)
        return self._resolved(when, NEVER, None) if when.year else None

    def of(self, line: Line, headings: Sequence[str], column: Column) -> Period | None:
        if column.when.several or (self._has_years and not column.when.year):
            return None
        if line.place in self._between:
            return self._between[line.place]
        label, section = line.label, self._sections[line.place]
        period = self._of_column(column.when, section, self._is_balance(label, headings))
        if not period or not period.months:
            return period
        if _OPENING.search(label):
            return self._calendar.opening(period)
        if _CLOSING.search(label):
            return period._replace(months=0)
        said = read_when(label)[0] if _DATED_BALANCE.match(label) else NEVER
        if said.month and not said.year:  # `Balance at January 1`
            opens = said.day == 1 or (period.end and period.end.month != said.month)
            return self._calendar.opening(period) if opens else period._replace(months=0)
        return period

    def _is_balance(self, label: str, headings: Sequence[str]) -> bool | None:
        """None where neither the table nor the row tells."""
        if self._kind == "balance" or any(map(_BALANCES_HEADING.search, headings)):
            return True
        if self._kind == "cash_flow":  # where `Inventories` is a change in them
            return False
        if label.lower().startswith("total") and _BALANCE.match(label) and not headings:
            return True
        if self._kind in _FLOWS or _FLOW.match(label):
            return False
        return None

    def _resolved(self, column: When, section: When, is_balance: bool | None) -> Period | None:
        when = column.over(section).over(self._corner)
        if when.year and not when.month and self._calendar.lag:  # the year is a name, not a date's
            when = when.over(self._title._replace(month=None, day=None))
        elif not when.month:
            when = when.over(self._title)
            if when.end:
                end = self._calendar.nearest(when.end)
                when = when._replace(year=end.year, month=end.month, day=end.day)
        elif is_balance is False or not when.year:
            when = when.over(self._title)
        has_date = bool(when.month or when.quarter)
        if is_balance:
            if when.months is None and not has_date and not self._usual_months:
                return None
            period = self._calendar.of(when._replace(months=when.months or 0))
            return period and period._replace(months=0)
        if is_balance is False and when.months == 0 and self._kind in _FLOWS:
            when = when._replace(months=None)
        if when.months is None and not when.to_date:
            when = when._replace(months=self._length(when, is_balance is False))
        return self._calendar.of(when)

    def _length(self, when: When, is_flow: bool) -> int | None:
        """Of a column that does not state its length."""
        if not when.end:
            return self._usual_months
        if not is_flow:
            return 0
        if self._spacing and self._spacing < 12:
            return self._spacing
        at_year_end = self._calendar.ending(when.end, 0).quarter == 4
        return self._usual_months if at_year_end else None

    def _between_balances(self, lines: Sequence[Line]) -> dict[int, Period | None]:
        """Rows between `Balance at` one date and `Balance at` the next are of the time between."""
        dated = [(at, day) for at, line in enumerate(lines) if (day := self._balance_day(line))]
        found: dict[int, Period | None] = {}
        if not dated or not any(line.figures for line in lines[dated[0][0] + 1 : dated[-1][0]]):
            return {lines[at].place: self._calendar.ending(day, 0) for at, day in dated}
        found = dict.fromkeys((line.place for line in lines), None)
        for (first, start), (last, end) in pairwise(dated):
            if 0 < (months := months_in((end - start).days)) <= 18:
                period = self._calendar.ending(end, months)
                found |= dict.fromkeys((line.place for line in lines[first:last]), period)
        return found | {lines[at].place: self._calendar.ending(day, 0) for at, day in dated}

    def _balance_day(self, line: Line) -> date | None:
        if not line.figures or not any(character.isdigit() for character in line.label[-30:]):
            return None
        when, rest = read_when(line.label)
        if when.several or when.months or not when.end or not when.day:
            return None
        is_balance = _DATED_BALANCE.search(line.label) or (
            self._kind == "equity" and says_nothing(rest)
        )
        return self._calendar.closing_day(when.end) if is_balance else None


def _one_time(text: str) -> When:
    """`For the years ended December 31, 2024 and 2023` still tells the length and the day."""
    when = read_when(text[-400:])[0]
    return when._replace(several=False, day=when.day if when.month else None)


def _sections(lines: Sequence[Line]) -> dict[int, When]:
    """For each row, the time that the last heading among the rows gave."""
    sections, section = {}, NEVER
    for line in lines:
        if not line.figures:
            when, rest = read_when(line.label)
            if when != NEVER and (says_nothing(rest) or when.months or when.end):
                section = _one_time(line.label)
        sections[line.place] = section
    return sections


def _spacing(ends: Sequence[date]) -> int | None:
    """The months between columns, if they follow each other evenly."""
    gaps = {months_in((later - day).days) for day, later in pairwise(sorted(set(ends)))}
    return gaps.pop() if len(gaps) == 1 and len(set(ends)) > 2 else None
