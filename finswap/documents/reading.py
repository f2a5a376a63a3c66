"""A file's bytes, or pasted text, to a document; or a sentence on why it cannot be read."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

import charset_normalizer
from charset_normalizer.md import mess_ratio

from engine.errors import RequestError
from engine.plain_text import decode_text
from finswap.documents.document import Document
from finswap.documents.html import html_pages
from finswap.documents.layout import lay_out
from finswap.documents.pdf import check_size, ligature_at, pdf_pages

MAX_BYTES = 50_000_000
SUFFIXES = (".pdf", ".html", ".htm", ".xhtml", ".md", ".markdown", ".txt", ".text", "")
_HTML = re.compile(r"(?i)<(?:!doctype html|html|body)\b")
_CHARSET = re.compile(rb"""(?i)<(?:meta|\?xml)[^>]*(?:charset|encoding)=["']?([\w-]+)""")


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
    if not (document := lay_out(name, pages)).pieces:
        cause = " It is probably scanned; run OCR on it first." if is_pdf else ""
        raise RequestError(f"'{name}' has no text.{cause}")
    return document


def _decoded(name: str, data: bytes) -> str:
    if data.count(0) < len(data) / 8 and _is_utf8(data):
        whole = data.decode("utf-8-sig")  # some tools copy a PDF's ligatures as NUL
        return re.sub("\0", lambda nul: ligature_at(whole, nul.start()), whole)
    text = None
    with suppress(UnicodeError):
        if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
            return data.decode("utf-32")
        text = decode_text(data)
    if b"\0" not in data:
        text = _legacy(data, text)
    if text is None:
        raise RequestError(f"'{name}' is not text, whatever its extension says.")
    return text


def _is_utf8(data: bytes) -> bool:
    return len(data.decode(errors="ignore").encode()) == len(data)


def _legacy(data: bytes, western: str | None) -> str | None:
    """The encoding that a page declares; else Windows-1252, unless another reads much better."""
    if declared := _CHARSET.search(data, 0, 4096):
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(declared[1].decode()).name
            return data.decode("cp1252" if name in ("iso8859-1", "ascii") else name)
    guess = charset_normalizer.from_bytes(data).best()
    if western and (not guess or not _is_garbled(western)):
        return western
    return str(guess) if guess else None


def _is_garbled(text: str) -> bool:
    runs = re.findall(r"[^\0-\x7f]{3,}|[a-z][³¹¿œŒŸÒÓÕÑÐ]|[ÒÔ][A-Z]?[a-z]", text[:200_000])
    return len(runs) > 1 or (bool(runs) and mess_ratio(text[:2000]) > 0)
