"""Writes a figure for a person, with its currency and scale."""

from fractions import Fraction

from finswap.documents.formulas.ledger import Source

SCALES = {1: "", 10**3: " thousand", 10**5: " lakh", 10**6: " million", 10**7: " crore"}
SCALES |= {10**9: " billion", 10**12: " trillion"}
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
MOST_PLACES = 4


def rounded(value: Fraction, places: int) -> str:
    """Halves round away from zero, as in a spreadsheet."""
    whole, part = divmod(int(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    sign = "-" if value < 0 and (whole or part) else ""
    return f"{sign}{whole:,}" + (f".{part:0{places}}" if places else "")


def exact_places(value: Fraction, least: int = 0, most: int = MOST_PLACES) -> int:
    return next((n for n in range(least, most) if (value * 10**n).denominator == 1), most)


def amount_text(value: Fraction, unit: str | None, scale: int, places: int) -> str:
    """Such as `-$1,577 million`, `$2.93 per share`, `30.8%` or `43.2 days`."""
    number = rounded(value / scale, places) + SCALES.get(scale, f" × {scale:,}")
    if unit in (None, "ratio"):
        return number
    if unit in ("percent", "days", "shares"):
        return number + ("%" if unit == "percent" else f" {unit}")
    currency, _, per = unit.partition("/")
    sign = "-" if number.startswith("-") else ""
    symbol = SYMBOLS.get(currency, f"{currency} ")
    return f"{sign}{symbol}{number.removeprefix('-')}" + (" per share" if per else "")


def fact_text(source: Source) -> str:
    fact = source.fact
    least = 2 if (fact.unit or "").endswith("/share") else 0
    places = exact_places(source.value / fact.scale, least)
    return amount_text(source.value, fact.unit, fact.scale, places)
