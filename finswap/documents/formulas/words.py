"""Questions and labels as plain words, and the patterns that the data files match them with."""

import re
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any

import yaml

from engine.core.errors import SettingsError

GAP_WORDS = 7
_WORD = re.compile(r"[^\W_]+|&")
_SPELLINGS = {"&": "and", "amortisation": "amortization", "taxes": "tax", "losses": "loss"}
_AS_ONE_WORD = {
    "USA": re.compile(
        r"(?:\bUS\b|(?i:\bu\.s\.(?:a\.)?|\bunited states\b))(?!\$| (?i:gaap|dollar))"
    ),
    "noncash": re.compile(r"(?i)\bnon[ -]cash\b"),
    "nongaap": re.compile(r"(?i)\bnon[ -]gaap\b"),
}
_KEPT_ENDINGS = ("ss", "us", "is")


def data_file(name: str) -> Any:
    text = files("finswap.documents.formulas").joinpath("data", name).read_text(encoding="utf-8")
    try:
        return yaml.load(text, yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise SettingsError(f"{name} is not valid YAML: {error}") from None


@lru_cache(20_000)
def plain(word: str) -> str:
    """In lower case, and singular."""
    word = word.lower()
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    if len(word) < 4 or word.endswith(_KEPT_ENDINGS):
        return word
    if word.endswith("sses"):
        return word[:-2]
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def respelled(text: str) -> str:
    """So that "U.S." matches "United States", and is not taken for "us"."""
    for word, spellings in _AS_ONE_WORD.items():
        text = spellings.sub(word, text)
    return text


def words_of(text: str) -> tuple[str, ...]:
    return tuple(map(plain, _WORD.findall(re.sub(r"['’]s\b", "", respelled(text)))))


def spaced(words: Sequence[str]) -> str:
    """The form that a pattern matches: each word with a space after it."""
    return "".join(f"{word} " for word in words)


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`a|b` is a choice, `(a)` may be left out, `*` is any words, `+` is at least one word,
    and `...` is a few words.
    """
    parts = []
    for part in pattern.split():
        if part in ("*", "+"):
            parts.append(rf"(?:\S+ ){part}")
        elif part == "...":
            parts.append(rf"((?:\S+ ){{0,{GAP_WORDS}}}?)")
        else:
            choices = "|".join(re.escape(plain(word)) for word in part.strip("()").split("|"))
            parts.append(f"(?:(?:{choices}) )" + ("?" if part.startswith("(") else ""))
    return re.compile(r"(?<!\S)" + "".join(parts))


_LISTS = {name: frozenset(words_of(text)) for name, text in data_file("words.yaml").items()}
ARITHMETIC, PROSE = _LISTS["arithmetic"], _LISTS["prose"]
PARTS, NARROWING = _LISTS["parts"], _LISTS["narrowing"]
PLAIN = _LISTS["plain"]
NEUTRAL = PLAIN | _LISTS["neutral"] - ARITHMETIC
KNOWN = NEUTRAL | ARITHMETIC | PROSE


def name_in(words: Sequence[str]) -> tuple[str, ...]:
    """The words that may name something: "americas" in "the Americas segment"."""
    return tuple(word for word in words if word not in KNOWN and word not in PARTS)
