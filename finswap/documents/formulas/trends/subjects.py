"""What a trend or a ranking is to measure: the rest of its question, once the cues are out."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from finswap.documents.formulas.formula import Call, Expression, Operation, Term, mapped
from finswap.documents.formulas.mentions import Names, Token, find_mentions, tokens_of
from finswap.documents.formulas.question import Question, read_question
from finswap.documents.formulas.standards import ITEMS, is_balance
from finswap.documents.formulas.trends.cues import DATA, MARK, PART, take
from finswap.documents.formulas.trends.spans import COUNTED
from finswap.documents.formulas.words import PARTS, PLAIN, compile_pattern, name_in, words_of

PART_WORDS = 5
_NOT_A_LIST = re.compile(
    rf"{PART}(?:(?!\b(?:and|or|than|vs|versus|with|to)\b)[^,{MARK}{PART}])*{PART}"
)
HARMLESS = PLAIN | set(words_of(DATA["harmless"]))
_SPENDING = set(words_of(DATA["spending"]))
_GROUPS = {pattern: [compile_pattern(pattern)] for pattern in DATA["groups"]}
_EARNING = {"earn", "earned", "make", "made", "making", "generate", "generated", "generating"}
_PAYING = {"pay", "paid"}
_PAYING_OUT = _PAYING | {"spend", "spent"}
_SHARE = re.compile(  # "A as a share of A", "the A to A ratio"
    r"""A[ ](?:spending[ ]|expenses?[ ])?
    (?: as[ ]an?[ ](?:share|percent|percentage|proportion|%)[ ]of | as[ ]%[ ]of | divided[ ]by | / )
    [ ](?:its[ ]|total[ ])?A | A[ -]to[ -]A[ ]ratio | ratio[ ]of[ ]A[ ]to[ ]A""",
    re.VERBOSE,
)
_ALTERS = re.compile(  # harmless words that here make it another thing: "per share", "debt terms"
    r"""\b(?:business|data|per|number[ ]of)[ ]A | A[ ](?:terms|basis|statement)\b
    | \b(?:in|at|for)[ ]business\b | ~[ ](?:how|what)\b""",
    re.VERBOSE,
)
_MARGIN = re.compile(r"A margins?\b")
_ACTIVITIES = {
    "operating_cash_flow": re.compile(r"(?i)\boperati(?:ng|ons?)\b"),
    "investing_cash_flow": re.compile(r"(?i)\binvest(?:ing|ments?)\b"),
    "financing_cash_flow": re.compile(r"(?i)\bfinancing\b"),
}
_OF_ACTIVITIES = re.compile(
    r"(?i)\b(?:net|cash|flows?|activit\w+|inflows?|source|provided|raised|types?|sections?)\b"
)


class Subject(NamedTuple):
    measures: tuple[Expression, ...]
    question: Question  # what was left, for its periods and its outline
    is_group: bool = False  # such as "margins", of which a company may lack some


def read_subject(text: str, names: Names, default: Term | None) -> Subject | None:
    """None if any word might make it mean something else."""
    parts, rest = _take_parts(text, names)
    if _NOT_A_LIST.search(rest):  # "iPhone sales in Europe"
        return None
    if len(parts) == 1 and read_question(rest, names).outline.count("A") > 1:
        parts, rest = [], text  # the question's own reader knows which of them it narrows
    subject = _named(rest, names, default or (Term("revenue") if parts else None), bool(parts))
    if not (subject and parts):
        return subject
    wholes = subject.measures[:1] if len(parts) > 1 and subject.is_group else subject.measures
    if len(parts) > 1 and len(wholes) > 1:
        return None
    measures = (mapped(whole, partial(_narrowed, part)) for part in parts for whole in wholes)
    return Subject(tuple(measures), subject.question, subject.is_group and len(parts) == 1)


def _narrowed(part: tuple[str, ...], term: Term) -> Term:
    return replace(term, narrowed=(*term.narrowed, *part))


def _named(text: str, names: Names, default: Term | None, has_parts: bool) -> Subject | None:
    question = read_question(text, names)
    groups: list[str] = []
    if not question.terms or _unread(question, question.outline, has_parts):
        groups, ungrouped = take(_GROUPS, text)
        question = read_question(ungrouped, names) if groups else question
    measures, outline = _measures(question)
    if _unread(question, outline, has_parts) or (groups and not all(map(_is_a_metric, measures))):
        return None
    if has_parts and not all(isinstance(measure, Term) for measure in measures):
        return None
    if measures:
        return Subject(tuple(measures), question)
    grouped = dict.fromkeys(Term(name) for group in groups for name in DATA["groups"][group])
    terms = [*grouped] or ([default] if default else [])
    if question.narrowing and not terms:
        return None
    if terms and _PAYING_OUT & set(words_of(outline)):  # "Which spent the most?" is not of revenue
        return None
    return Subject(tuple(_narrowed(question.narrowing, t) for t in terms), question, bool(groups))


def read_activities(text: str, names: Names) -> Subject | None:
    """Of "operating, investing and financing", or of all three if it names none."""
    named = [name for name, said in _ACTIVITIES.items() if said.search(text)] or [*_ACTIVITIES]
    for said in (*_ACTIVITIES.values(), _OF_ACTIVITIES):
        text = said.sub("", text)
    question = read_question(text, names)
    if (
        len(named) < 2
        or question.terms
        or question.narrowing
        or _unread(question, question.outline)
    ):
        return None
    return Subject(tuple(map(Term, named)), question)


def names_activities(text: str) -> bool:
    return sum(bool(said.search(text)) for said in _ACTIVITIES.values()) > 1


def _is_a_metric(measure: Expression) -> bool:
    """Such as the quick ratio in "liquidity, going by the quick ratio"."""
    return isinstance(measure, Term) and measure.name not in ITEMS and not measure.printed


def _take_parts(text: str, names: Names) -> tuple[list[tuple[str, ...]], str]:
    """The segments, regions and products that it names, and the text with `PART` for each."""
    tokens, parts, rest, at, first = tokens_of(text), [], "", 0, 0
    mentions = find_mentions(tokens, {})  # "Financing" may be a segment, but not in an item
    items = {tokens[number] for one in mentions if not one.is_vague for number in one.tokens}
    while first < len(tokens):
        runs = (tokens[first : first + length] for length in range(PART_WORDS, 0, -1))
        run = next((run for run in runs if _is_a_part(run, names) and not items >= {*run}), [])
        if run:
            parts.append(tuple(token.written for token in run if token.word != "and"))
            rest, at = rest + text[at : run[0].start] + PART, run[-1].end
        first += len(run) or 1
    return parts, rest + text[at:]


def _is_a_part(run: list[Token], names: Names) -> bool:
    """An everyday word belongs to the name if it has a capital, as in "Greater China"."""
    core = name_in([token.word for token in run])
    if core not in names.parts or "and" in (run[0].word, run[-1].word):
        return False
    others = (token for token in run if token.word not in (*core, "and", "of"))
    is_whole = all(token.written.istitle() and token.start for token in others)
    return is_whole and "of" not in (run[0].word, run[-1].word)


def _measures(question: Question) -> tuple[list[Expression], str]:
    """And the outline without the words that joined them."""
    terms, outline = question.terms, question.outline
    if len(terms) == 2 and _SHARE.search(outline):
        is_margin = terms[1] in (Term("revenue"), Term("net_sales"))
        share = Call("margin", terms[0]) if is_margin else Operation("/", *terms)
        return [share], _SHARE.sub("A", outline)
    is_earned = len(terms) == 1 and terms[0].name.endswith(("income", "cash_flow"))
    if is_earned and _MARGIN.search(outline):
        return [Call("margin", terms[0])], _MARGIN.sub("A", outline)
    is_the_dividend = re.search(r"(?i)\b(?:its|the|their|'s) dividend\b", question.sketch)
    if is_the_dividend and terms == (Term("dividends_paid"),):  # which is that on a share
        return [Term("dividends_per_share")], outline
    return [*terms], outline


def _unread(question: Question, outline: str, has_parts: bool = False) -> set[str]:
    tokens = tokens_of(_ALTERS.sub(" altered ", COUNTED.sub("", outline)))
    words = {token.word for token in tokens if token.word[0].isalnum()}
    narrowing = [*question.narrowing, *(word for term in question.terms for word in term.narrowed)]
    allowed = HARMLESS | set(words_of(" ".join(narrowing)))
    if narrowing or has_parts:
        allowed |= PARTS
    if any(map(_is_cost, question.terms)):
        allowed |= _SPENDING
    if question.terms:
        allowed -= set.intersection(*map(_unfit_verbs, question.terms))
    return words - allowed


def _unfit_verbs(term: Term) -> set[str]:
    """To earn interest is not interest expense, and no balance says what was paid."""
    item = None if term.printed else ITEMS.get(term.name)
    if is_balance(term) or (item and item.unit == "shares"):
        return _EARNING | _PAYING_OUT | {"take"}
    if not _is_cost(term):
        return _PAYING_OUT | (_EARNING if item and item.sign == "tax" else set())
    return _EARNING | (_PAYING if item and item.statement == "income" else set())


def _is_cost(term: Term) -> bool:
    item = None if term.printed else ITEMS.get(term.name)
    return bool(item and item.sign == "positive" and item.statement != "balance")
