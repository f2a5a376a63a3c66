"""From a period as a question names it to a filing's period, and from there to its neighbours."""

from calendar import monthrange
from collections.abc import Collection
from datetime import date, timedelta

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.when import When

NEAR_DAYS = 7  # a year of 52 or 53 weeks ends within this of a month's end
FAR_DAYS = 45  # a quarter of 12 or 16 weeks ends within this of where three months would
_LENGTHS = {1: "month", 3: "quarter", 6: "six months", 9: "nine months", 12: "year"}
_TO_DATE = {6: "half", 9: "three quarters"}  # which 36 weeks are too


def _quarter(period: Period) -> int | None:
    return period.quarter or (4 if period.months == 12 else None)


def ends_alike(one: Period, other: Period) -> bool:
    days = abs((one.end - other.end).days) if one.end and other.end else None
    if _quarter(one) and _quarter(other):  # but the year to December is not the year to June
        is_named_alike = (one.year, _quarter(one)) == (other.year, _quarter(other))
        return is_named_alike and (days is None or days <= FAR_DAYS)
    return days is not None and days <= NEAR_DAYS


def moved_back(period: Period, months: int) -> Period:
    if not months:
        return period
    end = period.end and period.end - timedelta(round(months * 365 / 12))
    if period.quarter is None:
        return Period(period.year - months // 12, None, period.months, end)
    year, quarter = divmod(4 * period.year + period.quarter - 1 - months // 3, 4)
    return Period(year, quarter + 1, period.months, end)


def in_order(period: Period) -> tuple[int, int, date, int]:
    return period.year, _quarter(period) or 0, period.end or date.min, period.months


def readings(when: When, own: Period, held: Collection[Period]) -> list[Period]:
    """The periods that `when` may mean. A date alone may end both a quarter and a half year."""
    if when.month:
        meant = _ending(when, own, held)
    elif when.quarter:
        meant = [Period(when.year or own.year, when.quarter, when.months or 3)]
    elif when.to_date:
        meant = [Period(when.year or own.year, own.quarter, 3 * (own.quarter or 4))]
    elif when.months == 12 and not when.year:  # the last whole year
        meant = [Period(own.year if own.quarter in (4, None) else own.year - 1, 4, 12)]
    elif when.months:
        quarter = own.quarter if when.months == 3 else when.months // 3 or None
        meant = [Period(when.year or own.year, quarter, when.months)]
    elif when.year:
        meant = [Period(when.year, 4, 12)]
    else:  # a quarterly report has cash flows only for the year to date
        meant = [own, own._replace(months=3 * (own.quarter or 4))]
    return [moved_back(period, when.back_months) for period in dict.fromkeys(meant)]


def _ending(when: When, own: Period, held: Collection[Period]) -> list[Period]:
    assert when.month
    month = min(when.month, 12)

    def named(year: int) -> date:
        last = monthrange(year, month)[1]
        return date(year, month, min(when.day or last, last))

    def fits(end: date) -> bool:
        day = named(when.year or end.year)
        same_month = not when.day and (end.year, end.month) == (day.year, day.month)
        return same_month or abs((end - day).days) < NEAR_DAYS

    ending = [period for period in held if period.end and fits(period.end)]
    if not ending:
        year = when.year or own.year
        return [Period(year, None, when.months or 0, named(year))]
    latest = max(ending, key=in_order)
    lengths = {period.months for period in ending if period.months and ends_alike(period, latest)}
    months = [when.months] if when.months else sorted(lengths) or [0]
    return [latest._replace(months=length) for length in months]


def as_when(period: Period) -> When:
    if period.quarter or not period.end:
        return When(period.year, period.quarter, period.months or None)
    return When(period.end.year, None, period.months or None, period.end.month, period.end.day)


def short_name(period: Period) -> str:
    """For a formula: `2019`, `Q2 2025`, `6M 2025` or `2025-06-30`."""
    if period.months == 12 or (not period.months and period.quarter == 4):
        return str(period.year)
    if period.end and not (period.months and period.quarter):
        return f"{period.months}M to {period.end}" if period.months else str(period.end)
    if period.months in (0, 3) and period.quarter:
        return f"Q{period.quarter} {period.year}"
    return f"{period.months}M {period.year}"


def long_name(period: Period) -> str:
    """For a person: "fiscal 2019", "Q2 2025 (ended June 30, 2025)" or "June 30, 2025"."""
    day = period.end and f"{period.end:%B} {period.end.day}, {period.end.year}"
    length = _LENGTHS.get(period.months, f"{period.months} months")
    if not period.months:
        return day or f"the end of {short_name(period)}"
    if period.months == 12 and (period.quarter == 4 or not day):
        name = f"fiscal {period.year}"
    elif period.months == 3 and period.quarter:
        name = f"Q{period.quarter} {period.year}"
    elif period.months in _TO_DATE and period.quarter == period.months // 3:
        name = f"the first {_TO_DATE[period.months]} of {period.year}"
    else:
        return f"the {length} ended {day}" if day else f"{length} of {period.year}"
    return f"{name} (ended {day})" if day else name
