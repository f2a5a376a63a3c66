"""The time that a heading names, from all its phrases: `Year ended` and `June 30, 2025`."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from finswap.documents.facts.time_phrases import PHRASE, read_phrase
from finswap.documents.facts.when import When, months_in

_MAX_CHARACTERS = 400
_FOLD = str.maketrans("’‘–—‑", "''---")
_RANGE = re.compile(r" ?(?:-|to|through|until) ?")


@lru_cache(maxsize=4096)
def read_when(text: str, day_first: bool = False) -> tuple[When, str]:
    """The time that the text names, and the rest of the text. `day_first` is for `01/02/2025`."""
    text = text[:_MAX_CHARACTERS]
    folded = text.translate(_FOLD).replace("İ", "I").lower()
    parts: list[When] = []
    rest, at = [], 0
    for match in PHRASE.finditer(folded):
        part = read_phrase(match, day_first)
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
    return _merged(_with_names(parts)), " ".join(" ".join([*rest, text[at:]]).split())


def dates_in(text: str) -> Iterator[date]:
    for match in PHRASE.finditer(text.translate(_FOLD).lower()):
        if (part := read_phrase(match, day_first=False)) and part.day and part.end:
            yield part.end


def _with_names(parts: list[When]) -> list[When]:
    """A year before a month names the fiscal year, and gives way to a date's own year."""
    at = next((at for at, part in enumerate(parts) if part.month), None)
    if at is None:
        return parts
    parts = [p._replace(is_name=True) if p.year else p for p in parts[:at]] + parts[at:]
    if not (year := parts[at].year):
        return parts
    near = (year - 1, year, year + 1)
    return [
        p._replace(year=None, is_name=False) if p.is_name and p.year in near else p for p in parts
    ]


def _merged(parts: list[When]) -> When:
    """`at` gives way to a length, and a quarter's own length to a stated one."""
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
    is_name = any(part.is_name for part in parts)
    return When(year, month, day, months, weeks, quarter, to_date, several, is_name)


def _range(first: When, last: When) -> When:
    months = ((last.month or 0) - (first.month or 0)) % 12 + 1
    if first.day and last.day:
        start = first._replace(year=first.year or 2001).end or date.min
        end = last._replace(year=(first.year and last.year) or 2001).end or date.min
        days = (end - start).days + 1
        months = months_in(days if days > 0 else days + 365)
    return last._replace(months=months or None, several=not months)
