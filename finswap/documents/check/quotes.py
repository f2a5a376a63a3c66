"""Finds what an answer quotes, and looks each quote up in the source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from finswap.documents.document import Document, Passage, by_document
from finswap.documents.read.lines import LIGATURES

Span = tuple[int, int]
_MARKS = "\"'‘’‚“”„«»"
_WHOLE_LINE = r"(?m:^[ >*-]*[\"“](?P<line>[^\n]+)[\"”] *$)"
_PAIR = (
    r'(?<!\d)"([^"]+)"|“([^”]+)”|«([^»]+)»'  # after a digit, the mark means inches
    r"|(?<![^\s(])['‘](\w[^\n]{15,}?)['’](?!\w)"  # single marks, around more than a word or two
    r"|(?m:^> *(?![\"“ ])([^\n]+))"  # a Markdown block quote
)
_CUT_OFF = r"|(?m:^)[\"“]([^\"”\n]+)\Z"


@dataclass(frozen=True)
class Quote:
    text: str
    span: Span  # in the answer, with its quotation marks
    document: Document | None = None  # where it was found
    page: int | None = None
    marks: tuple[tuple[int, Span], ...] = ()  # the pieces that hold it, and where in each

    def to_dict(self) -> dict[str, object]:
        file = self.document.name if self.document else None
        return {"text": self.text, "found": bool(self.document), "file": file, "page": self.page}


def check_quotes(answer: str, passages: Sequence[Passage], finished: bool = True) -> list[Quote]:
    stretches = list(_stretches(passages))

    def looked_up(text: str, span: Span) -> Quote:
        found = (stretch.find(text, span) for stretch in stretches)
        return next(filter(None, found), Quote(text, span))

    pair = re.compile(_PAIR + _CUT_OFF if finished else _PAIR)
    quotes, at = [], 0
    for line in (*re.finditer(_WHOLE_LINE, answer), None):
        # A line in quotation marks is one quote, even with marks inside, unless the first closes.
        whole = line and looked_up(line["line"].strip(), line.span())
        if whole and not whole.document and re.match(r"[^\"“”]*\S[\"”][ ,;]", whole.text):
            continue
        for match in pair.finditer(answer, at, line.start() if line else len(answer)):
            quotes.append(looked_up(match[match.lastindex or 0].strip(), match.span()))
        if whole:
            quotes.append(whole)
            at = whole.span[1]
    return [quote for quote in quotes if re.search(r"\w", quote.text)]


def _plain(character: str) -> str:
    """The bar between a table's cells counts as white space."""
    if character.isspace() or character == "|":
        return " "
    return '"' if character in _MARKS else LIGATURES.get(character, character)


class _Stretch:
    """Pieces that follow one another in the source, so that a quote may run across them."""

    def __init__(self, document: Document, numbers: list[int]) -> None:
        self._document = document
        self._origins: list[tuple[int, int]] = []  # of each character: its piece and its offset
        characters: list[str] = []
        for space, number in document.parts(numbers):
            for offset, original in enumerate(space + document.pieces[number].text, -len(space)):
                for character in _plain(original):
                    if character != " " or characters[-1:] != [" "]:
                        characters.append(character)
                        self._origins.append((number, offset))
        self._text = "".join(characters)

    def find(self, quote: str, span: Span) -> Quote | None:
        wanted = " ".join("".join(map(_plain, quote)).split())
        # Never from or to the middle of a word or a figure: `298` is not in `1,298` or `-298`.
        before = r"(?<!\w)" if wanted[:1].isalnum() else ""
        if re.match(r"[$€£.,]?\d", wanted):
            before = r"(?<!\w)(?<!\d[.,])(?<!\W[-−.])(?<!^[-−.])" if before else r"(?<![\d−-])"
        after = r"(?!\w)" if wanted[-1:].isalnum() else ""
        if re.search(r"\d[.,]?$", wanted):
            after += r"(?![.,]\d)" if after else r"(?!\d)"
        if not wanted or not (match := re.search(before + re.escape(wanted) + after, self._text)):
            return None
        origins, marks = self._origins[match.start() : match.end()], dict[int, Span]()
        for number, offset in origins:
            if offset >= 0:
                marks[number] = marks.get(number, (offset,))[0], offset + 1
        page = self._document.pieces[origins[0][0]].page_at(origins[0][1])
        return Quote(quote, span, self._document, page, tuple(marks.items()))


def _stretches(passages: Sequence[Passage]) -> Iterator[_Stretch]:
    for document, numbers in by_document(passages).items():
        for first in sorted(number for number in numbers if number - 1 not in numbers):
            run = [first]
            while run[-1] + 1 in numbers:
                run.append(run[-1] + 1)
            yield _Stretch(document, run)


def without(answer: str, quotes: Sequence[Quote]) -> str:
    """The answer with these quotes blanked out, so that every offset stays."""
    for start, end in (quote.span for quote in quotes):
        answer = answer[:start] + "\n" * (end - start) + answer[end:]
    return answer
