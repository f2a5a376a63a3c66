"""The printed rows that facts came from, as passages to show beside an answer."""

from collections.abc import Iterable

from finswap.documents.document import Document, Passage, Piece
from finswap.documents.formulas.ledger import Source


def as_passages(sources: Iterable[Source]) -> list[Passage]:
    """One for each table and page, under the table's headings. A row's own heading leads it."""
    tables: dict[tuple[Document, int, int], list[Source]] = {}
    for source in sources:
        key = source.document, source.fact.table.number, source.fact.page
        tables.setdefault(key, []).append(source)
    passages = []
    for (document, _, page), used in tables.items():
        facts = sorted((source.fact for source in used), key=lambda fact: fact.row)
        rows = (": ".join((*fact.headings[-1:], fact.line)) for fact in facts)
        text = "\n".join(filter(None, (facts[0].table.heading, *dict.fromkeys(rows))))
        excerpt = Document(document.name, document.pages, [Piece(text, page, "")])
        passages.append(Passage(excerpt, page, range(1)))
    return passages
