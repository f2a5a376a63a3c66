"""Puts parts, periods, companies or measures in order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from finswap.documents.formulas.finding import Finding
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.ledger import DeclinedError, first_given
from finswap.documents.formulas.moves import better_way
from finswap.documents.formulas.result import Result
from finswap.documents.formulas.series import Measure
from finswap.documents.formulas.standards import is_balance
from finswap.documents.formulas.trends import telling
from finswap.documents.formulas.trends.comparison import ANSWERS, Found, course_of, notes_on
from finswap.documents.formulas.trends.cues import LEVELS, SUPERLATIVES
from finswap.documents.formulas.trends.inquiry import Inquiry
from finswap.documents.formulas.trends.rivals import (
    Rivals,
    is_growth,
    of_parts,
    periods_for,
    without_growth,
)
from finswap.documents.formulas.trends.spans import Span, ends
from finswap.documents.formulas.trends.verdicts import gain_of
from finswap.documents.formulas.when import Times, When
from finswap.documents.formulas.words import words_of

_HIGH = {"most", "more", "fastest", "faster", "exceeds", "covers"}
_LOW = {"least", "less", "slowest", "slower", "below"}


def ranked(inquiry: Inquiry, measures: Sequence[Measure]) -> Found:
    """Of periods or parts there is one measure, and otherwise one for each that competes."""
    notes: list[str] = []
    if inquiry.ranks_periods:
        rivals, notes = _periods(inquiry, measures[0])
    elif inquiry.among in ("company", "measure"):
        rivals = _each(inquiry, measures)
    else:
        rivals = of_parts(inquiry, measures[0])
    results = [*rivals.values()]
    if len({result.unit for result in results}) > 1:
        sources = [result.sources[0] for result in results]
        raise DeclinedError("unclear", "The figures are in different units or currencies.", sources)
    way = _way(inquiry, measures, results)
    if _is_of_losses(inquiry) and not inquiry.is_yes_or_no:  # a profit is not the smallest loss
        losses = {name: result for name, result in rivals.items() if result.value < 0}
        notes += [] if losses else ["None was negative."]
        rivals = losses if losses and way > 0 else rivals
    elif "down" in inquiry.cues and way > 0 and not inquiry.is_yes_or_no:  # nor a rise a fall
        rivals = {name: result for name, result in rivals.items() if result.value < 0} or rivals
    order = sorted(rivals, key=lambda name: -way * rivals[name].value)
    text = _movers(inquiry, rivals) + _told(inquiry, {name: rivals[name] for name in order}, way)
    if inquiry.claimed:
        text = ANSWERS[_is_first(inquiry.claimed, rivals, order)] + text
    elif inquiry.cues & {"any", "all"}:
        moved = (way * result.value > 0 for result in results)
        text = ANSWERS[any(moved) if "any" in inquiry.cues else all(moved)] + text
    elif inquiry.is_yes_or_no:
        text = ANSWERS[_verdict(inquiry, results, way)] + text
    finding = Finding("ranking", " ".join([text, *notes]), tuple(order))
    return [rivals[name] for name in order], finding


def _periods(inquiry: Inquiry, measure: Measure) -> tuple[Rivals, list[str]]:
    course = course_of(replace(inquiry, span=replace(inquiry.span, is_run=True)), measure)
    return {telling.label_of(result): result for result in course.results}, notes_on([course])


def _each(inquiry: Inquiry, measures: Sequence[Measure]) -> Rivals:
    """For periods of one length, which for several companies may have to be whole years."""
    spans = [inquiry.span]
    if not inquiry.span.times.whens:
        spans += [Span(Times((when,))) for when in (When(to_date=True), When(months=12))]
    try:
        results = first_given(partial(_in_like_periods, measures), spans)
    except DeclinedError:  # a quarter's margin can still be set beside a year's
        results = _in_periods(measures, inquiry.span)
        is_moved = any(is_growth(measure.expression) for measure in measures)
        if is_moved or any(r.unit != "percent" or "annualised" in r.when for r in results):
            raise
    if inquiry.among == "company":
        return {result.company: result for result in results}
    return {_name(one, result): result for one, result in zip(measures, results, strict=True)}


def _in_periods(measures: Sequence[Measure], span: Span) -> list[Result]:
    return [one.at(*periods_for(one.expression, ends(span, one)[0])) for one in measures]


def _in_like_periods(measures: Sequence[Measure], span: Span) -> list[Result]:
    results = _in_periods(measures, span)
    flows = [r for r, one in zip(results, measures, strict=True) if not is_balance(one.expression)]
    if len({result.periods[-1].months for result in flows}) > 1:
        text = f"The periods differ in length: {telling.listed([r.when for r in flows])}."
        raise DeclinedError("period", text, [result.sources[0] for result in results])
    return results


def _name(measure: Measure, result: Result) -> str:
    inner = without_growth(measure.expression)
    if isinstance(inner, Term) and inner.narrowed:
        return " ".join(inner.narrowed)
    return result.subject.removeprefix("growth in ").removeprefix("change in ")


def _way(inquiry: Inquiry, measures: Sequence[Measure], results: Sequence[Result]) -> int:
    """1 if the highest comes first."""
    cues = inquiry.cues
    if judged := bool(cues & {"best", "better"}) - bool(cues & {"worst", "worse"}):
        is_each = len(measures) == len(results)
        gains = {
            gain_of(m, [r]) if is_each else better_way(m.expression)
            for m, r in zip(measures, results, strict=False)
        }
        if len(gains) > 1 or not (gain := gains.pop()):
            text = "Which is better is a matter of judgement. Ask which is the highest or lowest."
            raise DeclinedError("unclear", text, [result.sources[0] for result in results])
        way = judged * gain
        return -way if cues & _LOW else way
    way = -1 if cues & _LOW else 1
    return -way if "down" in cues or _is_of_losses(inquiry) else way


def _is_of_losses(inquiry: Inquiry) -> bool:
    return inquiry.names_deficit or bool(inquiry.cues & {"outflow", "loss"})


def _verdict(inquiry: Inquiry, results: Sequence[Result], way: int) -> bool | None:
    """Whether the one that the question names first comes first."""
    cues = inquiry.cues
    if (
        len(results) != 2
        or (cues & _HIGH and cues & _LOW)
        or not cues & (_HIGH | _LOW | {"better", "worse"})
    ):
        return None
    if all(result.value < 0 for result in results) and results[0].unit != "percent":
        return None
    if inquiry.names_deficit:
        return None
    if "covers" in cues and results[1].value < 0:
        return None
    return way * (results[0].value - results[1].value) > 0


def _is_first(claimed: Sequence[str], rivals: Rivals, order: Sequence[str]) -> bool | None:
    words = set(words_of(" ".join(claimed)))
    meant = [name for name in order if words <= set(words_of(name))]
    return rivals[meant[0]].value == rivals[order[0]].value if len(meant) == 1 else None


def _told(inquiry: Inquiry, rivals: Rivals, way: int) -> str:
    """Of the first, and of the next."""
    (name, best), *others = rivals.items()
    if not others:
        return f"The files give only one such figure. {telling.standing(best)}"
    whens = {telling.when(result) for result in rivals.values()}
    shared = f" {telling.when(best)}" if len(whens) == 1 else ""
    is_dated = shared or inquiry.ranks_periods
    figures = [r.text if is_dated else f"{r.text} {telling.when(r)}" for r in rivals.values()]
    tied = [other for other, result in rivals.items() if result.value == best.value]
    if len(tied) > 1:
        return f"There was a tie{shared} between {telling.listed(tied)}, at {best.text}."
    place = ("high" if way > 0 else "low") + ("er" if len(others) == 1 else "est")
    subject = best.subject.replace(f" ({name})", "")
    if subject == name:
        claim = f"The {place}{shared} was {name}"
    elif subject.endswith(f" in {name}"):
        claim = f"The {place} {subject.removesuffix(f' in {name}')}{shared} was in {name}"
    elif inquiry.ranks_periods:
        claim = f"Of the {len(rivals)} periods given, {name} had the {place} {subject}"
    else:
        claim = f"{name} had the {place} {subject}{shared}"
    return f"{claim}: {figures[0]}, against {figures[1]} for {others[0][0].removesuffix('.')}."


def _movers(inquiry: Inquiry, rivals: Rivals) -> str:
    """Answers "Which fell?", and tells whoever asks "Which fell most?" if none did."""
    cues = inquiry.cues
    way = ("down" not in cues and bool(cues & {"up", "fastest", "faster"})) - ("down" in cues)
    names = [name for name, result in rivals.items() if way * result.value > 0]
    if not way or (names and cues & (SUPERLATIVES | LEVELS | {"faster", "slower"})):
        return ""
    return f"{telling.listed(names) if names else 'None'} {'grew' if way > 0 else 'fell'}. "
