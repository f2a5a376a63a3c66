"""From lines to pieces: sentences, mended across line and page breaks, and the lines of tables."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from finswap.documents.document import FULL_CHARACTERS, Document, Piece
from finswap.documents.read.grid import UNIT, find_tables
from finswap.documents.read.lines import Line, read_lines

_SENTENCE_END = re.compile(
    r"[.!?](?<![ .][A-Z]\.)(?<!\b(?:Inc|Ltd|Mrs)\.)(?<!\b(?:No|Mr|Ms|Dr|vs|Co)\.)"
    r"[\"”’)]? (?=[^a-z])"
)
# A sentence; or of an endless one, as much as a passage holds, ending at a space if it has one.
_STRETCH = re.compile(rf"\S.{{0,{FULL_CHARACTERS}}}(?<=\S)(?= |$)|\S{{{FULL_CHARACTERS}}}")
_BULLET = re.compile(r"[•●▪*#-]+ |\(?\d{1,2}[.)] ")
_HEADING = re.compile(r"(?i:item|note) \d[\d.]*[A-C]?(?:[.:]| [-–—]|) (?:[-–—] )?[A-Z]|#+ ")
_MID_SENTENCE = re.compile(r"(?:\b[a-z]+|[,“\"(—–-])$")
_COMPOUNDS = re.compile(r"non|year|long|short|third|half|well|self|full|cash|tax|one|e")


class _Words:
    def __init__(self, pages: Sequence[str]) -> None:
        self._pages = pages

    @cached_property
    def _known(self) -> set[str]:
        words = set(re.sub(r"-\s*\n\s*", "", " ".join(self._pages)).lower().split())
        return {word.strip('.,;:()"“”') for word in words}

    def keeps_hyphen(self, start: str, end: str) -> bool:
        """Whether `start-` at the end of a line and `end` on the next are two words."""
        start, end = start.lower(), end.strip('.,;:()"“”')
        if f"{start}-{end}" in self._known or not start.isalpha() or "-" in end:
            return True
        both = len(start) > 3 and len(end) > 3 and {start, end} <= self._known
        return both or bool(_COMPOUNDS.fullmatch(start) and len(end) > 3)


def lay_out(name: str, pages: Sequence[str]) -> Document:
    lines, words = read_lines(pages), _Words(pages)
    places = find_tables(lines)
    pieces: list[Piece] = []
    piece_of: dict[int, int] = {}  # by a table's line
    intros: dict[int, tuple[int, ...]] = {}  # by table: the sentence that leads into it
    paragraph: list[Line] = []
    for number, line in enumerate(lines):
        place = places.get(number)
        if paragraph and (place or not _runs_on(paragraph[-1], line)):
            pieces += _sentences(paragraph, words)
            paragraph = []
        if not place:
            paragraph.append(line)
            continue
        if place.table not in intros:
            before = pieces[-1].text if pieces and not pieces[-1].table else ""
            leads_in = before.endswith(":") or UNIT.search(before)
            intros[place.table] = (len(pieces) - 1,) if leads_in else ()
        piece_of[number] = len(pieces)
        heading = intros[place.table] + tuple(piece_of[n] for n in place.heading)
        pieces.append(Piece(line.text, line.page, _lead(line), 0, place.table, heading))
    if paragraph:
        pieces += _sentences(paragraph, words)
    return Document(name, len(pages), pieces)


def _lead(line: Line) -> str:
    return "\n\n" if line.after_blank else "\n"


def _runs_on(before: Line, line: Line) -> bool:
    if line.after_blank or line.page > before.page + 1 or _BULLET.match(line.text):
        return False
    if _HEADING.match(line.text) and not _MID_SENTENCE.search(before.text):
        return False
    unfinished = len(before.text) > 50 and before.text.rstrip('"”’)')[-1:] not in ".!?:"
    return unfinished or line.text[0].islower() or before.text[-1] in ",-"


def _sentences(paragraph: list[Line], words: _Words) -> Iterator[Piece]:
    parts, size = [paragraph[0].text], len(paragraph[0].text)
    turns: list[int] = []  # where each later page begins
    for line in paragraph[1:]:
        before, space = parts[-1], " "
        if before[-1] == "-" and before[-2:-1].isalnum() and not line.text.startswith("and "):
            start, end, space = before[:-1].rpartition(" ")[2], line.text.partition(" ")[0], ""
            if end[0].islower() and not words.keeps_hyphen(start, end):
                parts[-1], size = before[:-1], size - 1
        if line.page > paragraph[0].page + len(turns):
            turns.append(size + len(space))
        parts.append(space + line.text)
        size += len(parts[-1])
    text, at = "".join(parts), 0
    for stop in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        for part in _STRETCH.finditer(text, at, stop):
            start_at, passed = part.start(), bisect_right(turns, part.start())
            space = " " if text[start_at - 1] == " " else ""
            lead = space if start_at else _lead(paragraph[0])
            turns_here = passed < len(turns) and turns[passed] < part.end()
            turn = turns[passed] - start_at if turns_here else 0
            yield Piece(part[0], paragraph[0].page + passed, lead, turn)
        at = stop
