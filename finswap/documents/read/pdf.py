"""Reads a PDF: glyphs make words, words make lines, and lines make tables and the pages' text."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from engine.core.errors import RequestError
from finswap.documents.cells import Content, Grid
from finswap.documents.read.ligatures import ligature_at
from finswap.documents.read.limits import MAX_CHARACTERS, MAX_PAGES, check_size
from finswap.documents.read.pdf_glyphs import Glyphs
from finswap.documents.read.pdf_lines import printed_lines
from finswap.documents.read.pdf_margins import Margins, trim
from finswap.documents.read.pdf_regions import regions
from finswap.documents.read.pdf_rows import as_row, lay_out_table
from finswap.documents.read.pdf_tables import find_tables
from finswap.documents.read.pdf_text import page_texts
from finswap.documents.read.pdf_words import Page, read_page

__all__ = ["MAX_CHARACTERS", "MAX_PAGES", "check_size", "ligature_at", "pdf_content", "pdf_pages"]
_PDFIUM = threading.Lock()  # the library is not safe in threads


def pdf_content(name: str, data: bytes) -> Content:
    pages = _read(name, data)
    by_page = [
        [line for words in regions(page.words) for line in printed_lines(page, words)]
        for page in pages
    ]
    cut = trim(by_page)
    tables = find_tables([line for lines in by_page for line in lines], Margins(by_page))
    layouts = [lay_out_table(table) for table in tables]
    grids = [
        Grid([*map(as_row, layout.head + layout.body)], [line.text for line in table.above])
        for table, layout in zip(tables, layouts, strict=True)
    ]
    texts = page_texts(pages, layouts, cut)
    return Content(texts, grids or _typed_grids(texts))


def pdf_pages(name: str, data: bytes) -> list[str]:
    return list(pdf_content(name, data).pages)


def _typed_grids(texts: list[str]) -> Sequence[Grid]:
    """A PDF that was printed from plain text may part its columns by no more than a space."""
    from finswap.documents.read.text import text_content  # which most PDFs need not wait for

    return text_content("\f".join(text.replace("\f", " ") for text in texts)).grids


def _read(name: str, data: bytes) -> list[Page]:
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise RequestError(f"'{name}' is truncated: its end is missing. Download it again.")
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            return list(_pages(name, pdf))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise RequestError(f"'{name}' is encrypted. Save a copy with no password.") from None
        raise RequestError(f"'{name}' is a damaged or truncated PDF.") from None


def _pages(name: str, pdf: pypdfium2.PdfDocument) -> Iterator[Page]:
    check_size(name, len(pdf))
    characters = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            characters += text.count_chars()
            check_size(name, len(pdf), characters)
            yield read_page(Glyphs(text), number + 1)
