"""The text of an HTML filing's pages, a table's row to a line. Nothing is fetched or run."""

import re
from collections.abc import Mapping

from lxml import etree

_UNSEEN = {"script", "style", "head", "title", "template", "svg", "ix:header", "ix:hidden"}
_BLOCK = re.compile(r"p|div|h\d|li|[uod]l|d[dt]|table|caption|section|article|blockquote|pre|hr")
_BREAK = re.compile(r"break-(before|after):(?:always|page)")


class _Reader:
    """A target for lxml's parser, which closes the tags that the page left open."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self._open: list[tuple[str, int, str]] = []  # each tag, where its text starts, its style
        self._inside = dict.fromkeys(("unseen", "pre", "tr"), 0)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        style = "".join(attributes.get("style", "").lower().split())
        if tag in _UNSEEN or "display:none" in style or "hidden" in attributes:
            tag = "unseen"
        self._edge(tag, style, "before")
        self._count(tag, 1)
        self._open.append((tag, len(self._text), style))

    def end(self, _: str) -> None:
        tag, start, style = self._open.pop()
        self._count(tag, -1)
        if tag == "tr" and not self._inside["tr"]:
            self._text[start:] = [_row("".join(self._text[start:]))]
        elif tag == "sup" and (mark := "".join(self._text[start:]).strip()).isdigit():
            self._text[start:] = [f" ({mark})"]  # or a footnote's mark would join a figure
        self._edge(tag, style, "after")

    def data(self, text: str) -> None:
        if not self._inside["unseen"]:
            self._text.append(text if self._inside["pre"] else re.sub(r"\s+", " ", text))

    def close(self) -> str:
        return "".join(self._text)

    def _count(self, tag: str, step: int) -> None:
        if tag in self._inside:
            self._inside[tag] += step

    def _edge(self, tag: str, style: str, side: str) -> None:
        if self._inside["unseen"]:
            return
        if side in _BREAK.findall(style):
            self._text.append("\f")
        if tag in ("td", "th"):
            self._text.append("\t")
        elif tag == "br" and side == "after":
            self._text.append("\n")
        elif _BLOCK.fullmatch(tag):
            self._text.append("\n\n")


def _row(text: str) -> str:
    """EDGAR gives `$`, `)` and `%` cells of their own, and pads with empty ones."""
    cells = filter(None, (" ".join(cell.split()) for cell in text.split("\t")))
    row = re.sub(r"(?<![^ ])([$€£¥(•●]) \| | \| (?=[)%]{1,2}(?: \||$))", r"\1", " | ".join(cells))
    return "\f" * text.count("\f") + (row + "\n" if row else "")


def html_pages(text: str) -> list[str]:
    parser = etree.HTMLParser(target=_Reader(), no_network=True, huge_tree=True, encoding="utf-8")
    plain = str(etree.fromstring(text.encode(), parser))
    # One break is often marked twice: after the page that ends, and before the next.
    return [page for page in plain.split("\f") if page.strip()]
