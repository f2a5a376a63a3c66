"""Reads "And over 15 years?" as the message before it, with that number changed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import log1p

from finswap.sums.message import Sketch, sketch_of
from finswap.sums.values import Given

LONGEST_RUN = 20  # of follow-ups
# A follow-up has no other words, as "what if I pay $200 extra?" replaces nothing.
_FILLERS = """a about again an and at but change do for how i if in instead interest is it loan make
now ok okay on over please rate same say term thanks that the then thing to try use using was we
were what with year years yr yrs month months mo""".split()
_PER = r"%? ?(?:a |per |each |every |/ ?)?(?:(?P<month>month|monthly|mo)|year|yearly|yr|annually)\b"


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
    changes: dict[str, Given] = {}
    for letter, new in follower.numbers.items():
        alike = [old for old in earlier.numbers if _is_alike(earlier, old, follower, letter)]
        if len(alike) != 1 or alike[0] in changes:
            return None
        old = earlier.numbers[alike[0]]
        changes[alike[0]] = replace(old, value=new.value) if new.kind == "plain" else new
    return replace(earlier, numbers={**earlier.numbers, **changes})


def _is_alike(earlier: Sketch, old: str, follower: Sketch, new: str) -> bool:
    """The earlier words stay, so they must already give the new number's sign and period."""
    kind = _kind(follower, new)
    if kind != _kind(earlier, old) or follower.is_negative(new) != earlier.is_negative(old):
        return False
    if follower.time_unit(new):
        return True
    if period := _period(follower, new):
        return period == (_period(earlier, old) or ("y" if kind == "percent" else None))
    given = follower.numbers[new]
    return given.kind != "plain" or _is_nearest(earlier, old, given)


def _kind(sketch: Sketch, letter: str) -> str:
    kind = sketch.numbers[letter].kind
    return sketch.time_unit(letter) or ("money" if kind == "plain" else kind)


def _period(sketch: Sketch, letter: str) -> str | None:
    """`y` or `m`, for so much a year or a month."""
    found = re.search(letter + _PER, sketch.text)
    return found and ("m" if found["month"] else "y")


def _is_nearest(earlier: Sketch, letter: str, bare: Given) -> bool:
    """In "what about 15?" it is no loan of $15, since the rate and the term are more its size."""

    def size(given: Given) -> float:
        return log1p(given.value * (100 if given.kind == "percent" else 1))

    gaps = {name: abs(size(given) - size(bare)) for name, given in earlier.numbers.items()}
    return gaps[letter] == min(gaps.values())
