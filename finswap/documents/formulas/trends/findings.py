"""From an inquiry and the companies that it is about, to figures and what they say together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from finswap.documents.formulas.formula import Call, Expression, Term
from finswap.documents.formulas.ledger import DeclinedError, Ledger, first_given
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.query import as_amount
from finswap.documents.formulas.series import Measure
from finswap.documents.formulas.standards import STANDARDS, Metric, spelled_out
from finswap.documents.formulas.trends.comparison import Found, compared
from finswap.documents.formulas.trends.cues import LEVELS, STATES
from finswap.documents.formulas.trends.inquiry import KINDS_OF_PART, Inquiry
from finswap.documents.formulas.trends.parts import REVENUE
from finswap.documents.formulas.trends.ranking import ranked

_PROFITS = ("operating_income", "pretax_income", "net_income")  # whichever its segments report
_OF_GROWTH = {"faster", "slower", "fastest", "slowest"}


def found(
    inquiry: Inquiry, ledgers: Sequence[Ledger], definitions: Mapping[Term, Expression]
) -> Found:
    """Raises `DeclinedError`."""
    if len(ledgers) > 1 and not inquiry.among and _sets_side_by_side(inquiry):
        inquiry = replace(inquiry, among="company")
    if inquiry.may_be_of_companies:
        inquiry = replace(inquiry, among="company")
    if _is_of_growth(inquiry):
        measures = tuple(Call("growth", measure) for measure in inquiry.measures)
        inquiry = replace(inquiry, measures=measures, cues=inquiry.cues | {"growth"})
    if not inquiry.among:
        return compared(inquiry, _measures(inquiry, ledgers, definitions))
    if inquiry.among != "company" and len(ledgers) > 1:
        raise DeclinedError("company", "Ask that of one company at a time.")
    if inquiry.among == "company" and len(ledgers) == 1:
        raise DeclinedError("company", f"The figures are all of one company: {ledgers[0].company}.")
    if inquiry.among == "measure":
        return ranked(inquiry, _measures(inquiry, ledgers, definitions))
    if inquiry.measures == (Term("operating_income"),) and "profit" in inquiry.cues:
        inquiry = replace(inquiry, measures=tuple(map(Term, _PROFITS)))
    each = [replace(inquiry, measures=(measure,)) for measure in inquiry.measures]
    return first_given(lambda one: ranked(one, _measures(one, ledgers, definitions)), each)


def _sets_side_by_side(inquiry: Inquiry) -> bool:
    span = inquiry.span
    is_over_time = span.is_run or span.has_baseline or len(span.times.whens) > 1
    is_one_figure = len(inquiry.measures) == 1 or inquiry.is_group
    return "compare" in inquiry.cues and is_one_figure and not is_over_time


def _is_of_growth(inquiry: Inquiry) -> bool:
    """As in "Did revenue grow faster?", and not in "Did revenue grow?"."""
    cues = inquiry.cues
    moves = cues & {"up", "down", "growth"}
    if cues & _OF_GROWTH:
        return True
    if inquiry.among:
        is_judged = cues & {"best", "worst", "better", "worse"}
        is_revenue = isinstance(first := inquiry.measures[0], Term) and first.name in REVENUE
        performs = (
            is_judged and is_revenue and ("performs" in cues or inquiry.among in KINDS_OF_PART)
        )
        improves = cues & {"better", "worse"} and cues & {"most", "least"}
        return bool(moves or performs or improves)
    if inquiry.limit and not cues & {"stable", "volatile"}:
        is_by_percent = moves and inquiry.limit.unit == "%" and not inquiry.limit.is_of_level
        return "growth" in cues or bool(is_by_percent and not _is_percent(inquiry.measures[0]))
    if "growth" not in cues:
        return False
    others = cues & (LEVELS | STATES | {"up", "down", "better", "worse", "change", "compare"})
    return bool(others or not inquiry.is_yes_or_no)


def _is_percent(expression: Expression) -> bool:
    standard = STANDARDS.get(expression.name) if isinstance(expression, Term) else None
    return isinstance(expression, Call) or (
        isinstance(standard, Metric) and standard.unit == "percent"
    )


def _measures(
    inquiry: Inquiry, ledgers: Sequence[Ledger], definitions: Mapping[Term, Expression]
) -> list[Measure]:
    """Companies that print in different scales are all given in the largest."""
    asked = inquiry.orders
    is_moved = "growth" in inquiry.cues or inquiry.wants_size
    orders = Orders(asked.scale, asked.places, asked.form if is_moved else None)
    if len(ledgers) > 1 and not orders.scale:
        facts = (row[0] for ledger in ledgers for book in ledger.books for row in book.rows)
        scales = (fact.scale for fact in facts if fact.table.statement)
        orders = replace(orders, scale=max(scales, default=None))
    measures = []
    for ledger in ledgers:
        for expression in inquiry.measures:
            if isinstance(expression, Term):
                expression = spelled_out(expression)
            if asked.form == "amount" and not definitions:
                expression = as_amount(expression)
            is_share = asked.form == "percent" and not isinstance(expression, Term | Call)
            own = replace(orders, form="percent") if is_share else orders
            measures.append(Measure(expression, ledger, own, definitions))
    return measures
