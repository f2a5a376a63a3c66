"""Finds the calculations in an answer, and computes them."""

import re
from collections.abc import Iterator
from fractions import Fraction

from finswap.documents.check.arithmetic import evaluate
from finswap.documents.numbers import Style, read_cell
from finswap.documents.units import MARK, SCALE_WORD

_AMOUNT = r"(?>\d+(?:[.,]\d+|['’\u00a0\u202f\u2009 ]\d{3}(?!\d))*|(?<!\w)\.\d+)"
_UNIT = rf"(?:[ ]?{SCALE_WORD}(?![A-Za-z])|[kKmMbB]\b)"
_MARK = rf"(?<![A-Za-z]){MARK}(?![A-Za-z])"
_OPERAND = rf"""[-−(\[ ]{{0,12}} (?:{_MARK}[ ]?\(?)? -? {_AMOUNT} {_UNIT}? (?:[ ]?[%€])?
    (?:[ ]?[)\]]){{0,12}}"""
_EXPRESSION = re.compile(
    rf"(?<![\w.,'’]) (?<!\d\s) {_OPERAND} (?:[ ]?[-−–+*/×÷x][ ]?{_OPERAND})+", re.VERBOSE
)
_LABELLED = re.compile(r"(?im)^\W{0,4}calculation:\** *(?=[^\n]*\d)([^=≈\n]+)")
_PLAIN = str.maketrans("−–×x÷[]", "--**/()")


def find_expressions(text: str) -> Iterator[tuple[int, int]]:
    """Dates and ranges look like sums, so an unlabelled one needs spaces or an equals sign."""
    labelled = []
    for match in _LABELLED.finditer(text):
        if not re.search("[A-Za-z]{2}", re.sub(f"{_UNIT}|{_MARK}", "", match[1])):  # not in words
            labelled.append(match.span(1))
    yield from labelled
    for match in _EXPRESSION.finditer(text):
        stated = text.startswith(("=", "≈", " =", " ≈"), match.end())
        spaced = re.search(r"[+*×÷]|\S [-−/x] ", match[0])
        years = re.fullmatch(r"[ (]*(?:19|20)\d\d ?[-–/] ?(?:19|20)?\d\d[ )]*", match[0])
        is_labelled = any(start <= match.end() <= end for start, end in labelled)
        if (stated or (spaced and not years)) and not is_labelled:
            yield match.span()


def balanced(expression: str) -> str:
    """Without a list's dash, a full stop, or a bracket that belongs to the sentence."""
    expression = expression.strip().removeprefix("- ").rstrip(". ")
    spare = expression.count("(") - expression.count(")")
    if abs(spare) == 1:
        return expression.removeprefix("(") if spare > 0 else expression.removesuffix(")")
    return expression


def compute(expression: str, style: Style) -> Fraction:
    """Raises `ValueError`, with the reason as a clause."""

    def plain(match: re.Match[str]) -> str:
        if not (number := read_cell(match[0], style)):
            return match[0]
        if number.scale:
            return f"({number.amount:f}*{number.scale})"
        return f"({number.amount:f}/100)" if number.percent else f"{number.amount:f}"

    unmarked = re.sub(_MARK, "", expression)
    return evaluate(re.sub(rf"{_AMOUNT}{_UNIT}?(?: ?%)?", plain, unmarked).translate(_PLAIN))
