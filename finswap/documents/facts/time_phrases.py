"""One phrase of time, such as `June 30, 2025`, `nine months`, `Q3` or `2024/25`, in lower case."""

import re

from finswap.documents.facts.when import When, months_in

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
PHRASE = re.compile(
    rf"""(?<![a-z\d$.]) (?:
      (?P<iso> {_YEAR}-\d\d-\d\d ) (?:[ t]00:00:00)?                          # 2024-12-31
    | (?P<month_range> \d\d?-\d\d?/{_YEAR} )                                  # 1-6/2025
    | (?P<first_day> \d\d?\.\d\d?\.? (?=[ ]?-[ ]?\d\d?\.\d\d?\.\d) )          # 1.1.-30.6.2025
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
    | (?P<length> half[- ]year | quarters? | full[- ]year | ttm | ltm | month(?=[ ]end(?:ed|ing))
        | (?:fiscal[ ]|financial[ ])? years?(?=[ ](?:end|to\b)) ) \b (?![ -]end\b) {_ENDED}
    | (?P<split> (?:fy[ ]?)?{_YEAR}[/-](?:20)?\d\d\b | fy[ ]?\d\d[/-]\d\d\b ) # 2024/25
    | (?P<fy> fye?[ '-]{{0,2}}(?:{_YEAR}|\d\d(?!\d)) ) a?
    | (?P<year> {_YEAR} ) (?:a\b|(?=[efbp]?\b))
    | (?P<at> (?:as[ ](?:of|at|on)|at|(?:year|period|quarter)[ -]end)\b )
    )""",
    re.VERBOSE,
)


def read_phrase(match: re.Match[str], day_first: bool) -> When | None:
    kind = next(name for name, text in match.groupdict().items() if text)
    text = match[kind]
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if kind in ("iso", "numeric", "day_first", "month_first", "month"):
        return _date(kind, text, numbers, day_first)
    if kind == "month_range":
        first, last, year = numbers
        return When(year, last, months=last - first + 1) if 0 < first <= last <= 12 else None
    if kind == "first_day":
        day, month = numbers
        return When(month=month, day=day) if 0 < month <= 12 and 0 < day <= 31 else None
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
