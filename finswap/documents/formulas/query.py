"""A question once it is understood: a formula, with the periods and the files that it is for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.compute import Computer, Scope
from finswap.documents.formulas.formula import Call, Expression, Formula, Operation, Term, walk
from finswap.documents.formulas.ledger import DeclinedError, Ledger
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.periods import long_name, moved_back, readings
from finswap.documents.formulas.result import Result, result_of
from finswap.documents.formulas.standards import STANDARDS, Metric
from finswap.documents.formulas.when import Times

MAX_YEARS = 12
_OVER_SEVERAL = ("average", "total", "each")


@dataclass(frozen=True)
class Query:
    formula: Formula
    times: Times
    orders: Orders


def run_for_each(query: Query, ledgers: Sequence[Ledger]) -> list[Result]:
    """Companies that print in different scales are all given in the largest."""
    results = [result for ledger in ledgers for result in _run(query, ledger)]
    scale = max(source.fact.scale for result in results for source in result.sources)
    if len(ledgers) == 1 or query.orders.scale:
        return results
    return run_for_each(replace(query, orders=replace(query.orders, scale=scale)), ledgers)


def _run(query: Query, ledger: Ledger) -> list[Result]:
    """One result, or one for each term or period in a list. Raises `DeclinedError`."""
    answers, refusals = [], []
    for periods in choices_of_periods(query.times, ledger):
        try:
            answers.append(_results(query, ledger, periods))
        except DeclinedError as declined:
            refusals.append(declined)
    if not answers:
        raise refusals[0]
    values = {tuple(result.value for result in results) for results in answers}
    if len(values) > 1 and any(when.month for when in query.times.whens):
        names = " or ".join(long_name(results[0].periods[-1]) for results in answers)
        nearest = [source for results in answers for source in results[0].sources]
        raise DeclinedError("ambiguous", f"Do you mean {names}?", nearest)
    return answers[0]


def choices_of_periods(times: Times, ledger: Ledger) -> list[list[Period]]:
    """Each way to read the periods named. Earlier ones are as long as the latest, if they can."""
    *earlier, latest = [readings(when, ledger.own, ledger.periods) for when in times.all]
    choices = []
    for last in latest:
        alike = [min(meant, key=lambda period: period.months != last.months) for meant in earlier]
        choices.append(list(dict.fromkeys([*alike, last])))
    return choices


def _spread(periods: list[Period], times: Times, expression: Expression) -> list[Period]:
    """From "2021 to 2023" or "three-year" to each of the years."""
    functions = [node.function for node in walk(expression) if isinstance(node, Call)]
    first, last = periods[0], periods[-1]
    if len(periods) == 1 and times.years:
        if "cagr" in functions or "growth" in functions or "change" in functions:
            return [moved_back(last, 12 * times.years), last]
        count = times.years
    elif times.listed or first[1:3] != last[1:3]:
        return periods
    else:
        count = last.year - first.year + 1
    if count > MAX_YEARS:
        raise DeclinedError("period", f"That is {count} years, over the limit of {MAX_YEARS}.")
    if not (functions and functions[0] in _OVER_SEVERAL):
        return periods
    return [moved_back(last, 12 * back) for back in reversed(range(count))]


def _results(query: Query, ledger: Ledger, named: list[Period]) -> list[Result]:
    results = []
    for expression in query.formula.asked:
        if query.orders.form == "amount" and not query.formula.definitions:
            expression = as_amount(expression)
        periods = _spread(named, query.times, expression)
        spans: Sequence[list[Period]] = [periods]
        if isinstance(expression, Call) and expression.function == "each":
            expression, spans = expression.argument, [[period] for period in reversed(periods)]
        for span in spans:
            scope = Scope(span, query.formula.definitions)
            results.append(computed(expression, scope, query.orders, ledger))
    return results


def as_amount(expression: Expression) -> Expression:
    """In millions, "gross margin" is gross profit."""
    if not isinstance(expression, Term) or expression.printed:
        return expression
    standard = STANDARDS[expression.name]
    amount = standard.amount if isinstance(standard, Metric) else None
    return replace(expression, name=amount or expression.name)


def computed(expression: Expression, scope: Scope, orders: Orders, ledger: Ledger) -> Result:
    """A change is a percentage or an amount as the question orders, whichever the model wrote."""
    computer, aside = Computer(ledger), None
    if isinstance(expression, Call) and expression.function in ("change", "growth"):
        change, growth = (replace(expression, function=name) for name in ("change", "growth"))
        is_percent = computer.compute(expression.argument, scope).kind == "percent"
        is_share = isinstance(expression.argument, Operation) and expression.argument.sign == "/"
        if is_percent or orders.form in ("amount", "points"):
            expression = change
        elif orders.form == "percent" and not is_share:  # there, it may describe the share
            expression = growth
        is_percent = is_percent or (is_share and expression == change)
        aside = None if is_percent else growth if expression == change else change
    result = result_of(expression, computer.compute(expression, scope), scope, orders, ledger)
    try:
        other = aside and result_of(aside, computer.compute(aside, scope), scope, Orders(), ledger)
    except DeclinedError:  # there is no growth from nothing
        return result
    return replace(result, aside=other.text if other else "")
