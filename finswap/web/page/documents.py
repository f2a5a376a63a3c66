"""The documents tab: files or pasted text, a question, and an answer that can be checked."""

from collections.abc import Iterator
from contextlib import closing
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import gradio as gr

from engine.core.errors import FinSwapError
from engine.service import Service
from finswap.documents.answer import Answer, ask, can_answer, checked_question
from finswap.documents.shelf import KEEP_SECONDS, Shelf
from finswap.pacing import paced
from finswap.web.events import QUIET, STREAMING, refusals
from finswap.web.page.evidence import checks_html, passages_html
from finswap.web.page.transcript import reply_html, turn_of

EXAMPLE = files("finswap.documents").joinpath("example.md").read_text(encoding="utf-8")
EXAMPLE_QUESTION = "What was the percentage change in revenue from 2024 to 2025?"
CAVEAT = "<small>“Found” means present in the source, not that the answer is right.</small>"
EARLIER = 10
Asked = list[tuple[str, str]]  # each question with its HTML, the latest first


def add_documents_tab(service: Service, shelf: Shelf, tab: gr.Tab) -> None:
    able = {entry.id: entry for entry in service.catalog.entries.values() if can_answer(entry)}
    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            formats = "PDF, HTML, Markdown or text"
            uploads = gr.File(label=formats, file_count="multiple", height=150, elem_id="filings")
            pasted = gr.Textbox(label="Or paste text", lines=3, max_lines=6, elem_id="pasted")
            example = gr.Button("Try a fictional report", size="sm")
            listing = gr.HTML(_listing([], []), elem_id="shelf")
            choices = [(entry.title, entry.id) for entry in able.values()]
            model = gr.Dropdown(choices, value=None, label="Model", elem_id="reader")
            with_base = gr.Checkbox(label="Show the bare base's answer too", elem_id="with-base")
        with gr.Column(scale=2, min_width=300):
            box = gr.Textbox(
                label="Question", submit_btn="Ask", stop_btn="Stop", elem_id="question"
            )
            gr.HTML(CAVEAT)
            view, earlier = gr.HTML(elem_id="findings"), gr.HTML(elem_id="earlier")
    history = gr.State([], time_to_live=KEEP_SECONDS)

    def suggest(chosen: str | None) -> str | None:
        default = service.default and service.default.id
        return chosen or (default if default in able else next(iter(able), None))

    def read(request: gr.Request, paths: list[str] | None) -> str:
        try:
            index, faults = shelf.open(request.session_hash, None, [*map(Path, paths or ())])
        except FinSwapError as error:
            return _listing([], [str(error)] if paths else [])
        pages = [(d.name, d.pages, "pages" if d.pages > 1 else "page") for d in index.documents]
        return _listing([f"{name}: {count:,} {unit}" for name, count, unit in pages], faults)

    def answer(request: gr.Request, question: str, before: Asked, *values: Any) -> Iterator[Any]:
        text, paths, chosen, both = values
        with refusals():
            index, faults = shelf.open(request.session_hash, text, [*map(Path, paths or ())])
            entry = service.catalog.find(suggest(chosen))
        answers: list[Answer] = []
        once: dict[Any, Any] = {earlier: _earlier(before)}

        def update(error: str | None = None) -> dict[Any, Any]:
            html = _findings(service, answers, error)
            return once | {view: html, history: [(question, html), *before][: EARLIER + 1]}

        try:
            names = [entry.id, entry.base_id] if both and entry.adapter else [entry.id]
            for side, name in enumerate(names):
                with closing(paced(ask(service, index, question, name, None, faults))) as steps:
                    for step in steps:
                        answers[side:] = [step]
                        yield update()
                        once = {}
        except FinSwapError as error:
            yield update(str(error))

    def send(request: gr.Request, text: str, before: Asked, *values: Any) -> Iterator[Any]:
        with refusals():
            question = checked_question(text, before[0][0] if before else None)
        yield from answer(request, question, before, *values)

    def switch(request: gr.Request, before: Asked, *values: Any) -> Iterator[Any]:
        if before and values[-1]:
            yield from answer(request, before[0][0], before[1:], *values)

    values, outputs = [history, pasted, uploads, model, with_base], [view, earlier, history]
    tab.select(suggest, model, model, **QUIET)
    example.click(lambda: (EXAMPLE, EXAMPLE_QUESTION), None, [pasted, box], **QUIET)
    # Made-up figures must not mix with a visitor's real ones.
    uploads.upload(lambda text: "" if text == EXAMPLE else gr.skip(), pasted, pasted, **QUIET)
    uploads.change(read, uploads, listing, **STREAMING)
    asking = box.submit(send, [box, *values], outputs, **STREAMING)
    switching = with_base.input(switch, values, outputs, **STREAMING)
    box.stop(None, cancels=[asking, switching], api_visibility="private")


def _listing(read: list[str], faults: list[str]) -> str:
    lines = [f'<div class="read">{escape(line)}</div>' for line in read]
    lines += [f'<div class="notice failure">{escape(fault)}</div>' for fault in faults]
    private = "Only you can see them, and they are deleted after about an hour."
    return f"{''.join(lines)}<small>Up to 50 MB and 1,000 pages each. {private}</small>"


def _findings(service: Service, answers: list[Answer], error: str | None) -> str:
    columns = ""
    for answer in answers:
        turn = turn_of(service.catalog, answer.reply)
        turn.error = error if answer is answers[-1] else None
        live = not (answer.reply.finish_reason or turn.error)
        body = reply_html(turn, live) + checks_html(answer)
        columns += f'<section class="column">{body}</section>'
    question = f'<h3 class="plain">{escape(answers[0].question)}</h3>'
    return f'{question}<div class="plots">{columns}</div>{passages_html(answers)}'


def _earlier(asked: Asked) -> str:
    folded = (f"<details><summary>{escape(q)}</summary>{html}</details>" for q, html in asked)
    return f"<h3>Earlier questions</h3>{''.join(folded)}" if asked else ""
