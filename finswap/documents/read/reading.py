"""A file's bytes, or pasted text, to a document; or a sentence on why it cannot be read."""

import re
from dataclasses import replace
from pathlib import Path

from engine.core.errors import RequestError
from finswap.documents.cells import Content
from finswap.documents.document import Document
from finswap.documents.facts.filing import read_filing
from finswap.documents.read.layout import lay_out
from finswap.documents.read.ligatures import with_ligatures
from finswap.documents.read.limits import check_size

MAX_BYTES = 50_000_000
_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text", "")
SUFFIXES = (".pdf", ".html", ".htm", ".xhtml", ".docx", ".xlsx", ".csv", ".tsv", *_TEXT_SUFFIXES)
_HTML = re.compile(r"(?i)<(?:!doctype html|html|body)\b")


def file_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RequestError(f"'{path.name}' is over the limit of 50 MB.")
        return path.read_bytes()
    except FileNotFoundError:
        raise RequestError(f"'{path.name}' is missing: there is no such file.") from None
    except OSError as error:
        raise RequestError(f"'{path.name}' cannot be read: {error.strerror}.") from None


def read_document(name: str, data: bytes) -> Document:
    """Reads it in this process. A server calls this through `isolation.in_child`."""
    content = read_content(name, data)
    document = lay_out(name, content.pages)
    if not document.pieces:
        cause = " It is probably scanned; run OCR on it first." if is_pdf(name, data) else ""
        raise RequestError(f"'{name}' has no text.{cause}")
    return replace(document, filing=read_filing(content))


def read_content(name: str, data: bytes) -> Content:
    """The text and the grids that a document is made from, and does not keep."""
    content = _content(name, data, _format(name, data))
    check_size(name, len(content.pages), sum(map(len, content.pages)))
    return content


def is_pdf(name: str, data: bytes) -> bool:
    return _format(name, data) == ".pdf"


def _format(name: str, data: bytes) -> str:
    """The suffix to read it by."""
    suffix, looks_pdf = Path(name).suffix.lower(), b"%PDF-" in data[:1024].lstrip()[:16]
    if not data:
        raise RequestError(f"'{name}' is empty.")
    if looks_pdf and suffix not in (".pdf", ""):
        raise RequestError(f"'{name}' is a PDF with the wrong extension. Rename it to .pdf.")
    if suffix not in SUFFIXES:
        formats = "PDF, HTML, .docx, .xlsx, .csv, .md or .txt"
        raise RequestError(f"'{name}' has an unsupported extension. Use {formats}.")
    if suffix == ".pdf" and b"%PDF-" not in data[:1024]:
        raise RequestError(f"'{name}' is not a PDF, whatever its extension says.")
    return ".pdf" if looks_pdf else suffix


def _content(name: str, data: bytes, suffix: str) -> Content:
    """Each file has a process to itself, which would be slow to start if it loaded every reader."""
    if suffix == ".pdf":
        from finswap.documents.read.pdf import pdf_content

        return pdf_content(name, data)
    if suffix == ".docx":
        from finswap.documents.read.docx import docx_content

        return docx_content(name, data)
    if suffix == ".xlsx":
        from finswap.documents.read.sheets import xlsx_content

        return xlsx_content(name, data)
    text = _decoded(name, data)
    if suffix in (".csv", ".tsv"):
        from finswap.documents.read.sheets import csv_content

        return csv_content(name, text)
    is_html = "htm" in suffix or (text.lstrip()[:1] == "<" and _HTML.search(text, 0, 20_000))
    if is_html and text.strip():
        from finswap.documents.read.html import html_content

        return html_content(text)
    from finswap.documents.read.text import text_content

    pages = text.rstrip().split("\f")  # as they were written, so that a quote matches them
    check_size(name, len(pages), len(text))
    return Content(pages, text_content(text).grids)


def _decoded(name: str, data: bytes) -> str:
    from engine.core.encoding import WORLD, decode_text

    try:
        text = decode_text(data, WORLD)
        if text.count("\0") > len(text) / 8:
            raise UnicodeError("binary data")
    except UnicodeError:
        raise RequestError(f"'{name}' is not text, whatever its extension says.") from None
    return with_ligatures(text)  # some tools copy a PDF's ligatures as NUL
