"""What a heading says of time, such as `Three Months Ended June 30, 2025`, `FY24` or `2024/25`."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

DAYS_IN_MONTH = 30.44
_MAX_CHARACTERS = 400
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_COUNTS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_ORDINALS = {"fir": 1, "1st": 1, "sec": 2, "2nd": 2, "thi": 3, "3rd": 3, "fou": 4, "4th": 4}
_WORDS = _TENS | {word: number for number, word in enumerate(_COUNTS, 1)}

_MONTH = (
    r"(?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?![a-z])\.?"
)
_YEAR = r"(?:19|20)\d\d(?![\d%]|[.,]\d\d?\d?\b)"
_COUNT = rf"(?:\d\d?|(?:(?:{'|'.join(_TENS)})[- ]?)?(?:{'|'.join(_COUNTS)})|forty)"
_ENDED = r"(?:[ -]periods?)?(?:[ ](?:ended|ending|to)\b)?"
_PART = re.compile(
    rf"""(?<![a-z\d$.]) (?:
      (?P<iso> {_YEAR}-\d\d-\d\d ) (?:[ t]00:00:00)?                          # 2024-12-31
    | (?P<numeric> \d\d?[./-]\d\d?[./-](?:{_YEAR}|\d\d\b) )                   # 31.12.2024
    | (?P<day_first> \d\d?(?:st|nd|rd|th|\.)?[ -]?{_MONTH} (?![ ]\d\d?,)
        (?:,?[ -]?{_YEAR}|-\d\d\b)? )                                         # 31 March 2025
    | (?P<month_first> {_MONTH}[ ]?\d\d?(?:st|nd|rd|th)?\b (?:[ ]?,?[ ]?{_YEAR})? )
    | (?P<month> {_MONTH} (?:,?[ -]?{_YEAR}|[ ]?['-]\d\d\b)? )                # Mar-25
    | (?P<to_date> (?:year|yr)[- ]to[- ]date|ytd\b )
    | (?<!than[ ])(?<!within[ ])(?<!over[ ])(?<!after[ ])
      (?P<counted> (?:(?:first|trailing|last)[ ])? (?:{_COUNT}[ ]?(?:and|&|/|,)[ ]?)? {_COUNT}
        [- ]{{0,2}} (?:fiscal[ ])? (?:months?|mos\.?|weeks?) (?![a-z]|[ ]or[ ]) ) {_ENDED}
    | (?P<short> (?:3|6|9|12)m (?=[ ]?(?:fy|{_YEAR})) )                       # 9M 2024
    | (?P<quarter> q[1-4]|[1-4]q ) (?:[ '-]{{0,2}}(?P<its_year>{_YEAR}|\d\d\b(?![ /])))? (?!\d)
    | (?P<half> h[12]|[12]h ) (?:[ '-]{{0,2}}(?P<half_year>{_YEAR}|\d\d\b(?![ /])))? (?!\d)
    | (?P<ordinal> (?:first|second|third|fourth|1st|2nd|3rd|4th)[- ](?:fiscal[ ])?
        (?:quarter|qtr|half(?:[- ]year)?)\b ) {_ENDED}
    | (?P<length> half[- ]year|quarters?|(?:fiscal[ ]|financial[ ]|full[- ])?years?(?=[ ](?:end|to\b))
        |full[- ]year|ttm|ltm|month(?=[ ]end(?:ed|ing)) ) \b (?![ -]end\b) {_ENDED}
    | (?P<split> (?:fy[ ]?)?{_YEAR}[/-](?:20)?\d\d\b | fy[ ]?\d\d[/-]\d\d\b ) # 2024/25
    | (?P<fy> fye?[ '-]{{0,2}}(?:{_YEAR}|\d\d(?!\d)) ) a?
    | (?P<year> {_YEAR} ) (?:a\b|(?=[efbp]?\b))
    | (?P<at> (?:as[ ](?:of|at|on)|at|(?:year|period|quarter)[ -]end)\b )
    )""",
    re.VERBOSE,
)
_FOLD = str.maketrans("’‘–—‑", "''---")
_RANGE = re.compile(r" ?(?:-|to|through|until) ?")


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
    months = days / DAYS_IN_MONTH
    is_weeks = days % 7 == 0 and 80 < days < 290 and abs(months - round(months)) > 0.1
    return 3 * round(months / 3) if is_weeks or days in (119, 273) else round(months)


@lru_cache(maxsize=4096)
def read_when(text: str, day_first: bool = False) -> tuple[When, str]:
    """The time that the text names, and the rest of the text. `day_first` is for `01/02/2025`."""
    text = text[:_MAX_CHARACTERS]
    folded = text.translate(_FOLD).replace("İ", "I").lower()
    parts: list[When] = []
    rest, at = [], 0
    for match in _PART.finditer(folded):
        part = _part(match, day_first)
        if part is None:
            continue
        gap = folded[at : match.start()]
        if parts and parts[-1].month and part.month and _RANGE.fullmatch(gap):
            part = _range(parts.pop(), part)
        else:
            rest.append(text[at : match.start()])
        if part.year and not part.month and gap.endswith(("fiscal ", "fiscal year ")):
            part = part._replace(is_name=True)
        parts.append(part)
        at = match.end()
    return _merged(parts), " ".join(" ".join([*rest, text[at:]]).split())


def dates_in(text: str) -> Iterator[date]:
    for match in _PART.finditer(text.translate(_FOLD).lower()):
        if (part := _part(match, day_first=False)) and part.day and part.end:
            yield part.end


def _merged(parts: list[When]) -> When:
    """`at` gives way to a length, and a quarter's own length to a stated one."""
    dated = next((at for at, part in enumerate(parts) if part.month), None)
    named = [
        p
        for at, p in enumerate(parts)
        if p.year and not p.month and (p.is_name or at < (dated or 0))
    ]
    if dated is not None and parts[dated].year:  # `Fiscal 2024, ended February 1, 2025`
        years = range(parts[dated].year - 1, parts[dated].year + 2)
        parts = [p._replace(year=None) if p in named and p.year in years else p for p in parts]
        named = []
    found = {
        "year": {part.year for part in parts if part.year},
        "month": {part.month for part in parts if part.month},
        "day": {part.day for part in parts if part.day},
        "months": {part.months for part in parts if part.months},
        "weeks": {part.weeks for part in parts if part.weeks},
        "quarter": {part.quarter for part in parts if part.quarter},
    }
    sure = [values.pop() if len(values) == 1 else None for values in found.values()]
    year, month, day, months, weeks, quarter = sure
    several = any(part.several for part in parts) or any(
        values for name, values in found.items() if name != "weeks"
    )
    to_date = any(part.to_date for part in parts)
    if months is None and not found["months"] and not to_date:
        if quarter:
            months = 3
        elif any(part.months == 0 for part in parts):
            months = 0
    return When(year, month, day, months, weeks, quarter, to_date, several, bool(named))


def _range(first: When, last: When) -> When:
    months = ((last.month or 0) - (first.month or 0)) % 12 + 1
    if first.day and last.day:
        start = first._replace(year=first.year or 2001).end or date.min
        end = last._replace(year=(first.year and last.year) or 2001).end or date.min
        days = (end - start).days + 1
        months = months_in(days if days > 0 else days + 365)
    return last._replace(months=months or None, several=not months)


def _part(match: re.Match[str], day_first: bool) -> When | None:
    kind = next(name for name, text in match.groupdict().items() if text)
    text = match[kind]
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if kind in ("iso", "numeric", "day_first", "month_first", "month"):
        return _date(kind, text, numbers, day_first)
    if kind == "quarter":
        return When(_year(match["its_year"]), quarter=numbers[0])
    if kind == "half":
        return When(_year(match["half_year"]), months=6, quarter=2 * numbers[0])
    if kind == "ordinal":
        count = _ORDINALS[text[:3]]
        return When(months=6, quarter=min(2 * count, 4)) if "half" in text else When(quarter=count)
    if kind == "counted":
        return _counted(text, numbers)
    if kind == "short":
        return When(months=numbers[0], quarter=numbers[0] // 3)
    if kind == "length":
        return When(months={"ha": 6, "qu": 3, "mo": 1}.get(text[:2], 12))
    if kind == "split":
        follows = (numbers[1] - numbers[0]) % 100 == 1
        return When(_year(numbers[1]), is_name=True) if follows else When(several=True)
    if kind in ("fy", "year"):
        return When(_year(numbers[0]), is_name=kind == "fy")
    return When(to_date=True) if kind == "to_date" else When(months=0)


def _counted(text: str, numbers: list[int]) -> When:
    words = re.findall("|".join(sorted(_WORDS, key=len, reverse=True)), text)
    count = numbers[-1] if numbers else sum(_WORDS[word] for word in words)
    if re.search(r"and|[&/,]", text):
        return When(months=12) if "week" in text and count > 50 else When(several=True)
    if "week" in text:
        return When(months=months_in(7 * count) or None, weeks=count)
    return When(months=count or None)


def _date(kind: str, text: str, numbers: list[int], day_first: bool) -> When | None:
    year: int | None
    day: int | None
    if kind == "iso":
        year, month, day = numbers
    elif kind == "numeric":
        month, day, year = numbers
        if month > 12 or (day <= 12 and (day_first or "." in text)):
            month, day = day, month
    else:
        month = next(number for number, name in enumerate(_MONTHS, 1) if name in text)
        day = None if kind == "month" else numbers.pop(0)
        year = numbers[0] if numbers else None
        if text == "may":
            return None
    is_date = 1 <= month <= 12 and (day is None or 1 <= day <= 31)
    return When(_year(year), month, day) if is_date else None


def _year(digits: str | int | None) -> int | None:
    if digits is None:
        return None
    year = int(digits)
    return year if year > 100 else year + (2000 if year < 70 else 1900)
