"""Reads a figure as it is printed, in a table's cell or in prose. It imports only `units`."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from enum import Enum
from typing import NamedTuple

from finswap.documents.units import (
    MARK,
    MARKS,
    NAME,
    SCALE_WORD,
    Units,
    mark_of,
    prefix_scale,
    scale_of,
    stated_units,
)

__all__ = [
    "Number", "Style", "Units", "find_numbers", "is_nil", "read_cell", "stated_units", "style_of",
]  # fmt: skip

MAX_DIGITS = 28  # what `Decimal` keeps exactly; a longer run of digits is not a figure
MAX_CELL_CHARACTERS = 60


class Style(Enum):
    """A document's decimal mark, which decides what `1.204` and `1,204` mean."""

    POINT = "."
    COMMA = ","


class Number(NamedTuple):
    amount: Decimal  # unsigned and unscaled, with the decimal places that were printed
    sign: int  # -1 for a minus or for brackets, else 1
    scale: int | None  # only what the figure itself states, as in `5.2m`
    currency: str | None  # the likeliest for its mark: USD for a bare `$`
    percent: bool
    span: tuple[int, int]
    bracketed: bool = False  # in prose, brackets may be an aside and not a sign
    mark: str | None = None  # its currency's key in `units.MARKS`, such as `$` or `A$`

    @property
    def value(self) -> Decimal:
        """Signed, and multiplied by its own scale."""
        return self.amount * self.sign * (self.scale or 1)


_GAPS = "'’\u00a0\u202f\u2009"  # between thousands in either style
_AMOUNTS = {
    Style.POINT: re.compile(
        rf"""(?: \d* | [1-9]\d{{0,2}} (?:
          (?:,\d{{3}})+ | (?:[ {_GAPS}]\d{{3}})+    # 1,204,999 or 1'204'999
        | (?:,\d{{2,3}})* ,\d\d ,\d{{3}}            # 1,42,318
        )) (?:\.\d+)?""",
        re.VERBOSE,
    ),
    Style.COMMA: re.compile(rf"(?:\d+|[1-9]\d{{0,2}}(?:[. {_GAPS}]\d{{3}})+)(?:,\d+)?"),
}
_TO_PLAIN = {
    Style.POINT: str.maketrans("", "", f", {_GAPS}"),
    Style.COMMA: str.maketrans(",", ".", f". {_GAPS}"),
}
_SIGN = "[-−–‐‑‒+]"
_SPACE = "[ \u00a0\u202f\u2009]"


def _figure(digits: str, gap: str, start: str) -> re.Pattern[str]:
    """Such as `-$5.2 billion`, `$(0.27)`, `(10.0)%`, `TEUR 984` or `48 M€`."""
    return re.compile(
        rf"""{start}
        (?: (?<![\w)%.]) (?P<sign>{_SIGN}) {gap} )?  (?: (?P<open>\() {gap} )?
        (?: (?<![A-Za-z]) (?P<letter>[TKkMm])?? (?P<mark>{MARK}) {_SPACE}{{0,4}}
          | (?P<glued_mark>[$€£¥₹]) | (?<![\w.]) )
        (?: (?P<open2>\() {gap} )?  (?: (?(mark)|(?<![\w)%.])) (?P<sign2>{_SIGN}) {gap} )?
        (?P<digits>(?>{digits}))
        (?: {gap} (?P<close>\)) )?
        (?: (?: {_SPACE}|- )? (?P<word>{SCALE_WORD}) (?![A-Za-z])
          | (?(mark){_SPACE}?) (?P<short>[kKmMbB]|(?(mark)(?:T|[Cc]rs?)|(?!))) (?![\w&-]) )?
        (?: {_SPACE}? (?P<percent>%|(?i:per[ ]?cent|pct)\b)
          | (?P<cents>[ ]?(?:¢|cents?\b|pence\b)|p\b)
          | (?(mark)(?!)) {_SPACE}? (?P<letter2>[TKkMm])?? (?P<mark2>{MARK})
            (?![A-Za-z]) (?!{_SPACE}{{0,4}}[-−(]?\.?\d)  # which would be the next figure's
          | {_SPACE} (?P<name>{NAME}) \b )?
        (?(close)|(?: {gap} (?P<close2>\)) )?)""",
        re.VERBOSE,
    )


_RUN = rf"[0-9]+(?:[.,][0-9]+|[{_GAPS}][0-9]{{3}}(?![0-9]))*|\.[0-9]+"
_SPACED = r"[1-9][0-9]{0,2}(?:[ ][0-9]{3}){1,5}(?![0-9])"
_FIRST = r"(?=[-−–‐‑‒+(.0-9$€£¥₹₩₪₽₺₦₱₨A-Zkmz])"  # lets the search skip most letters
_CELL = _figure(r"[0-9]+(?:[.,'’ ][0-9]+)*|\.[0-9]+", "[ ]?", "")
_PROSE = {
    # With a decimal point, `120 130` is two figures, but `48 000` can only be one.
    Style.POINT: _figure(
        rf"(?=(?:[0-9]{{1,3}}[ ]){{1,4}}0){_SPACED}(?:\.[0-9]+)?(?!,[0-9])|{_RUN}", "", _FIRST
    ),
    Style.COMMA: _figure(rf"{_SPACED}(?:,[0-9]+)?(?![.,]?[0-9])|{_RUN}", "", _FIRST),
}
_PLAIN_CELL = re.compile(r"[0-9]{1,3}(?:,[0-9]{3}){0,5}(?:\.[0-9]{1,6})?(?<!^0,[0-9]{3})")
_DIGIT = re.compile("[0-9]")
_NIL = re.compile(rf"(?:{MARK} ?)?(?:[-−–—―‒]{{1,3}}|(?i:nil))(?: ?(?:%|{MARK}))?")
_TELLING = re.compile(
    r"(?P<dollar>(?<!R)[$£])?(?<![\w.,])(?P<digits>[0-9]++(?:[.,][0-9]++)++)(?P<percent> ?%)?"
)
_CONTINENTAL = re.compile(r"€|EUR|[Ee]uros?\b|DKK|BRL|R\$|IDR|TRY")


