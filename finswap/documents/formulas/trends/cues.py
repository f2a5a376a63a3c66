"""The words by which a question asks for a trend, a comparison or a ranking."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from finswap.documents.formulas.mentions import Token, tokens_of
from finswap.documents.formulas.words import compile_pattern, data_file, spaced
from finswap.documents.units import scale_of

DATA = data_file("trends.yaml")
MARK = "~"  # stands in a question for a cue
PART = "§"  # and for a segment, a region or a product
MOVES = {"up", "down", "better", "worse", "change", "growth", "faster", "slower", "flat"}
LEVELS = {"more", "less", "exceeds", "covers", "below"}
STATES = {"stable", "volatile", "positive", "negative", "profit", "loss", "opinion"}
SUPERLATIVES = {"most", "least", "fastest", "slowest", "best", "worst"}
Patterns = Mapping[str, Sequence[re.Pattern[str]]]
CUES = {cue: [*map(compile_pattern, patterns)] for cue, patterns in DATA["cues"].items()}
_LIMIT = re.compile(  # "by more than 10%", "above $1.5 billion", "within 2 points"
    r"""\b(?:by[ ])?
    (?: (?P<above>above|over|exceed(?:s|ed|ing)?|(?:more|greater|higher|larger|bigger)[ ]than)
      | (?P<least>at[ ]least) | (?P<within>within)
      | below|under|(?:less|lower|smaller)[ ]than )
    [ ](?:(?:roughly|about|around|approximately)[ ])?
    (?!(?:19|20)\d\d\b) (?P<symbol>[$€£¥₹])? (?P<number>\d{1,15}(?:,\d{3})*(?:\.\d{1,6})?|zero)
    (?![\d.,]*[ -]?(?:years?|quarters?|months?|weeks?|yrs?|q)\b)
    (?: [ ]?(?P<percent>%|percent(?:age[ ]points?)?\b|points?\b)
      | [ ]?(?P<scale>thousand|million|billion|trillion|bn|mn|[kmb])\b
      | [ ]?(?:x|times|days)\b | \b(?![.,]\d) )""",
    re.VERBOSE | re.IGNORECASE,
)


class Limit(NamedTuple):
    """A number that the question holds a figure against."""

    side: str  # above, at least, below or within
    value: Fraction  # in whole units
    unit: str  # `%`, a currency's symbol, `amount`, or empty for a bare number
    is_of_level: bool  # "fell below 10%" surely is, and "fell more than 10%" is not


def take_limit(text: str) -> tuple[Limit | None, str]:
    """The limit, and the text without it."""
    text = re.sub(r"(?i)\b(?:by |at a )?double[ -]digits?(?: rate)?", "at least 10%", text)
    if not (found := _LIMIT.search(text)):
        return None, text
    sides = {"above": found["above"], "at least": found["least"], "within": found["within"]}
    side = next((side for side, said in sides.items() if said), "below")
    value = Fraction(found["number"].lower().replace(",", "").replace("zero", "0"))
    if found["scale"]:
        value *= scale_of(found["scale"])
    unit = "%" if found["percent"] else found["symbol"] or ("amount" if found["scale"] else "")
    is_of_level = found[0].lower().startswith(("above", "below", "under", "exceed"))
    return Limit(side, value, unit, is_of_level), text[: found.start()] + text[found.end() :]


def take(patterns: Patterns, text: str, mark: str = "") -> tuple[list[str], str]:
    """The names of the patterns in the text, in its order, and the text with a mark for each."""
    tokens = tokens_of(text)
    taken: set[int] = set()
    found = []
    for name, run in sorted(_matches(patterns, tokens), key=lambda match: -len(match[1])):
        if taken.isdisjoint(run):
            taken.update(run)
            found += [] if name == "kept" else [(tokens[run[0]].start, tokens[run[-1]].end, name)]
    for start, end, _ in sorted(found, reverse=True):
        text = text[:start] + mark + text[end:]
    return [name for _, _, name in sorted(found)], " ".join(text.split())


def _matches(patterns: Patterns, tokens: Sequence[Token]) -> Iterator[tuple[str, range]]:
    """A capital marks a name, as in "More Personal Computing", unless a sentence starts there."""
    words = [
        "name" if _is_in_a_name(tokens, number) else token.word
        for number, token in enumerate(tokens)
    ]
    text = spaced(words)
    for name, choices in patterns.items():
        for match in (match for pattern in choices for match in pattern.finditer(text)):
            first = text.count(" ", 0, match.start())
            yield name, range(first, first + match[0].count(" "))


def _is_in_a_name(tokens: Sequence[Token], number: int) -> bool:
    if not number or not tokens[number].written.istitle() or tokens[number - 1].word in ".?!:":
        return False
    neighbours = [*tokens[max(1, number - 1) : number], *tokens[number + 1 : number + 2]]
    return any(token.written.istitle() for token in neighbours)
