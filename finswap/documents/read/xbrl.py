"""Inline XBRL: what the filer says of each figure, and of the filing as a whole."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from finswap.documents.cells import Tag

_DIGITS = re.compile(r"\d{1,30}(?:\.\d{0,30})?|\.\d{1,30}")
_SCALE = re.compile(r"-?1?\d")
_DATES = ("startdate", "enddate", "instant")
_WITH_TEXT = (*_DATES, "explicitmember", "typedmember", "measure", "nonfraction")
_TEXT_CHARACTERS = 200  # a figure, a date or a name is shorter
_NESTED_TAGS = 8
_YEARS = range(1900, 2200)


class Figure(NamedTuple):
    """A tagged figure as met. The context that it names may come later in the file."""

    attributes: Mapping[str, str]
    text: str


@dataclass
class _Context:
    dates: dict[str, str] = field(default_factory=dict)
    members: list[str] = field(default_factory=list)


class Xbrl:
    """Is told of each element that has a prefix, in lower case as an HTML parser gives it."""

    def __init__(self) -> None:
        self.cover: dict[str, str] = {}
        self._contexts: dict[str, _Context] = {}
        self._units: dict[str, list[str]] = {}
        self._context = _Context()
        self._measures: list[str] = []
        self._texts: list[str] = []  # so far, of each open element whose text is wanted

    def start(self, tag: str, attributes: Mapping[str, str]) -> bool:
        """Whether the element's text is wanted, in which case `end` must be called for it."""
        name = tag.rpartition(":")[2]
        if name == "context":
            self._context = self._contexts[attributes.get("id", "")] = _Context()
        elif name == "unit":
            self._measures = self._units[attributes.get("id", "")] = []
        wanted = name in _WITH_TEXT or attributes.get("name", "").startswith("dei:")
        if not wanted or len(self._texts) >= _NESTED_TAGS:
            return False
        self._texts.append("")
        return True

    def data(self, text: str) -> None:
        if self._texts:
            self._texts = [(so_far + text)[:_TEXT_CHARACTERS] for so_far in self._texts]

    def end(self, tag: str, attributes: Mapping[str, str]) -> Figure | None:
        name, text = tag.rpartition(":")[2], " ".join(self._texts.pop().split())
        if attributes.get("name", "").startswith("dei:"):
            self.cover.setdefault(attributes["name"].removeprefix("dei:"), text)
        if name in _DATES:
            self._context.dates[name] = text
        elif name.endswith("member"):
            self._context.members.append(text)
        elif name == "measure":
            self._measures.append(text.rpartition(":")[2])
        return Figure(attributes, text) if name == "nonfraction" else None

    def tag_of(self, figure: Figure) -> Tag | None:
        """None for a tag that is malformed, or whose figure is spelt in words."""
        attributes = figure.attributes
        context = self._contexts.get(attributes.get("contextref", ""))
        amount = _amount(figure.text, attributes.get("format", ""))
        power = attributes.get("scale", "0")
        if context is None or amount is None or not _SCALE.fullmatch(power):
            return None
        try:
            dates = {name: date.fromisoformat(text[:10]) for name, text in context.dates.items()}
        except ValueError:
            return None
        end = dates.get("enddate") or dates.get("instant")
        if end is None or not all(day.year in _YEARS for day in dates.values()):
            return None
        value = amount * Decimal(10) ** int(power)
        unit = "/".join(self._units.get(attributes.get("unitref", ""), ())[:2])
        return Tag(
            name=attributes.get("name", ""),
            value=-value if attributes.get("sign") == "-" else value,
            scale=10 ** max(int(power), 0),  # a percentage's power is -2
            unit=unit.replace("/shares", "/share") or None,
            start=dates.get("startdate"),
            end=end,
            members=tuple(context.members[:_NESTED_TAGS]),
        )


def _amount(text: str, number_format: str) -> Decimal | None:
    number_format = number_format.replace("-", "")
    if "zero" in number_format or number_format.endswith("numdash"):
        return Decimal(0)
    if number_format.endswith(("commadecimal", "numcomma", "dotcomma", "spacecomma")):
        text = text.replace(".", "").replace(",", ".")
    text = re.sub(r"[, ']", "", text)
    return Decimal(text) if _DIGITS.fullmatch(text) else None
