"""Finds the line items, metrics and printed rows that a question speaks of."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.labels import Words, essence
from finswap.documents.formulas.standards import ITEMS, STANDARDS, is_trend
from finswap.documents.formulas.when import EARLIER, LATEST
from finswap.documents.formulas.words import (
    KNOWN,
    NEUTRAL,
    compile_pattern,
    plain,
    spaced,
    words_of,
)

LABEL_WORDS = 16
SHORTEST_TYPO, LIKENESS = 6, 0.88  # so that "internet" is not taken for "interest"
_VOCABULARY = {
    word
    for one in STANDARDS.values()
    for text in (one.title, *one.asked)
    for word in words_of(text)
}
_JOBS = {"analyst", "associate", "manager", "auditor", "accountant"}
_TOKEN = re.compile(r"\d+(?:\.\d+)?%?(?!\w)|[^\W_]+|\S")
_SILENT = re.compile(r"""[,"“”'‘’()%$_*\[\]]|(?<=\w)-(?=\w)|(?<=['’])s|\.(?=\w)""")

_STATEMENT = re.compile(  # a hint such as "the statement of cash flows", which names no item
    r"""\b(?:consolidated[ ])?
    (?: balance[ ]sheets?(?![ ]total) | p[ ]?&[ ]?l\b(?:[ ]statement)? | (?:10|8)-?[kq]\b
    | (?:income|earnings|cash[ -]?flows?|profit[ ]and[ ]loss|financial)[ ]statements?
    | statements?[ ]of[ ](?:consolidated[ ])?
      (?:cash[ ]flows?|income|earnings|operations|financial[ ]position|profit[ ](?:or|and)[ ]loss)
    | (?:earnings|press)[ ](?:release|report|call) | (?:annual|quarterly)[ ](?:report|filing) )""",
    re.VERBOSE | re.IGNORECASE,
)


class Names(NamedTuple):
    """What the files call things."""

    labels: Mapping[Words, Term]  # of their rows
    parts: Collection[Words]  # segments, regions and products


class Token(NamedTuple):
    word: str  # plain; or a sign, such as `/` or `?`
    written: str
    start: int
    end: int
    after_pause: bool  # a comma, a bracket or a quotation mark comes before it


class Mention(NamedTuple):
    term: Term
    tokens: range
    weight: int  # how many words of it were matched
    is_vague: bool = False  # such as "sold" for revenue


def tokens_of(text: str) -> list[Token]:
    tokens, pause = [], False
    hints = {at for hint in _STATEMENT.finditer(text) for at in range(*hint.span())}
    for match in _TOKEN.finditer(text):
        silent = _SILENT.match(text, match.start())
        if silent and silent.end() == match.end() and match[0] != "*":
            pause = pause or match[0] in ',()"“”'
            continue
        word = "period" if match[0] in (LATEST, EARLIER) else plain(match[0])
        word = "filing" if match.start() in hints else word
        tokens.append(Token(word, match[0], match.start(), match.end(), pause))
        pause = False
    return tokens


@lru_cache(20_000)
def _corrected(word: str) -> str:
    """ "recievable" is "receivable". It matters only where the words then name something."""
    if len(word) < SHORTEST_TYPO or word in KNOWN or word in _VOCABULARY:
        return word
    alike = [other for other in _VOCABULARY if other[0] == word[0]]
    return next(iter(get_close_matches(word, alike, 1, LIKENESS)), word)


def _standard(words: Sequence[str], vague: bool, trends: bool) -> Iterator[Mention]:
    text = spaced(words)
    for name, standard in STANDARDS.items():
        if is_trend(Term(name)) and not trends:
            continue
        for phrase in map(compile_pattern, standard.vague) if vague else standard.phrases:
            for match in _matches(phrase, text):
                gaps = [word for gap in match.groups() for word in gap.split()]
                first, count = text.count(" ", 0, match.start()), match[0].count(" ")
                while count and _leads_on(words[first + count - 1 : first + count + 1]):
                    count -= 1
                if count and NEUTRAL.issuperset(gaps) and "not" not in gaps:
                    tokens = range(first, first + count)
                    yield Mention(Term(name), tokens, count - len(gaps), vague)


def _leads_on(pair: Sequence[str]) -> bool:
    """A name's optional end must not swallow the "net of" in "debt net of cash"."""
    return pair[0] in ("of", "less", "excluding", "and", "the") or [*pair] == ["net", "of"]


def _matches(phrase: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Overlapping ones too."""
    at = 0
    while at < len(text) and (match := phrase.search(text, at)):
        yield match
        at = match.start() + 1


def _printed(words: Sequence[str], labels: Mapping[Words, Term]) -> Iterator[Mention]:
    for first in range(len(words)):
        for stop in range(first + 1, min(first + LABEL_WORDS, len(words)) + 1):
            said = tuple(words[first:stop])
            is_trimmed = essence(said[:1]) and essence(said[-1:]) and said[-2:] != ("and", "net")
            is_whole = is_trimmed and not _leads_on(words[stop - 1 : stop + 1])
            if is_whole and (term := labels.get(essence(said))):
                yield Mention(term, range(first, stop), len(said))


def find_mentions(
    tokens: Sequence[Token], labels: Mapping[Words, Term], trends: bool = False
) -> list[Mention]:
    """The longest win, and none overlap. With `trends`, "revenue growth" counts as one."""
    words = [_corrected(token.word) for token in tokens]
    found = [*_standard(words, False, trends), *_printed([t.word for t in tokens], labels)]
    taken: set[int] = set()
    mentions = []
    for mention in sorted(found or _standard(words, True, False), key=_preference):
        if taken.isdisjoint(mention.tokens):
            taken.update(mention.tokens)
            mentions.append(mention)
    items = [ITEMS.get(mention.term.name) for mention in mentions]
    has_flow = any(item and item.statement == "cash_flow" for item in items)

    def is_only_money(mention: Mention) -> bool:
        """As in "How much cash went on dividends?" or "paid in cash"."""
        before = words[mention.tokens[0] - 1]
        is_cash = [words[n] for n in mention.tokens] == ["cash"]
        return has_flow and is_cash and before in ("much", "in", "the", "net", "total", "firm")

    def is_a_job(mention: Mention) -> bool:
        """As in "You are an equity research analyst"."""
        after = [word for word in words[mention.tokens[-1] + 1 :][:2] if word != "research"]
        return bool(after) and after[0] in _JOBS

    meant = (m for m in mentions if not (is_only_money(m) or is_a_job(m)))
    return sorted(meant, key=lambda m: m.tokens[0])


def _preference(mention: Mention) -> tuple[int, bool, int]:
    return -mention.weight, mention.term.printed, len(mention.tokens)