def read_cell(text: str, style: Style = Style.POINT) -> Number | None:
    """The cell's figure, if it holds one and nothing else. A year is a figure; a dash is not."""
    span = (0, len(text))
    if style is Style.POINT and _PLAIN_CELL.fullmatch(text):
        return Number(Decimal(text.replace(",", "")), 1, None, None, False, span)
    if not _DIGIT.search(text):
        return None
    text = " ".join(text.split())
    trailing_minus = text[-1] in "-−" and text[-2] != " "
    if trailing_minus:
        text = text[:-1]
    match = _CELL.fullmatch(text) if len(text) <= MAX_CELL_CHARACTERS else None
    number = _number(match, style) if match else None
    if not match or not number:
        return None
    # HTML filings put the closing bracket in a cell of its own, so an opening one is enough.
    opened = bool(match["open"] or match["open2"])
    if not opened and (match["close"] or match["close2"]):
        return None
    sign = -1 if opened or trailing_minus else number.sign
    return number._replace(sign=sign, span=span, bracketed=opened)


def is_nil(text: str) -> bool:
    """Whether a cell is a dash or `nil`, which statements print for zero."""
    return bool(_NIL.fullmatch(" ".join(text.split())))


def find_numbers(text: str, style: Style = Style.POINT) -> Iterator[Number]:
    """Every figure in prose, days and years among them, but not `Q3` or `31.12.2024`."""
    for match in _PROSE[style].finditer(text):
        if number := _number(match, style):
            yield number


def style_of(texts: Iterable[str]) -> Style:
    """The style that more of a document's figures are in."""
    for_comma = for_point = 0
    lone_points = 0  # figures such as 1.204, which either style can read
    is_continental = False
    for text in texts:
        is_continental = is_continental or bool(_CONTINENTAL.search(text))
        for match in _TELLING.finditer(text):
            as_point, as_comma = (_AMOUNTS[style].fullmatch(match["digits"]) for style in Style)
            if not (as_point and as_comma):
                for_point += 2 * bool(as_point)
                for_comma += 2 * bool(as_comma)
            elif match["dollar"] or match["percent"]:
                continue  # rates and prices do have three decimal places
            elif "," in match["digits"]:
                for_point += 1
            else:
                lone_points += 1
    # Thousands are far commoner than three decimal places, so many of them outvote a few
    # section numbers such as 4.1. One or two count only beside a currency that is written so.
    if is_continental or lone_points > 2:
        for_comma += lone_points
    return Style.COMMA if for_comma > for_point else Style.POINT


def _amount(digits: str, style: Style, has_unit: bool) -> Decimal | None:
    """The other style is accepted where it cannot be a reference such as `4.1` or `1,2`."""
    if len(digits) > MAX_DIGITS:
        return None
    if not _AMOUNTS[style].fullmatch(digits):
        style = Style.COMMA if style is Style.POINT else Style.POINT
        is_sure = has_unit or sum(not character.isdigit() for character in digits) > 1
        if not is_sure or not _AMOUNTS[style].fullmatch(digits):
            return None
    return Decimal(digits.translate(_TO_PLAIN[style]))


def _number(match: re.Match[str], style: Style) -> Number | None:
    mark = match["mark"] or match["glued_mark"] or match["mark2"]
    if match["name"] and mark in (None, "$"):
        mark = mark_of(match["name"])
    word, letter = match["word"] or match["short"], match["letter"] or match["letter2"]
    scale = prefix_scale(letter) if letter else None
    if word:
        scale = scale_of(word)
    amount = _amount(match["digits"], style, bool(mark or scale or match["percent"]))
    if amount is None:
        return None
    if match["cents"]:
        amount, mark = amount.scaleb(-2), "£" if "p" in match["cents"] else mark
    start, end = match.span()
    opened, closed = match["open"] or match["open2"], match["close"] or match["close2"]
    if match["open"] and not closed and not match["sign"]:
        start += 1
    if closed and not opened:
        end = match.start("close") if match["close"] else match.start("close2")
    bracketed = bool(opened and closed)
    minus = (match["sign"] or match["sign2"] or "+") != "+"
    sign = -1 if minus or bracketed else 1
    currency = MARKS[mark][0] if mark else None
    percent = bool(match["percent"])
    return Number(
        amount, sign, scale, currency, percent, (start, end), bracketed and not minus, mark
    )
