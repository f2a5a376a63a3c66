"""The rows behind the line items and metrics that a question names, as passages."""

import re
from collections.abc import Iterator, Sequence

from finswap.documents.document import Document, Passage
from finswap.documents.facts.fact import Fact
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.formula import Term, walk
from finswap.documents.formulas.standards import ITEMS, STANDARDS

MOST_ROWS = 8  # on one page


def statement_rows(book: Book, terms: Sequence[Term]) -> list[Passage]:
    """One passage for each page, in the order of the terms."""
    document = book.document
    pages: dict[int, set[int]] = {}
    for fact in (fact for term in terms for fact in _facts(book, term, ())):
        if (number := _piece_of(document, fact)) is not None:
            rows = pages.setdefault(fact.page, set())
            rows.update([number] if len(rows) < MOST_ROWS else [])
    ordered = ((page, sorted(rows)) for page, rows in pages.items())
    return [Passage(document, page, range(n, n + 1), tuple(rest)) for page, (n, *rest) in ordered]


def _facts(book: Book, term: Term, within: tuple[str, ...]) -> Iterator[Fact]:
    """The item's own row, or else those of the items that it is computed from."""
    if term.printed or term.name not in STANDARDS or term.name in within:
        return
    if term.name in ITEMS and (choices := book.choices(Term(term.name))):
        yield choices[0][0]
    elif expression := STANDARDS[term.name].expression:
        for node in walk(expression):
            if isinstance(node, Term):
                yield from _facts(book, node, (*within, term.name))


def _piece_of(document: Document, fact: Fact) -> int | None:
    """Grids and text are read apart, so the row is known by its figures and its label's end."""
    figures, label_end = _figures(fact.line), fact.label.split()[-1:]
    for number, piece in enumerate(document.pieces):
        is_near = piece.page == fact.page and all(word in piece.text for word in label_end)
        if is_near and figures and _figures(piece.text)[-2:] == figures[-2:]:
            return number
    return None


def _figures(line: str) -> list[str]:
    return re.findall(r"\d[\d,.]*", line)
