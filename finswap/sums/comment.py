"""Keeps what a chat model says of a sum, up to its first figure that nobody computed."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from engine.core.inputs import Message
from finswap.documents.numbers import Number, find_numbers
from finswap.sums.message import Sketch
from finswap.sums.results import Sum
from finswap.sums.spelled import in_digits

_SENTENCE = re.compile(r".*?(?<!\s\d)(?<!^\d)[.!?][\"”’)*]*\s+", re.DOTALL)
COUNTS = range(13)  # such a bare number, as in a list, states no result
SYMBOLS = set("$€£¥₹")
ASK = "Now answer my question in a full sentence, using that result and no other calculation."


def told(sums: Sequence[Sum]) -> list[Message]:
    """The turns that follow the message. A small model would echo a note inside the message."""
    return [Message("assistant", "\n".join(one.statement for one in sums)), Message("user", ASK)]


class Comment:
    def __init__(self, sketch: Sketch, sums: Sequence[Sum]) -> None:
        self._results = [(one.value, one.text.endswith("%")) for one in sums]
        self._given = [
            (100 * number.value, True) if number.kind == "percent" else (number.value, False)
            for number in sketch.numbers.values()
        ]
        self._marks = "".join(number.mark for number in sketch.numbers.values())
        self._said = _words(" ".join(["answer", *(one.statement for one in sums)]))
        self._seen = ""  # of the model's text
        self._has_result = False
        self.text = ""  # whole sentences, until the reply ends
        self.is_cut = False

    def read(self, text: str, is_finished: bool) -> None:
        """`text` is all that the model has written so far."""
        if not text.startswith(self._seen):  # it turned out to be reasoning
            self._seen = self.text = ""
        while len(self._seen) < len(text) and not self.is_cut:
            whole = _SENTENCE.match(text, len(self._seen))
            sentence = whole[0] if whole else text[len(self._seen) :]
            if not (whole or is_finished):  # its last figure may be unfinished
                self.is_cut = not all(map(self._is_known, _figures(sentence)[:-1]))
                return
            self._seen += sentence
            self._take(sentence)

    def _take(self, sentence: str) -> None:
        figures = _figures(sentence)
        self._has_result |= any(_is_among(figure, self._results) for figure in figures)
        # Until it has given the result, it may be passing off one of the message's numbers as that.
        self.is_cut = not all(map(self._is_known, figures)) or bool(
            figures and not self._has_result
        )
        is_echo = _words(sentence) <= self._said
        if not (self.is_cut or is_echo):
            self.text += sentence

    def _is_known(self, figure: Number) -> bool:
        if self._marks and figure.mark in SYMBOLS and figure.mark not in self._marks:
            return False  # dollars, where the message has euros
        return _is_among(figure, self._results) or _is_among(figure, self._given)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", text.lower()))


def _figures(sentence: str) -> list[Number]:
    numbers = find_numbers(in_digits(sentence.lower()))
    return [n for n in numbers if n.mark or n.scale or n.percent or n.amount not in COUNTS]


def _is_among(figure: Number, values: Iterable[tuple[Decimal, bool]]) -> bool:
    """Whether it is one of them, rounded. Each value comes with whether it is a percentage."""
    scale = figure.scale or 1
    last_place = Decimal(1).scaleb(int(figure.amount.as_tuple().exponent)) * scale
    is_negative = figure.sign < 0 and not figure.bracketed  # a fall may also be said in words
    return any(
        abs(figure.amount * scale - abs(value)) <= last_place / 2
        for value, is_percent in values
        if is_percent == figure.percent and (value < 0 or not is_negative)
    )
