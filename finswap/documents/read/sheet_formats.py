"""A workbook's number or date as its cell shows it, but always with a decimal point."""

import re
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

GENERAL_DIGITS = 15  # what Excel keeps
MAX_PLACES = 12
_TOKEN = re.compile(  # of a format such as `[$€-407] #,##0.0,,"m";[Red]\(0\)_)`
    r"""(?x) "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^\]-]*)[^\]]*\]
    | (?P<unseen>\[[^\]]*\]|[_*].) | (?P<digits>(?i:General)|[#0?.][#0?.,]*) | (?P<other>.)"""
)
_MONTHS = "January February March April May June July August September October November December"


class _Section(NamedTuple):
    before: str
    digits: str
    after: str


def shown_number(value: float, number_format: str) -> str:
    section = _first_section(number_format)
    amount = Decimal(f"{abs(value):.{GENERAL_DIGITS}g}")
    if "%" in section.after:
        amount = (amount * 100).normalize()
    digits = section.digits.rstrip(",")
    amount = amount.scaleb(-3 * (len(section.digits) - len(digits)))  # each comma is a thousand
    if digits and amount.adjusted() < GENERAL_DIGITS:
        places = min(len(digits.partition(".")[2].replace(",", "")), MAX_PLACES)
        amount = amount.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    text = f"{amount:,f}" if "," in digits else f"{amount:f}"
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        text += "0"  # so that it cannot be taken for a European thousand
    text = f"{section.before}{text}{section.after}"
    if value >= 0 or not amount:
        return text
    # Some formats show a negative number only by its colour.
    return f"({text})" if "(" in number_format.partition(";")[2] else f"-{text}"


def shown_date(value: date, number_format: str) -> str:
    """Spelled out, since `03/04/2025` means two things."""
    tokens = list(_TOKEN.finditer(number_format))
    codes = "".join(token["other"] or "" for token in tokens).lower()
    month = _MONTHS.split()[value.month - 1]
    if "y" in codes and "m" not in codes:
        prefix = "".join(token["quoted"] or token["escaped"] or "" for token in tokens[:1])
        return f"{prefix}{value.year}"
    if "y" in codes and "d" not in codes:
        return f"{month} {value.year}"
    return f"{value.day} {month} {value.year}"


@lru_cache(maxsize=256)
def _first_section(number_format: str) -> _Section:
    """No digits mean as many as it has, which also stands in for a fraction or a condition."""
    before, digits, after = "", None, ""
    for token in _TOKEN.finditer(number_format):
        if token["other"] == ";":
            break
        if token["digits"]:
            digits, after = (digits or "") + token["digits"], ""
        elif not token["unseen"]:
            text = re.sub("[()+@-]", "", token[token.lastgroup or 0])
            before, after = (before + text, after) if digits is None else (before, after + text)
    unquoted = re.sub(r'"[^"]*"|\\.|\[\$[^\]]*\]', "", number_format)
    if digits is None:
        return _Section("", "", "")
    if re.search(r"\[[<>=]|[Ee][+-]|/", unquoted):
        return _Section(before.lstrip(), "", "%" if "%" in after else "")
    return _Section(before.lstrip(), "" if digits.isalpha() else digits, after.rstrip())
