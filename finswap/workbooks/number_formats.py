"""How a spreadsheet shows a figure of each unit."""

from fractions import Fraction

from finswap.documents.facts.fact import Fact
from finswap.documents.formulas.amounts import SCALES, SYMBOLS, exact_places
from finswap.workbooks.spreadsheet import Cell

FIXED = {"percent": "0.0%", "ratio": "0.00", "days": '0.0" days"'}


def accounting(places: int) -> str:
    """As a statement prints it: with no currency sign, and in brackets if it is negative."""
    digits = _digits(places)
    return f"{digits}_);({digits})"


def as_printed(fact: Fact, scale: int, places: int | None = None) -> Cell:
    """In `scale`, which its row or its heading has to state."""
    value = Fraction(fact.value) / scale
    places = exact_places(value) if places is None else places
    if fact.unit == "percent":
        return Cell(float(value / 100), f"{_digits(places)}%")
    return Cell(float(value), accounting(places))


def unit_name(unit: str | None, scale: int) -> str:
    """Such as `USD millions`, `thousands of shares` or `EUR per share`."""
    size = f"{SCALES[scale].strip()}s" if scale > 1 and scale in SCALES else f"× {scale:,}"
    name = (unit or "").replace("/", " per ")
    if scale == 1:
        return name
    return f"{size} of shares" if unit == "shares" else f"{name} {size}".strip()


def figure(value: Fraction | float, unit: str | None) -> Cell:
    """From a result's `value` and `unit`. A percentage comes as 30.8, and is stored as 0.308."""
    exact = Fraction(str(value))
    if unit in FIXED:
        return Cell(float(exact / 100 if unit == "percent" else exact), FIXED[unit])
    currency, _, per = (unit or "").partition("/")
    places = exact_places(exact, least=2) if per else exact_places(exact, most=2)
    digits = _digits(0 if abs(exact) >= 10_000 and not per else places and max(places, 2))
    if unit == "shares":
        return Cell(float(exact), f'{digits}" shares"')
    sign = SYMBOLS.get(currency, f"{currency} " if currency.isalpha() else "")
    shown = f'"{sign}"{digits}' if sign else digits
    return Cell(float(exact), f"{shown};-{shown}")


def _digits(places: int) -> str:
    return "#,##0" + ("." + "0" * places if places else "")
