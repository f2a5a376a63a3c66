"""What an element's inline style means for its text: hidden, raised, indented or on a new page."""

import re
from functools import lru_cache
from typing import NamedTuple

_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,6})(pt|px|em|rem|in|cm|mm|%)")
_POINTS = {"pt": 1, "px": 0.75, "em": 10, "rem": 10, "in": 72, "cm": 28, "mm": 2.8, "%": 5}
_LEAST_RAISE_POINTS = 1.5


class Look(NamedTuple):
    hidden: bool
    raised: bool
    indent_points: float  # of its first line
    breaks_before: bool
    breaks_after: bool


@lru_cache(maxsize=1024)  # a filing repeats a few hundred styles
def look_of(style: str) -> Look:
    pairs = (rule.partition(":") for rule in style.lower().replace("!important", "").split(";"))
    rules = {name.strip().removeprefix("page-"): value.strip() for name, _, value in pairs}
    lift = _points(rules.get("bottom", "")) - _points(rules.get("top", ""))
    if rules.get("position") != "relative":
        lift = _points(rules.get("vertical-align", ""))
    indent = _left(rules, "padding") + _left(rules, "margin")
    return Look(
        hidden=rules.get("display") == "none",
        raised=rules.get("vertical-align") == "super" or lift >= _LEAST_RAISE_POINTS,
        indent_points=indent + _points(rules.get("text-indent", "")),
        breaks_before=rules.get("break-before") in ("always", "page"),
        breaks_after=rules.get("break-after") in ("always", "page"),
    )


def _left(rules: dict[str, str], name: str) -> float:
    if f"{name}-left" in rules:
        return _points(rules[f"{name}-left"])
    sides = rules.get(name, "").split() or [""]
    return _points(sides[1] if len(sides) == 3 else sides[-1])


def _points(length: str) -> float:
    match = _LENGTH.fullmatch(length)
    return float(match[1]) * _POINTS[match[2]] if match else 0
