"""Fills model-written wordings with a filing's company and periods."""

import ast
import json
import operator
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures.answer_key import AnswerKey, Span

WORDINGS = Path(__file__).with_name("wordings")
UNITS = {"money": "USD", "per_share": "USD/share"}
OTHER_COMPANIES = (
    "Tesla",
    "Nike",
    "General Mills",
    "Starbucks",
    "Deere",
    "Delta Air Lines",
    "Adobe",
)
_ORDINALS = ("first", "second", "third", "fourth")
_LENGTHS = {3: "three", 6: "six", 9: "nine"}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


class Case(NamedTuple):
    text: str
    kind: str
    value: float | None = None  # None if it should be declined
    unit: str | None = None


def wordings(name: str) -> list[dict]:
    lines = (WORDINGS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [*map(json.loads, lines)]


def _names(span: Span, key: AnswerKey) -> list[str]:
    """The ways to name a period, in the same order for any year."""
    year, quarter, months = span
    own_end = key.ends[key.own[:2]]
    end = key.ends.get(span[:2]) or own_end.replace(year=own_end.year + year - key.own.year)
    day = f"{end:%B} {end.day}, {end.year}"
    if months == 12:
        return [
            f"fiscal {year}",
            f"FY{year}",
            str(year),
            f"FY{year % 100}",
            f"the year ended {day}",
        ]
    dated = f"the {_LENGTHS[months]} months ended {day}"
    if months == 3:
        return [f"Q{quarter} {year}", f"the {_ORDINALS[quarter - 1]} quarter of {year}", dated]
    return [f"the first {_LENGTHS[months]} months of {year}", dated]


def _value(node: ast.expr, span: Span, key: AnswerKey) -> float:
    """Raises `LookupError` if the filing has no tag for a name."""
    match node:
        case ast.Constant(number):
            return number
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, span, key)
        case ast.Call(ast.Name("abs"), [operand]):
            return abs(_value(operand, span, key))
        case ast.BinOp(left, sign, right):
            values = _value(left, span, key), _value(right, span, key)
            is_growth = isinstance(sign, ast.Div) and ast.unparse(right).endswith("_0")
            if is_growth and values[1] < 0:
                raise LookupError("growth from a loss has no agreed sign")
            return _OPERATORS[type(sign)](*values)
        case ast.Name(name):
            asked = span._replace(year=span.year - name.endswith("_0"))
            if (value := key.value(name.removesuffix("_0"), asked)) is not None:
                return value
            raise LookupError(name)
    raise ValueError(ast.dump(node))


def _filled(text: str, company: str, span: Span, key: AnswerKey, chance: random.Random) -> str:
    earlier = span._replace(year=span.year - 1)
    period, before = chance.choice([*zip(_names(span, key), _names(earlier, key), strict=True)])
    return text.format(company=company, period=period, earlier=before)


def answerable(wording: dict, key: AnswerKey, chance: random.Random) -> Case | None:
    """None if the filing's tags cannot answer it for any period."""
    spans = [key.own, key.own._replace(months=3 * key.own.quarter)]
    spans += [span._replace(year=span.year - 1) for span in spans[:1]]
    for span in chance.sample(spans, len(spans)):
        try:
            value = _value(ast.parse(wording["answer"], mode="eval").body, span, key)
        except (LookupError, ZeroDivisionError):
            continue
        text, unit = _filled(wording["text"], key.company, span, key, chance), wording.get("unit")
        return Case(text, wording.get("kind", ""), value, UNITS.get(unit, unit))
    return None


def absent(wording: dict, key: AnswerKey, chance: random.Random) -> Case:
    company, span = key.company, key.own
    if wording["kind"] == "period":
        span = span._replace(year=span.year + chance.choice([-9, -7, 2]))
    if wording["kind"] == "company":
        company = chance.choice(OTHER_COMPANIES)
    return Case(_filled(wording["text"], company, span, key, chance), wording["kind"])


def cases(name: str, filings: dict[Path, AnswerKey]) -> Iterator[tuple[Path, Case]]:
    """Each wording on one of the filings, drawn from those that can answer it."""
    for wording in wordings(name):
        chance = random.Random(wording["text"])
        make = answerable if "answer" in wording else absent
        for path in chance.sample([*filings], len(filings)):
            if case := make(wording, filings[path], chance):
                yield path, case
                break
