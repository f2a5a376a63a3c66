"""Checks each figure in an answer against the passages, and computes its calculations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from finswap.documents.check.expressions import balanced, compute, find_expressions
from finswap.documents.check.mentions import Mention, find_mentions
from finswap.documents.check.source import Currencies, Source, may_be_in, possible_scales
from finswap.documents.numbers import Style, style_of

Status = Literal["found", "computed", "unsupported"]
_CONSTANTS = {*range(13), 100, 365, 1000}  # to count periods or make a percentage
_EQUALS = re.compile(r" ?[=≈][ ~*(]*")
_DIGITS = re.compile(r"(?<![\w.,])\d++(?:[.,]\d++)*+")


@dataclass(frozen=True)
class Figure:
    text: str
    status: Status


@dataclass(frozen=True)
class Calculation:
    expression: str
    value: float | None
    problem: str | None = None


class _Result(NamedTuple):
    """A calculation's value, in the units of its operands."""

    span: range
    value: Fraction
    scales: set[int | None]  # None for a table that states none
    currencies: Currencies


def readable(value: float) -> str:
    return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:,.4f}".rstrip("0").rstrip(".")


def check_figures(
    answer: str, passages: Sequence[str], styles: Sequence[Style] | None = None
) -> tuple[list[Figure], list[Calculation]]:
    """`styles` has the style of each passage's document. Without it, the passages decide."""
    styles = styles or [style_of(passages)] * len(passages)
    source = _source(tuple(passages), tuple(styles))
    # A model may copy a document's decimal commas or convert them, so both readings are tried.
    tried = list(Style) if Style.COMMA in styles else [Style.POINT]
    readings = [_check(answer, passages, source, style) for style in tried]
    return min(readings, key=lambda one: sum(f.status == "unsupported" for f in one[0]))


@lru_cache(maxsize=8)
def _source(passages: tuple[str, ...], styles: tuple[Style, ...]) -> Source:
    """A reply is checked again at each step of its stream, against the same passages."""
    return Source(passages, styles)


def _check(
    answer: str, passages: Sequence[str], source: Source, style: Style
) -> tuple[list[Figure], list[Calculation]]:
    mentions = list(find_mentions(answer, style))
    calculations, results = [], []
    operands: dict[int, Mention] = {}  # by where each starts
    for start, end in sorted(find_expressions(answer)):
        own = _as_operands([one for one in mentions if start < one.end and one.start < end], answer)
        operands |= {operand.start: operand for operand in own}
        expression = balanced(answer[start:end])
        try:
            value = compute(expression, style)
            calculations.append(Calculation(expression, float(value)))
        except (ValueError, OverflowError) as error:
            calculations.append(Calculation(expression, None, f"Not computed: {error}."))
            continue
        results.append(_result(range(start, end), value, own, source))
    figures = dict(_unreadable(answer, mentions, passages))
    for mention in mentions:
        is_operand = mention.start in operands
        mention = operands.get(mention.start, mention)
        if status := _status(mention, is_operand, answer, source, results):
            figures[mention.start] = Figure(mention.text, status)
    return list(dict.fromkeys(figures[start] for start in sorted(figures))), calculations


def _as_operands(mentions: list[Mention], answer: str) -> list[Mention]:
    """In a calculation all are amounts, but for a year that is taken from a year."""
    years = set()
    for first, second in pairwise(mentions):
        between = answer[first.end : second.start].strip()
        if first.role == second.role == "year" and between in ("-", "−", "–"):
            years |= {first.start, second.start}
    return [one if one.start in years else one._replace(role=None) for one in mentions]


def _result(span: range, value: Fraction, operands: list[Mention], source: Source) -> _Result:
    amounts = [one for one in operands if not one.number.percent and not _is_constant(one)]
    matches = [match for one in amounts or operands for match in source.matches(one, True)]
    scales = {printed.scale for printed, _ in matches if not printed.mention.number.percent}
    if any(one.number.scale for one in operands):
        scales = {1}
    currencies = frozenset().union(*(currencies for _, currencies in matches))
    return _Result(span, value, scales or {None}, currencies)


def _is_constant(operand: Mention) -> bool:
    number = operand.number
    return number.amount in _CONSTANTS and not (number.percent or number.scale or number.mark)


def _status(
    mention: Mention, is_operand: bool, answer: str, source: Source, results: list[_Result]
) -> Status | None:
    """None for a constant in a calculation, which needs no source."""
    stated = [one for one in results if _EQUALS.fullmatch(answer, one.span.stop, mention.start)]
    if stated and not is_operand:  # a wrong result is wrong, wherever else it stands
        return "computed" if _rounds_to(mention, stated[0], False) else "unsupported"
    if source.matches(mention, is_operand):
        return "found"
    if is_operand and _is_constant(mention):
        return None
    others = (result for result in results if mention.end - 1 not in result.span)
    if mention.role in (None, "year") and any(_rounds_to(mention, o, is_operand) for o in others):
        return "computed"
    return "unsupported"


def _rounds_to(mention: Mention, result: _Result, is_operand: bool) -> bool:
    number, size = mention.number, abs(result.value)
    if not is_operand and not _has_sign_of(mention, result.value):
        return False
    if number.percent:
        sizes = {size, size * 100}
    else:
        scales = {scale for scale in result.scales if scale}
        if None in result.scales:
            scales.update(possible_scales(number.scale))
        sizes = {size * scale / (number.scale or 1) for scale in scales}
        if not number.scale:
            sizes.add(size)
    step = Fraction(10) ** int(number.amount.as_tuple().exponent)
    is_near = any(abs(one - Fraction(number.amount)) <= step / 2 for one in sizes)
    return is_near and may_be_in(mention, result.currencies)


def _has_sign_of(mention: Mention, value: Fraction) -> bool:
    """A fall may be worked out either way round, so only a printed minus rules out a plus."""
    if mention.sign is None or not value:
        return True
    if value > 0:
        return mention.sign >= 0
    is_outlay = mention.wording.level == "cost" and not mention.wording.change
    is_size = mention.wording.is_negative or (is_outlay and not mention.number.percent)
    return mention.sign < 0 or (mention.sign == 0 and is_size)


def _unreadable(
    answer: str, mentions: list[Mention], passages: Sequence[str]
) -> Iterator[tuple[int, Figure]]:
    """What is no figure in any style, such as `1,20,4` or `31.12.2024`, must be copied exactly."""
    read = {at for mention in mentions for at in range(mention.start, mention.end)}
    held = {digits for passage in passages for digits in _DIGITS.findall(passage)}
    for digits in _DIGITS.finditer(answer):
        if digits.start() not in read and len(digits[0]) > 2:
            yield digits.start(), Figure(digits[0], "found" if digits[0] in held else "unsupported")
