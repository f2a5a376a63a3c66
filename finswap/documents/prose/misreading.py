"""Catches a small model's usual slips: a true quote, and an answer to something else."""

import re
from collections.abc import Sequence

from finswap.documents.prose.support import wants_amount
from finswap.documents.search import terms

_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
_COUNT = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b")
_DATE = re.compile(r"\b(?:\d\d?, )?(?:19|20)\d\d\b")
_NAME = re.compile(r"(?<= )[A-Z][a-z]{2,}\b")
_OFFERS_CHOICE = re.compile(
    r"(?i)^(?:is|are|was|were|ha[sd]|have|do|does|did|can|will)\b|\b(?:or|vs|versus|which of)\b"
)
_CLAUSE_END = re.compile(r"[,;:] | and ")
_ASKS_EARLIER = re.compile(r"(?i)\b(?:year (?:earlier|before|ago)|(?:prior|previous)[ -]year)\b")
_TELLS_EARLIER = re.compile(
    r"""(?:19|20)\d\d | \b(?:last|prior|previous|earlier|before|ago|compared|versus|vs|against|from
    |up|down|(?:in|de)creased?|rose|fell|grew)\b""",
    re.VERBOSE | re.IGNORECASE,
)


def is_echo(question: str, answer: str) -> bool:
    """As "Acme" is to "Who audits Acme?". A figure or a choice that was offered is none."""
    if _OFFERS_CHOICE.search(question) or re.search(r"(?i)\d|\bnot?\b", answer):
        return False
    asked, said = terms([f"{question} company", answer])
    return bool(said) and set(said) <= set(asked)


def misreading(question: str, answer: str, quotes: Sequence[str]) -> str | None:
    """Why the one figure of `answer` cannot be what was asked. `quotes` are those found."""
    figures = _figures(answer)
    if quotes and wants_amount(question) and _is_unquoted(answer, " ".join(quotes)):
        return "The model's figure is not in its quote."
    sentences = [quote for quote in quotes if quote.rstrip('"”)').endswith(".")]
    if len(figures) != 1 or len(sentences) != 1 or len(quotes) != 1:
        return None
    (sentence,) = sentences
    if _ASKS_EARLIER.search(question) and not _TELLS_EARLIER.search(sentence):
        return "The model's quote says nothing of the earlier year."
    clauses = _CLAUSE_END.split(sentence)
    # In a list such as "12 in Peru, 9 in Chile, 7 in Cuba", each figure stands beside its name.
    listed = [one for one in clauses if len(_figures(one)) == 1 and len(one.split()) <= 6]
    if len(listed) < 3 or "respectively" in sentence:
        return None
    names = [name for name in _NAME.findall(question) if sentence.count(name) == 1]
    named = {_figures(one)[0]: name for one in listed for name in names if name in one}
    if named and figures[0] not in named:
        return (
            f"The model's figure is not the one that its quote gives for {[*named.values()][-1]}."
        )
    return None


def _is_unquoted(answer: str, quoted: str) -> bool:
    """Whether it has one figure, in digits or as a word, and that is not among those quoted."""
    figures, counts = _figures(answer), _COUNT.findall(answer.lower())
    if figures or len(counts) != 1:
        return len(figures) == 1 and figures[0] not in _figures(quoted)
    return counts[0] not in _COUNT.findall(quoted.lower())


def _figures(text: str) -> list[str]:
    return [figure.replace(",", "") for figure in _FIGURE.findall(_DATE.sub("", text))]
