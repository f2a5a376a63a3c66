"""Keeps what a chat model says of a sum, up to its first figure that nobody computed."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from finswap.documents.numbers import Number, find_numbers
from finswap.sums.message import Sketch
from finswap.sums.results import Sum
from finswap.sums.spelled import in_digits

_SENTENCE = re.compile(r".*?(?<!^\d)[.!?][\"”’)*]*\s+", re.DOTALL | re.MULTILINE)
COUNTS = 12  # a bare number up to this, as in a list, states no result


def note_for(sums: Sequence[Sum]) -> str:
    """What the chat model is told, after the message."""
    results = " ".join(f"{one.title}: {one.text}." for one in sums)
    return f"(From a calculator: {results} Answer briefly with this, and calculate nothing.)"


class Comment:
    def __init__(self, sketch: Sketch, sums: Sequence[Sum]) -> None:
        given = sketch.numbers.values()
        self._rates = [100 * n.value for n in given if n.kind == "percent"]
        self._rates += [one.value for one in sums if one.text.endswith("%")]
        self._amounts = [n.value for n in given if n.kind != "percent"]
        self._amounts += [one.value for one in sums if not one.text.endswith("%")]
        self.text = ""  # whole sentences, until the reply ends
        self.is_cut = False

    def read(self, text: str, is_finished: bool) -> None:
        """`text` is all that the model has written so far."""
        if not text.startswith(self.text):  # it turned out to be reasoning
            self.text = ""
        while len(self.text) < len(text) and not self.is_cut:
            whole = _SENTENCE.match(text, len(self.text))
            sentence = whole[0] if whole else text[len(self.text) :]
            # A figure is judged only once a space shows that it is complete.
            settled = sentence if whole or is_finished else sentence.rpartition(" ")[0]
            numbers = list(find_numbers(in_digits(settled.lower())))
            if not (whole or is_finished):
                self.is_cut = not all(map(self._is_known, numbers[:-1]))
                return
            self.is_cut = not all(map(self._is_known, numbers))
            self.text += "" if self.is_cut else sentence

    def _is_known(self, number: Number) -> bool:
        if number.percent:
            return _rounds_from(number, self._rates)
        is_count = not (number.mark or number.scale) and number.amount in range(COUNTS + 1)
        return is_count or _rounds_from(number, self._amounts)


def _rounds_from(number: Number, values: Iterable[Decimal]) -> bool:
    """A fall may be said in words, so only a printed minus sign has to agree."""
    scale = number.scale or 1
    last_place = Decimal(1).scaleb(int(number.amount.as_tuple().exponent)) * scale
    is_negative = number.sign < 0 and not number.bracketed
    sizes = [abs(value) for value in values if value < 0 or not is_negative]
    return any(abs(number.amount * scale - size) <= last_place / 2 for size in sizes)
