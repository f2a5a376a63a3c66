"""The documents tab: files or pasted text, a question, and an answer that can be checked."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import gradio as gr

from engine.core.errors import FinSwapError
from engine.service import Service
from finswap.documents.answer import Answer, ask, can_answer, checked_question
from finswap.documents.document import Document
from finswap.documents.formulas.desk import Turn
from finswap.documents.formulas.periods import long_name
from finswap.documents.shelf import KEEP_SECONDS, Shelf
from finswap.pacing import paced
from finswap.web.events import QUIET, STREAMING, refusals
from finswap.web.page.evidence import checks_html, passages_html
from finswap.web.page.figures import figures_html, rows_html
from finswap.web.page.fresh_event import FreshEvents, Listener, Updates, with_fresh_tokens
from finswap.web.page.model_list import Choices, keep_current, titles
from finswap.web.page.phase import Phase, ending_html
from finswap.web.page.transcript import reply_html, turn_of

EXAMPLE = files("finswap.documents").joinpath("example.md").read_text(encoding="utf-8")
EXAMPLE_QUESTION = "What was the gross margin in 2025?"
CAVEAT = '<p class="caveat">“Found” means present in the source, not that the answer is right.</p>'
FORMATS = "PDF, HTML, Word, Excel, CSV or text"
NO_MODEL_NAMED = ("FinSwap chooses", "")
EARLIER = 10


@dataclass(frozen=True)
class Asked:
    """A question in a visitor's history. It holds no document, so the shelf can forget them."""

    question: str  # as typed
    heading: str  # with the question that it follows, if a model was sent both
    html: str  # as it is to stay, should the answer go no further
    turn: Turn | None


History = list[Asked]  # the latest first


def add_documents_tab(
    service: Service, shelf: Shelf, tab: gr.Tab, on_states: Listener | None = None
) -> None:
    def readers() -> Choices:
        return [NO_MODEL_NAMED, *titles(service, can_answer)]

    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            uploads = gr.File(label=FORMATS, file_count="multiple", height=150, elem_id="filings")
            pasted = gr.Textbox(label="Or paste text", lines=3, max_lines=6, elem_id="pasted")
            example = gr.Button("Try a fictional report", size="sm")
            listing = gr.HTML(_listing([], []), elem_id="shelf")
            model = gr.Dropdown(
                readers(),
                value="",
                label="Model",
                info="FinSwap computes figures from the tables. A named model reads passages.",
                filterable=False,
                elem_id="reader",
            )
            with_base = gr.Checkbox(
                label="Show the bare base's answer too",
                info="It reads passages, with no adapter and no formula.",
                elem_id="with-base",
            )
        with gr.Column(scale=2, min_width=300):
            box = gr.Textbox(
                label="Question", submit_btn="Ask", stop_btn="Stop", elem_id="question"
            )
            view, earlier = gr.HTML(elem_id="findings"), gr.HTML(elem_id="earlier")
    history = gr.State([], time_to_live=KEEP_SECONDS)

    def read(request: gr.Request, paths: list[str] | None) -> str:
        try:
            index, faults = shelf.open(request.session_hash, None, [*map(Path, paths or ())])
        except FinSwapError as error:
            return _listing([], [str(error)] if paths else [])
        return _listing(index.documents, faults)

    def send(request: gr.Request, typed: str, before: History, *values: Any) -> Generator[Updates]:
        text, paths, chosen, both = values
        with refusals():
            question = checked_question(typed)
            index, faults = shelf.open(request.session_hash, text, [*map(Path, paths or ())])
        previous = (before[0].turn or before[0].question) if before else None
        answers: list[Answer] = []
        once: dict[Any, Any] = {earlier: _earlier(before)}

        def update(error: str | None = None) -> Updates:
            heading, turn = (answers[0].question, answers[0].turn) if answers else (question, None)
            html = kept = _findings(service, answers, error)
            if not (error or answers[-1].reply.finish_reason):
                kept = _findings(service, answers, None, stopped=True)
            asked = [Asked(question, heading, kept, turn), *before][: EARLIER + 1]
            return once | {view: _titled(heading, html), history: asked}

        def column(side: int, name: str | None) -> Generator[Updates]:
            steps = paced(ask(service, index, question, name, None, faults, previous))
            with closing(steps):
                for step in steps:
                    answers[side:] = [step]
                    yield update()
                    once.clear()

        try:
            yield from with_fresh_tokens(partial(column, 0, chosen or None))
            if both and (base := _bare_base(service, answers[0])):
                yield from with_fresh_tokens(partial(column, 1, base))
        except FinSwapError as error:
            yield update(str(error))

    def switch(request: gr.Request, before: History, *values: Any) -> Generator[Updates]:
        if before and values[-1]:
            yield from send(request, before[0].question, before[1:], *values)

    def cut_short(_: Phase, asked: History) -> Updates:
        return {view: _titled(asked[0].heading, asked[0].html)} if asked else gr.skip()

    keep_current(model, readers, on_states or tab.select)
    values = [history, pasted, uploads, model, with_base]
    example.click(lambda: (EXAMPLE, EXAMPLE_QUESTION), None, [pasted, box], **QUIET)
    # Made-up figures must not mix with a visitor's real ones.
    uploads.upload(lambda text: "" if text == EXAMPLE else gr.skip(), pasted, pasted, **QUIET)
    uploads.change(read, uploads, listing, **STREAMING)
    runs = FreshEvents([view, earlier, history])
    runs.start_on(box.submit, send, [box, *values])
    runs.start_on(with_base.input, switch, values)
    runs.stop_on(box.stop, cut_short, [history])


