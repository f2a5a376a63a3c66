"""A place in a file, in plain values that can be stored and still mean it after a fresh reading."""

from dataclasses import dataclass

from finswap.documents.cells import Box
from finswap.documents.facts.fact import Fact


@dataclass(frozen=True)
class Place:
    """With a page alone, nothing is marked."""

    page: int
    text: str = ""  # a quote, a passage or a fact's row
    context: str = ""  # the sentences around `text`, in case the page has it twice
    box: Box | None = None  # of a fact in a PDF
    fact: str = ""  # from `fact_key`


def place_of(fact: Fact) -> Place:
    return Place(fact.page, fact.line, box=fact.box, fact=fact_key(fact))


def fact_key(fact: Fact) -> str:
    """It holds the value, so that a reader that has since changed cannot mark another figure."""
    parts = fact.table.number, fact.row, *fact.period, fact.column, fact.unit, fact.value
    return "/".join(map(str, parts))
