"""A follow-up such as "And a year earlier?" edits the last formula, and needs no model."""

import re
from dataclasses import asdict, replace

from finswap.documents.formulas.companies import FIRM
from finswap.documents.formulas.formula import Call, Expression, Formula, Operation, Term, mapped
from finswap.documents.formulas.mending import adds_back
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.query import Query
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.when import Times, When, by_time

SHORT_WORDS = 6
_LEADS = re.compile(  # but "same-store sales" is a new question
    r"""\W*(?: and | now | then | (?:what|how)[ ]about | ok | also
    | same(?=[,.:?]|$|[ ](?:for|in|with|but|again|question|thing|figure|as|A|[XY])\b) )\b""",
    re.VERBOSE,
)
_FILLERS = {
    FIRM,
    *"""s and now then what how much about same ok also for in at of to the a end it that was is
    were they please give show me i mean meant thing figure but vs versus one""".split(),
}
_POINTS_BACK = re.compile(r"\b(?:it|that|they|those|this)\b")
_SHARE_OF = re.compile(
    r"(?:(?:share|percent|percentage|%|proportion|fraction|multiple) of|divided by|relative to"
    r"|\bover) (?:\w+ )?A\b"
)
_LESS = re.compile(r"\b(?:minus|less|net of|excluding|without|before) (?:\w+ )?A\b")
_PLUS = re.compile(r"\b(?:plus|add|including) (?:\w+ )?A\b")
_FUNCTIONS = {
    "per_share": re.compile(r"\bper (?:diluted )?share"),
    "margin": re.compile(r"\bmargin"),
    "cagr": re.compile(r"\bcagr|\bcompound"),
    "growth": re.compile(r"\bgr[eo]w"),
    "change": re.compile(r"\b(?:chang|increas|decreas|differ|compar|r[io]se|f[ae]ll|up or down)"),
    "average": re.compile(r"\baverage"),
}


def leans(question: Question) -> bool:
    """Whether it means nothing, or something else, without the question before it."""
    outline = question.outline
    if question.wants_prose or question.hints_at_prose or len(question.terms) > 1:
        return False
    if question.unknown and len(outline.split()) > SHORT_WORDS:
        return False
    if question.terms:
        before = outline.partition("A")[0].split()
        has_no_subject = _SHARE_OF.search(outline) or _LESS.search(outline) or _PLUS.search(outline)
        is_short = len(before) <= SHORT_WORDS and not {"what", "which"} & set(before[:1])
        return bool(
            _LEADS.match(outline) or (has_no_subject and (is_short or _POINTS_BACK.search(outline)))
        )
    if question.unknown or question.narrowing:
        return bool(_LEADS.match(outline))
    has_edit = question.times.whens or question.orders != Orders() or FIRM in outline
    is_an_edit = has_edit and _FILLERS.issuperset(re.findall("[a-z]+", outline))
    return names_a_function(question) or bool(is_an_edit)


def followed(last: Query, question: Question) -> Query:
    orders = {key: value for key, value in asdict(question.orders).items() if value is not None}
    formula = _formula(last.formula, question)
    keeps_shape = _shape(formula.asked[0]) == _shape(last.formula.asked[0])
    is_share = _shape(without_span(formula.asked[0])) == _shape(last.formula.asked[0]) == "/"
    kept = last.orders if keeps_shape or is_share else Orders()
    return Query(formula, _times(last.times, question), replace(kept, **orders))


def names_a_function(question: Question) -> bool:
    """As "How much did it grow?" does."""
    return any(cue.search(question.outline) for cue in _FUNCTIONS.values())


def _shape(expression: Expression) -> str:
    match expression:
        case Call(function, _):
            return function
        case Operation(sign, _, _):
            return sign
    return ""


def _formula(last: Formula, question: Question) -> Formula:
    asked, subject, outline = last.asked[0], last.terms[0], question.outline
    unknown = tuple(word for word in question.unknown if word.lower() not in _FILLERS)
    if question.terms:
        term = question.terms[0]
        term = replace(term, narrowed=term.narrowed + unknown)
        if _SHARE_OF.search(outline):
            part = (
                asked.left
                if isinstance(asked, Operation) and asked.sign == "/"
                else without_span(asked)
            )
            return replace(last, asked=(Operation("/", part, term),))
        if _LESS.search(outline) or _PLUS.search(outline):
            sign = "+" if _PLUS.search(outline) or adds_back(asked, term, outline) else "-"
            return replace(last, asked=(Operation(sign, asked, term),))
        is_placed = subject.narrowed or re.search(r"\b(?:in|from) A", outline)
        if term.printed and (is_placed or question.names_part):
            term = replace(subject, narrowed=tuple(term.name.split()))
        asked = _swapped(asked, subject, term) if _swaps(asked, term) else term
    elif words := question.narrowing + unknown:
        asked = _swapped(asked, subject, replace(subject, narrowed=words))
    function = next((name for name, cue in _FUNCTIONS.items() if cue.search(outline)), None)
    if function is None and "X" in outline and re.search(r"\b(?:vs|versus|against)\b", outline):
        function = "change"
    if function:
        asked = Call(function, without_span(asked))
    return replace(last, asked=(asked,)) if asked != last.asked[0] or question.terms else last


def _swapped(asked: Expression, old: Term, new: Term) -> Expression:
    return mapped(asked, lambda term: new if term == old else term)


def _swaps(asked: Expression, term: Term) -> bool:
    """After "capex as a share of revenue", "And revenue?" does not ask for 100%."""
    return not (isinstance(asked, Operation) and asked.right == term)


def without_span(expression: Expression) -> Expression:
    spans_time = isinstance(expression, Call) and expression.function not in ("margin", "per_share")
    return expression.argument if isinstance(expression, Call) and spans_time else expression


def _times(last: Times, question: Question) -> Times:
    """A new period keeps the last one's length, and moves the whole of a comparison.

    After "growth from 2022 to 2024", "And 2023?" is from 2021 to 2023.
    """
    whens, latest = question.times.whens, last.all[-1]
    compares = any(
        _FUNCTIONS[name].search(question.outline) for name in ("growth", "change", "cagr")
    )
    if not whens:
        return last
    named = [_like(when, latest) for when in whens]
    if len(named) > 1:
        return replace(question.times, whens=tuple(named))
    if (
        compares
        and not question.terms
        and re.search(r"\b(?:from|since|with|to) [XY]", question.outline)
    ):
        return Times(tuple(sorted((named[0], latest), key=by_time)))
    new = named[0]
    back_months = new.back_months - latest.back_months + 12 * ((latest.year or 0) - (new.year or 0))
    is_alike = (new.quarter, new.months) == (latest.quarter, latest.months)
    if not is_alike or (new.year and not latest.year):
        return Times((new,))
    earlier = [replace(when, back_months=when.back_months + back_months) for when in last.all[:-1]]
    return replace(last, whens=(*earlier, new))


def _like(when: When, latest: When) -> When:
    if when.month:
        return replace(when, months=when.months or latest.months)
    if when.back_months and not when.quarter:
        return replace(latest, back_months=latest.back_months + when.back_months)
    if when.quarter or when.months or when.to_date:
        return (
            when if when.year else replace(when, year=latest.year, back_months=latest.back_months)
        )
    return replace(latest, year=when.year, back_months=0) if when.year else when
