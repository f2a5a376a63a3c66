"""A filer's calendar: which fiscal year and quarter a date falls in, and the reverse."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta

from finswap.documents.cells import Tag
from finswap.documents.facts.fact import Period
from finswap.documents.facts.when import DAYS_IN_MONTH, When, months_in

DRIFT = timedelta(days=10)  # a year of 52 or 53 weeks ends on a different day each time
_QUARTER_DAYS = 91.31
_QUARTER_SLACK = 0.36  # of a quarter: three of 12 weeks end nearly a month early


def is_month_end(day: date) -> bool:
    return day.day == monthrange(day.year, day.month)[1]


def shifted(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = monthrange(year, month + 1)[1]
    return date(year, month + 1, last if is_month_end(day) else min(day.day, last))


class Calendar:
    """`year_end` is the last day of any one fiscal year. `lag` is 1 where a year is named for the
    calendar year before that of its end, as by many retailers. `ends` are dates that head columns.
    """

    def __init__(self, year_end: date | None, lag: int = 0, ends: Iterable[date] = ()) -> None:
        self.year_end, self.lag = year_end, lag
        self._known = list(ends)
        self._dates = set(self._known)
        self._ends: dict[tuple[int, int | None], date] = {}
        self._periods: dict[tuple[date, int], Period] = {}
        for end in self._known:
            self._ends.setdefault(self.ending(end, 0)[:2], end)
        # Even a year of weeks sometimes ends with a month, so all of the ends are asked.
        dates = [end for (_, quarter), end in self._ends.items() if quarter == 4]
        self._by_months = bool(year_end) and all(map(is_month_end, dates or [year_end or date.min]))

    def ending(self, end: date, months: int) -> Period:
        if (end, months) not in self._periods:
            self._periods[end, months] = Period(*self._place(end, months), months, end)
        return self._periods[end, months]

    def named(self, year: int, quarter: int, months: int) -> Period:
        end = self._ends.get((year, quarter))
        if not end and self.year_end and self._by_months:
            years = year + self.lag - self.year_end.year
            end = shifted(self.year_end, 12 * years - 3 * (4 - quarter))
        return Period(year, quarter, months, end)

    def of(self, when: When) -> Period | None:
        """None unless both its year and its length are told."""
        months = when.months
        if not when.year:
            return None
        if end := when.end:
            if when.is_name:
                end = shifted(end, 12 * (when.year - self.ending(end, 0).year))
            if not when.day:
                end = self.nearest(end)
            quarter = self.ending(end, 0).quarter or when.quarter
            if when.to_date and months is None and quarter:
                months = 3 * quarter
            if months is None:
                return None
            period = self.ending(end, months)
            return period._replace(quarter=period.quarter or quarter)
        if when.to_date and months is None and when.quarter:
            months = 3 * when.quarter
        if months is None or (months == 3 and not when.quarter) or months % 3 or months > 12:
            return None
        return self.named(when.year, when.quarter or months // 3 or 4, months)

    def of_tag(self, tag: Tag) -> Period:
        return self.ending(tag.end, months_in((tag.end - tag.start).days + 1) if tag.start else 0)

    def opening(self, period: Period) -> Period | None:
        """The balance that a period starts from, which is dated the day before."""
        if period.quarter and period.months % 3 == 0:
            year, quarter = divmod(4 * period.year + period.quarter - 1 - period.months // 3, 4)
            return self.named(year, quarter + 1, 0)
        if period.end and is_month_end(period.end):
            return self.ending(shifted(period.end, -period.months), 0)
        return None

    def closing_day(self, day: date) -> date:
        """A balance at the start of a period's first day is that of the day before."""
        before = day - timedelta(days=1)
        return before if day not in self._dates and (day.day == 1 or before in self._dates) else day

    def nearest(self, day: date) -> date:
        """The end of a period of weeks, given a day near it."""
        known = self._ends.get(self.ending(day, 0)[:2], day)
        return known if day not in self._dates and abs(known - day) <= DRIFT else day

    def _place(self, end: date, months: int) -> tuple[int, int | None]:
        if not self.year_end:
            return (end - DRIFT).year, 4 if months == 12 else None
        days = (end - self.year_end).days
        quarters = days / _QUARTER_DAYS
        at_end = abs(quarters - round(quarters)) < _QUARTER_SLACK
        if is_month_end(end) and is_month_end(self.year_end):
            at_end = round(days / DAYS_IN_MONTH) % 3 == 0
        count = round(quarters) if at_end else int(quarters // 1) + 1
        years, quarter = divmod(count - 1, 4)
        year = (self.year_end - DRIFT).year + years + 1 - self.lag
        return year, quarter + 1 if at_end else None
