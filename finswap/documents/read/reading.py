"""A file's bytes, or pasted text, to a document; or a sentence on why it cannot be read."""

import re
from pathlib import Path

from engine.core.encoding import WORLD, decode_text
from engine.core.errors import RequestError
from finswap.documents.document import Document
from finswap.documents.read.html import html_pages
from finswap.documents.read.layout import lay_out
from finswap.documents.read.pdf import check_size, ligature_at, pdf_pages

MAX_BYTES = 50_000_000
SUFFIXES = (".pdf", ".html", ".htm", ".xhtml", ".md", ".markdown", ".txt", ".text", "")
_HTML = re.compile(r"(?i)<(?:!doctype html|html|body)\b")


def file_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RequestError(f"'{path.name}' is over the limit of 50 MB.")
        return path.read_bytes()
    except FileNotFoundError:
        raise RequestError(f"'{path.name}' is missing, or was uploaded over an hour ago.") from None
    except OSError as error:
        raise RequestError(f"'{path.name}' cannot be read: {error.strerror}.") from None


def read_document(name: str, data: bytes) -> Document:
    suffix, is_pdf = Path(name).suffix.lower(), b"%PDF-" in data[:1024].lstrip()[:16]
    if not data:
        raise RequestError(f"'{name}' is empty.")
    if is_pdf and suffix not in (".pdf", ""):
        raise RequestError(f"'{name}' is a PDF with the wrong extension. Rename it to .pdf.")
    if suffix not in SUFFIXES:
        raise RequestError(f"'{name}' has an unsupported extension. Use PDF, HTML, .md or .txt.")
    if suffix == ".pdf" and b"%PDF-" not in data[:1024]:
        raise RequestError(f"'{name}' is not a PDF, whatever its extension says.")
    if is_pdf or suffix == ".pdf":
        pages = pdf_pages(name, data)
    else:
        text = _decoded(name, data)
        is_html = "htm" in suffix or (text.lstrip()[:1] == "<" and _HTML.search(text, 0, 20_000))
        pages = html_pages(text) if is_html and text.strip() else text.rstrip().split("\f")
    check_size(name, len(pages), sum(map(len, pages)))
    document = lay_out(name, pages)
    if not document.pieces:
        cause = " It is probably scanned; run OCR on it first." if is_pdf else ""
        raise RequestError(f"'{name}' has no text.{cause}")
    return document


def _decoded(name: str, data: bytes) -> str:
    try:
        text = decode_text(data, WORLD)
        if text.count("\0") > len(text) / 8:
            raise UnicodeError("binary data")
    except UnicodeError:
        raise RequestError(f"'{name}' is not text, whatever its extension says.") from None
    # Some tools copy a PDF's ligatures as NUL.
    return re.sub("\0", lambda nul: ligature_at(text, nul.start()), text)
