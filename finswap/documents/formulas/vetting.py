"""Holds a written formula to its question, and declines one that does not fit it."""

import re
from dataclasses import replace

from engine.core.request import Reply
from finswap.documents.formulas.formula import NONE, Call, Formula, Operation, Term, parse, walk
from finswap.documents.formulas.ledger import DeclinedError
from finswap.documents.formulas.mending import mended
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.standards import is_balance, title_of
from finswap.documents.formulas.words import PARTS, PLAIN, plain, words_of
from finswap.documents.formulas.writing import meanings

# The confidence that a writer needs: if it used just the names that were mentioned, and if not.
SURE, SURE_OF_OTHER_NAMES = 0.55, 0.6
_ADVICE = "Try a shorter question that names the line items and the period."
_HOW_MUCH_MORE = re.compile(r"\bhow much (?:more|less|higher|lower|larger|bigger|smaller)\b")
_MOVES = set(
    words_of("change changed grow grew grown growth increase increased rise rose risen move moved")
)
_OF_A_MOVE = set(words_of("x y between and since over versus vs compared percent percentage"))
_JOINED = re.compile(r"^[^A]*A,? (?:net of|less|minus|plus|divided by) (?:its |the )?A\b")


def formula_of(reply: Reply, question: Question) -> Formula:
    """Raises `DeclinedError` if there is none, or it leaves out what the question said."""
    if reply.finish_reason != "stop":
        raise DeclinedError("unclear", f"The model did not finish its formula. {_ADVICE}")
    if reply.text.strip() == NONE:
        words = [*dict.fromkeys(question.narrowing or question.unknown)]
        about = (
            f" “{' '.join(words)}” matches no row, and names no file's company." if words else ""
        )
        raise DeclinedError("item", f"No row or formula gives that figure.{about}")
    try:
        formula = parse(reply.text.strip(), meanings(question).__getitem__)
    except ValueError as error:
        raise DeclinedError("unclear", f"The formula is wrong: {error}. {_ADVICE}") from None
    _refuse_lookalikes(formula, question)
    _refuse_guesses(formula, question, reply.confidence)
    return mended(formula.mapped(lambda term: _narrowed(term, formula, question)), question)


def _refuse_guesses(formula: Formula, question: Question, confidence: float | None) -> None:
    """A grammar forces a formula out of a model that has not understood."""
    if _JOINED.search(question.outline) and _is_first_of_several(formula, question):
        raise DeclinedError("unclear", f"The formula leaves out a line item. {_ADVICE}")
    first = formula.asked[0]
    if question.wants_flow and isinstance(first, Term) and is_balance(first):
        text = f"That asks what was paid or earned, and {title_of(first)} is a balance."
        raise DeclinedError("unclear", f"{text} {_ADVICE}")
    used, mentioned = ({term.name for term in one.terms} for one in (formula, question))
    needed = SURE if used == mentioned else SURE_OF_OTHER_NAMES
    parts = (node for part in formula.asked for node in walk(part))
    is_idle = any(isinstance(node, Operation) and node.left == node.right for node in parts)
    is_misread = _HOW_MUCH_MORE.search(question.outline) and question.orders.form == "amount"
    is_misread = is_misread and isinstance(first, Operation) and first.sign == "/"
    is_unsure = confidence is not None and confidence < needed
    if is_idle or is_misread or (is_unsure and not _is_the_move_asked(formula, question)):
        raise DeclinedError("unclear", f"The model is not sure which figure is meant. {_ADVICE}")


def _is_the_move_asked(formula: Formula, question: Question) -> bool:
    """A writer is often torn between `change` and `growth`, and an answer gives both."""
    if len(question.terms) != 1 or formula.definitions:
        return False
    term = replace(question.terms[0], narrowed=())
    words = set(words_of(question.outline)) - PLAIN - _OF_A_MOVE
    is_move = formula.asked in ((Call("change", term),), (Call("growth", term),))
    return is_move and bool(words) and words <= _MOVES


def _is_first_of_several(formula: Formula, question: Question) -> bool:
    return len(question.terms) > 1 and formula == Formula(question.terms[:1])


def _refuse_lookalikes(formula: Formula, question: Question) -> None:
    """The row "Accrued warranty" is not answered with the standard item "accrued liabilities"."""
    if {term.name for term in formula.terms} <= {term.name for term in question.terms}:
        return
    said = {word for term in formula.terms for word in words_of(title_of(term))}
    for term in question.terms:
        if term.printed and " " in term.name and not said.issuperset(term.name.split()):
            text = f"It is not clear how “{term.name}” enters the formula. {_ADVICE}"
            raise DeclinedError("unclear", text)


def _narrowed(term: Term, formula: Formula, question: Question) -> Term:
    """With the words that surely narrow it, unless the model has found them a place."""
    placed = words_of(" ".join(w for other in formula.terms for w in (other.name, *other.narrowed)))
    mentioned = [other.narrowed for other in question.terms if other.name == term.name]
    words = min(mentioned, key=len, default=question.narrowing)
    left_out = [word for word in words if plain(word) not in placed and plain(word) not in PARTS]
    own = words_of(title_of(replace(term, narrowed=())))  # `revenue[revenues]` is no part of it
    written = [word for word in term.narrowed if plain(word) not in own]
    return replace(term, narrowed=(*written, *left_out))
