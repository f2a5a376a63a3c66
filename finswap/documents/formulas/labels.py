"""Whether a printed row is a standard line item."""

import re
from functools import lru_cache

from finswap.documents.facts.fact import Fact
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.standards import Item
from finswap.documents.formulas.words import spaced, words_of

Words = tuple[str, ...]
_ASIDE = re.compile(r"\([^()]*\)")
_DEDUCTION = re.compile(r"(?i)\W+(?:net of|less)\b.*")  # "Receivables, net of allowances of $9"
_LITTLE = {"of", "and", "the", "in", "on", "for", "to", "from", "at", "by"}


@lru_cache(20_000)
def spellings(label: str) -> tuple[Words, ...]:
    """A label without its asides, then cut short, then whole."""
    bare = _ASIDE.sub(" ", label)
    forms = bare, _DEDUCTION.sub(" net", bare), _DEDUCTION.sub("", bare), label
    return tuple(dict.fromkeys(map(words_of, forms)))


def essence(words: Words) -> Words:
    """What a question must repeat of a label: no little words, and no final "net"."""
    kept = tuple(word for word in words if word not in _LITTLE)
    return kept[:-1] if len(kept) > 1 and kept[-1] == "net" else kept


def row_term(words: Words) -> Term:
    return Term(" ".join(essence(words)), printed=True)


@lru_cache(20_000)
def _names(label: str, headings: tuple[str, ...]) -> tuple[str, ...]:
    """A row goes by its label, alone or after its headings: "Earnings per share" and "Diluted"."""
    own = spellings(label)
    above = [spellings(heading)[0] for heading in reversed(headings)]
    if len(above) > 1:
        above.append(above[1] + above[0])
    names = [*own, *(heading + own[0] for heading in above)]
    if above and own[0] in ((), ("total",)):
        names.append(("total", *above[0]))
    return tuple(map(spaced, names))


def rank(item: Item, label: str, headings: tuple[str, ...] = ()) -> int | None:
    """Which of the item's labels the row has, where 0 is the best. None if it is another row."""
    names = _names(label, headings)
    for number, pattern in enumerate(item.patterns):
        if name := min(filter(pattern.fullmatch, names), key=len, default=None):
            barred = any(f" {spaced(words_of(words))}" in f" {name}" for words in item.unless)
            above = [spaced(words_of(heading)) for heading in headings]
            under = tuple(spaced(words_of(words)) for words in item.not_under)
            misplaced = any(_stands_under(heading, words) for heading in above for words in under)
            return None if barred or misplaced else number
    return None


def _stands_under(heading: str, words: str) -> bool:
    return f" {words}" in f" {heading}" and f"non {words}" not in heading


def has_unit(item: Item, fact: Fact) -> bool:
    if fact.unit is None:
        return item.unit == "money" or (item.unit == "per_share" and fact.scale == 1)
    if fact.unit == "percent":
        return False
    kind = "per_share" if fact.unit.endswith("/share") else "money"
    return item.unit == ("shares" if fact.unit == "shares" else kind)
