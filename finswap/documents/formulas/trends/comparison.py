"""Follows each measure over time: a trend, or a comparison with its yes or no."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.finding import Finding
from finswap.documents.formulas.formula import Call
from finswap.documents.formulas.ledger import DeclinedError, first_given
from finswap.documents.formulas.periods import ends_alike, short_name
from finswap.documents.formulas.result import Result
from finswap.documents.formulas.series import Measure, years_to
from finswap.documents.formulas.standards import is_balance
from finswap.documents.formulas.trends import telling
from finswap.documents.formulas.trends.inquiry import Inquiry
from finswap.documents.formulas.trends.spans import Span, ends, runs
from finswap.documents.formulas.trends.verdicts import (
    agreed,
    gain_of,
    is_of_level,
    is_signed,
    verdict,
)
from finswap.documents.formulas.when import Times

Found = tuple[list[Result], Finding]
ANSWERS = {True: "Yes. ", False: "No. ", None: ""}
_CLOSING = "These use closing balances, since the files lack an opening one."
_OPINION = "That is a matter of judgement, for which these are the figures."


class Course(NamedTuple):
    """One measure of one company."""

    measure: Measure
    results: list[Result]
    missing: Sequence[Period] = ()  # asked for, and not in the files


def compared(inquiry: Inquiry, measures: Sequence[Measure]) -> Found:
    courses, refusals = [], []
    for measure in measures:
        try:
            courses.append(course_of(inquiry, measure))
        except DeclinedError as declined:
            refusals.append(declined)
    if not courses or (refusals and not inquiry.is_group):
        raise refusals[0]
    has_owners = len({measure.ledger.company for measure in measures}) > 1
    answer = None
    if inquiry.is_yes_or_no and not any(course.missing for course in courses):
        answer = agreed([verdict(inquiry, one.measure, one.results) for one in courses])
    told = [_told(inquiry, course, has_owners) for course in courses]
    opinion = [_OPINION] if "opinion" in inquiry.cues and inquiry.is_yes_or_no else []
    text = ANSWERS[answer] + " ".join([*opinion, *told, *notes_on(courses)])
    if inquiry.wants_size and all(len(course.results) > 1 for course in courses):
        results = [_change(course) for course in courses]
    else:
        results = [result for course in courses for result in course.results]
    is_trend = inquiry.span.is_run and not inquiry.is_yes_or_no
    labels = tuple(map(telling.label_of, results))
    return results, Finding("trend" if is_trend else "comparison", text, labels)


def course_of(inquiry: Inquiry, measure: Measure) -> Course:
    """One report has the opening balance of its last year alone, so closing ones may have to do."""
    closing = replace(measure, closing=True)
    try:
        course = _course(inquiry, measure)
    except DeclinedError as declined:
        if declined.reason != "period":
            raise
        return _course(inquiry, closing)
    if inquiry.span.is_run and len(course.results) == 1:
        return max(course, _course(inquiry, closing), key=lambda one: len(one.results))
    return course


def _course(inquiry: Inquiry, measure: Measure) -> Course:
    """From the first reading of its periods that the files hold."""
    if inquiry.span.is_run:
        return _run(inquiry, measure)
    if inquiry.span.is_last_year:
        count = 2 if is_of_level(inquiry) else 3
        for *_, last in ends(Span(Times()), measure):
            if len(results := measure.over(years_to(last, count))) > 1:
                return Course(measure, results)
    return first_given(partial(_pair, inquiry, measure), ends(inquiry.span, measure))


def notes_on(courses: Sequence[Course]) -> list[str]:
    missing = dict.fromkeys(short_name(period) for course in courses for period in course.missing)
    notes = [_CLOSING] if any(course.measure.closing for course in courses) else []
    if missing:
        notes.append(f"The files give no comparable figure for {telling.listed([*missing], 'or')}.")
    return notes


def _run(inquiry: Inquiry, measure: Measure) -> Course:
    choices = [(periods, measure.over(periods)) for periods in runs(inquiry.span, measure)]
    periods, results = max(choices, key=lambda choice: len(choice[1]))
    if not results:
        measure.at(periods[-1])  # which says why
    held = [result.periods[-1] for result in results]
    is_open = not inquiry.span.count and len(inquiry.span.times.whens) < 2
    if is_open and not (inquiry.span.has_baseline or inquiry.span.is_of_a_years_quarters):
        periods = periods[periods.index(held[0]) :]
    return Course(measure, results, [period for period in periods if period not in held])


def _pair(inquiry: Inquiry, measure: Measure, periods: list[Period]) -> Course:
    latest = measure.at(periods[-1])
    if len(periods) > 1:
        return _from_the_first(measure, periods, latest)
    if inquiry.span.has_baseline:
        text = f"The files give nothing later than {short_name(periods[0])} to compare it with."
        raise DeclinedError("period", text, latest.sources)
    if is_of_level(inquiry):
        return Course(measure, [latest])
    try:
        return Course(measure, [measure.before(latest), latest])
    except DeclinedError:
        if "opinion" in inquiry.cues:
            return Course(measure, [latest])
        raise


def _from_the_first(measure: Measure, periods: list[Period], latest: Result) -> Course:
    """A quarterly report has no balances of a year ago, and those of the year's end stand in."""
    try:
        earlier = [measure.at(period) for period in periods[:-1]]
    except DeclinedError:
        is_year_ago = periods[0][:2] == (periods[-1].year - 1, periods[-1].quarter)
        if is_balance(measure.expression) and is_year_ago:
            with suppress(DeclinedError):
                return Course(measure, [measure.before(latest), latest], periods[:1])
        raise
    if ends_alike(periods[0], periods[-1]):
        raise DeclinedError("period", "Name two different periods to compare.", latest.sources)
    measure.check_basis(earlier[0], latest)
    return Course(measure, [*earlier, latest])


def _told(inquiry: Inquiry, course: Course, has_owners: bool) -> str:
    measure, run, _ = course
    owner = measure.ledger.company if has_owners else ""
    is_of_each = inquiry.cues & {"always", "ever"} and is_of_level(inquiry)
    if (is_of_each or inquiry.cues & {"stable", "volatile"}) and len(run) > 2:
        low, high = (choose(run, key=lambda result: result.value) for choose in (min, max))
        span = f"{telling.label_of(run[0])} to {telling.label_of(run[-1])}"
        return f"{telling.name_of(low, owner)} ranged from {low.text} to {high.text} over {span}."
    if inquiry.span.way < 0 and len(run) == 2:
        against = f"against {run[1].text} {telling.when(run[1])}."
        return f"{telling.standing(run[0], owner).removesuffix('.')}, {against}"
    gain = gain_of(measure, run) if inquiry.cues & {"better", "worse"} else 0
    return telling.moving(run, owner, gain, is_signed(measure, run), inquiry.span.step_months)


def _change(course: Course) -> Result:
    first, last = course.results[0], course.results[-1]
    change = replace(course.measure, expression=Call("change", course.measure.expression))
    return change.at(first.periods[-1], last.periods[-1])
