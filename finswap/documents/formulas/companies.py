"""Whose each file is, and which companies or files a question names."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from finswap.documents.document import Document
from finswap.documents.formulas.standards import STANDARDS
from finswap.documents.formulas.trends.cues import DATA, SUPERLATIVES
from finswap.documents.formulas.words import KNOWN, NARROWING, PARTS, plain, words_of

FIRM = "firm"  # stands in a question for the company that it named
NAME_WORDS = 7
_WORD = re.compile(r"[^\W_]+")
_LEGAL = {
    *("inc", "incorporated", "corp", "corporation", "co", "company", "plc", "ltd", "limited"),
    *("llc", "lp", "llp", "ag", "sa", "se", "nv", "gmbh", "ab", "asa", "oyj", "spa", "com"),
    *("group", "holding", "holdings", "the", "and", "pvt", "private", "pty"),
}
_ORDINARY = KNOWN | NARROWING | PARTS | {w for s in STANDARDS.values() for w in words_of(s.title)}
_ORDINARY |= {word for cue in SUPERLATIVES for word in words_of(" ".join(DATA["cues"][cue]))}


@dataclass(frozen=True)
class Company:
    name: str  # as printed, or else its files' names
    documents: tuple[Document, ...]


def _core(name: str | None) -> list[str]:
    words = _WORD.findall((name or "").lower().replace(".com", "").replace(".", ""))
    return [word for word in words if word not in _LEGAL] or words


def companies_of(documents: Sequence[Document]) -> list[Company]:
    groups: dict[str, list[Document]] = {}
    for document in documents:
        groups.setdefault("".join(_core(document.filing.company)), []).append(document)
    return [
        Company(group[0].filing.company or ", ".join(d.name for d in group), tuple(group))
        for group in groups.values()
    ]


def _aliases(document: Document) -> set[str]:
    """Without spaces: `cocacola`, `coca`, and from the file `ko-10-k.html`, `ko`."""
    core = _core(document.filing.company)
    starts = {"".join(core[:count]) for count in range(1, len(core) + 1)}
    initials = {"".join(word[0] for word in core)} if len(core) > 2 else set()
    from_file = _WORD.findall(Path(document.name).stem.lower())[:1]
    tickers = {ticker.lower() for ticker in document.filing.tickers}
    loose = starts | initials | tickers | {word for word in from_file if word.isalpha()}
    return {alias for alias in loose if plain(alias) not in _ORDINARY} | {"".join(core)}


def read_names(text: str, documents: Sequence[Document]) -> tuple[list[Document], str]:
    """The files that the text names, itself or by their company, and the text with `FIRM`."""
    by_file = []
    for document in sorted(documents, key=lambda document: -len(document.name)):
        stem = Path(document.name).stem
        names = [document.name, stem] if len(_WORD.findall(stem)) > 2 else [document.name]
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)
        text, count = pattern.subn("the filing", text)
        by_file += [document] if count else []
    owners: dict[str, set[Document]] = {}
    for company in companies_of(documents):
        for document in company.documents:
            for alias in _aliases(document):
                owned = company.documents if document.filing.company else [document]
                owners.setdefault(alias, set()).update(owned)
    named: set[Document] = set()
    words, kept, at = list(_WORD.finditer(text)), "", 0
    for first, word in enumerate(words):
        if word.start() < at or word[0].lower() in _LEGAL:
            continue
        for last in reversed(range(first, min(first + NAME_WORDS, len(words)))):
            said = [one[0].lower() for one in words[first : last + 1]]
            alias = "".join(one for one in said if one not in _LEGAL)
            if alias in owners and said[-1] not in ("and", "the"):
                named |= owners[alias]
                kept, at = kept + text[at : word.start()] + FIRM, words[last].end()
                is_short_form = said[-1] in ("inc", "corp", "co", "ltd")
                at += is_short_form and bool(re.match(r"\.(?! [A-Z]|$)", text[at:]))
                break
    return by_file or [document for document in documents if document in named], kept + text[at:]


def in_order_named(companies: Sequence[Company], text: str) -> list[Company]:
    """In the last sentence that names two, so that "Is Tern's above Skua's?" keeps its sense."""
    documents = [document for company in companies for document in company.documents]

    def named(words: str) -> list[Company]:
        files = set(read_names(words, documents)[0])
        return [company for company in companies if files.intersection(company.documents)]

    sentences = reversed(re.split(r"(?<=[?!])|(?<=[a-z]{4}\.) ", text))
    words = next((one for one in sentences if len(named(one)) > 1), text).split()
    count = bisect_left(range(len(words)), True, key=lambda n: bool(named(" ".join(words[:n]))))
    first = named(" ".join(words[:count]))
    return sorted(companies, key=lambda company: company not in first)
