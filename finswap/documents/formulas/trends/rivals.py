"""The figure by which each part of a company competes: an amount, a margin or its growth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.compute import Quantity, Scope, combined, growth_of, quantity_of
from finswap.documents.formulas.formula import Call, Expression, Operation, Term
from finswap.documents.formulas.ledger import DeclinedError, Source, first_given
from finswap.documents.formulas.periods import moved_back
from finswap.documents.formulas.result import Result, result_of
from finswap.documents.formulas.series import Measure
from finswap.documents.formulas.standards import ITEMS, is_balance, standard_formula
from finswap.documents.formulas.trends.inquiry import Inquiry
from finswap.documents.formulas.trends.parts import (
    REVENUE,
    Parts,
    of_another_item,
    of_another_period,
    revenues_by,
    rows_of,
)
from finswap.documents.formulas.trends.spans import ends

Rivals = dict[str, Result]  # by name


def is_growth(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.function == "growth"


def without_growth(expression: Expression) -> Expression:
    return (
        expression.argument
        if isinstance(expression, Call) and is_growth(expression)
        else expression
    )


def periods_for(expression: Expression, named: Sequence[Period]) -> list[Period]:
    """One period, or for growth two."""
    last = named[-1]
    if len(named) > 1 and not is_growth(expression):
        raise DeclinedError("period", "Name one period in which to compare them.")
    if len(named) > 1 or not is_growth(expression):
        return [*dict.fromkeys((named[0], last))]
    is_interim = is_balance(expression) and last.quarter in (1, 2, 3)
    return [Period(last.year - 1, 4, 12) if is_interim else moved_back(last, 12), last]


def of_parts(inquiry: Inquiry, measure: Measure) -> Rivals:
    kind, term = inquiry.among or "", without_growth(measure.expression)
    items = _items(term)
    if not (items and isinstance(term, Term)):
        raise DeclinedError("item", f"No table was found that gives this figure by {kind}.")

    def in_periods(named: list[Period]) -> Rivals:
        periods = periods_for(measure.expression, named)
        if kind == "row":
            return _rivals(measure, [rows_of(measure.ledger, term, periods[-1])], periods, True)
        whole = Term("revenue", narrowed=term.narrowed)
        tables = revenues_by(kind, measure.ledger, whole, periods[-1])
        return first_given(
            lambda parts: _rivals(measure, [*_columns(measure, parts, periods[-1])], periods),
            tables,
        )

    return first_given(in_periods, ends(inquiry.span, measure))


def _items(expression: Expression) -> list[Term]:
    """A line item itself, or the two of a margin. None for anything else."""
    if not isinstance(expression, Term) or expression.printed:
        return []
    if expression.name in ITEMS:
        return [Term(expression.name)]
    match standard_formula(expression):
        case Operation("/", Term(name), Term("revenue")) if name in ITEMS:
            return [Term(name), Term("revenue")]
    return []


def _columns(measure: Measure, revenues: Parts, period: Period) -> Iterator[Parts]:
    """Revenue says who the parts are, so that no reconciling row is taken for one."""
    for item in _items(without_growth(measure.expression)):
        is_revenue = item.name in REVENUE
        yield revenues if is_revenue else of_another_item(revenues, measure.ledger, item, period)


def _rivals(
    measure: Measure, columns: list[Parts], periods: list[Period], are_rows: bool = False
) -> Rivals:
    term, ledger = without_growth(measure.expression), measure.ledger
    assert isinstance(term, Term)
    earlier = []
    if len(periods) > 1:
        earlier = [of_another_period(one, ledger, periods[0], is_balance(term)) for one in columns]
    is_change = len(columns) > 1 or measure.orders.form == "amount"
    rivals = {}
    for name in columns[0]:
        part = Term(name, printed=True) if are_rows else replace(term, narrowed=(name,))
        expression: Expression = part
        quantity = _quantity(part, [column[name] for column in columns])
        if earlier:
            before = _quantity(part, [column[name] for column in earlier])
            if not (before.value or is_change):  # there is no growth from nothing
                continue
            quantity = combined("-", quantity, before) if is_change else growth_of(before, quantity)
            expression = Call("change" if is_change else "growth", part)
        rivals[name] = result_of(expression, quantity, Scope(periods), measure.orders, ledger)
    if not rivals:
        raise DeclinedError("unclear", "None of them has an earlier figure to grow from.")
    return rivals


def _quantity(part: Term, sources: list[Source]) -> Quantity:
    if part.printed:
        return quantity_of(part, sources[0])
    quantities = []
    for item, source in zip(_items(part), sources, strict=True):
        value = abs(source.value) if ITEMS[item.name].sign == "positive" else source.value
        term = replace(item, narrowed=part.narrowed)
        quantities.append(quantity_of(term, replace(source, value=value)))
    if len(quantities) == 1:
        return quantities[0]
    return replace(combined("/", quantities[0], quantities[1]), kind="percent")