def _bare_base(service: Service, answer: Answer) -> str | None:
    """That of the model that read the passages, or would have. None if it has just answered."""
    entry = service.entry(answer.reply.model if answer.is_generated else None)
    return None if answer.is_generated and not entry.adapter else entry.base_id


def _listing(documents: Sequence[Document], faults: list[str]) -> str:
    lines = []
    for document in documents:
        pages = "1 page" if document.pages == 1 else f"{document.pages:,} pages"
        lines.append(f'<div class="read">{escape(document.name)}: {pages}</div>')
        lines.append(f'<div class="filing">{escape(_read_as(document))}</div>')
    lines += [f'<div class="notice failure">{escape(fault)}</div>' for fault in faults]
    private = "Only you can see them, and they are deleted after about an hour."
    return f"{''.join(lines)}<small>Up to 50 MB and 1,000 pages each. {private}</small>"


def _read_as(document: Document) -> str:
    filing = document.filing
    period = long_name(filing.period) if filing.period else None
    tables = None if filing.facts else "no table of figures"
    parts = filing.company or "Company not stated", filing.form, period, tables
    return " · ".join(filter(None, parts))


def _titled(heading: str, html: str) -> str:
    return f'<h3 class="plain">{escape(heading)}</h3>{html}'


def _findings(
    service: Service, answers: list[Answer], error: str | None, stopped: bool = False
) -> str:
    columns, rows = "", ""
    for answer in answers:
        if answer.is_generated:
            turn = turn_of(service.catalog, answer.reply)
            if not answer.reply.finish_reason:
                turn.error, error = error, None  # it is this one that failed
            live = not (answer.reply.finish_reason or turn.error or stopped)
            body = reply_html(turn, live) + checks_html(answer)
        else:
            body, rows = figures_html(service.catalog, answer), rows + rows_html(answer)
        columns += f'<section class="column">{body}</section>'
    failure = f'<div class="notice failure">{escape(error)}</div>' if error else ""
    generated = [answer for answer in answers if answer.is_generated]
    caveat = CAVEAT if any(answer.reply.text for answer in generated) else ""
    notes = f"{failure}{ending_html(Phase.STOPPED) if stopped else ''}{caveat}"
    return f'<div class="plots">{columns}</div>{notes}{rows}{passages_html(generated)}'


def _earlier(before: History) -> str:
    folded = (f"<details><summary>{escape(a.heading)}</summary>{a.html}</details>" for a in before)
    return f"<h3>Earlier questions</h3>{''.join(folded)}" if before else ""
