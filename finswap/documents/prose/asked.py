"""Reads what a question says about where to look, and whether it wants a summary."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from engine.core.errors import RequestError
from engine.core.inputs import checked_text
from finswap.documents.document import Document
from finswap.documents.formulas.companies import FIRM, read_names
from finswap.documents.prose.scope import (
    PAGE_RANGE,
    Scope,
    find_sections,
    no_such_section,
    read_pages,
)
from finswap.documents.search import Index, terms, whole_question
from finswap.documents.sections import Section

ARGUMENT_CHARACTERS = 200
_FLAGS = re.VERBOSE | re.IGNORECASE
_LEAD = r"(?:\b(?:in|on|from|under|within|of|see|using|per|according[ ]to|based[ ]on)[ ])"
_RANGE = PAGE_RANGE.replace(" ", "[ ]")
_PAGES = re.compile(  # "on pages 10-14 and 20"
    rf"""{_LEAD}? \b(?:pages?[ ]|pp?\.[ ]?)(?!(?:19|20)\d\d\b)
    (?P<pages>{_RANGE}(?:(?:,[ ]?|,?[ ]and[ ])(?!\d{{4}}){_RANGE})*) \b(?![.,]\d|%)""",
    _FLAGS,
)
_PAGES_RESPELLED = {
    r"(?i)\bbetween pages (\d+) and (\d+)": r"on pages \1-\2",
    r"(?i)\bthe (?:first|front|cover) page\b": "page 1",
    r"(?i)\bthe first (\d+) pages\b": r"pages 1-\1",
}
# Not just any title after "in": "the change in income taxes" is not limited to the note on them.
_SECTION = re.compile(
    rf"""{_LEAD}? \b(?P<numbered>(?:item|note)[ ]\d{{1,2}}(?:\.\d\d|[a-c])?)\b(?![.,]\d|%)
    | (?:{_LEAD}|(?<=\bdo[ ])|(?<=\bdoes[ ])) (?:the[ ]|its[ ])?
      (?: (?P<usual>risk[ ]factors|md&a)\b(?:[ ]section)?
        | (?:section|note)[ ](?:(?:on|about|called|titled)[ ])?["“](?P<quoted>[^"”]{{2,80}})["”]
        | (?:section|note)[ ](?:on|about|called|titled)[ ]
          (?P<after>[\w&' -]{{2,60}}?)(?=[,?.]|$|[ ]say)
        | ["“']?(?P<before>(?:(?!in[ ]|the[ ])[\w&'’,-]+[ ]){{0,6}}[\w&-]+["”']?
          [ ](?:section|note))\b(?![ ](?:of\b|\d)) )""",
    _FLAGS,
)
_SUMMARY = re.compile(
    r"""(?:(?:please|briefly|now|(?:can|could|would)[ ]you|i[ ](?:need|want)|give|write|provide|me
        |what(?:'s|[ ]is|[ ]are)|an?|the|short|brief|quick)[ ,]+)*
    (?: summari[sz]e | sum[ ]up | (?:summary|overview|gist|recap|tl;?dr)(?=[ ]of\b|[ ]?[^\w ]|$)
        (?!.*[:,][ ](?:how|what|why|who|when|which)\b)
      | (?:key|main)[ ](?:points|takeaways) )
    | what(?:'s|[ ]is)[ ](?=(?:this|the)[ ]\w+(?:[ ]\w+)?[ ]about\W*$)
    | what(?:'s|[ ]is|[ ]does[ ]it[ ]say)(?=\W*$)  # "What is on page 3?", less its page
    | what[ ]are[ ](?:(?:the|its|main|key|top|biggest|\w+['’]s)[ ]){1,3}
      (?=(?:risks|risk[ ]factors)\W*$)""",
    _FLAGS,
)
_HOW_LONG = re.compile(r"(?i)\bin (?:\w+ ){1,2}(?:sentences?|words|bullets?|points|paragraphs?)\b")
_WHOLE = (  # what a summary of everything may be said to be of
    f"{FIRM} document file text report filing release announcement annual quarterly earnings "
    "press whole entire everything please briefly pdf form k q say company pasted"
)
_OF_THE_WHOLE = frozenset(terms([_WHOLE])[0])


@dataclass(frozen=True)
class Asked:
    index: Index
    own: str  # as it was asked
    question: str  # the same, after the one before it if it is a follow-up
    text: str  # `own`, without the words that say where to look
    searched: str  # `question` without them. For a summary, the topic, if there is one
    scope: Scope
    is_summary: bool = False


def inquire(
    index: Index,
    question: str,
    section: object = None,
    pages: object = None,
    previous: str | None = None,
) -> Asked:
    """`section` and `pages` are a caller's arguments, which win over the question's words."""
    asked = _read(index, question)
    if (whole := whole_question(question, previous)) != question and previous:
        asked = _following(replace(asked, question=whole), previous)
    documents, scope = _documents(index, asked.question), asked.scope
    if name := _argument(section, "The section"):
        if not (sections := find_sections(name, documents)):
            raise no_such_section(name, documents)
        scope = replace(scope, sections=sections)
    if listed := _argument(str(pages) if type(pages) is int else pages, "The pages"):
        scope = replace(scope, pages=read_pages(listed, documents))
    if not any(p.document in documents and scope.holds(p) for p in index.passages):
        raise RequestError(f"There is no text on {scope.name}.")
    return replace(asked, scope=scope)


def _argument(value: object, name: str) -> str:
    text = " ".join(checked_text("" if value is None else value, name).split())
    if len(text) > ARGUMENT_CHARACTERS:
        raise RequestError(f"{name} may have {ARGUMENT_CHARACTERS} characters at most.")
    return text


def _documents(index: Index, text: str) -> Sequence[Document]:
    return read_names(text, index.documents)[0] or index.documents


def _following(asked: Asked, previous: str) -> Asked:
    """A follow-up keeps the limits of the question before it, unless it has its own."""
    earlier = Asked(asked.index, previous, previous, previous, previous, Scope())
    with suppress(RequestError):
        earlier = _read(asked.index, previous)
    if asked.is_summary:
        return replace(asked, scope=asked.scope or earlier.scope)
    if earlier.is_summary and asked.scope and not terms([asked.text])[0]:  # "And page 3?"
        return replace(asked, searched=earlier.searched, is_summary=True)
    searched = f"{earlier.searched} {asked.searched}".strip()
    return replace(asked, searched=searched, scope=asked.scope or earlier.scope)


def _read(index: Index, question: str) -> Asked:
    documents, scope = _documents(index, question), Scope()
    text = question
    for wording, plain in _PAGES_RESPELLED.items():
        text = re.sub(wording, plain, text)
    if match := _PAGES.search(text):
        scope, text = Scope(pages=read_pages(match["pages"], documents)), _without(text, match)
    is_summary = bool(_SUMMARY.match(text))
    for match in _SECTION.finditer(text):
        name = next(filter(None, match.groups()))
        if sections := find_sections(name, documents):
            scope, text = replace(scope, sections=sections), _without(text, match)
            break
        if is_summary and match["numbered"]:
            raise no_such_section(name, documents)
    if not (opening := _SUMMARY.match(text)):
        return Asked(index, question, question, text, text, scope)
    topic = _topic(text[opening.end() :], documents)
    sections = find_sections(topic, [*scope.sections] or documents) if topic else {}
    if sections and (not scope.sections or _lie_within(sections, scope)):
        scope, topic = replace(scope, sections=sections), ""
    return Asked(index, question, question, text, topic, scope, is_summary=True)


def _without(text: str, match: re.Match[str]) -> str:
    before, after = text[: match.start()], text[match.end() :]
    before = re.sub(r"(?i)\bdo(?:es)? $", "does it", before)  # "What does Note 9 say?"
    rest = " ".join(f"{before} {after}".split())
    return re.sub(r"[ ,]+(?=[?.,])| ?\( ?\)", "", rest).lstrip(",:; ")


def _topic(words: str, documents: Sequence[Document]) -> str:
    """What is to be summarised, less the names of the company and of the document itself."""
    said = re.findall(r"[\w&]+", _HOW_LONG.sub("", read_names(words, documents)[1]))
    is_own = [
        any(not s.isdigit() and s not in _OF_THE_WHOLE for s in stems) for stems in terms(said)
    ]
    if not any(is_own):
        return ""
    first, last = is_own.index(True), len(is_own) - is_own[::-1].index(True)
    return " ".join(word for word in said[first:last] if word != FIRM)


def _lie_within(sections: dict[Document, list[Section]], scope: Scope) -> bool:
    return all(
        any(inner.body.start in outer.body for outer in scope.sections[document])
        for document, found in sections.items()
        for inner in found
    )
