"""When a question that speaks of figures is better answered from the passages."""

import re

from finswap.documents.formulas.formula import NONE, Formula, Operation, walk
from finswap.documents.formulas.ledger import DeclinedError
from finswap.documents.formulas.question import Question

_WANTS_NAMES = re.compile(  # "What are the major acquisitions?", "Which loan was the largest?"
    r"""^what[ ](?:are|were)[ ](?:\S+[ ]){0,2}(?:major|main|key|primary|principal|notable)\b
    | ^what[ ](?:\w+[ ])?(?:did|has)[ ](?:\S+[ ]){1,2}(?:acquired?|divest(?:ed)?)\b
    | ^which[ ](?!(?:is|was|are|were|figure|amount|number|value|percent\w*|share|A)\b)
    | [.?!,:][ ]which[ ](?!(?:is|was|are|were|i|we)\b) [^.?]*
      \b(?:(?:larg|bigg|high|great|small|low|fast|slow)est|most(?![ ]recent)|least|best|worst)\b""",
    re.VERBOSE,
)
_ADJUSTS = re.compile(
    r"\b(?:exclud\w+|without|strip\w* out) (?:the )?(?:impact|effect)s? of\b|\bconstant.currency"
)
_AS_A_QUALIFIER = re.compile(  # but not "I'm after revenue"
    r"(?<!'m )(?<!'re )(?<!\bam )(?<!\bis )(?<!\bare )\b(?:before|after|net of|pre|post)[ -]A\b"
)


def wants_names(question: Question) -> bool:
    """No formula names a thing, so the writer need not be asked."""
    return bool(_WANTS_NAMES.search(question.outline))


def misses_the_point(formula: Formula, question: Question) -> bool:
    """As the tax expense does for "the charge before tax", and sales for "sales without FX"."""
    if any(isinstance(node, Operation) for part in formula.asked for node in walk(part)):
        return False
    outline = question.outline
    qualifies = outline.count("A") == 1 and _AS_A_QUALIFIER.search(outline)
    is_that_item = {term.name for term in formula.terms} == {term.name for term in question.terms}
    return bool(
        (qualifies and is_that_item) or (_ADJUSTS.search(outline) and not formula.definitions)
    )


def is_no_refusal(declined: DeclinedError, question: Question, written: str) -> bool:
    """Whether the writer failed on a question that may never have been about the tables."""
    if declined.reason not in ("item", "narrowed", "unclear"):
        return False
    if not question.seeks_figure:  # it wants a yes or a no
        return True
    is_a_guess = written.strip() != NONE and declined.reason == "unclear"
    return is_a_guess and not question.terms
