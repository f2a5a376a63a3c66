"""Finds the words that surely narrow a question, such as "from licensing", so none is ignored.

A doubtful word is left to the model, which sees it in the sketch.
"""

from collections.abc import Collection, Iterator, Sequence

from finswap.documents.formulas.companies import FIRM
from finswap.documents.formulas.labels import Words
from finswap.documents.formulas.mentions import Mention, Token
from finswap.documents.formulas.words import KNOWN, NARROWING

_ENDS = frozenset(".?!;:")
_DETERMINERS = {"the", "its", "their", "was", "were", "much", "total"}
_BEFORE_A_NAME = {"did", "doe", "of", "for", "at", "in", "from", "by", "was", "is"}
_NEGATIONS = {"not", "no", "t", "without", "ignoring", "ignore", "excluding", "than", "skip"}
_DISMISSALS = {"ignore", "disregard", "forget"}  # as a sentence's first word
NEGATION_WORDS = 4  # within which a word is ruled out: "not the adjusted one"


class Narrowing:
    def __init__(self, text: str, tokens: Sequence[Token], mentions: Sequence[Mention]) -> None:
        self._text, self._tokens, self._mentions = text, tokens, mentions
        mentioned = {number for mention in mentions for number in mention.tokens}
        self.unknown = [
            number
            for number, token in enumerate(tokens)
            if number not in mentioned and _is_unknown(token.word)
        ]
        self._starts = {mention.tokens[0] for mention in mentions}
        self._sentences = _sentence_numbers(tokens)
        self._asking = {self._sentences[number] for number in mentioned} or set(self._sentences)
        self._asking -= {
            self._sentences[number]
            for number, token in enumerate(tokens)
            if token.word in _DISMISSALS and self._word(number - 1) in _ENDS
        }

    def of_all(self, part_names: Collection[Words]) -> set[int]:
        """The tokens that narrow whatever is asked for."""
        listed = (number for number in self.unknown if self._word(number) in NARROWING)
        return {*self._names(), *filter(self._is_asked, (*listed, *self._parts(part_names)))}

    def of_mentions(self) -> set[int]:
        """The tokens that narrow only the mention beside them."""
        return set(filter(self._is_asked, self._modifiers()))

    def _word(self, number: int) -> str:
        return self._tokens[number].word if 0 <= number < len(self._tokens) else "."

    def _has_apostrophe(self, number: int) -> bool:
        return self._text[self._tokens[number].end :][:2] in ("'s", "’s", "' ", "’ ")

    def _is_asked(self, number: int) -> bool:
        before = {self._word(number - back) for back in range(1, NEGATION_WORDS + 1)}
        return self._sentences[number] in self._asking and before.isdisjoint(_NEGATIONS)

    def _names(self) -> Iterator[int]:
        """A capital marks another company, or a place or a product."""
        has_firm = any(token.word == FIRM for token in self._tokens)
        capitals = [n for n in self.unknown if self._tokens[n].written[0].isupper()]
        for number in capitals:
            written = self._tokens[number].written
            before, asks = self._word(number - 1), self._sentences[number] in self._asking
            leads = self._word(number + 1) == "period" or number + 1 in self._starts
            if self._has_apostrophe(number):
                is_name = asks or not has_firm
            elif len(written) == 1:
                is_name = False
            elif written.isupper():  # a ticker or a region, or else an abbreviation
                is_placed = leads or before in _BEFORE_A_NAME
                is_spelled_out = self._text[self._tokens[number].end :].startswith(" (")
                is_name = asks and len(written) > 2 and is_placed and bool(self._mentions)
                is_name = is_name and not is_spelled_out
            elif before in _ENDS:
                is_name = not has_firm and self._word(number + 1) == "period"
                is_name = is_name and not _is_verb(self._word(number))
            elif has_firm:
                is_name = asks and (leads or before in _BEFORE_A_NAME)
            else:
                is_name = before not in ("a", "an", "my", "our")
            if is_name:
                yield from (n for step in (-1, 1) for n in self._run(number, step, capitals))

    def _parts(self, part_names: Collection[Words]) -> Iterator[int]:
        """The filing's own segments and products, and any word that is called a segment."""
        for number in self.unknown:
            for length in (1, 2, 3):
                run = range(number, number + length)
                if tuple(map(self._word, run)) in part_names and self._is_attached(run):
                    yield from run
            if self._word(number + 1) in ("segment", "division", "region", "subsidiary"):
                yield from (*self._run(number, -1, self.unknown), number + 1)

    def _is_attached(self, run: range) -> bool:
        before = self._word(run[0] - 1 - (self._word(run[0] - 1) in ("the", "its")))
        return run[-1] + 1 in self._starts or before in _BEFORE_A_NAME

    def _modifiers(self) -> Iterator[int]:
        """As in "its licensing revenue" and "revenue from licensing"."""
        for mention in (mention for mention in self._mentions if not mention.is_vague):
            first, after = mention.tokens[0], mention.tokens[-1] + 1
            run = [*self._run(first - 1, -1, self.unknown)]
            if run and run[-1] and not self._tokens[first].after_pause:
                before = run[-1] - 1
                if self._word(before) in _DETERMINERS or self._has_apostrophe(before):
                    yield from (number for number in run if not self._word(number).endswith("ed"))
            if self._word(after) in ("from", "for", "on"):
                yield from self._run(after + 1, 1, self.unknown)

    def _run(self, number: int, step: int, among: Collection[int]) -> Iterator[int]:
        while number in among:
            yield number
            if self._tokens[min(number + (step > 0), len(self._tokens) - 1)].after_pause:
                return
            number += step


def _is_unknown(word: str) -> bool:
    is_adverb = word.endswith("ly") and len(word) > 6 and word not in NARROWING
    return word[0].isalnum() and not word[0].isdigit() and word not in KNOWN and not is_adverb


def _is_verb(word: str) -> bool:
    """Such as "taking", which starts a sentence with a capital. "Boeing" is none."""
    stem = word.removesuffix("ing")
    return stem in KNOWN or f"{stem}e" in KNOWN


def _sentence_numbers(tokens: Sequence[Token]) -> list[int]:
    numbers, sentence = [], 0
    for token in tokens:
        numbers.append(sentence)
        sentence += token.word in ".?!"
    return numbers
