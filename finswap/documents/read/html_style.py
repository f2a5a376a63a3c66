"""What an element's inline style means for its text: hidden, raised, indented or on a new page."""

import re
from functools import lru_cache
from typing import NamedTuple

_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,6})([a-z%]{1,3})")
_POINTS = {"pt": 1, "px": 0.75, "em": 10, "ex": 5, "in": 72, "cm": 28, "mm": 2.8, "%": 5}
_LEAST_RAISE_POINTS = 1.5
_SMALLER = re.compile(r"font-size: ?(?:smaller|[4-8]\d%|0?\.[4-8]\d?em)")


class Look(NamedTuple):
    hidden: bool
    invisible: bool  # yet it takes up its place
    inline: bool
    raised: bool
    indent_points: float  # of its first line
    breaks_before: bool
    breaks_after: bool


@lru_cache(maxsize=1024)  # a filing repeats a few hundred styles
def look_of(style: str) -> Look:
    pairs = (rule.partition(":") for rule in style.lower().replace("!important", "").split(";"))
    rules = {name.strip().removeprefix("page-"): value.strip() for name, _, value in pairs}
    align = rules.get("vertical-align", "")
    lift = _points(rules.get("bottom", "")) - _points(rules.get("top", ""))
    if rules.get("position") != "relative":
        lift = _points(align)
    is_small_and_high = align.endswith("top") and bool(_SMALLER.search(style.lower()))
    indent = _left(rules, "padding") + _left(rules, "margin")
    return Look(
        hidden=rules.get("display") == "none",
        invisible=rules.get("visibility") == "hidden",
        inline=rules.get("display") == "inline",
        raised=align == "super" or is_small_and_high or lift >= _LEAST_RAISE_POINTS,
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
    return float(match[1]) * _POINTS.get(match[2].replace("rem", "em"), 0) if match else 0
