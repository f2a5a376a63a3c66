"""Follow-ups that lead to a trend, a comparison or a ranking, or that go on from one."""

from dataclasses import replace

from finswap.documents.formulas.follow_up import followed, names_a_function, without_span
from finswap.documents.formulas.query import Query
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.trends.inquiry import Inquiry
from finswap.documents.formulas.trends.spans import Span


def inquired(
    last: Query, earlier: Inquiry | None, question: Question, own: Inquiry | None
) -> Inquiry | None:
    """`own` is the follow-up read alone. None if it wants just a figure."""
    if own:
        return _of_the_last_figure(own, last, earlier)
    if not earlier or names_a_function(question):
        return None
    query = followed(last, question)  # "And sales?" asks the same of another figure
    inquiry = replace(earlier, measures=query.formula.asked, orders=query.orders)
    if question.terms:
        inquiry = replace(inquiry, is_group=False, names_deficit=False)
    if not question.times.whens:
        return inquiry
    is_of_one_period = earlier.span.is_run or earlier.ranks_periods
    return None if is_of_one_period else replace(inquiry, span=Span(query.times))


def _of_the_last_figure(own: Inquiry, last: Query, earlier: Inquiry | None) -> Inquiry:
    """As "Did it improve?" is, and "And the smallest?"."""
    own = replace(own, measures=tuple(map(without_span, last.formula.asked)))
    if own.ranks_periods and not (earlier and (earlier.span.is_run or earlier.ranks_periods)):
        return own  # one period is nothing to rank
    if not earlier:
        names_time = own.span.times.whens or own.span.is_run
        return own if names_time else replace(own, span=replace(own.span, times=last.times))
    if not (own.span.times.whens or own.span.is_run):
        own = replace(own, span=earlier.span)
    among = earlier.among if own.among == "measure" and earlier.among else own.among
    cues = own.cues | (earlier.cues & {"growth"}) if own.ranks_periods else own.cues
    return replace(own, among=among, cues=cues, is_group=earlier.is_group)
