"""Mends a written formula where the units, or the question's own words, leave only one reading."""

import re
from dataclasses import replace

from finswap.documents.formulas.formula import Call, Expression, Formula, Operation, Term, walk
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.standards import ITEMS, standard_formula

_END = r"(?:period|year|quarter)[ -]end"
_ON_CLOSING = re.compile(
    rf"\b(?:on|using|use|with|by) (?:\w+ )?(?:(?:ending|closing|{_END}) (?:A|balance)|A at {_END})"
)
_AVERAGED = re.compile(r"(?<!not )(?<!than )(?<!of )\b(?:average|avg|mean|opening|beginning)\b")
_EXCLUDING = re.compile(r"\b(?:excluding|without|before) (?:\w+ )?A\b")
_COMPARED = re.compile(r"\b(?:than|chang|differ|increas|decreas)")


def mended(formula: Formula, question: Question) -> Formula:
    definitions = {name: _bracketed(body) for name, body in formula.definitions.items()}
    formula = _rightly_named(Formula(tuple(map(_bracketed, formula.asked)), definitions))
    outline, times, asked = question.outline, question.times, formula.asked
    match asked:
        case [Operation("-", profit, cost)] if adds_back(profit, cost, outline):
            asked = (Operation("+", profit, cost),)
        case [Call("earlier", both)] if len(times.whens) > 1 and times.listed:
            asked = (Call("each", both),)
    if (len(times.whens) > 1 or (times.years or 0) > 1) and not _spans_periods(formula):
        function = "change" if _COMPARED.search(outline) else "each"
        asked = tuple(Call(function, part) for part in asked)
    elif _ON_CLOSING.search(outline) and not _AVERAGED.search(outline):
        asked = tuple(Call("closing", part) if isinstance(part, Term) else part for part in asked)
    return replace(formula, asked=asked)


def adds_back(profit: Expression, cost: Expression, outline: str) -> bool:
    """A profit "excluding" a cost is the larger for it."""
    items = [ITEMS.get(part.name) for part in (profit, cost) if isinstance(part, Term)]
    signs = [item.sign for item in items if item]
    return signs in (["profit", "positive"], ["profit", "tax"]) and bool(_EXCLUDING.search(outline))


def _bracketed(expression: Expression) -> Expression:
    """In "assets less inventory, over debt", the sum must be one side of the division."""
    if isinstance(expression, Call):
        return Call(expression.function, _bracketed(expression.argument))
    if not isinstance(expression, Operation):
        return expression
    sign, left, right = expression.sign, _bracketed(expression.left), _bracketed(expression.right)
    match sign, left, right:
        case "+" | "-", _, Operation("/", top, bottom) if _are_amounts(left, top, bottom):
            return Operation("/", Operation(sign, left, top), bottom)
        case "+" | "-", Operation("/", top, bottom), _ if _are_amounts(top, bottom, right):
            return Operation("/", top, Operation(sign, bottom, right))
    return Operation(sign, left, right)


def _rightly_named(formula: Formula) -> Formula:
    """`fcf_margin; fcf_margin = operating_cash_flow - capex` defines the margin's numerator.

    And `capex_intensity; capex = capex / revenue` defines the ratio.
    """
    ratio = formula.asked[0]
    if len(formula.definitions) != 1 or not isinstance(ratio, Term):
        return formula
    ((name, body),) = formula.definitions.items()
    match standard_formula(ratio), body:
        case Operation("/", Term() as top, _), Operation("/", a, b) if name == top:
            name = ratio if _are_amounts(top, a, b) and a == top else name
        case Operation("/", Term() as top, _), _ if name == ratio and _are_amounts(top, body):
            name = top if body in (top, standard_formula(top)) else name
    return replace(formula, definitions={name: body})


def _are_amounts(*expressions: Expression) -> bool:
    return all(map(_is_amount, expressions))


def _is_amount(expression: Expression | None) -> bool:
    """Of money or of shares. A printed row might be anything."""
    match expression:
        case Term(name, printed=False) if name in ITEMS:
            return ITEMS[name].unit != "per_share"
        case Term():
            return _is_amount(standard_formula(expression))
        case Call("average" | "change" | "earlier" | "total" | "optional", argument):
            return _is_amount(argument)
        case Operation("+" | "-", left, right):
            return _are_amounts(left, right)
    return False


def _spans_periods(formula: Formula) -> bool:
    parts = [*formula.asked, *formula.definitions.values()]
    undefined = (term for term in formula.terms if term not in formula.definitions)
    parts += filter(None, map(standard_formula, undefined))
    calls = (node for part in parts for node in walk(part) if isinstance(node, Call))
    return any(call.function not in ("margin", "per_share", "optional") for call in calls)
