"""A PDF page's characters, and where each one stands once the page is turned upright."""

import math
import re
import struct
from collections.abc import Sequence
from ctypes import PYFUNCTYPE, addressof, c_int, c_void_p, cast, sizeof
from itertools import count
from statistics import mode

import pypdfium2
from pypdfium2 import raw

from finswap.documents.cells import Box

HYPHEN = "\2"  # one that ends a line. PDFium puts no line break after it
_UNNAMED = re.compile("[\0\2\ufffe]")  # such a hyphen, or a glyph with no character
# Spaces of other widths, and those of none, which some filers put in every empty cell.
_SPACES = re.compile("[\t\xa0\u2000-\u200d\u202f\u2060\ufeff]")
_INK = re.compile(r"\S")
_BREAK = re.compile(r"(?<=\S) *\r\n *(?=\S)")
_SCRAPS = re.compile(r"\n[^\W\d]{1,2}\r")  # lines of a letter or two
_MOST_SCRAPS = 3
_DIRECTION_SAMPLES = 5
# With plain addresses in place of typed pointers, a call takes half as long.
_MEASURE = cast(raw.FPDFText_GetLooseCharBox, PYFUNCTYPE(c_int, c_void_p, c_int, c_void_p))


class Glyphs:
    """`text` has one character for each glyph, and NUL for a glyph that has none."""

    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page, self._address = page.raw, cast(page.raw, c_void_p)
        text, glyphs = page.get_text_range(), page.count_chars()
        if len(text) != glyphs:  # PDFium has left control characters out, or paired surrogates
            codes = (raw.FPDFText_GetUnicode(self._page, at) for at in range(glyphs))
            text = "".join(chr(code) if code < 0x110000 else "\0" for code in codes)
        self.text: str = _UNNAMED.sub(self._named, _SPACES.sub(" ", text))
        self.turns = self._quarter_turns()
        self._places: list[int] = []  # each character's glyph, where that is not its own place
        if len(_SCRAPS.findall(self.text)) > _MOST_SCRAPS:
            self._mend_lines()

    def boxes(self, places: Sequence[int]) -> list[Box]:
        """Each is as tall as its font, whatever the glyph. This is the costly part of reading."""
        if self._places:
            places = [self._places[at] for at in places]
        rectangles = (raw.FS_RECTF * len(places))()
        for at, address in zip(places, count(addressof(rectangles), sizeof(raw.FS_RECTF))):
            _MEASURE(self._address, at, address)
        edges = struct.iter_unpack("4f", rectangles)
        boxes = [(left, bottom, right, top) for left, top, right, bottom in edges]
        return [turned(box, self.turns) for box in boxes] if self.turns else boxes

    def _mend_lines(self) -> None:
        """On a sparse page, PDFium may guess that text runs down, and break lines in words."""
        breaks = list(_BREAK.finditer(self.text))
        ends = self.boxes([at for found in breaks for at in (found.start() - 1, found.end())])
        characters = dict(enumerate(self.text))
        for found, before, after in zip(breaks, ends[::2], ends[1::2], strict=True):
            height, gap = before[3] - before[1], after[0] - before[2]
            if abs(after[1] - before[1]) < height / 10 and -height / 4 < gap < height / 2:
                for at in range(found.start(), found.end()):
                    del characters[at]
                if gap > height / 8:
                    characters[found.start()] = " "
        self._places = sorted(characters)
        self.text = "".join(characters[at] for at in self._places)

    def _named(self, glyph: re.Match[str]) -> str:
        return HYPHEN if raw.FPDFText_IsHyphen(self._page, glyph.start()) == 1 else "\0"

    def _quarter_turns(self) -> int:
        """How far clockwise most of the text is turned."""
        step = len(self.text) // _DIRECTION_SAMPLES + 1
        inked = (_INK.search(self.text, at, at + step) for at in range(0, len(self.text), step))
        angles = [raw.FPDFText_GetCharAngle(self._page, ink.start()) for ink in inked if ink]
        turns: list[int] = [round(angle / (math.pi / 2)) % 4 for angle in angles]
        return mode(turns or [0])


def turned(box: Box, turns: int) -> Box:
    """The box after so many quarter turns anticlockwise about the page's origin."""
    left, bottom, right, top = box
    for _ in range(turns % 4):
        left, bottom, right, top = -top, left, -bottom, right
    return left, bottom, right, top
