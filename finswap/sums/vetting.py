"""Whether to trust the formula that a model wrote for a sum."""

import re

from engine.core.request import Reply
from finswap.sums.arithmetic import SumError
from finswap.sums.grammar import FEW
from finswap.sums.language import NONE
from finswap.sums.mending import mended
from finswap.sums.message import Sketch
from finswap.sums.results import Sum, sums_of

# The confidence that a writer needs: if one function takes each number once, as a rule, and if it
# leaves a number out.
SURE_OF_A_CALL, SURE, SURE_OF_A_PART = 0.5, 0.6, 0.7
_HALF_READ = re.compile(  # what a sketch keeps of a number for which a letter has only a part
    r"""(?x) \d,\d | \b[a-z]\d\d+[ ][A-Z]           # 10,500,3,200 and R85 000
    | [A-Z] (?: e[-+]?[\dA-Z] | t\b | [ ]k\b        # 1e6, $2T, fifty k
              | [ ]?[²³¾⅓⅔⅛⅜⅝⅞‰] | [ ][A-Z]/[A-Z]%  # 6¾, 6 1/8%
              | [ ]point[ ](?:zero|oh|one|[A-Z]) )"""
)
_ENDLESS = re.compile("for ?ever|perpetu")


def vetted(written: Reply, sketch: Sketch) -> list[Sum]:
    """Empty if the message asks for no sum. Raises `SumError` if one cannot be trusted."""
    formula = written.text.strip()
    if formula == NONE:
        return []
    if written.finish_reason != "stop":
        raise SumError("its formula was not finished")
    if written.confidence is not None and written.confidence < _needed(formula, sketch):
        raise SumError("the formula writer was not sure of it")
    used = set(re.findall("[A-Z]", formula))
    if not used or re.fullmatch("[A-Z]", formula):
        raise SumError("its formula calculates nothing")
    if _HALF_READ.search(sketch.text):
        raise SumError("one of its numbers could not be read")
    if _ENDLESS.search(sketch.text) and re.search("annuity|repeat", formula):
        raise SumError("its formula ends payments that have no end")
    if _has_one_payment(formula, sketch):
        raise SumError("its formula has only one of the payments")
    if _leaves_out_an_amount(formula, sketch):
        raise SumError("its formula leaves out an amount")
    if "continuous" in sketch.text and "exp(" not in formula:
        raise SumError("its formula does not compound continuously")
    if _leaves_out_years(formula, sketch):
        raise SumError("its formula leaves out some of the years")
    return sums_of(mended(formula, sketch), sketch)


def _needed(formula: str, sketch: Sketch) -> float:
    uses = {formula.count(letter) for letter in sketch.numbers}
    if uses == {1} and re.fullmatch(r"(?!percent)[a-z]+\([^();]*\)", formula):
        return SURE_OF_A_CALL
    # The years that label cash flows go unused in many a right formula.
    is_short = 0 in uses and not formula.startswith(("npv(", "irr("))
    return SURE_OF_A_PART if is_short and re.match("[a-z]", formula) else SURE


def _has_one_payment(formula: str, sketch: Sketch) -> bool:
    """As when "starting 1 year from now" is taken for the term."""
    terms = re.findall(r"(?:annuity|savings)\(., ., ([A-Z])\)", formula)
    return bool(_unused(formula, sketch)) and any(sketch.numbers[n].value == 1 for n in terms)


def _leaves_out_an_amount(formula: str, sketch: Sketch) -> bool:
    """An NPV only discounts, or a number of the size of the cash flows is not among them."""
    if re.search("npv|net present", sketch.text) and re.fullmatch(r"pv\([^()]*\)", formula):
        return bool(_unused(formula, sketch))
    if not formula.startswith(("npv(", "irr(")):
        return False
    sizes = {
        letter: number.value
        for letter, number in sketch.numbers.items()
        if number.kind in ("money", "plain") and not sketch.time_unit(letter)
    }
    largest = max((size for letter, size in sizes.items() if letter in formula), default=0)
    least = max(FEW, largest / 20)
    return any(size >= least for letter, size in sizes.items() if letter not in formula)


def _leaves_out_years(formula: str, sketch: Sketch) -> bool:
    """A term may go unused beside a list of flows, but only if the list is that long."""
    if not (listed := re.fullmatch(r"(?:npv\([^,]*, |irr\()([^()]*)\)", formula)):
        return False
    unused = _unused(formula, sketch)
    terms = [sketch.numbers[letter].value for letter in unused if _is_a_time(letter, sketch)]
    return bool(terms) and max(terms) > listed[1].count(",")


def _unused(formula: str, sketch: Sketch) -> list[str]:
    return [letter for letter in sketch.numbers if letter not in formula]


def _is_a_time(letter: str, sketch: Sketch) -> bool:
    number = sketch.numbers[letter]
    is_label = f"in year {letter}" in sketch.text and number.kind == "plain"
    return is_label or bool(sketch.time_unit(letter))
