"""Reads a question: its items, periods and orders, and the sketch of it that a model gets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.mentions import Mention, Names, Token, find_mentions, tokens_of
from finswap.documents.formulas.narrowing import Narrowing
from finswap.documents.formulas.orders import Orders, read_orders
from finswap.documents.formulas.standards import STANDARDS, Metric, is_balance, is_trend
from finswap.documents.formulas.when import EARLIER, LATEST, Times, read_times
from finswap.documents.formulas.words import (
    KNOWN,
    PARTS,
    PLAIN,
    PROSE,
    name_in,
    respelled,
    words_of,
)

_SIGNS = frozenset("+-*/=^÷×")
_BETWEEN = {"from", "in", "for", "of", "the", "its"}
_CLOSING = {"ending", "closing", "balance", "year", "using"}  # "ROA using year-end balances"
_EXAM_NUMBER = re.compile(r"^Q\d(?=[.()])")
_SEEKS_FIGURE = re.compile(
    r"\bhow (?:much|many|large|big|high|long)\b|\b[XY]\b"
    r"|\b(?:rate|number|ratio|amount|count|percent|percentage|total|average|score|price|size)\b"
)
_FLOW = re.compile(r"\b(?:did|does|do) (?:[\w']+ ){1,2}(?:pay|spend|generate|take on|make|earn)\b")
_ONE_OFF = re.compile(r"(?i)\b(?:one[- ](?:off|time)|non-?recurring)\b")  # no line item is one
_YES_OR_NO = re.compile(r"(?:is|are|was|were|does|did|has|have)\b")
_WANTS_PROSE = re.compile(
    r"(?i)(?:please |briefly )?(?:why|who|explain|describe|summari[sz]e|discuss"
    r"|when (?:is|was|did|will|does)|what (?:drove|caused)|(?:on )?what date)\b"
)


@dataclass(frozen=True)
class Question:
    terms: tuple[Term, ...]  # what it seems to mention. A model may know better
    times: Times
    orders: Orders
    sketch: str  # without its orders: "What share of firm's sales went on capex in Y?"
    outline: str  # in lower case, with A for each mention: "what share of firm's A went on A in Y?"
    topic: tuple[str, ...]  # its words that are in no list, as written
    unknown: tuple[str, ...]  # those that are no part of a term either, and may narrow it
    narrowing: tuple[str, ...]  # those that no answer may ignore
    names_part: bool  # one of its terms is a segment, a region or a product
    has_more: bool  # than its terms and periods, such as arithmetic

    @property
    def numbers(self) -> list[str]:
        return re.findall(r"(?<![\w.])\d+(?:\.\d+)?%?(?![a-wyzA-Z\d]|-[kqKQ]\b)", self.sketch)

    @property
    def wants_prose(self) -> bool:
        is_told = self.hints_at_prose or _ONE_OFF.search(self.sketch)
        return bool(_WANTS_PROSE.match(self.sketch) or (is_told and not self.terms))

    @property
    def hints_at_prose(self) -> bool:
        return not PROSE.isdisjoint(words_of(self.sketch))

    @property
    def seeks_figure(self) -> bool:
        asks = self.terms or _SEEKS_FIGURE.search(self.outline)
        return bool(asks and not self.wants_prose and not _YES_OR_NO.match(self.outline))

    @property
    def orders_a_figure(self) -> bool:
        """As "in millions" or "in percent" does, which the sketch no longer shows."""
        has_orders = self.terms and self.orders != Orders()
        return bool(has_orders and self.seeks_figure and not self.hints_at_prose)

    @property
    def wants_flow(self) -> bool:
        """As "How much debt did it pay?" does, which no balance answers."""
        return bool(_FLOW.search(self.outline))

    @property
    def is_plain(self) -> bool:
        """It names one thing, and says nothing else that could matter."""
        if len(self.terms) != 1 or self.has_more or self.numbers or self.times.years:
            return False
        if self.wants_flow and is_balance(self.terms[0]):
            return False
        return self.seeks_figure and (len(self.times.whens) < 2 or is_trend(self.terms[0]))


def read_question(text: str, names: Names) -> Question:
    """`text` already has `FIRM` in the place of the companies that it names."""
    text = " ".join(re.sub(f"[{LATEST}{EARLIER}]", " ", text).split())
    text = _EXAM_NUMBER.sub("", text.lower() if text.isupper() else text)
    orders, text = read_orders(respelled(text))
    times, text = read_times(text)
    question = _read(text, times, orders, names, trends=True)
    return question if question.is_plain else _read(text, times, orders, names, trends=False)


def _read(text: str, times: Times, orders: Orders, names: Names, trends: bool) -> Question:
    tokens = tokens_of(text)
    mentions = _without_modifiers(find_mentions(tokens, names.labels, trends), tokens)
    narrowing = Narrowing(text, tokens, mentions)
    of_all = narrowing.of_all(names.parts)
    narrowed = sorted(of_all | narrowing.of_mentions())
    used = {number for mention in mentions for number in mention.tokens}
    rest = {token.word for n, token in enumerate(tokens) if n not in used and n not in narrowed}
    others = {word for word in rest - PLAIN if word.isalnum() or word in _SIGNS}
    is_metric = any(isinstance(STANDARDS.get(m.term.name), Metric) for m in mentions)
    topic = (token for token in tokens if token.word not in KNOWN and token.word[0].isalpha())
    return Question(
        terms=tuple(dict.fromkeys(_narrowed(mentions, narrowed, tokens))),
        times=times,
        orders=orders,
        sketch=_tidied(text),
        outline=_tidied(_outline(text, tokens, mentions)),
        topic=tuple(dict.fromkeys(token.written.lower() for token in topic)),
        unknown=tuple(tokens[n].written for n in narrowing.unknown if n not in narrowed),
        narrowing=tuple(dict.fromkeys(tokens[number].written for number in sorted(of_all))),
        names_part=any(name_in(m.term.name.split()) in names.parts for m in mentions),
        has_more=bool(others or (is_metric and rest & _CLOSING)),
    )


def _without_modifiers(mentions: list[Mention], tokens: Sequence[Token]) -> list[Mention]:
    """In "Services revenue" or "revenue from Services", the row's label only narrows the item."""

    def modifies(one: Mention, other: Mention) -> bool:
        if one.term == other.term or other.term.printed:
            return False
        first = other.tokens[0]
        if one.tokens[-1] + 1 == first and not tokens[first].after_pause:
            return one.term.printed or one.term.name in ("advertising", "interest_expense")
        between = {token.word for token in tokens[other.tokens[-1] + 1 : one.tokens[0]]}
        follows = first < one.tokens[0] and not tokens[one.tokens[0]].after_pause
        return one.term.printed and follows and between <= _BETWEEN

    return [one for one in mentions if not any(modifies(one, other) for other in mentions)]


