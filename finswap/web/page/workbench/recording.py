"""From an answer, which holds whole documents, to the record of it that the browser keeps."""

from collections.abc import Callable, Sequence

from finswap.documents.answer import Answer
from finswap.documents.check.quotes import Quote
from finswap.documents.document import Document, Passage
from finswap.documents.evidence.place import Place, place_of
from finswap.documents.formulas.amounts import fact_text
from finswap.documents.formulas.ledger import Source
from finswap.documents.formulas.periods import in_order, long_name, short_name
from finswap.documents.formulas.result import Result
from finswap.web.page.workbench import record
from finswap.web.page.workbench.record import Cite, FileName

Namer = Callable[[Document], FileName]


def by_name_alone(document: Document) -> FileName:
    """For a document that is in no visitor's locker, and so has no evidence to open."""
    return FileName(id="0" * 64, name=document.name)


def said_of(answer: Answer, title: str | None, name: Namer) -> record.Said:
    finding, results = answer.finding, answer.results
    labels = finding.labels if finding and finding.labels else [""] * len(results)
    checked, calculations = answer.arithmetic
    quotes = [*answer.quotes, *filter(None, [answer.sentence])]
    return record.Said(
        reply=answer.reply,
        title=title,
        figures=[figure_of(r, name, label) for r, label in zip(results, labels, strict=True)],
        finding=record.Finding(kind=finding.kind, text=finding.text) if finding else None,
        declined=answer.declined,
        passages=[_passage(passage, quotes, name) for passage in answer.passages],
        quotes=[_quote(quote, name) for quote in answer.quotes],
        sentence=_quote(answer.sentence, name) if answer.sentence else None,
        checked=checked,
        calculations=calculations,
    )


def figure_of(result: Result, name: Namer, label: str = "") -> record.Figure:
    year, quarter, end, _ = in_order(result.periods[-1])
    return record.Figure(
        label=label or short_name(result.periods[-1]),
        order=f"{year:04} {quarter} {end}",
        text=result.text,
        value=float(result.value),
        unit=result.unit,
        subject=result.subject,
        aside=result.aside,
        when=result.when,
        company=result.company,
        formula=result.formula,
        working=result.working,
        facts=[_fact(source, name) for source in result.sources],
    )


def _fact(source: Source, name: Namer) -> record.Fact:
    return record.Fact(
        label=source.label,
        text=fact_text(source),
        value=float(source.value),
        unit=source.fact.unit,
        period=long_name(source.fact.period),
        cite=Cite(file=name(source.document), place=place_of(source.fact)),
    )


def _quote(quote: Quote, name: Namer) -> record.Quote:
    if not (quote.document and quote.page):
        return record.Quote(text=quote.text, cite=None)
    context = quote.document.text(number for number, _ in quote.marks)
    place = Place(quote.page, quote.text, context)
    return record.Quote(text=quote.text, cite=Cite(file=name(quote.document), place=place))


def _passage(passage: Passage, quotes: Sequence[Quote], name: Namer) -> record.Passage:
    document, text, marks = passage.document, "", []
    quoted = [mark for quote in quotes if quote.document is document for mark in quote.marks]
    for space, number in document.parts(passage.numbers):
        at = len(text) + len(space)
        marks += [(at + start, at + end) for piece, (start, end) in quoted if piece == number]
        text += space + document.pieces[number].text
    body = document.text(passage.body)
    if len(document.pieces) == 1 and "\n" in body:  # rows that `rows.py` set under their headings
        body = body.splitlines()[-1].rpartition(": ")[2]
    place = Place(passage.page, body)
    return record.Passage(text=text, marks=marks, cite=Cite(file=name(document), place=place))
