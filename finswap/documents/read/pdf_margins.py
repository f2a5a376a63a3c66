"""What stands at the top and the foot of a PDF's pages, and so in the way of a table."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from finswap.documents.read.pdf_lines import Line

EDGE_LINES = 3
_FOLIO = re.compile(  # such as `12`, `- 12 -`, `F-3` or `Page 3 of 9`
    r"(?:page\ )? [-–—\ ]* (?:[a-z]-)? \d{1,3} (?:\ ?(?:of|/)\ ?\d+)? [-–—\ ]*"
    r"| (?:table\ of\ )? contents | index",
    re.VERBOSE | re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"^\d{1,3}\b|\b\d{1,3}(?: ?(?:of|/) ?\d+)?$")
_REPORT = re.compile(r"(?i)\bform 10-[kq]\b|\bannual report\b")
_TAILS = re.compile(r"[gjpqy()$,](?: ?[gjpqy()$,])*")  # of a row that the page before cut off
_OF_A_TABLE = re.compile(r"(?i)statements? of|balance sheet|thousands|millions")


class Margins:
    """Knows the running heads and feet: lines at the edge of many pages."""

    def __init__(self, pages: Sequence[list[Line]]) -> None:
        edges = [lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:] for lines in pages]
        counts = Counter(key for edge in edges for key in set(map(_key, edge)))
        often = 2 if len(pages) < 4 else max(3, len(pages) / 10)
        repeated = (line for edge in edges for line in edge if counts[_key(line)] >= often)
        self._running = {id(line) for line in repeated if not _is_of_a_table(line)}
        numbered = [(line, key) for edge in edges for line in edge if (key := _numbered_key(line))]
        in_step = Counter(key for _, key in numbered)
        self._running |= {id(line) for line, key in numbered if in_step[key] >= max(often, 3)}

    def holds(self, line: Line) -> bool:
        return id(line) in self._running


def _is_of_a_table(line: Line) -> bool:
    return bool(line.figures or line.phrases[-1].is_figure or _OF_A_TABLE.search(line.text))


def _key(line: Line) -> tuple[str, int]:
    return _PAGE_NUMBER.sub("", line.text), round(line.bottom / 30)


def _numbered_key(line: Line) -> tuple[object, int] | None:
    """A foot's last word may look like a figure. It is a page's number if it keeps in step."""
    last = line.words[-1].text
    is_numbered = len(line.figures) < 2 and last.isdecimal() and len(last) < 4
    return (_key(line), int(last) - line.page.number) if is_numbered else None


def trim(pages: Sequence[list[Line]]) -> list[Line]:
    """Takes out the page numbers. Returns the lines that a page break cut, which it takes too."""
    for lines in pages:
        lines[:] = [line for line in lines if not (_is_footer(line) or _TAILS.fullmatch(line.text))]
        for end, inner in ((-1, -2), (0, 1), (0, 1)):
            if lines and _is_folio(lines[end], lines[inner] if len(lines) > 1 else None):
                del lines[end]
    return [
        lines.pop()
        for lines, overleaf in pairwise(pages)
        if lines and overleaf and _is_cut(lines[-1], overleaf[0])
    ]


def _is_footer(line: Line) -> bool:
    """Such as `Tern Media | 2025 Form 10-K | 12`. A printed web page has it at any height."""
    is_numbered = line.words[0].text.isdigit() or line.words[-1].text[-1].isdigit()
    if not is_numbered or len(line.figures) > 1 or len(text := line.text) > 90:
        return False
    return bool(_REPORT.search(text) and _PAGE_NUMBER.search(text))


def _is_folio(line: Line, neighbour: Line | None) -> bool:
    if len(line.phrases) > 1 and len(line.text) < 8 and all(p.is_figure for p in line.phrases):
        return False
    if not _FOLIO.fullmatch(line.text):
        return False
    if not (line.figures and neighbour and neighbour.figures):
        return True
    is_near = abs(line.bottom - neighbour.bottom) < 2 * line.height
    return not (is_near and abs(line.right - neighbour.right) < line.height)  # else it is a total


def _is_cut(line: Line, again: Line) -> bool:
    """Some browsers print the top of a row that does not fit, and all of it on the next page."""
    if not again.figures or abs(line.right - again.right) > line.height:
        return False
    if re.findall(r"\d", line.text) != re.findall(r"\d", again.text):
        return False
    whole = iter(again.text)
    return line.text[0].isalpha() and all(sign in whole for sign in line.text.replace(" ", ""))
