"""An answer on documents as HTML: what was checked, and the passages with the quotes marked."""

from collections.abc import Sequence
from html import escape

from finswap.documents.answer import Answer
from finswap.documents.check.figures import readable
from finswap.documents.check.quotes import Quote, Span
from finswap.documents.document import Passage


def checks_html(answer: Answer) -> str:
    figures, calculations = answer.arithmetic
    items = []
    for calculation in calculations:
        working = f"<code>{escape(calculation.expression)}</code>"
        if calculation.value is None:
            items.append(_item("unsupported", f"{working} {escape(calculation.problem or '')}"))
        else:
            items.append(_item("computed", f"{working} = <b>{readable(calculation.value)}</b>"))
    for quote in answer.quotes:
        text = escape(quote.text if len(quote.text) <= 70 else f"{quote.text[:70]}…")
        if quote.document:
            place = f"<cite>{escape(quote.document.name)}, page {quote.page}</cite>"
            items.append(_item("found", f"{place}: “{text}”"))
        else:
            items.append(_item("unsupported", f"Not in the passages: “{text}”"))
    for status in ("unsupported", "computed", "found"):
        if texts := [f"<code>{escape(f.text)}</code>" for f in figures if f.status == status]:
            items.append(_item(status, " · ".join(texts)))
    return f'<ul class="checks">{"".join(items)}</ul>'


def _item(status: str, html: str) -> str:
    return f'<li class="{status}"><span>{status}</span><div>{html}</div></li>'


def passages_html(answers: Sequence[Answer]) -> str:
    quotes = [quote for answer in answers for quote in answer.quotes]
    passages = dict.fromkeys(passage for answer in answers for passage in answer.passages)
    cards = "".join(
        f'<section class="passage"><small>{escape(p.document.name)}, page {p.page}</small>'
        f'<div class="plain">{_marked(p, quotes)}</div></section>'
        for p in passages
    )
    return cards and f"<h3>Passages used, best first</h3>{cards}"


def _marked(passage: Passage, quotes: Sequence[Quote]) -> str:
    document, html = passage.document, ""
    marks = [mark for quote in quotes if quote.document is document for mark in quote.marks]
    for space, number in document.parts(passage.numbers):
        spans = sorted(span for marked, span in marks if marked == number)
        html += space + _with_marks(document.pieces[number].text, spans)
    return html


def _with_marks(text: str, spans: Sequence[Span]) -> str:
    html, at = "", 0
    for start, end in spans:
        if end > at:
            html += f"{escape(text[at:start])}<mark>{escape(text[max(start, at) : end])}</mark>"
            at = end
    return html + escape(text[at:])
