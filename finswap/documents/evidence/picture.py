"""A picture of a PDF's page, and where on it a place lies."""

import io
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2

from engine.core.errors import RequestError
from finswap.documents.cells import Box
from finswap.documents.evidence.excerpt import Excerpt, excerpt_at
from finswap.documents.evidence.locating import locate
from finswap.documents.evidence.place import Place
from finswap.documents.read.pdf_glyphs import HYPHEN, Glyphs, turned

LONG_SIDE_PIXELS = 2000  # whatever size the page says that it has
QUALITY = 70
MAX_MARKS = 100


class Mark(NamedTuple):
    """In shares of the picture's width and height, from its top left corner."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Picture:
    webp: bytes
    width_pixels: int
    height_pixels: int
    marks: Sequence[Mark]  # one for a cell, or one for each line of a quote
    words: Excerpt  # for those who cannot see it
    pages: int


def take_picture(name: str, data: bytes, place: Place) -> Picture:
    """Takes it in this process. A server calls this through `isolation.in_child`."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            if not 1 <= place.page <= len(pdf):
                raise RequestError(f"'{name}' has no page {place.page}.")
            with closing(pdf[place.page - 1]) as page:
                return _picture(page, place, len(pdf))
    except pypdfium2.PdfiumError:
        raise RequestError(f"Page {place.page} of '{name}' cannot be drawn.") from None


def _picture(page: pypdfium2.PdfPage, place: Place, pages: int) -> Picture:
    with closing(page.get_textpage()) as text:
        glyphs = Glyphs(text)
        boxes = [place.box] if place.box else _boxes(glyphs, place)
    # A table that is printed sideways is turned upright, whatever the page's own rotation.
    upright = -(90 * glyphs.turns + page.get_rotation()) % 360 if glyphs.text.strip() else 0
    bitmap = page.render((LONG_SIDE_PIXELS - 1) / max(page.get_size()), upright)
    marks = [mark for box in boxes[:MAX_MARKS] if (mark := _mark(box, page, bitmap))]
    bitmap.to_pil().save(webp := io.BytesIO(), "WEBP", quality=QUALITY, method=1)
    words = glyphs.text.replace(HYPHEN, "-\n").replace("\r", "").replace("\0", "")
    words = words.encode(errors="replace").decode()  # a font may name half of a character
    return Picture(
        webp.getvalue(), bitmap.width, bitmap.height, marks, excerpt_at(words, place), pages
    )


def _boxes(glyphs: Glyphs, place: Place) -> list[Box]:
    """One around each line's part of the text."""
    inked = [at for at in range(*locate(glyphs.text, place) or (0, 0)) if glyphs.text[at].strip()]
    lines: list[Box] = []
    for left, bottom, right, top in glyphs.boxes(inked):
        if lines and lines[-1][1] < (bottom + top) / 2 < lines[-1][3]:
            line = lines.pop()
            left, bottom = min(left, line[0]), min(bottom, line[1])
            right, top = max(right, line[2]), max(top, line[3])
        lines.append((left, bottom, right, top))
    return [turned(line, -glyphs.turns) for line in lines]


def _mark(box: Box, page: pypdfium2.PdfPage, bitmap: pypdfium2.PdfBitmap) -> Mark | None:
    """None if the page is cropped so that the box does not show."""
    converter = bitmap.get_posconv(page)
    across, down = zip(converter.to_bitmap(*box[:2]), converter.to_bitmap(*box[2:]), strict=True)
    left, right = (min(max(x / bitmap.width, 0), 1) for x in sorted(across))
    top, bottom = (min(max(y / bitmap.height, 0), 1) for y in sorted(down))
    return Mark(left, top, right - left, bottom - top) if left < right and top < bottom else None
