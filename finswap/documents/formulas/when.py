"""Finds the periods that a question names, however it writes them."""

import re
from calendar import month_abbr
from dataclasses import astuple, dataclass, replace
from itertools import pairwise

LATEST, EARLIER = "\ue000", "\ue001"  # stand in a question for the periods that it named
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "nine": 9}
_COUNTS |= {"ten": 10, "twelve": 12, "thirteen": 13, "sixteen": 16, "twenty-four": 24}
_COUNTS |= {"twenty-six": 26, "thirty-six": 36, "thirty-nine": 39, "fifty-two": 52}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_ORDINALS |= {"fourth": 4, "4th": 4}
_MONTHS = {name.lower(): number for number, name in enumerate(month_abbr) if name}
_COUNT = rf"(?:\d{{1,2}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_ORDINAL = "|".join(_ORDINALS)
_MONTH = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    |sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"""
_YEAR = r"(?:19|20)\d\d"
_FISCAL = r"(?:(?:fiscal|financial|full)[ -])?"
# Each choice is one part of a period. "The third quarter of fiscal 2024" has two.
_PART = re.compile(
    rf"""(?:(?<![a-z])(?<![\d$.])|(?<=\d)(?=q|fy|h[12])|(?<=\dq)|(?<=q[1-4])) (?:
      (?P<iso>{_YEAR}-\d\d-\d\d) | (?P<numeric>\d\d?[/.]\d\d?[/.]{_YEAR})
    | (?P<day>\d\d?)(?:st|nd|rd|th)?[ ](?:of[ ])?(?P<month>{_MONTH})(?:,?[ ](?P<of_year>{_YEAR}))?
    | (?P<month2>{_MONTH})[ ](?:(?P<day2>\d\d?)(?:st|nd|rd|th)?\b,?[ ]?)?(?P<of_year2>{_YEAR})?
      (?(day2)|(?(of_year2)|(?!)))
    | (?:q(?P<quarter>[1-4])|(?P<quarter2>[1-4])q|h(?P<half>[12])|(?P<half2>[12])h)
      (?:[ '’]?(?P<short>\d\d)\b)?
    | (?P<nth>{_ORDINAL})[ -]{_FISCAL}(?P<of>quarter|half)
    | (?:last|past|latest)[ ](?P<several>{_COUNT})[ ]{_FISCAL}years
    | (?:(?P<back>{_COUNT})[ ]|the[ ])?(?:years?|(?<=twelve[ ])months)
      [ -](?:ago|earlier|before|prior)(?![ ](?:income[ ])?tax)
    | (?P<opening>(?:start|beginning)[ ]of[ ]the[ ]{_FISCAL}year
      |(?<=since[ ])(?:the[ ])?year[ -]end)
    | (?P<first>first[ ])?(?P<count>{_COUNT})[ -](?P<length>month|week)s?(?:[ ]period)?
    | (?P<before>last|prior|previous|preceding|next)[ -]{_FISCAL}(?P<step>year|quarter|period)
    | (?P<to_date>year[ -]to[ -]date|ytd)
    | (?P<calendar>calendar[ ](?:year[ ])?|cy[ ]?)(?P<calendar_year>{_YEAR})
    | (?:(?:fye?|{_FISCAL}year|fiscal)[ ]?)?
      (?P<year>{_YEAR})(?:[/-](?P<until>\d\d)\b(?![/.]\d))?
    | (?:fy[ ]?['’]?|fiscal[ ]|['’])(?P<short_year>\d\d)
    | (?P<quarterly>(?:(?:this|the|latest|current|most[ ]recent|same)[ ]){{0,2}}
      {_FISCAL}quarter(?:ly)?)
    | (?P<yearly>{_FISCAL}year(?=[ ](?:end(?:ed|ing)|to[ ]\d))|full[ -]year
      |(?:latest|most[ ]recent)[ ]{_FISCAL}year)
    | (?P<own>(?:this|current|latest|most[ ]recent|same)[ ]{_FISCAL}(?:year|period))
    ) (?:(?![a-z\d%]|[.,]\d{{1,3}}\b)|(?<=\d)(?=q[1-4]|fy|h[12])
      |(?<=[q1-4])(?={_YEAR})|(?<=[ ]))""",
    re.VERBOSE | re.IGNORECASE,
)
_JOIN = re.compile(r"(?i)(?:[ ,(-]|['’]s?|of|in|for|the|that|end(?:ed|ing)|on|to(?= \d\d? )|its)*")
_LIST = re.compile(r"(?i) ?(?:,|,? and|vs\.?|versus) ?")
_YEARS = re.compile(rf"(?i)\b({_COUNT})[ -](?:year|yr)s?\b")
_ANNUAL = re.compile(r"(?i)\bannual (?!report|filing)")
_YEAR_OVER_YEAR = re.compile(r"(?i)\byear[ -](?:over|on)[ -]year\b|\by/?o/?y\b")
_QUARTER_OVER_QUARTER = re.compile(r"(?i)\bquarter[ -](?:over|on)[ -]quarter|\bqoq\b|\bsequential")


@dataclass(frozen=True)
class When:
    """What is left out is taken from the filing's own period."""

    year: int | None = None  # fiscal, unless it is part of a date
    quarter: int | None = None
    months: int | None = None
    month: int | None = None
    day: int | None = None
    back_months: int = 0  # "a year earlier" is 12
    to_date: bool = False

    def merged(self, other: "When") -> "When | None":
        """Both as one period, unless they disagree. A date overrules the name of a year."""
        if other.month and other.year and not self.month:
            return replace(self, year=None).merged(other) if self.year else _both(self, other)
        return _both(self, other)

    @property
    def anchored(self) -> bool:
        return bool(self.year or self.month or self.back_months)


@dataclass(frozen=True)
class Times:
    whens: tuple[When, ...] = ()  # the earliest first
    listed: bool = False  # "2021 and 2023", which leaves out 2022
    years: int | None = None  # as in "three-year average"

    @property
    def all(self) -> tuple[When, ...]:
        """With none named, that is the filing's own period."""
        return self.whens or (When(),)


def _both(one: When, other: When) -> When | None:
    pairs = list(zip(astuple(one), astuple(other), strict=True))
    if any(a and b and a != b for a, b in pairs) or (one.year and other.back_months):
        return None
    return When(*(a or b for a, b in pairs))


def _count(text: str) -> int:
    return int(text) if text.isdigit() else _COUNTS[text.lower()]


def _date(part: re.Match[str]) -> When | None:
    if part["iso"]:
        year, month, day = map(int, part["iso"].split("-"))
    elif part["numeric"]:
        month, day, year = map(int, re.split("[/.]", part["numeric"]))
        if month > 12 or "." in part["numeric"]:
            month, day = day, month
    elif name := part["month"] or part["month2"]:
        day, year = (int(part[key] or part[f"{key}2"] or 0) for key in ("day", "of_year"))
        month = _MONTHS[name[:3].lower()]
    else:
        return None
    return When(year or None, month=month, day=day or None)


def _when(part: re.Match[str]) -> When:
    short = part["short"] or part["short_year"] or part["until"]
    year = 2000 + int(short) if short else int(part["year"] or 0) or None
    nth = part["quarter"] or part["quarter2"] or part["half"] or part["half2"]
    if date := _date(part):
        return date
    if nth or part["nth"]:
        number = int(nth) if nth else _ORDINALS[part["nth"].lower()]
        is_half = part["half"] or part["half2"] or (part["of"] or "").lower() == "half"
        return When(year, 2 * number, 6) if is_half else When(year, number, 3)
    if part["count"]:
        count = _count(part["count"])
        months = count if part["length"].lower() == "month" else 3 * round(count / 13)
        return When(quarter=months // 3 if part["first"] else None, months=months or 1)
    if part["before"]:
        back = -1 if part["before"].lower() == "next" else 1
        is_quarter = part["step"].lower() == "quarter"
        return When(months=3, back_months=3 * back) if is_quarter else When(back_months=12 * back)
    if part["calendar"]:
        return When(int(part["calendar_year"]), months=12, month=12)
    if part["opening"]:
        return When(quarter=4, months=12, back_months=12)
    if part["quarterly"] or part["yearly"]:
        return When(months=3 if part["quarterly"] else 12)
    if year or part["own"] or part["several"] or part["to_date"]:
        return When(year, to_date=bool(part["to_date"]))
    return When(back_months=12 * _count(part["back"] or "a"))


def _found(text: str) -> list[tuple[When, int, int]]:
    found: list[tuple[When, int, int]] = []
    for part in _PART.finditer(text):
        when, start, end = _when(part), part.start(), part.start() + len(part[0].rstrip(", "))
        goes_on = found and _JOIN.fullmatch(text, found[-1][2], start)
        if goes_on and (joined := found[-1][0].merged(when)):
            when, start = joined, found.pop()[1]
        if part["until"] and int(part["until"]) != (int(part["year"]) + 1) % 100:  # "2021-23"
            found.append((When(int(part["year"])), start, part.end("year")))
            start = part.start("until")
        found.append((when, start, end))
    return found


def _completed(whens: list[When]) -> list[When]:
    """Each takes what it lacks from the others: "In Q2 2025 against 2024", "In 2025, for Q2"."""
    anchored = [when for when in whens if when.year or when.month]
    loose = [when for when in whens if not when.anchored]
    main = max(anchored or loose or [When()], key=by_time)
    if len(set(loose)) == 1:
        main = main.merged(loose[0]) or main
    completed = []
    for when in whens:
        if when.back_months and not (when.year or when.quarter):
            when = replace(main, months=when.months or main.months, back_months=when.back_months)
        elif not when.anchored:
            when = when.merged(main) or replace(when, year=main.year)
        elif when == When(when.year) and not (main.quarter and main.year == when.year):
            when = replace(main, year=when.year)
        elif when == When(when.year) and loose:
            when = main
        elif when.month and main.month:
            when = replace(
                when, months=when.months or next(filter(None, (w.months for w in whens)), None)
            )
        completed.append(when)
    return completed


def by_time(when: When) -> tuple[int, bool]:
    month = when.month or 3 * (when.quarter or 4)
    return 12 * (when.year or 9999) + month - when.back_months, bool(when.months)


def named_whens(text: str) -> tuple[When, ...]:
    """As they are written, before each takes what it lacks from the others."""
    return tuple(when for when, _, _ in _found(text))


def read_times(text: str) -> tuple[Times, str]:
    """The periods, and the text with `LATEST` or `EARLIER` in the place of each."""
    found = _found(text)
    named = _completed([when for when, _, _ in found])
    whens = sorted(set(named), key=by_time)
    counted = _YEARS.search(text)
    years = _count(counted[1]) if counted else None
    gaps = [text[one[2] : other[1]] for one, other in pairwise(found)]
    listed = all(map(_LIST.fullmatch, gaps)) and "between" not in text.lower()
    is_only_earlier = len(whens) == 1 and re.search(
        r"(?i)\b(?:since|than|vs|versus|from) (?:in |the )?$", text[: found[0][1]]
    )
    is_sequential = _QUARTER_OVER_QUARTER.search(text)  # before its "quarter" is taken out
    for (_, start, end), when in reversed(list(zip(found, named, strict=True))):
        is_latest = when == whens[-1] and not (is_only_earlier and when.back_months)
        text = text[:start] + (LATEST if is_latest else EARLIER) + text[end:]
    if len(whens) < 2:
        latest = whens[0] if whens else When()
        if EARLIER in text:
            whens.append(When())
        elif is_sequential:
            whens = [replace(latest, months=3, back_months=3), replace(latest, months=3)]
        elif _YEAR_OVER_YEAR.search(text):
            whens = [replace(latest, back_months=latest.back_months + 12), latest]
        elif not whens and _ANNUAL.search(text):
            whens = [When(months=12)]
    return Times(tuple(whens), listed, years), text
