"""The text of a PDF's pages: prose in the order in which it is drawn, and tables row by row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from finswap.documents.read.pdf_lines import Line, Phrase
from finswap.documents.read.pdf_rows import Entry, Layout, label_of
from finswap.documents.read.pdf_words import Page


def page_texts(pages: Sequence[Page], layouts: Iterable[Layout], cut: list[Line]) -> list[str]:
    """A table's part of a page takes the place of the first of its lines to be drawn."""
    taken = {id(word) for line in cut for word in line.words}
    inserts: dict[tuple[int, int], list[str]] = defaultdict(list)
    for layout in layouts:
        texts: dict[int, list[str]] = defaultdict(list)  # by page
        first: dict[int, int] = {}
        for lines, text in _rows(layout):
            page = lines[-1].page.number
            texts[page].append(text)
            words = [word for line in lines for word in line.words]
            taken.update(map(id, words))
            source = min(word.source for word in lines[-1].words)
            first[page] = min(first.get(page, source), source)
        for page, source in first.items():
            inserts[page, source] += texts[page]
    return ["\n".join(_lines(page, taken, inserts)) for page in pages]


def _lines(page: Page, taken: set[int], inserts: dict[tuple[int, int], list[str]]) -> Iterator[str]:
    left_over: dict[int, list[str]] = {w.source: [] for w in page.words if id(w) in taken}
    for word in page.words:
        if word.source in left_over and id(word) not in taken:
            left_over[word.source].append(word.text)
    for source, text in enumerate(page.texts):
        yield from inserts.get((page.number, source), ())
        if source not in left_over:
            yield text
        elif left_over[source]:
            yield " ".join(left_over[source])


def _rows(layout: Layout) -> Iterator[tuple[list[Line], str]]:
    for entry in _stacked(layout.head):
        phrases = entry.label + [phrase for phrase, _ in entry.cells]
        yield entry.lines, " ".join(phrase.text for phrase in phrases)
    for entry in layout.body:
        yield entry.lines, _row(entry, layout.width)


def _stacked(head: list[Entry]) -> list[Entry]:
    """Joins `June 28,` to the `2025` below it, so that each column's heading reads as one."""
    stacked: list[Entry] = []
    for entry in reversed(head):
        own = {columns: phrase for phrase, columns in entry.cells}
        lower = (
            stacked[-1] if stacked and stacked[-1].lines[0].page is entry.lines[0].page else None
        )
        if (
            not lower
            or len(own) < len(entry.cells)
            or not own.keys() <= {c for _, c in lower.cells}
        ):
            stacked.append(entry)
            continue
        cells = [
            (_over(own.pop(columns, None), phrase), columns) for phrase, columns in lower.cells
        ]
        stacked[-1] = Entry(entry.lines + lower.lines, entry.label + lower.label, cells)
    return stacked[::-1]


def _over(upper: Phrase | None, lower: Phrase) -> Phrase:
    return Phrase(f"{upper.text} {lower.text}", lower.left, lower.right, []) if upper else lower


def _row(entry: Entry, width: int) -> str:
    """Bars part the cells where spaces would not show which column a figure is in."""
    cells = [""] * width
    for phrase, columns in entry.cells:
        has_sign_apart = phrase.is_figure and phrase.words[0].text in ("$", "€", "£")
        printed = f"{phrase.text[0]} {phrase.text[1:]}" if has_sign_apart else phrase.text
        cells[columns.start] = f"{cells[columns.start]} {printed}".strip()
    is_plain = all(cells) and not any(p.is_figure and " " in p.text for p, _ in entry.cells)
    if is_plain or not entry.cells:
        return " ".join([label_of(entry), *cells]).strip()
    return " | ".join([label_of(entry), *cells]).strip()
