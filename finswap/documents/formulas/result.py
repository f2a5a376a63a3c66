"""A computed figure as it is given to a person or a script."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.amounts import amount_text, exact_places, fact_text
from finswap.documents.formulas.compute import Quantity, Scope
from finswap.documents.formulas.formula import Call, Constant, Expression, Operation, Term
from finswap.documents.formulas.labels import row_term, spellings
from finswap.documents.formulas.ledger import DeclinedError, Ledger, Source
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.periods import in_order, long_name
from finswap.documents.formulas.standards import title_of

PLACES = {"percent": 1, "ratio": 2, "days": 1}
_CALLS = {
    "change": "change in {}",
    "growth": "growth in {}",
    "cagr": "compound annual growth in {}",
    "average": "average {}",
    "total": "sum of {}",
    "earlier": "earlier {}",
    "margin": "{} as a share of revenue",
    "per_share": "{} per diluted share",
}


@dataclass(frozen=True)
class Result:
    value: Fraction  # in whole units: 30.8 for 30.8%
    unit: str | None
    text: str
    formula: str
    working: str  # the formula with the numbers in it
    sources: tuple[Source, ...]
    subject: str
    periods: tuple[Period, ...]  # that it was asked for
    when: str
    company: str
    aside: str = ""  # a change as a percentage, or growth as an amount

    @property
    def is_lookup(self) -> bool:
        return len(self.sources) == 1 and self.working == fact_text(self.sources[0])

    @property
    def caption(self) -> str:
        aside = f" ({self.aside})" if self.aside else ""
        return f"{self.subject}{aside}, {self.when}, {self.company}"

    def to_dict(self) -> dict[str, Any]:
        facts = [
            {
                "label": source.label,
                "period": long_name(source.fact.period),
                "value": _number(source.value),
                "unit": source.fact.unit,
                "file": source.document.name,
                "page": source.fact.page,
            }
            for source in self.sources
        ]
        figure = {"value": _number(self.value), "unit": self.unit, "text": self.text}
        return figure | {"formula": self.formula, "facts": facts}


def _number(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else float(value)


def result_of(
    expression: Expression, quantity: Quantity, scope: Scope, orders: Orders, ledger: Ledger
) -> Result:
    sources = tuple({id(source.fact): source for source in quantity.sources}.values())
    unit = _unit(quantity, orders)
    value = quantity.value * (100 if unit == "percent" else 1)
    text = _text(value, unit, quantity, orders)
    is_change = isinstance(expression, Call) and expression.function == "change"
    if is_change and unit == "percent":
        text = text.replace("%", " percentage points")
    subject, when = _subject(expression, sources), _when(expression, scope, sources)
    lengths = {source.fact.period.months for source in sources}
    if unit in ("percent", "ratio") and 0 in lengths and 0 < max(lengths) < 12:
        when += ", not annualised"
    formula, working, periods = quantity.formula, quantity.working, tuple(scope.periods)
    return Result(
        value, unit, text, formula, working, sources, subject, periods, when, ledger.company
    )


def _unit(quantity: Quantity, orders: Orders) -> str | None:
    units = {source.fact.unit or "" for source in quantity.sources} - {"", "percent", "shares"}
    currencies = sorted({unit.removesuffix("/share") for unit in units})
    powers = quantity.money, quantity.shares
    problem = None
    if len(currencies) > 1:
        problem = f"mixes {' and '.join(currencies)}"
    elif not quantity.sources or powers not in ((0, 0), (0, 1), (1, 0), (1, -1)):
        problem = "gives no amount, ratio or figure per share"
    elif any(powers) and orders.form == "percent":
        problem = "is an amount, and the question wants a percentage. Say of what"
    if problem:
        raise DeclinedError("unclear", f"{quantity.formula} {problem}.", quantity.sources)
    if powers == (0, 1):
        return "shares"
    if quantity.money:
        return currencies[0] + ("/share" if quantity.shares else "") if currencies else None
    if quantity.kind != "days" and orders.form in ("percent", "points", "ratio"):
        return "ratio" if orders.form == "ratio" else "percent"
    return quantity.kind or "ratio"


def _text(value: Fraction, unit: str | None, quantity: Quantity, orders: Orders) -> str:
    """In the scale that the filing prints, unless the question orders another."""
    scale, printed = 1, [source.fact.scale for source in quantity.sources]
    if quantity.money + quantity.shares == 1:
        scale = orders.scale or max(printed)
        places = exact_places(value / scale, most=2 if scale <= max(printed) else 3)
    elif len(printed) == 1:
        places = exact_places(value, least=2 if quantity.money else 1)
    else:
        places = PLACES.get(unit or "", 2)
    return amount_text(value, unit, scale, places if orders.places is None else orders.places)


def _subject(expression: Expression, sources: tuple[Source, ...], nested: bool = False) -> str:
    match expression:
        case Term(name, printed=True):
            labels = (s.label for s in sources if row_term(spellings(s.label)[0]).name == name)
            return title_of(replace(expression, name=next(labels, name)))
        case Term():
            return title_of(expression)
        case Constant(text):
            return text
        case Call(function, argument):
            return _CALLS.get(function, "{}").format(_subject(argument, sources, True))
        case Operation(sign, left, right):
            text = f"{_subject(left, sources, True)} {sign} {_subject(right, sources, True)}"
            return f"({text})" if nested else text


def _when(expression: Expression, scope: Scope, sources: tuple[Source, ...]) -> str:
    """From the facts themselves, so that it says what was used and not what was meant."""
    periods = sorted({source.fact.period for source in sources}, key=in_order)
    periods = [period for period in periods if period.months] or periods
    is_span = isinstance(expression, Call) or len(scope.periods) > 1
    if is_span and len(periods) > 1:
        first = periods[0]._replace(end=None) if periods[0].months else periods[0]
        return f"{long_name(first)} to {long_name(periods[-1])}"
    return long_name(periods[-1])
