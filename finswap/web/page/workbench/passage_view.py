"""What was checked in a model's answer, and the passages or rows behind any answer, as HTML."""

from collections.abc import Sequence
from html import escape

from finswap.documents.check.figures import readable
from finswap.web.page.workbench.citing import Exhibit, place_button, quoted
from finswap.web.page.workbench.figure_view import NOT_IN_THE_TEXT
from finswap.web.page.workbench.record import Passage, Said
from finswap.web.page.workbench.source_text import text_html

CLOSEST = "Closest sentence in the source"
QUOTE_CHARACTERS = 70


def checks_html(said: Said) -> str:
    items = []
    for calculation in said.calculations:
        working = f"<code>{escape(calculation.expression)}</code>"
        if calculation.value is None:
            items.append(_item("unsupported", f"{working} {escape(calculation.problem or '')}"))
        else:
            items.append(_item("computed", f"{working} = <b>{readable(calculation.value)}</b>"))
    for quote in said.quotes:
        text = escape(quoted(quote.text, QUOTE_CHARACTERS))
        if quote.cite:
            place = place_button(Exhibit(title=quoted(quote.text), cite=quote.cite))
            items.append(_item("found", f"{place}: {text}"))
        else:
            items.append(_item("unsupported", f"Not in the passages: {text}"))
    for status in ("unsupported", "computed", "found"):
        if texts := [f"<code>{escape(f.text)}</code>" for f in said.checked if f.status == status]:
            items.append(_item(status, " · ".join(texts)))
    return f'<ul class="checks">{"".join(items)}</ul>{closest_html(said)}'


def _item(status: str, html: str) -> str:
    return f'<li class="{status}"><span>{status}</span><div>{html}</div></li>'


def closest_html(said: Said) -> str:
    if not (said.sentence and (cite := said.sentence.cite)):
        return ""
    place = place_button(Exhibit(title=quoted(said.sentence.text), cite=cite))
    words = text_html(said.sentence.text)
    return f'<div class="closest"><small>{CLOSEST} · {place}</small>{words}</div>'


def rows_html(said: Said) -> str:
    """Those of an answer that no model wrote. A refusal's are all that it has to show."""
    if said.figures:
        return _folded("Rows used", said.passages)
    title = "Nearest rows and passages" if said.sentence else "Nearest rows"
    if said.declined == NOT_IN_THE_TEXT:
        title = "Nearest passages"
    return _folded(title, said.passages, is_open=True)


def passages_html(answers: Sequence[Said]) -> str:
    """A passage that two models were sent is shown once, with the marks of both."""
    merged: dict[tuple[str, int, str], Passage] = {}
    for passage in (passage for said in answers for passage in said.passages):
        key = passage.cite.file.id, passage.cite.place.page, passage.text
        marks = [*merged[key].marks, *passage.marks] if key in merged else passage.marks
        merged[key] = passage.model_copy(update={"marks": marks})
    return _folded("Passages used, best first", [*merged.values()])


def _folded(title: str, passages: Sequence[Passage], is_open: bool = False) -> str:
    cards = "".join(
        f'<section class="passage"><small>{place_button(Exhibit(title="", cite=p.cite))}</small>'
        f"{text_html(p.text, p.marks)}</section>"
        for p in passages
    )
    opening = '<details class="fold" open>' if is_open else '<details class="fold">'
    return cards and f"{opening}<summary>{title}</summary>{cards}</details>"