def _narrowed(mentions: list[Mention], numbers: list[int], tokens: Sequence[Token]) -> list[Term]:
    """Each narrowing word goes to the mention beside it, or else to all of them."""
    words: dict[Mention, list[str]] = {mention: [] for mention in mentions}
    named = [number for number in numbers if tokens[number].word not in PARTS]
    for number in named or numbers:
        beside = [mention for mention in mentions if _adjoins(mention, number, numbers, tokens)]
        for mention in beside[-1:] or mentions:
            words[mention].append(tokens[number].written)
    return [replace(m.term, narrowed=tuple(dict.fromkeys(words[m]))) for m in mentions]


def _adjoins(mention: Mention, number: int, narrowing: list[int], tokens: Sequence[Token]) -> bool:
    if number < mention.tokens[0]:
        return all(n in narrowing for n in range(number, mention.tokens[0]))
    between = range(mention.tokens[-1] + 1, number)
    return all(n in narrowing or tokens[n].word in _BETWEEN for n in between)


def _outline(text: str, tokens: Sequence[Token], mentions: Sequence[Mention]) -> str:
    outline, at = "", 0
    for mention in mentions:
        outline += text[at : tokens[mention.tokens[0]].start].lower() + "A"
        at = tokens[mention.tokens[-1]].end
    return outline + text[at:].lower()


def _tidied(text: str) -> str:
    """With X and Y for the periods, and without the stray punctuation that orders leave behind."""
    text = re.sub(rf"(?i)\((?:[ ,]|and)*\)|\b(?:the|fiscal) (?=[{LATEST}{EARLIER}])", "", text)
    text = " ".join(text.replace(LATEST, "Y").replace(EARLIER, "X").replace("’", "'").split())
    text = re.sub(r"[ ,;]+(?=[,.?!;:)])", "", text)
    return re.sub(r"(?<=[.?!])[.?!]+", "", text).strip(" ,")
