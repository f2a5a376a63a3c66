"""Streams XML through expat, in pieces small enough for other threads to get their turn."""

import re
from collections.abc import Collection, Iterable
from xml.parsers import expat

from openpyxl.utils.escape import unescape

from engine.core.courtesy import give_way

CHUNK_BYTES = 256 * 1024
MAX_DEPTH = 100
Attributes = dict[str, str]


class Reader:
    """A subclass gets each element by its local name, and the text of cells in `take_text`."""

    def __init__(self) -> None:
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = _refuse_doctype
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.open_tags = [""]
        self._pieces: list[str] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        """An element other than a value or a text begins."""

    def end(self, tag: str) -> None:
        """An element other than a value or a text is over."""

    def take_text(self) -> str:
        text = "".join(self._pieces)
        self._pieces.clear()
        if "_x" in text:  # `_x000D_`, which may also be half of a surrogate pair
            return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text

    def _start(self, tag: str, attributes: Attributes) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag != "v" and tag != "t":
            self.start(tag, attributes)
        elif self.open_tags[-1] != "rPh":  # which spells out how a Japanese text is spoken
            self.parser.CharacterDataHandler = self._pieces.append
        self.open_tags.append(tag)
        if len(self.open_tags) > MAX_DEPTH:
            raise ValueError("its elements are nested too deeply")

    def _end(self, _: str) -> None:
        tag = self.open_tags.pop()
        if tag != "v" and tag != "t":
            self.end(tag)
            if tag != "c":  # a row, or a shared text
                give_way()
        else:
            self.parser.CharacterDataHandler = None


class _Collector(Reader):
    def __init__(self, wanted: Collection[str]) -> None:
        super().__init__()
        self.found: dict[str, list[Attributes]] = {path: [] for path in wanted}

    def start(self, tag: str, attributes: Attributes) -> None:
        if (path := f"{self.open_tags[-1]}/{tag}") in self.found:
            self.found[path].append({re.sub(".*:", "", k): v for k, v in attributes.items()})


def elements(chunks: Iterable[bytes], *wanted: str) -> list[list[Attributes]]:
    """For each `parent/child` in `wanted`, the attributes of all such elements."""
    collector = _Collector(wanted)
    for chunk in chunks:
        collector.parser.Parse(chunk)
    collector.parser.Parse(b"", True)
    return list(collector.found.values())


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it declares a document type")
