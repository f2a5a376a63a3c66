"""Takes the numbers out of a message, so that the writer can name them and never copy them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from finswap.documents.numbers import Number, find_numbers, style_of
from finswap.sums.spelled import in_digits
from finswap.sums.values import Given

MAX_CHARACTERS = 1000
LETTERS, YEAR_LETTERS = "ABCDEFGHIJKLMNOPQRST", "XYZWVU"
_NAMES = re.compile(r"\b(?:40[13]\(?[kb]\)?|10-[kq]\b|8-k\b|s&p ?500|\d+(?:st|nd|rd|th)\b)", re.I)
_BASIS_POINTS = re.compile(r" ?(?:bps?|basis points?)\b")
_BEFORE_A_YEAR = re.compile(r"\b(?:in|by|since|until|year|fy) $")
_CODE = re.compile(r"(?<![a-z])(?:usd|eur|gbp|inr|jpy|cad|aud|chf|rs|[acr]\$|us\$)(?![a-z])")
_TIME_UNIT = (
    r"[ -]?(?:(?P<years>year|yr|y)|(?P<months>month|mth|mo))(?P<plural>s)?\b(?P<of> [A-Z])?"
)
LONGEST_SINGULAR = 84  # "an 84 month loan" is a term, and "500 month" an amount
_TIMES = re.compile(r"(?<=[\d%]) ?[x×] ?(?=[$€£]?\d)")
_TIGHT_LIST = re.compile(r"[\d.]+(?:,[-$€£]*[\d.]+){2,}")


@dataclass(frozen=True)
class Sketch:
    """Such as `the payment on $A at B% over C years`, and what each letter stands for."""

    text: str
    numbers: Mapping[str, Given]

    def time_unit(self, letter: str) -> str | None:
        """`years` or `months`, if that is what the number counts."""
        unit, number = re.search(letter + _TIME_UNIT, self.text), self.numbers[letter]
        if unit is None or number.kind != "plain":
            return None
        # In "50 year 1, 70 year 2" the word belongs to the number after it.
        if not unit["plural"] and (unit["of"] or number.value > LONGEST_SINGULAR):
            return None
        return "years" if unit["years"] else "months"

    def is_negative(self, letter: str) -> bool:
        """A dash between two numbers is no minus."""
        return bool(re.search(rf"(?<![\w%])-\$?{letter}", self.text))


def sketch_of(message: str) -> Sketch | None:
    """None if it has no number, is too long, or has too many numbers to name."""
    if len(message) > MAX_CHARACTERS:
        return None
    text = _TIGHT_LIST.sub(_spaced_out, " ".join(message.lower().split()))
    text = _TIMES.sub(" x ", in_digits(text))
    text = _CODE.sub(lambda code: "Rs" if code[0] == "rs" else code[0].upper(), text)
    text = re.sub(r"\bfy(?=\d{4})", "fy ", text)
    found = list(_numbers(text))
    years = _years(text, found)
    if not found or len(years) > len(YEAR_LETTERS) or len(found) - len(years) > len(LETTERS):
        return None
    letters, year_letters = iter(LETTERS), iter(YEAR_LETTERS)
    sketch, numbers, at = "", {}, 0
    for number in found:
        letter = next(year_letters if number in years else letters)
        start, end = number.span
        given = _given(number, is_year=number in years)
        if points := _BASIS_POINTS.match(text, end):
            given, end = Given(number.amount / 10_000, "percent"), points.end()
        sketch += text[at:start].lower() + _stand_in(letter, given, text[start:end])
        numbers[letter], at = given, end
    return Sketch(sketch + text[at:].lower(), numbers)


def _spaced_out(listed: re.Match[str]) -> str:
    """`5000,1500,2000` is a list, as is `90,40,60`. But `100,200,300` may be one number."""
    sizes = [len(digits) for digits in re.findall(r"(?<![.\d])\d+", listed[0])]
    is_list = any(size > 3 for size in sizes) or 3 not in sizes[1:]
    return listed[0].replace(",", ", ") if is_list else listed[0]


def _numbers(text: str) -> Iterator[Number]:
    """But for those that are part of a name. `$401k` is an amount."""
    blanked = _NAMES.sub(
        lambda name: name[0] if text[: name.start()].endswith("$") else "_" * len(name[0]), text
    )
    return find_numbers(blanked, style_of([blanked]))


def _years(text: str, found: list[Number]) -> list[Number]:
    """A round one such as 2000 is more often an amount, so it needs a sign that it is a year."""
    like = [n for n in found if re.fullmatch(r"\(?(?:19[5-9]|20\d)\d\)?", text[slice(*n.span)])]
    if any(n.amount % 50 or _BEFORE_A_YEAR.search(text[: n.span[0]]) for n in like):
        return like
    return []


def _given(number: Number, is_year: bool) -> Given:
    size = number.amount * Decimal(number.scale or 1)
    if number.percent:
        return Given(size / 100, "percent")
    if number.mark:
        return Given(size, "money", number.mark)
    return Given(size, "year" if is_year else "plain")


def _stand_in(letter: str, given: Given, written: str) -> str:
    """A sign or a bracket stays in the sketch, where the writer can tell what it means."""
    sign = "-" if re.search("[-−–](?![a-z])", written) else "+" if "+" in written else ""
    marked = {"money": f"${letter}", "percent": f"{letter}%"}.get(given.kind, letter)
    return f"{'(' * ('(' in written)}{sign}{marked}{')' * (')' in written)}"
