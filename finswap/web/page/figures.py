"""An answer from tables as HTML: each figure with its working and facts, or why there is none."""

from collections.abc import Sequence
from html import escape
from itertools import takewhile

from engine.catalog import Catalog
from finswap.documents.answer import NO_MODEL, Answer
from finswap.documents.document import Passage
from finswap.documents.formulas.amounts import fact_text
from finswap.documents.formulas.ledger import Source
from finswap.documents.formulas.periods import long_name
from finswap.documents.formulas.result import Result

UNIT_NOTES = {None: "no currency stated", "ratio": "ratio"}  # any other unit is in the figure


def figures_html(catalog: Catalog, answer: Answer) -> str:
    if answer.results:
        body = "".join(map(_result, answer.results))
    else:
        reason = f'<div class="plain">{escape(answer.reply.text)}</div>'
        body = f'<div class="refusal"><strong>No figure given</strong>{reason}</div>'
    notices = [notice for notice in answer.reply.notices if notice != NO_MODEL]
    body += "".join(f'<div class="notice">{escape(notice)}</div>' for notice in notices)
    return f'{body}<div class="receipt">{escape(_receipt(catalog, answer))}</div>'


def _result(result: Result) -> str:
    note = f" <small>{UNIT_NOTES[result.unit]}</small>" if result.unit in UNIT_NOTES else ""
    subject = f"{result.subject} ({result.aside})" if result.aside else result.subject
    working = "" if result.working == result.text else f"= {result.working}"
    return (
        '<div class="result">'
        f'<div class="figure">{escape(result.text)}{note}</div>'
        f'<div class="period">{escape(result.when)}</div>'
        f'<div class="subject">{escape(subject)} · {escape(result.company)}</div>'
        f'<div class="sum"><div class="formula">{escape(result.formula)}</div>'
        f'<div class="working">{escape(working)}</div></div>'
        f'<ul class="facts">{"".join(map(_fact, result.sources))}</ul>'
        "</div>"
    )


def _fact(source: Source) -> str:
    fact = source.fact
    place = f"<cite>{escape(source.document.name)}, page {fact.page}</cite>"
    return (
        f"<li><span>{escape(source.label)}</span><b>{escape(fact_text(source))}</b>"
        f"<small>{escape(long_name(fact.period))} · {place}</small></li>"
    )


def _receipt(catalog: Catalog, answer: Answer) -> str:
    reply = answer.reply
    if reply.model is None:
        return NO_MODEL
    deed = "wrote the formula" if answer.results else "read the question"
    tokens = "1 token" if reply.completion_tokens == 1 else f"{reply.completion_tokens} tokens"
    facts = f"{catalog.find(reply.model).title} {deed}", reply.precision, tokens
    return " · ".join(filter(None, (*facts, f"{reply.total_seconds:.2f} s")))


def rows_html(answer: Answer) -> str:
    cards = "".join(map(_rows, answer.passages))
    return cards and f"<h3>{'Rows used' if answer.results else 'Nearest rows'}</h3>{cards}"


def _rows(passage: Passage) -> str:
    lines = passage.text.splitlines()
    titles = [*takewhile(lambda line: "|" not in line, lines)]
    rows = [[cell.strip() for cell in line.split("|")] for line in lines[len(titles) :]]
    width = max(map(len, rows), default=0)
    table = "".join(f"<tr>{_cells(row, width)}</tr>" for row in rows)
    return (
        '<section class="passage">'
        f"<small>{escape(passage.document.name)}, page {passage.page}</small>"
        f'<div class="titles">{escape(" · ".join(titles))}</div>'
        f'<div class="wide"><table class="rows">{table}</table></div>'
        "</section>"
    )


def _cells(row: Sequence[str], width: int) -> str:
    """A line with fewer cells than the rest stays whole, as its columns are not known."""
    if len(row) == width:
        return "".join(f"<td>{escape(cell)}</td>" for cell in row)
    line = escape(" | ".join(row).lstrip("| "))
    if row[0]:
        return f'<td colspan="{width}" class="whole">{line}</td>'
    return f'<td></td><td colspan="{width - 1}" class="over">{line}</td>'
