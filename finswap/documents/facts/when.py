"""A time as a heading states it, before the filer's calendar makes a period of it."""

from calendar import monthrange
from datetime import date
from typing import NamedTuple

DAYS_IN_MONTH = 30.44
_MONTHS_OF_WEEKS = {16: 3, 17: 3, 28: 6, 29: 6, 36: 9, 37: 9}  # the rest round as they should


class When(NamedTuple):
    """Any part may be missing. With a month, `year` is the calendar's; without, the filer's."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    months: int | None = None  # its length: 0 for `as of`
    weeks: int | None = None
    quarter: int | None = None
    to_date: bool = False
    several: bool = False  # it names two years, dates or lengths, so the part in doubt is None
    is_name: bool = False  # the year is the filer's although there is a month: `FY24, June 30`

    @property
    def end(self) -> date | None:
        if not self.year or not self.month:
            return None
        last = monthrange(self.year, self.month)[1]
        return date(self.year, self.month, min(self.day or last, last))

    def over(self, outer: "When") -> "When":
        """With the parts that it lacks taken from a heading further out."""
        when = self
        if self.months is None and not self.to_date:
            when = when._replace(months=outer.months, weeks=outer.weeks, to_date=outer.to_date)
        if not self.month and not self.quarter:
            when = when._replace(month=outer.month, day=outer.day, quarter=outer.quarter)
        if self.year:
            return when
        is_name = outer.is_name or bool(self.month and outer.year and not outer.month)
        return when._replace(year=outer.year, is_name=is_name)


NEVER = When()


def months_in(days: int) -> int:
    """Fiscal quarters of 12 or 16 weeks count as three months."""
    weeks, odd_days = divmod(days, 7)
    if not odd_days and weeks in _MONTHS_OF_WEEKS:
        return _MONTHS_OF_WEEKS[weeks]
    return round(days / DAYS_IN_MONTH)
