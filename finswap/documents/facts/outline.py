"""The headings that each row stands under, told by indents, and closed by totals."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from finswap.documents.facts.measures import Measure, looks_per_share, stated_measure
from finswap.documents.facts.rows import Line

_DEEPEST = 6
_SLACK = 0.9  # indents nearer than this are the same
_TOTAL = re.compile(r"(?i)(?:sub-?)?total\b|(?:net )?cash .*activities|$")
_RESULT = re.compile(  # it ends a list of revenues or costs that has no total
    r"""(?ix) (?:operating|gross)[ ]\(?(?:income|profit|loss|margin|earnings)
    | \(?(?:income|profit|loss|earnings)\b.{0,45}(?:before|from[ ]operations)"""
)
_INCOME_PART = re.compile(r"(?i)\b(?:expenses?|costs?|revenues?)\)?:?$")
_NET_ASSETS = re.compile(r"(?i)net (?:current )?\(?(?:assets|liabilities)")
_CLAIMS = re.compile(r"(?i)creditors|current (?:assets|liabilities)")
_CAPTION = re.compile(r"(?i)commitments\b.{0,30}contingen|contingencies|\(?continued")


@dataclass
class _Heading:
    text: str
    indent: float
    rows_indent: float | None = None  # of the first row of figures under it


def is_total(label: str) -> bool:
    return bool(_TOTAL.match(label))


def outline(lines: Sequence[Line]) -> Iterator[tuple[Line, tuple[str, ...]]]:
    """Each row of figures, with its headings."""
    stack: list[_Heading] = []
    totals = {_words(line.label): line.place for line in lines if is_total(line.label)}
    for line in lines:
        indent = line.row.indent
        if not line.figures:
            if line.label and not _CAPTION.match(line.label):
                while stack and _gives_way(stack[-1], line):
                    stack.pop()
                stack = [*stack[-_DEEPEST:], _Heading(line.label, indent)]
            continue
        closed = _closed_by(line.label, stack) if is_total(line.label) else None
        if closed is None:
            while stack and _is_left(stack[-1], line):
                stack.pop()
        elif _is_subtotal(line, stack[closed], totals):
            closed = None
        else:
            del stack[closed + 1 :]
        for heading in stack:
            if heading.rows_indent is None:
                heading.rows_indent = indent
        yield line, tuple(heading.text.rstrip(": ") for heading in stack)
        if closed is not None:
            stack.pop()


def _gives_way(heading: _Heading, line: Line) -> bool:
    """To a new heading. One with no rows yet, or in capitals, is the outer of the two."""
    if heading.rows_indent is None or line.row.indent > heading.indent + _SLACK:
        return False
    is_outer = heading.text.isupper() and not line.label.isupper() and " PER " not in heading.text
    is_outer |= "activities" in heading.text.lower() and bool(
        re.match(r"(?i)adjust|(?:net )?changes? in|\(?(?:in|de)crease", line.label)
    )
    return not is_outer or line.row.indent < heading.indent - _SLACK


def _is_left(heading: _Heading, line: Line) -> bool:
    """Whether a row has come back out from under a heading."""
    if heading.rows_indent is None:
        return False
    if _RESULT.match(line.label) and _INCOME_PART.search(heading.text):
        return True
    if _NET_ASSETS.match(line.label) and _CLAIMS.search(heading.text):
        return True
    is_per_share = stated_measure(heading.text) is Measure.PER_SHARE and looks_per_share(line)
    if is_per_share and not stated_measure(line.label):  # the sum of its parts, set further out
        return False
    indent = line.row.indent
    return indent < heading.rows_indent - _SLACK and indent < heading.indent + _SLACK


def _closed_by(label: str, stack: Sequence[_Heading]) -> int | None:
    """The place of the heading that a total sums: the one it names, or else the innermost."""
    words = _words(label)
    for place in reversed(range(len(stack))):
        if words and words == _words(stack[place].text):
            return place
    return len(stack) - 1 if stack else None


def _is_subtotal(line: Line, heading: _Heading, totals: Mapping[frozenset[str], int]) -> bool:
    """Whether the heading's own total is still to come. `totals` has the place of each."""
    name = _words(heading.text)
    return bool(name) and name != _words(line.label) and totals.get(name, 0) > line.place


def _words(text: str) -> frozenset[str]:
    text = text.lower()
    if activity := re.search(r"(\w+) activities", text):
        return frozenset([activity[1]])
    return frozenset(word.rstrip("s") for word in re.findall("[a-z]+", text)) - {"total"}
