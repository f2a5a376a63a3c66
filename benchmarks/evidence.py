"""Checks where the page's evidence puts its marks: `python -m benchmarks.evidence FILE...`.

A fact's mark is right if it holds the figure's digits. A sentence's is whole if it holds all of its
letters, which one that crosses a page break cannot.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pypdfium2

from finswap.documents.document import Document
from finswap.documents.evidence.layout import read_layout
from finswap.documents.evidence.locating import is_whole, locate
from finswap.documents.evidence.place import Place, place_of
from finswap.documents.evidence.table import Table, table_at
from finswap.documents.facts.fact import Fact
from finswap.documents.read.pdf_glyphs import Glyphs
from finswap.documents.read.reading import is_pdf, read_document

SAMPLE = 50  # facts from each file, and as many sentences


def outcomes(document: Document, data: bytes) -> Iterator[str]:
    chance = random.Random(0)
    figures = [fact for fact in document.filing.facts if fact.value]  # nil is printed as a dash
    prose = [p for p in document.pieces if not p.table and len(p.text.split()) > 5]
    facts = chance.sample(figures, min(SAMPLE, len(figures)))
    places = [Place(p.page, p.text) for p in chance.sample(prose, min(SAMPLE, len(prose)))]
    if is_pdf(document.name, data):
        kind, pdf = "PDF", pypdfium2.PdfDocument(data)
        marked = [_under_box(pdf, fact) for fact in facts]
        texts = [Glyphs(pdf[place.page - 1].get_textpage()).text for place in places]
    else:
        kind, layout = "Other", read_layout(document.name, data)
        marked = [_in_cells(table_at(layout, place_of(fact))) for fact in facts]
        texts = [layout.pages[place.page - 1] for place in places]
    for fact, text in zip(facts, marked, strict=True):
        is_right = _digits(f"{fact.value:f}") == _digits(text)
        yield f"{kind} facts: {'right' if is_right else 'wrong' if text else 'not marked'}"
    for place, text in zip(places, texts, strict=True):
        span = locate(text, place)
        how = span and ("whole" if is_whole(text[slice(*span)], place) else "in part")
        yield f"{kind} sentences: {how or 'not marked'}"


def _under_box(pdf: pypdfium2.PdfDocument, fact: Fact) -> str:
    """Along its middle, since the boxes of tight rows overlap."""
    if not fact.box:
        return ""
    left, bottom, right, top = fact.box
    inset = min(top - bottom, right - left) / 3
    text = pdf[fact.page - 1].get_textpage()
    return str(text.get_text_bounded(left, bottom + inset, right, top - inset))


def _in_cells(table: Table | None) -> str:
    lines = table.lines if table else ()
    return " ".join(cell.text for line in lines for cell in line.cells if cell.is_marked)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).strip("0")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    counts = Counter[str]()
    for path in parser.parse_args().files:
        content = path.read_bytes()
        counts.update(outcomes(read_document(path.name, content), content))
    for outcome, count in sorted(counts.items()):
        print(f"{outcome}: {count}")
