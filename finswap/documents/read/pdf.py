"""The text of a PDF's pages, with its ligatures mended."""

import re
import threading
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from engine.core.errors import RequestError

MAX_PAGES = 1000
MAX_CHARACTERS = 8_000_000
_PDFIUM = threading.Lock()  # the library is not safe in threads
_UNNAMED = re.compile("[\0\2\ufffe]")  # a hyphen that ended a line, or a glyph with no character
# Many fonts give their ligatures no characters, so the English word around `_` has to tell.
_LIGATURES = {
    "ffi": r"\bo_c|e_c[ai]|su_[cx]|di_cul|a_(?:li|rm|dav|x)|tra_c|sta_ng",
    "ffl": r"\bo_(?:ine|oad)|a_uen|shu_|\b[br]a_e",
    "ff": r"_s?\b|di_[ei]r|(?:\b|in|un)[ae]_(?:ec|ic|or|ai|il)|\bo_"
    r"|\b(?:su|bu|co|sta|sti|tra)_[ei]",
    "fl": r"(?<!i)_[aouy]|con_ic|(?:re|de|in)_e[cx]|\b_(?:e|igh|ip|ie[rs])",
}


def pdf_pages(name: str, data: bytes) -> list[str]:
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise RequestError(f"'{name}' is truncated: its end is missing. Download it again.")
    try:
        with _PDFIUM:
            pdf = pypdfium2.PdfDocument(data)
            count = len(pdf)
        try:
            return _pages(name, pdf, count)
        finally:
            with _PDFIUM:
                pdf.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise RequestError(f"'{name}' is encrypted. Save a copy with no password.") from None
        raise RequestError(f"'{name}' is a damaged or truncated PDF.") from None


def check_size(name: str, pages: int, characters: int = 0) -> None:
    if pages > MAX_PAGES:
        raise RequestError(f"'{name}' has {pages:,} pages, over the limit of {MAX_PAGES:,}.")
    if characters > MAX_CHARACTERS:
        raise RequestError(f"'{name}' is over the limit of {MAX_CHARACTERS:,} characters of text.")


def _pages(name: str, pdf: pypdfium2.PdfDocument, count: int) -> list[str]:
    pages, characters = [], 0
    for number in range(count):
        check_size(name, count, characters)
        with _PDFIUM, closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            pages.append(_mended(text))
        characters += len(pages[-1])
    return pages


def _mended(page: pypdfium2.PdfTextPage) -> str:
    text: str = page.get_text_range()

    def mend(match: re.Match[str]) -> str:
        at = match.start()
        utf16_units = len(text[:at].encode("utf-16-le")) // 2
        index = raw.FPDFText_GetCharIndexFromTextIndex(page, utf16_units)
        if raw.FPDFText_IsHyphen(page, index) == 1:
            return "-\n"
        return ligature_at(text, at)

    return _UNNAMED.sub(mend, text)


def ligature_at(text: str, at: int) -> str:
    """The letters that the nameless glyph there most likely stands for."""
    before, after = text[max(0, at - 12) : at], text[at + 1 : at + 12]
    start, end = re.split("[^a-zA-Z]", before)[-1], re.split("[^a-z]", after)[0]
    if not (start or end):
        return "\ufffd" if (before[-1:] + after[:1]).strip() else ""  # alone, it is a bullet
    word = f"{start.lower()}_{end}"
    return next((letters for letters, clue in _LIGATURES.items() if re.search(clue, word)), "fi")
