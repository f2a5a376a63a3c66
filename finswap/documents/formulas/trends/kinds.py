"""Whether a table splits revenue by segment, region, country or product, and which rows compete."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finswap.documents.formulas.labels import Words, spellings
from finswap.documents.formulas.trends.cues import DATA
from finswap.documents.formulas.trends.splits import Entry, Line
from finswap.documents.formulas.words import words_of

NAME_WORDS = 7  # a longer row among regions is an adjustment
COUNTRIES = set(words_of(DATA["countries"]))
PLACES = COUNTRIES | set(words_of(DATA["regions"]))
_BESIDE_PLACES = set(words_of(DATA["beside_places"]))
_NO_PART = re.compile(
    r"""\b(?: unallocated | eliminations? | inter-?[ ]?(?:segment|company) | reconcil\w+ | hedg\w+
    | adjustments? | non-?[ ]?reportable | impact | effect | (?:sub)?total | consolidated
    | all[ ]other | divested | (?:reportable|operating)[ ]segments? | headquarters )\b
    | ^(?:general[ ]|other[ ](?:and|&)[ ])?corporate
      (?![ ](?:and[ ]|&[ ])?(?:invest|bank|client|solution))  # which is a bank's own segment
    | ^other[ ](?:\w+[ ])?(?:revenues?|sales|income|activities|businesses|segments?)\W*$
    | ^(?:segments?|others?)?\W*$""",
    re.VERBOSE | re.IGNORECASE,
)
_NO_REVENUE = re.compile(
    r"(?i)\b(?:costs?|expenses?|profit|margin|before|operating income|guarantors?)\b"
)
_SEGMENT = re.compile(r"(?i)segment|division|business (?:unit|group|area)")
_PRODUCT = re.compile(r"(?i)product|categor|offering|\btype|service|components|source|platform")
_PLACE = re.compile(r"(?i)geograph|\bregion|countr")
_OTHER_WAY = re.compile(r"(?i)channel|customer type|guarantor|timing|recogni[sz]ed (?:over|at)")
_PROFIT = re.compile(r"(?i)\b(?:income|profit|earnings|ebit\w*|loss)\b")
_WORDING = re.compile(r"(?i)^total | total$|\s*\([^()]*\)|\b(?:reportable|segments?)\b|:$")


class Split(NamedTuple):
    total: Entry
    is_whole: bool  # it adds up to the statement's own figure

    @property
    def caption(self) -> str:
        fact = self.total.parts[0].fact
        return " ".join((fact.table.title, *fact.headings))


def members_of(split: Split, kind: str) -> list[Entry]:
    """A segment may be the sum of its products. Otherwise no subtotal competes."""
    entries = split.total.leaves
    if any(_NO_REVENUE.search(entry.name) for entry in entries):  # as costs and profit add up
        return []
    if kind == "segment":
        opened = (one.parts if _is_no_part(one) else (one,) for one in split.total.parts)
        entries = [entry for parts in opened for entry in parts]
    members = [entry for entry in entries if entry.fact.value > 0 and not _is_no_part(entry)]
    if kind in ("region", "country"):
        members = [m for m in members if _is_a_place(m) or len(m.name.split()) <= NAME_WORDS]
    return members if len({key_of(entry.name) for entry in members}) == len(members) else []


def fit(split: Split, kind: str, profits: Sequence[set[Words]]) -> tuple[int, ...] | None:
    """How surely it is by that kind of part, where the greatest is the best. None if it is not."""
    members, caption = members_of(split, kind), split.caption
    if len(members) < 2:
        return None
    places = sum(map(_is_a_place, members))
    if kind in ("region", "country"):
        is_by_place = places == len(members) or (
            _PLACE.search(caption) and 2 * places > len(members)
        )
        named = [m for m in members if kind == "region" or is_a_country(m.name)]
        rest = (m.name.lower() for m in members if m not in named)
        if not all(name.startswith(("other", "rest of", "international", "non")) for name in rest):
            return None  # a region may hold a country that is larger than those named
        count = sum(not entry.name.lower().startswith("other") for entry in named)
        return (places == len(members), split.is_whole, count) if is_by_place and count else None
    has_profits = any({key_of(entry.name) for entry in members} <= names for names in profits)
    if kind == "product":
        is_stated = bool(split.total.fact.table.statement)
        is_titled = _PRODUCT.search(caption) and not (has_profits or _OTHER_WAY.search(caption))
        is_fit = split.is_whole and 2 * places < len(members) and (is_titled or is_stated)
        is_named = bool(re.search("(?i)product|categor", caption))
        return (not is_stated, is_named, len(members)) if is_fit else None
    is_another_way = any(way.search(caption) for way in (_PLACE, _PRODUCT, _OTHER_WAY))
    are_sources = any(re.search(r"(?i)revenue|sales|fees", entry.name) for entry in members)
    is_by_title = _SEGMENT.search(caption) and not (is_another_way or are_sources)
    signs = 2 * has_profits + bool(is_by_title)
    return (signs, split.is_whole) if signs else None


def with_profits(lines: Sequence[Line]) -> list[set[Words]]:
    """The names in each line of profits. A segment has one, and seldom a product or a country."""
    profits = ({key_of(e.name) for e in line.entries if _is_profit(line, e)} for line in lines)
    return [names for names in profits if len(names) > 1]


def is_a_country(name: str) -> bool:
    words = set(words_of(name))
    return bool(words & COUNTRIES) and words.isdisjoint({"non", "other", "and", "outside", "rest"})


def name_of(entry: Entry) -> str:
    return " ".join(re.sub(r"(?i)^total | total$|\(\w\)", "", entry.name).split()).rstrip(":")


def key_of(name: str) -> Words:
    """What two tables' names for one part have in common."""
    return spellings(bare(name))[0]


def bare(name: str) -> str:
    return _WORDING.sub("", name)


def _is_no_part(entry: Entry) -> bool:
    return bool(_NO_PART.search(name_of(entry)))


def _is_a_place(entry: Entry) -> bool:
    words = set(spellings(entry.name)[0])
    return bool(words & PLACES) and words <= PLACES | _BESIDE_PLACES


def _is_profit(line: Line, entry: Entry) -> bool:
    fact = entry.fact
    said = " ".join((line.shared, *fact.headings[-1:])).strip() or fact.table.title
    return bool(_PROFIT.search(said)) and not re.search(r"(?i)gross|revenue|sales|before", said)
