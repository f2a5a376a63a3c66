"""The forms of question that rules may answer. Known words in another order may mean anything."""

import re

from finswap.documents.formulas.companies import FIRM
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.standards import is_balance
from finswap.documents.formulas.trends.cues import LEVELS, MARK, MOVES, PART, STATES, SUPERLATIVES
from finswap.documents.formulas.trends.inquiry import KINDS_OF_PART, Inquiry
from finswap.documents.formulas.trends.parts import REVENUE

SIZE = re.compile(  # of a move
    r"(?i)\b(?:how much|by what|percent\w*|amount|size|difference|gap|delta|the change)\b|%(?! of)"
)
_FUTURE = re.compile(r"(?<!\bi )\b(?:will|would|can|could)\b(?! (?:you|i|we)\b)|\bgoing to\b")
_BETWEEN_TERMS = re.compile(r"A([^A]*)(?=A)")
_LIST = re.compile(r"(?:[ ,/]|\b(?:and|or|vs\.?|versus|its|their|the|total|firm's)(?!\w))*")
_AGAINST = re.compile(rf"\b(?:than|with|to|by|or|and|vs|versus|against)\b|{MARK}|,")
_SUM = re.compile(  # "What was the total paid over three years?"
    r"""\b(?: what[ ](?:was|is|were|are)[ ](?:\S+[ ])?total | in[ ]total
    | spend | spent | pay | paid | generated? | earn )\b""",
    re.VERBOSE | re.IGNORECASE,
)


def has_a_known_form(inquiry: Inquiry, sentence: str, outline: str) -> bool:
    cues = inquiry.cues
    if _FUTURE.search(outline) or re.search(r"\bhow (?:much|many)\b|\bby what\b", outline):
        return False
    if not inquiry.measures and re.search(r"\b(?:business|company|firm|group)\b", outline):
        return False  # "Is the business stable?" is no follow-up
    is_narrowed = any(isinstance(one, Term) and one.narrowed for one in inquiry.measures)
    kinds = cues & {*KINDS_OF_PART, "year", "quarter"} - {inquiry.among}
    if kinds and not is_narrowed:  # "Did the segments grow?"
        return False
    if inquiry.among:
        return _is_a_ranking(inquiry, outline)
    if cues & (SUPERLATIVES | {"rank", "covers", "company", "share", "activity"}):
        return False
    if re.search(r"(?i)\b(?:which|who|whose|where|when)\b", sentence) or not _lists(
        inquiry, outline
    ):
        return False
    if not _has_a_plain_baseline(inquiry, outline):
        return False
    if cues & {"down", "better", "worse"} and cues & {"more", "less"}:  # "Did it fall less?"
        return False
    if inquiry.is_yes_or_no:
        return bool(cues & (MOVES | LEVELS | STATES) or inquiry.limit)
    return not inquiry.limit and _asks_how(inquiry, sentence, outline)


def _is_a_ranking(inquiry: Inquiry, outline: str) -> bool:
    cues, count = inquiry.cues, len(inquiry.measures)
    if cues & (STATES - {"profit", "loss"} | {"always", "flat"}) or inquiry.limit:
        return False
    if inquiry.names_deficit and cues & (MOVES | {"fastest", "slowest", "best", "worst"}):
        return False  # a loss that grows is a figure that falls
    if inquiry.names_deficit and any(Term(name) in inquiry.measures for name in REVENUE):
        return False  # "Which lost the most in sales?" is of a fall
    if "share" in cues and inquiry.among not in (*KINDS_OF_PART, "row"):
        return False
    if cues & {"any", "all"}:
        return count == 1 and len(cues - {"growth", inquiry.among}) == 2  # with one way to move
    if "down" in cues and inquiry.is_yes_or_no and not inquiry.claimed:
        return False  # "Did A fall more than B?"
    if inquiry.is_yes_or_no and inquiry.among in ("measure", "company"):
        return _sets_one_against_another(inquiry, outline)
    if inquiry.among != "measure":
        is_claim = inquiry.is_yes_or_no and inquiry.among in KINDS_OF_PART
        return (count <= 1 or inquiry.is_group) and bool(inquiry.claimed or not is_claim)
    return all(map(_AGAINST.search, _BETWEEN_TERMS.findall(outline)))


def _sets_one_against_another(inquiry: Inquiry, outline: str) -> bool:
    """As "Is A higher than B?" does, where the order says which is claimed to be."""
    sign = FIRM if inquiry.among == "company" else PART if PART in outline else "A"
    before, _, after = outline.rpartition(" than" if " than" in outline else MARK)
    if sign == FIRM and (after.startswith(" by")):
        return False
    is_one_figure = sign != FIRM or len(inquiry.measures) == 1 or inquiry.is_group
    return is_one_figure and before.count(sign) == after.count(sign) == 1


def _lists(inquiry: Inquiry, outline: str) -> bool:
    """As "A and B" does, but not "Did A reduce B?"."""
    if len(inquiry.measures) < 2 or inquiry.is_group:
        return True
    gaps = _BETWEEN_TERMS.findall(outline)
    return all(gap.strip() and _LIST.fullmatch(gap) for gap in gaps)


def _has_a_plain_baseline(inquiry: Inquiry, outline: str) -> bool:
    """Whether the figure is set against one earlier time, and not a rival or a forecast."""
    if " than" in outline:
        after = outline.partition(" than")[2]
        return len(re.findall("[XY]", after)) == 1 and not re.search(r"\b(?:any|all|each)\b", after)
    if not inquiry.is_yes_or_no:
        return True
    if not re.search("[XY]", outline):  # "Did EPS beat?", "Compared with Europe, is Japan larger?"
        is_against = re.search(r"\b(?:compared|relative|vs|versus|against)\b", outline)
        return not (is_against or inquiry.cues & {"exceeds", "below"})
    is_of_each = re.search(r"\bin (?:both )?[XY],? (?:and|or) ", outline)  # "in 2023 and 2024"
    return not (is_of_each and inquiry.cues & (MOVES | LEVELS))


def _asks_how(inquiry: Inquiry, sentence: str, outline: str) -> bool:
    """A question for one figure, such as a three-year sum or growth, is left to the writer."""
    cues = inquiry.cues
    moves = cues & (MOVES | LEVELS)
    if not inquiry.span.is_run:
        if "compare" in cues:
            return not (moves or SIZE.search(sentence))
        is_either_way = cues >= {"up", "down"} or cues >= {"better", "worse"}
        return is_either_way and " or " in outline and not re.search(r"\b(?:what|how)\b", outline)
    are_flows = not all(map(is_balance, inquiry.measures))
    if are_flows and "total" in outline:
        return False
    if cues & {"run", "quarters"}:
        return True
    if moves:
        return moves == {"change"} and outline.startswith("how") and not SIZE.search(sentence)
    return bool(re.search(r"(?i)\beach\b", sentence)) or not (are_flows and _SUM.search(sentence))
