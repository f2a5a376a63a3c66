"""Reads "And over 15 years?" as the message before it, with that number changed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from finswap.sums.message import Sketch, sketch_of

LONGEST_RUN = 20  # of follow-ups
# A follow-up has no other words, as "what if I pay $200 extra?" replaces nothing.
_FILLERS = """a about again an and at but change do for how i if in instead interest is it loan make
now ok okay on over please rate same say term thanks that the then thing to try use using was we
were what with year years yr yrs month months mo""".split()


def last_sketch(messages: Sequence[str]) -> Sketch | None:
    """`messages` are the user's, in order."""
    followers: list[Sketch] = []
    for text in reversed(messages[-LONGEST_RUN:]):
        if (sketch := sketch_of(text)) is None:
            break
        if not _leans(sketch):
            for follower in reversed(followers):
                sketch = sketch and _changed(sketch, follower)
            return sketch or followers[0]
        followers.append(sketch)
    return followers[0] if followers else None


def _leans(sketch: Sketch) -> bool:
    words = re.findall("[a-z]+", sketch.text)
    is_arithmetic = re.search(r"[A-Z]%?\W*[-+*/^]\W*[A-Z]", sketch.text)
    return len(sketch.numbers) <= 2 and not is_arithmetic and set(words) <= set(_FILLERS)


def _changed(earlier: Sketch, follower: Sketch) -> Sketch | None:
    """None unless each new number has just one of its own kind to replace."""
    numbers = dict(earlier.numbers)
    kinds = [_kind(follower, letter) for letter in follower.numbers]
    for kind, given in zip(kinds, follower.numbers.values(), strict=True):
        alike = [letter for letter in earlier.numbers if _kind(earlier, letter) == kind]
        if len(alike) != 1 or kinds.count(kind) > 1:
            return None
        numbers[alike[0]] = replace(given, mark=given.mark or numbers[alike[0]].mark)
    return replace(earlier, numbers=numbers)


def _kind(sketch: Sketch, letter: str) -> str | None:
    if unit := sketch.time_unit(letter):
        return unit
    kind = sketch.numbers[letter].kind
    return "money" if kind == "plain" else kind
