"""Checks each figure in an answer against the passages, and computes its calculations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from finswap.documents.check.arithmetic import evaluate
from finswap.documents.read.grid import UNIT

_SCALES = {"k": 10**3, "th": 10**3, "m": 10**6, "b": 10**9, "tr": 10**12, "tn": 10**12}
_AMOUNT = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\w)\.\d+"
_SCALE = r"[ ]?(?i:thousand|million|billion|trillion|[mbt]n)\b|[kKmMbB]\b"
_PERCENT = r"[ ]?(?:%|per[ ]?cent\b)"
_FIGURE = re.compile(  # such as `-$5.2 billion`, `(10.0)%` or `USD 984`
    rf"""(?: (?<![\w)%.]) (?P<minus>[-−]) )?  (?P<open>\()?
    (?: (?:[$€£¥₹]|\b[A-Z]{{3}}) [ ]? | (?<![\w.]) )  # a currency, or else the start of a word
    (?P<open2>\()?  (?P<minus2>(?<=[$€£¥₹])-)?  (?P<amount>{_AMOUNT})  (?P<close>\))?
    (?P<scale>{_SCALE})?  (?P<percent>{_PERCENT})?""",
    re.VERBOSE,
)
_OPERAND = rf"[-−(\[ ]{{0,12}}[$€£¥₹]?-?(?:{_AMOUNT})(?:{_SCALE})?%?(?: ?[)\]]){{0,12}}"
_EXPRESSION = re.compile(rf"(?<![\w.,]){_OPERAND}(?: ?[-−–+*/×÷x] ?{_OPERAND})+")
_LABELLED = re.compile(r"(?im)^\W{0,4}calculation:\** *(?=[^\n]*\d)([^=≈\n]+)")
_PLAIN = str.maketrans("−–×x÷[]", "--**/()", "$€£¥₹")
_CONSTANTS = {*range(13), 100, 365, 1000}  # to count periods or make a percentage


@dataclass(frozen=True)
class Figure:
    text: str
    status: Literal["found", "computed", "unsupported"]


@dataclass(frozen=True)
class Calculation:
    expression: str
    value: float | None
    problem: str | None = None


@dataclass(frozen=True)
class _Number:
    text: str
    start: int
    amount: Fraction  # unsigned, as written
    step: Fraction  # of its last digit
    scale: int | None
    percent: bool
    signs: tuple[int, ...]  # brackets may mean a loss, or nothing


def readable(value: float) -> str:
    return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:,.4f}".rstrip("0").rstrip(".")


def _scale(word: str) -> int:
    word = word.strip().lower()
    return _SCALES.get(word[:2]) or _SCALES[word[0]]


def _numbers(text: str) -> Iterator[_Number]:
    for match in _FIGURE.finditer(text):
        digits, shown = match["amount"].replace(",", "")[:1000], match[0]
        opened = match["open"] or match["open2"]
        bracketed = opened and (match["close"] or text.startswith(")", match.end()))
        if not (opened and match["close"]):
            shown = shown.replace("(", "").replace(")", "")
        unless_minus = (1, -1) if bracketed else (1,)
        yield _Number(
            shown,
            match.start("amount"),
            Fraction(digits),
            Fraction(1, 10 ** len(digits.partition(".")[2])),
            _scale(match["scale"]) if match["scale"] else None,
            bool(match["percent"]),
            (-1,) if match["minus"] or match["minus2"] else unless_minus,
        )


class _Source:
    def __init__(self, passages: Sequence[str]) -> None:
        self._numbers: list[tuple[_Number, set[int]]] = []  # each with the units of its passage
        for text in passages:
            units = {_scale(unit or "k") for unit in UNIT.findall(text)}
            self._numbers += [(number, units) for number in _numbers(text)]

    def holds(self, figure: _Number, signed: bool = True) -> bool:
        negative = signed and figure.signs == (-1,)
        alike = ((n, units) for n, units in self._numbers if not negative or -1 in n.signs)
        return any(_same_size(figure, number, units) for number, units in alike)


def _same_size(figure: _Number, number: _Number, units: set[int]) -> bool:
    """A bare number in the source is in the unit that its passage states, or in any if none."""
    if figure.percent or number.percent:
        marked = figure.scale or number.scale or re.search("[$€£¥₹]", figure.text + number.text)
        return figure.amount == number.amount and not marked
    if not figure.scale and figure.amount == number.amount:
        return True
    guessed = {10**3, 10**6, 10**9} if figure.scale else set()
    scales = {number.scale} if number.scale else {1, *(units or guessed)}
    return any(figure.amount * (figure.scale or 1) == number.amount * scale for scale in scales)


def _expressions(text: str) -> Iterator[tuple[int, int]]:
    """Dates and ranges look like sums, so an unlabelled one needs spaces or an equals sign."""
    labelled = []
    for match in _LABELLED.finditer(text):
        if not re.search("[A-Za-z]{2}", re.sub(_SCALE, "", match[1])):  # words are not arithmetic
            labelled.append(match.span(1))
    yield from labelled
    for match in _EXPRESSION.finditer(text):
        stated = re.match(r" ?[=≈]", text[match.end() :])
        spaced = re.search(r"[+*×÷]|\S [-−/x] ", match[0])
        years = re.fullmatch(r"[ (]*(?:19|20)\d\d ?[-–/] ?(?:19|20)?\d\d[ )]*", match[0])
        is_labelled = any(start <= match.end() <= end for start, end in labelled)
        if (stated or (spaced and not years)) and not is_labelled:
            yield match.span()


def _computed(expression: str) -> Fraction:
    def plain(match: re.Match[str]) -> str:
        amount = match[1].replace(",", "")
        if match[2]:
            return f"({amount}*{_scale(match[2])})"
        return f"({amount}/100)" if match[3] else amount

    return evaluate(re.sub(rf"({_AMOUNT})({_SCALE})?(%)?", plain, expression).translate(_PLAIN))


def _balanced(expression: str) -> str:
    """Without a list's dash, a full stop, or a bracket that belongs to the sentence."""
    expression = expression.strip().removeprefix("- ").rstrip(". ")
    spare = expression.count("(") - expression.count(")")
    if abs(spare) == 1:
        return expression.removeprefix("(") if spare > 0 else expression.removesuffix(")")
    return expression


def _rounds_to(figure: _Number, value: Fraction) -> bool:
    if figure.signs == (-1,) and value > 0:
        return False
    size = abs(value)
    sizes = {size, size / (figure.scale or 1), size * (100 if figure.percent else 1)}
    return any(abs(one - figure.amount) <= figure.step / 2 for one in sizes)


def check_figures(answer: str, passages: Sequence[str]) -> tuple[list[Figure], list[Calculation]]:
    answer = re.sub(r"(?m)^ *\d{1,2}[.)](?= )", lambda item: " " * len(item[0]), answer)  # a list
    source, spans = _Source(passages), sorted(_expressions(answer))
    calculations, values, stated = [], {}, {}
    for start, end in spans:
        expression = _balanced(answer[start:end])
        try:
            value = _computed(expression)
            calculations.append(Calculation(expression, float(value)))
        except (ValueError, OverflowError) as error:
            calculations.append(Calculation(expression, None, f"Not computed: {error}."))
            continue
        values[start, end] = value
        if result := re.compile(r" ?[=≈][ ~($€£¥₹−-]*(?=\.?\d)").match(answer, end):
            stated[result.end()] = value
    figures = []
    for number in _numbers(answer):
        operand = any(start <= number.start < end for start, end in spans)
        status: Literal["found", "computed", "unsupported"] = "unsupported"
        if number.start in stated and not operand:  # a wrong result is wrong, wherever it stands
            status = "computed" if _rounds_to(number, stated[number.start]) else status
        elif source.holds(number, signed=not operand):
            status = "found"
        elif operand and number.amount in _CONSTANTS and not number.percent:
            continue
        elif any(
            _rounds_to(number, value)
            for (start, end), value in values.items()
            if not start <= number.start < end
        ):
            status = "computed"
        figures.append(Figure(number.text, status))
    return list(dict.fromkeys(figures)), calculations
