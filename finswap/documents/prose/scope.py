"""The sections and pages that a question is limited to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.core.errors import RequestError
from finswap.documents.document import Document, Passage
from finswap.documents.search import terms
from finswap.documents.sections import Section, bare_title, main_sections, sections_of

MOST_RANGES, LISTED_TITLES = 20, 25
PAGE_RANGE = r"(\d{1,6})(?: ?(?:[-–—]|to|through) ?(?:pages? )?(\d{1,6}))?"
_NUMBER = re.compile(r"(?i)\b(item|note) ?(\d{1,2}(?:\.\d\d|[a-c])?)\b")
_SHORTHAND = {
    r"md ?& ?a|mda": "management's discussion and analysis",
    r"^(?:the |its )?(?:main |key )?risks$": "risk factors",
    r"cash flow statement": "statements of cash flows",
}
_INCOME = re.compile(r"income statement|p ?& ?l\b")
_INCOME_TITLE = re.compile(r"(?i)statements? of (?:income|operations|earnings)|income statement")
_SPARE = frozenset(terms(["section part chapter note heading consolidated condensed"])[0])


@dataclass(frozen=True)
class Scope:
    """With neither, it is everything."""

    sections: Mapping[Document, Sequence[Section]] = field(default_factory=dict)
    pages: Sequence[range] = ()

    def __bool__(self) -> bool:
        return bool(self.sections or self.pages)

    def holds(self, passage: Passage) -> bool:
        sections = self.sections.get(passage.document, ())
        is_within = not self.sections or any(passage.body[-1] in s.body for s in sections)
        return is_within and (not self.pages or any(passage.page in run for run in self.pages))

    def has_page(self, document: Document, page: int) -> bool:
        sections = self.sections.get(document, ())
        is_within = not self.sections or any(page in section.pages for section in sections)
        return is_within and (not self.pages or any(page in run for run in self.pages))

    @property
    def name(self) -> str:
        """Such as "Item 1A. Risk Factors (pages 14-24)"."""
        named = []
        for document, sections in self.sections.items():
            file = f"{document.name}, " if len(self.sections) > 1 else ""
            named += [f"“{s.title}” ({file}{pages_text([s.pages])})" for s in sections]
        parts = [pages_text(self.pages)] if self.pages else []
        return " of ".join([*parts, "; ".join(named)] if named else parts)


def pages_text(runs: Sequence[range]) -> str:
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page {listed}" if listed.isdigit() else f"pages {listed}"


def read_pages(text: str, documents: Sequence[Document]) -> list[range]:
    """From "10-14" or "3, 7 and 9". A range may run past the end, but not begin there."""
    parts = re.split(r" ?(?:,? and |,) ?", re.sub(r"(?i)^(?:pages?|pp?\.?) ?", "", text.strip()))
    matches = [re.fullmatch(PAGE_RANGE, part, re.IGNORECASE) for part in parts[:MOST_RANGES]]
    if not all(matches) or len(parts) > MOST_RANGES:
        raise RequestError(f"Give up to {MOST_RANGES} pages or ranges, such as 3, 10-14.")
    last, runs = max(document.pages for document in documents), []
    for match in filter(None, matches):
        start, end = int(match[1]), int(match[2] or match[1])
        if not 1 <= start <= last:
            raise RequestError(f"There is no page {start}. Pages count from 1, up to {last}.")
        if end < start:
            raise RequestError(f"The pages {start}-{end} run backwards.")
        runs.append(range(start, min(end, last) + 1))
    return runs


def find_sections(name: str, documents: Sequence[Document]) -> dict[Document, list[Section]]:
    """In each file, the sections that have this number, or whose titles fit these words best."""
    found = {document: _best(name, sections_of(document)) for document in documents}
    return {document: sections for document, sections in found.items() if sections}


def no_such_section(name: str, documents: Sequence[Document]) -> RequestError:
    sections = (section for document in documents for section in main_sections(document))
    titles = [*dict.fromkeys(s.title for s in sorted(sections, key=lambda s: s.level))]
    if not titles:
        return RequestError("No section titles were found in the files. Give pages instead.")
    listed = "; ".join(titles[:LISTED_TITLES]) + ("; ..." if len(titles) > LISTED_TITLES else "")
    return RequestError(f"No section is called {name!r:.80}. There are: {listed}")


def _best(name: str, sections: Sequence[Section]) -> list[Section]:
    name = " ".join(name.lower().split())
    if exact := [section for section in sections if section.title.lower() == name]:
        return _outermost(exact)
    if numbered := _NUMBER.search(name):
        starts = (f"{numbered[1]} {numbered[2]}. ", f"{numbered[2]}. " * (numbered[1] == "note"))
        same = [s for s in sections if s.title.lower().startswith(tuple(filter(None, starts)))]
        words = _NUMBER.sub("", name)
        # Every filing has the same items, but each numbers its notes in its own way.
        elsewhere = _by_words(words, _notes(sections)) if numbered[1] == "note" else []
        return _by_words(words, same) or elsewhere or same
    if re.match(r"\d+\. ", name):  # another file's note
        return _by_words(bare_title(name), _notes(sections))
    if _INCOME.search(name):
        return _outermost([s for s in sections if _INCOME_TITLE.search(s.title)])
    return _by_words(name, _notes(sections) if name.endswith(" note") else sections)


def _notes(sections: Sequence[Section]) -> list[Section]:
    return [section for section in sections if re.match(r"Note |\d", section.title)]


def _by_words(name: str, sections: Sequence[Section]) -> list[Section]:
    """A title must have every word. The highest wins, unless another has no words besides."""
    for short, spelled in _SHORTHAND.items():
        name = re.sub(rf"(?<!\w)(?:{short})(?!\w)", spelled, name.strip())
    wanted, *titles = (
        set(stems) - _SPARE for stems in terms([name, *(bare_title(s.title) for s in sections)])
    )
    fits = [
        ((section.level > 2, len(title - wanted)), section)
        for section, title in zip(sections, titles, strict=True)
        if wanted and wanted <= title
    ]
    best = min((misfit for misfit, _ in fits), default=None)
    return _outermost([section for misfit, section in fits if misfit == best])


def _outermost(sections: Sequence[Section]) -> list[Section]:
    kept: list[Section] = []
    for section in sections:
        if not kept or section.body.start not in kept[-1].body:
            kept.append(section)
    return kept
