"""The figures in a text, with what each is: an amount, or part of a date or a reference."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from finswap.documents.check.wording import Wording, in_prose
from finswap.documents.numbers import Number, Style, find_numbers

REACH_CHARACTERS = 160  # how far the words that describe a figure may stand from it
NAME_CHARACTERS = 30  # and a month, or the word `Note`
_MONTH = r"""\b(?P<name>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|(?-i:May|MAY)|June?|July?
    |Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"""
_MONTH_BEFORE = re.compile(rf"(?ix) {_MONTH} \.? [\s-] (?:\d\d?[ ]?(?:[-–]|and|to)[ ]?)? \Z")
_MONTH_AFTER = re.compile(rf"(?ix) (?:st|nd|rd|th|\.)? [\s-] (?:of[ ])? {_MONTH}")
_DIGITS_DATE = re.compile(  # 12/31/24, 2024-12-31, 2023/24 or 10:30
    r"""(?x) (?<![\d.,]) (?: \d\d?/\d\d?/(?:\d\d){1,2} | \d\d?-\d\d?-\d{4} | \d{4}[-/]\d\d[-/]\d\d
    | (?:19|20)\d\d[-–/]\d\d | \d\d?:\d\d ) (?![\d%]|[.,]\d)"""
)
_REFERENCE = re.compile(  # what stands before the last number of `Notes 2, 5 and 7`
    r"""(?ix) \b(?:
      (?P<name> note|footnote|item|page|section|part|table|figure|exhibit|schedule|appendix|chapter
        |article|paragraph|rule|form|level|tier|phase|topic|suite|box )
      (?: [ ] | s[ ] (?P<others>(?:\d[\d.]*[a-z]?(?:,[ ]|,?[ ](?:and|to|through)[ ]|[-–]))*) )
    | (?P<short> pp?\.|no\.|asc|asu|ifrs|ias|frs|sfas|ind[ ]as|s&p|ftse|fortune|fiscal|fy ) [ ]
    ) \Z"""
)
_LIST_GOES_ON = re.compile(r"[A-Z]?(?:, |,? (?:and|to|through) |[-–])\d")
_CODE_BEFORE = re.compile(r"(?:[A-Z]-|#|[A-Za-z]['’])\Z")  # COVID-19, F-12, FY'24
_CODE_AFTER = re.compile(r"-[A-Z]\b|(?:st|nd|rd|th|[A-Z]|Q\d*)\b|\([a-z]\)")  # 10-K, 401(k)
_FOOTNOTE = re.compile(r"\(\d\)")
_COUNTED = re.compile(  # 1,840 employees, a 5-year term, 3.5x
    r"""(?x) x\b | -[a-z]{3} | [ ] (?!(?:was|has|as|is|its|this|plus|minus|less|vs|versus|across)\b)
    (?:(?:new|common|ordinary|full-time|retail|basis|percentage|square)[ ])?
    (?:[a-z]+s|people|staff|feet|day|week|month|year|Weeks|Months|Years) \b"""
)
_NAME_LIKE = re.compile(r"\d[MBK]|401[kK]")  # more often a name, such as 3M, than money
_RANGE = re.compile(r" ?[-–] ?| (?:to|and) ")
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!Inc)[.!?][\"”]? (?=[A-Z\"“])|\n")
_ITEM = re.compile(r"(?m)^ *\d{1,2}[.)](?= )")


class Mention(NamedTuple):
    number: Number
    text: str
    role: str | None  # what it is if not an amount: `year`, `date`, a month, `note` and so on
    sign: int | None  # as printed: 0 for none, and None for brackets that may be only an aside
    wording: Wording
    counted: bool  # it counts what is not money, as in `1,840 employees`

    @property
    def start(self) -> int:
        return self.number.span[0]

    @property
    def end(self) -> int:
        return self.number.span[1]


def is_bare(number: Number) -> bool:
    return not (number.mark or number.scale or number.percent)


def find_mentions(text: str, style: Style) -> Iterator[Mention]:
    """The numbers of a list's items are left out."""
    items = {item.end() - 1 for item in _ITEM.finditer(text)}
    dated = {at for date in _DIGITS_DATE.finditer(text) for at in range(*date.span())}
    numbers = [number for number in find_numbers(text, style) if number.span[1] not in items]
    previous, previous_end = None, 0
    for number, following in zip(numbers, [*numbers[1:], None], strict=False):
        start, end = number.span
        shown, after = text[start:end], text[end : end + REACH_CHARACTERS]
        before = text[max(0, start - NAME_CHARACTERS) : start]
        role = _role(shown, before, after, start in dated) if is_bare(number) else None
        if following and not role and _RANGE.fullmatch(text, end, following.span[0]):
            number = _as_start_of_range(number, following)
        wording = Wording()
        if not role:
            since = text[max(previous_end, start - REACH_CHARACTERS) : start]
            *earlier, sentence = _SENTENCE_END.split(since)
            wording = in_prose(sentence.replace("*", ""), after, None if earlier else previous)
            previous, previous_end = wording, end
        counted = not number.mark and bool(_COUNTED.match(after) or _NAME_LIKE.fullmatch(shown))
        if not number.bracketed and shown.count("(") != shown.count(")"):
            shown = shown.replace("(", "")
        yield Mention(number, shown, role, _sign(number, shown, before), wording, counted)


def _role(shown: str, before: str, after: str, in_date: bool) -> str | None:
    if re.fullmatch(r"\(?(?:19|20)\d\d\)?", shown):
        return "year"
    if in_date:
        return "date"
    if _FOOTNOTE.fullmatch(shown) and re.search(r"[A-Za-z] ?\Z", before):
        return "footnote" if not re.match(r" +[$(]*\d|\s*$", after) or before[-1] != " " else None
    if not re.fullmatch(r"\d{1,4}(?:\.\d\d?)?", shown):
        return None
    if len(shown) <= 2 and (month := _MONTH_BEFORE.search(before) or _MONTH_AFTER.match(after)):
        return month["name"][:3].lower()
    if reference := _REFERENCE.search(before):
        # `Senior notes 500` and `Promissory note 50 40` are rows, and `Notes 2 and 3` is not.
        is_row = reference["others"] == "" and not _LIST_GOES_ON.match(after)
        if not is_row and not re.match(r" +[$(]*\d", after):
            return (reference["name"] or reference["short"]).lower()
    return "code" if _CODE_BEFORE.search(before) or _CODE_AFTER.match(after) else None


def _sign(number: Number, shown: str, before: str) -> int | None:
    if number.bracketed:
        return None if shown[0] == "(" and shown[-1] == ")" else -1
    if number.sign < 0 or re.search(r"(?i)\bnegative (?:by )?\Z", before):
        return -1
    return 1 if "+" in shown or before.endswith("positive ") else 0


def _as_start_of_range(number: Number, last: Number) -> Number:
    """In `$440 to $455 million` and `10-15%`, the first figure has the unit of the last."""
    if number.scale or number.percent or number.amount >= last.amount:
        return number
    if number.mark and last.percent:
        return number
    return number._replace(scale=last.scale, percent=last.percent)
