"""Computes a formula from a company's facts, exactly, and keeps track of units and sources."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import Literal

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.amounts import fact_text
from finswap.documents.formulas.formula import (
    PRECEDENCE,
    Call,
    Constant,
    Expression,
    Operation,
    Term,
)
from finswap.documents.formulas.ledger import DeclinedError, Ledger, Source
from finswap.documents.formulas.periods import moved_back, short_name
from finswap.documents.formulas.standards import (
    DAYS,
    ITEMS,
    STANDARDS,
    Metric,
    is_balance,
    title_of,
)

ATOM = max(PRECEDENCE.values()) + 1
MAX_EXPONENT = 100
MAX_STEPS = 5000  # nested averages of nested definitions multiply
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@dataclass(frozen=True)
class Quantity:
    value: Fraction  # 0.308 for 30.8%
    formula: str
    working: str  # the formula with the numbers in it
    money: int = 0  # the powers of its unit: a figure per share has 1 and -1
    shares: int = 0
    kind: Literal["percent", "ratio", "days"] | None = None
    sources: tuple[Source, ...] = ()
    precedence: int = ATOM


@dataclass(frozen=True)
class Scope:
    """The periods that a formula is computed for. Only its outermost function sees them all."""

    periods: Sequence[Period]  # the earliest first
    definitions: Mapping[Term, Expression] = field(default_factory=dict)
    narrowed: tuple[str, ...] = ()
    closing: bool = False  # closing balances stand in for averages
    missing: tuple[Term, ...] = ()  # the items that are being worked out from others

    def at(self, period: Period) -> "Scope":
        return replace(self, periods=[period])


def constant(text: str) -> Quantity:
    kind: Literal["days"] | None = "days" if text in ("360", "365", "366") else None
    return Quantity(Constant(text).value, text, text, kind=kind)


def combined(sign: str, left: Quantity, right: Quantity) -> Quantity:
    if sign in "+-":
        if (
            left.sources
            and right.sources
            and (left.money, left.shares) != (right.money, right.shares)
        ):
            text = f"{left.formula} and {right.formula} are in different units."
            raise DeclinedError("unclear", text, left.sources + right.sources)
        shaped = left if left.sources else right
    else:
        power = {"*": 1, "/": -1, "^": 0}[sign]
        money, shares = left.money + power * right.money, left.shares + power * right.shares
        is_days = "days" in (left.kind, right.kind) and not (sign == "/" and right.kind == "days")
        kind = "days" if is_days else None if right.sources else left.kind
        shaped = replace(left, money=money, shares=shares, kind=kind)
    precedence = PRECEDENCE[sign]
    bracket_left = left.precedence < precedence + (sign == "^")
    bracket_right = right.precedence < precedence + (sign in "-/")

    def written(one: str, other: str) -> str:
        one = f"({one})" if bracket_left else one
        return f"{one} {sign} " + (f"({other})" if bracket_right or other[0] == "-" else other)

    return replace(
        shaped,
        value=_applied(sign, left, right),
        formula=written(left.formula, right.formula),
        working=written(left.working, right.working),
        sources=left.sources + right.sources,
        precedence=precedence,
    )


def _applied(sign: str, left: Quantity, right: Quantity) -> Fraction:
    try:
        if sign != "^":
            return Fraction(_OPERATORS[sign](left.value, right.value))
        if left.value > 0 and abs(right.value) <= MAX_EXPONENT and not (left.money or left.shares):
            return Fraction(float(left.value) ** float(right.value))
    except (ZeroDivisionError, OverflowError):
        pass
    text = f"{left.formula} {sign} {right.formula} has no value for these figures."
    raise DeclinedError("unclear", text, left.sources + right.sources)


def quantity_of(term: Term, source: Source) -> Quantity:
    unit = source.fact.unit or ""
    name = f'"{source.label}"' if term.printed else term.name
    place = filter(None, (" ".join(term.narrowed), short_name(source.fact.period)))
    formula = f"{name}[{', '.join(place)}]"
    quantity = Quantity(source.value, formula, fact_text(source), sources=(source,))
    if unit == "percent":
        return replace(quantity, value=source.value / 100, kind="percent")
    if unit == "shares":
        return replace(quantity, shares=1)
    is_per_share = not term.printed and ITEMS[term.name].unit == "per_share"
    return replace(quantity, money=1, shares=-1 if is_per_share or "/" in unit else 0)


def _sum(parts: Iterable[Quantity]) -> Quantity:
    return reduce(lambda total, part: combined("+", total, part), parts)


def _mean(parts: list[Quantity]) -> Quantity:
    total = _sum(parts)
    formula = f"mean({', '.join(part.formula for part in parts)})"
    working = f"mean({', '.join(part.working for part in parts)})"
    value = total.value / len(parts)
    return replace(total, value=value, formula=formula, working=working, precedence=ATOM)


class Computer:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._steps = ledger, 0

    def compute(self, expression: Expression, scope: Scope) -> Quantity:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise DeclinedError("unclear", "The formula is too involved. Ask for it in parts.")
        match expression:
            case Constant(text):
                return constant(text)
            case Term():
                return self._term(expression, scope)
            case Call(function, argument):
                return self._call(function, argument, scope)
            case Operation(sign, left, Call("optional", right)):
                return self._with_optional(sign, self.compute(left, scope), right, scope)
            case Operation(sign, left, right):
                return combined(sign, self.compute(left, scope), self.compute(right, scope))

    def _with_optional(
        self, sign: str, rest: Quantity, optional: Expression, scope: Scope
    ) -> Quantity:
        """A part is not nil just because a five-year table, which gave the rest, leaves it out."""
        try:
            part = self.compute(optional, scope)
        except DeclinedError as declined:
            tables = {(source.document, source.fact.table) for source in rest.sources}
            files = {document for document, _ in tables}
            held = {(s.document, s.fact.table) for s in declined.nearest if s.document in files}
            is_left_out = declined.reason == "period" and held and held.isdisjoint(tables)
            if is_left_out or declined.reason == "ambiguous":
                raise
            return rest
        return combined(sign, rest, part)

    def _term(self, term: Term, scope: Scope) -> Quantity:
        standard = None if term.printed else STANDARDS.get(term.name)
        inner = replace(scope, narrowed=term.narrowed or scope.narrowed)
        if term in scope.definitions:  # within its own definition, it is the standard one
            others = {name: body for name, body in scope.definitions.items() if name != term}
            quantity = self.compute(scope.definitions[term], replace(inner, definitions=others))
        elif term == Term(DAYS):
            days = constant(str(round(365 * (scope.periods[-1].months or 12) / 12)))
            return replace(days, kind="days")
        elif isinstance(standard, Metric):
            assert standard.expression
            quantity = self.compute(standard.expression, inner)
        else:
            return self._row(replace(term, narrowed=inner.narrowed), inner)
        unit = standard.unit if isinstance(standard, Metric) else None
        if unit and (quantity.money or quantity.shares):
            text = f"{quantity.formula} is an amount, which {title_of(term)} is not."
            raise DeclinedError("unclear", text, quantity.sources)
        ratio = standard and standard.expression
        is_return = unit == "percent" and isinstance(ratio, Operation) and is_balance(ratio.right)
        values = [source.value for source in quantity.sources]
        if is_return and max(values, default=0) < 0:
            text = f"{quantity.formula} is a loss over a deficit, which is no {title_of(term)}."
            raise DeclinedError("unclear", text, quantity.sources)
        return replace(quantity, kind=unit or quantity.kind)

    def _row(self, term: Term, scope: Scope) -> Quantity:
        period = scope.periods[-1]
        if term.printed:
            return quantity_of(term, self._ledger.find(term, period))
        try:
            source = self._ledger.find(term, period)
        except DeclinedError as declined:
            rival = declined.nearest[0] if declined.reason == "ambiguous" else None
            total = self._split(term, rival, period) if declined.reason != "period" else None
            return total or self._otherwise(term, scope, declined)
        return self._split(term, source, period) or quantity_of(term, source)

    def _split(self, term: Term, found: Source | None, period: Period) -> Quantity | None:
        """The sum, if the statement gives the item in parts and prints no total."""
        rows = [] if term.narrowed else self._ledger.split_rows(ITEMS[term.name], found)
        sources = {row: self._ledger.find(row, period) for row in rows}
        parts = [quantity_of(row, replace(s, value=abs(s.value))) for row, s in sources.items()]
        return _sum(parts) if parts else None

    def _otherwise(self, term: Term, scope: Scope, declined: DeclinedError) -> Quantity:
        """An item that is not printed, from those that are."""
        expression = ITEMS[term.name].expression
        is_printed = declined.reason == "period" and not isinstance(expression, Term)
        if not expression or is_printed or declined.reason == "ambiguous" or term in scope.missing:
            raise declined
        try:
            return self.compute(expression, replace(scope, missing=(*scope.missing, term)))
        except DeclinedError as second:
            raise second if second.reason in ("period", "ambiguous") else declined from None

    def _call(self, function: str, argument: Expression, scope: Scope) -> Quantity:
        latest = scope.periods[-1]
        step_months = latest.months if is_balance(argument) and latest.months else 12
        pair = [moved_back(latest, step_months), latest]
        periods = scope.periods if len(scope.periods) > 1 and function != "mean" else pair

        def at(period: Period) -> Quantity:
            return self.compute(argument, scope.at(period))

        match function:
            case "closing":
                return self.compute(argument, replace(scope, closing=True))
            case "mean" if scope.closing:
                return at(latest)
            case "mean" | "average":
                return _mean([*map(at, periods)])
            case "total":
                return _sum(map(at, scope.periods))
            case "earlier":
                return at(periods[0])
            case "change":
                return combined("-", at(latest), at(periods[0]))
            case "growth":
                return growth_of(at(periods[0]), at(latest))
            case "cagr":
                years = str(max(1, latest.year - periods[0].year))
                root = combined("/", constant("1"), constant(years))
                factor = combined("^", combined("/", at(latest), at(periods[0])), root)
                return replace(combined("-", factor, constant("1")), kind="percent")
            case "margin":
                margin = self.compute(Operation("/", argument, Term("revenue")), scope)
                return replace(margin, kind="percent")
            case "per_share":
                return self.compute(Operation("/", argument, Term("diluted_shares")), scope)
        return self.compute(argument, scope)


def growth_of(before: Quantity, after: Quantity) -> Quantity:
    """A loss that narrows has grown, so the change is measured against its size."""
    if before.value < 0:
        formula, working = f"abs({before.formula})", f"abs({before.working})"
        size = replace(before, value=-before.value, formula=formula, working=working)
        size = replace(size, precedence=ATOM)
    else:
        size = before
    return replace(combined("/", combined("-", after, before), size), kind="percent")
