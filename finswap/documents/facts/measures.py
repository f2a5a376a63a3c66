"""What a row counts: money, money per share, shares or a rate. Only some of these are scaled."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from finswap.documents.facts.rows import Line
from finswap.documents.numbers import Number


class Measure(Enum):
    MONEY = auto()
    PER_SHARE = auto()
    SHARES = auto()
    PERCENT = auto()
    PRICE = auto()  # money for each of something else
    QUANTITY = auto()  # of something else, in the table's scale
    COUNT = auto()  # or a ratio


NOT_MONEY = (Measure.SHARES, Measure.PERCENT, Measure.QUANTITY, Measure.COUNT)
_PER_SHARE = re.compile(
    r"""(?ix) \bper[ -](?:[\w.-]+[ ]){0,4}?(?:share|ads|unit)\b(?!-based) | \b[ed]ps\b
    | (?:exercise|share|stock)[ ]price | grant[ -]date[ ]fair[ ]value"""
)
_OF_AN_AMOUNT = re.compile(  # `Dividends ($0.42 per share)`, `Net income used for EPS`
    r"""(?ix) \d\.\d | \d[ ]?(?:p|¢|cents)\b | [$€£₹][ ]?\.?\d | par[ ]value | authori[sz]ed
    | numerator | \b(?:used|for|which)[ ](?:\w+[ ]){0,6}?(?:per[ ]|eps)"""
)
_SHARES = re.compile(
    r"""(?ix) \baverage\b.{0,50}\b(?:shares|(?:stock|units)[ ]outstanding)\b | \bshare[ ]count
    | \b(?:number|no\.)[ ]of[ ](?:[\w-]+[ ]){0,3}shares | \bshares[ ](?:outstanding|used|in[ ]issue)
    | ^(?:basic|diluted|outstanding)[ ](?:\w+[ ])?shares | ^denominator | ^shares(?:[ ]\(.*)?$
    | ^shares[ ](?:of[ ])?(?:\w+[ ]){1,3}outstanding | (?:illions|housands)[ ]of[ ]shares
    | dilutive[ ](?:securities|effect|shares|potential|common) | ^(?:effect[ ]of[ ])?dilution
    | \bnumber[ ]of[ ](?:\w+[ ]){0,2}(?:[rp]sus|options|units) | stock[ ]outstanding,"""
)
_NOT_SHARES = re.compile(  # a label that holds its own counts is that of an amount of money
    r"""(?ix) par[ ]value | authori[sz]ed | \bprice | fair[ ]value | at[ ]cost | \d{3},\d{3}
    | (?:shares|outstanding)[ ]?[:—–-][ ]?\d | \d[ ][mb]illion"""
)
_EARNINGS_PER_SHARE = re.compile(  # whatever follows, such as `(of ₹2 each)`
    r"(?i)(?:(?:basic|diluted|and) )*earnings? per (?:equity |ordinary )?share\b(?!.*numerator)"
)
_PERCENT = re.compile(r"(?i)(?<!\d)(?<!\d )%|\bpercent(?:age)?s?\b(?<!\d percent)")
_RATE = re.compile(
    r"(?i)\b(?:margin|rate|growth|yield)$|^return on (?:\w+ )?(?:equity|assets|capital)"
)
_PRICE = re.compile(  # but not `Cash per the balance sheet`
    r"(?i)\b(?<!as )per (?!cent|annum|year|month|above|below|the |balance|statement|consol)[a-z]"
)
_COUNT = re.compile(
    r"""(?ix) ^(?:total[ ]|average[ ])?(?:number|no\.)[ ]of\b | \bratio\b | \bheadcount\b
    | ^(?:total[ ]|average[ ]|full-time[ ])?(?:employees|stores|staff)(?:[ ](?:at[ ]|\().*)?$
    | \((?:in[ ])?(?:years|days|times|number)\) | ^days[ ] | \bin[ ]years\b"""
)
_QUANTITY = re.compile(
    r"(?i)\b(?:memberships?|subscribers?|users)(?:$| additions| at | \()|\bunits sold"
)
_BASIC_OR_DILUTED = re.compile(r"(?i)\W*(?:basic|diluted|assuming dilution)\b.{0,20}$")
_EXCEPTION = re.compile(r"(?i)\b(?:except|excluding)\b[^)]*|\band per[ -]share")


@lru_cache(maxsize=4096)
def stated_measure(text: str) -> Measure | None:
    """What a label or a heading says that it counts, if that is not simply money."""
    text = _EXCEPTION.sub("", text)
    per_share = _PER_SHARE.search(text)
    shares = None if _NOT_SHARES.search(text) else _SHARES.search(text)
    if shares and (not per_share or shares.start() < per_share.start()):
        return Measure.SHARES
    if _PERCENT.search(text):
        return Measure.PERCENT
    if per_share:
        is_amount = _OF_AN_AMOUNT.search(text) and not _EARNINGS_PER_SHARE.match(text)
        return Measure.MONEY if is_amount else Measure.PER_SHARE
    if _QUANTITY.search(text) and not _PRICE.search(text):
        return Measure.QUANTITY
    if _COUNT.search(text):
        return Measure.COUNT
    return Measure.PRICE if _PRICE.search(text) and not _OF_AN_AMOUNT.search(text) else None


@lru_cache(maxsize=1024)
def column_measure(name: str) -> Measure | None:
    """The last words of a column's name are those of its lowest heading, which decide."""
    if re.search(r"(?i)(?<!per )\bshares$", name):
        return Measure.SHARES
    if re.search(r"(?i)\b(?:amount|value|cost)$", name) and "grant" not in name.lower():
        return None
    if re.search(r"(?i)\b(?:rates?|yield|margin)$", name):
        return Measure.PERCENT
    return stated_measure(" ".join(name.split()[-7:]))


def row_measure(line: Line, headings: Sequence[str], before: Measure | None) -> Measure | None:
    """`before` is the measure of the row above."""
    numbers = [figure.number for figure in line.figures]
    has_currency = any(number.mark for number in numbers)
    own = stated_measure(line.label)
    if own and not (has_currency and own in NOT_MONEY):
        return own
    places = max(map(decimal_places, numbers))
    is_nil = not any(number.amount for number in numbers)
    is_class = bool(_BASIC_OR_DILUTED.match(line.label))
    for heading in reversed(headings):
        above = stated_measure(heading)
        if above is Measure.PER_SHARE and (
            places > 1 or is_nil or (is_class and _are_small(numbers))
        ):
            return above
        if above in NOT_MONEY and not has_currency:
            return above
        if above is Measure.PRICE and places > 1:
            return above
    if (is_class or before is Measure.PER_SHARE) and looks_per_share(line):
        return Measure.PER_SHARE
    if has_currency or not _RATE.search(line.label):
        return None
    if numbers[0].percent:
        return Measure.PERCENT
    # With no sign, a rate may be a fraction or a percentage. `Gross margin` may also be money.
    limit = 1 if line.label.lower().startswith("gross") else 100
    is_rate = places and all(number.amount < limit for number in numbers)
    return Measure.COUNT if is_rate else None


def looks_per_share(line: Line) -> bool:
    numbers = [figure.number for figure in line.figures]
    return max(map(decimal_places, numbers)) == 2 and _are_small(numbers)


def decimal_places(number: Number) -> int:
    return -int(number.amount.as_tuple().exponent)


def _are_small(numbers: Sequence[Number]) -> bool:
    return all(number.amount < 1000 for number in numbers)
