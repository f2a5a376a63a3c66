"""The forms of question that rules may answer. Known words in another order may mean anything."""

import re

from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.standards import is_balance
from finswap.documents.formulas.trends.cues import LEVELS, MARK, MOVES, STATES, SUPERLATIVES
from finswap.documents.formulas.trends.inquiry import KINDS_OF_PART, Inquiry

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
    if _FUTURE.search(outline) or re.search(r"\bhow (?:much|many)\b", outline):
        return False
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
    if " than" in outline and not _is_than_a_period(outline):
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
    if "share" in cues and inquiry.among not in (*KINDS_OF_PART, "row"):
        return False
    if "down" in cues and inquiry.is_yes_or_no and not inquiry.claimed:
        return False  # "Did A fall more than B?"
    if inquiry.among != "measure":
        is_claim = inquiry.is_yes_or_no and inquiry.among in KINDS_OF_PART
        return (count <= 1 or inquiry.is_group) and bool(inquiry.claimed or not is_claim)
    return all(map(_AGAINST.search, _BETWEEN_TERMS.findall(outline)))


def _lists(inquiry: Inquiry, outline: str) -> bool:
    """As "A and B" does, but not "Did A reduce B?"."""
    if len(inquiry.measures) < 2 or inquiry.is_group:
        return True
    gaps = _BETWEEN_TERMS.findall(outline)
    return all(gap.strip() and _LIST.fullmatch(gap) for gap in gaps)


def _is_than_a_period(outline: str) -> bool:
    return len(re.findall("[XY]", outline.partition(" than")[2])) == 1


def _asks_how(inquiry: Inquiry, sentence: str, outline: str) -> bool:
    """A question for one figure, such as a three-year sum or growth, is left to the writer."""
    cues = inquiry.cues
    if inquiry.span.is_run:
        if cues & {"run", "quarters"} or re.search(r"(?i)\beach\b", sentence):
            return "total" not in outline
        is_sum = _SUM.search(sentence) and not all(map(is_balance, inquiry.measures))
        is_one_move = cues & (MOVES | LEVELS) and not (
            outline.startswith("how") and "change" in cues
        )
        return not (is_sum or is_one_move)
    is_either_way = cues >= {"up", "down"} or cues & {"better", "worse"}
    return "compare" in cues or bool(
        is_either_way and not re.search(r"\b(?:what|by|how)\b", outline)
    )
