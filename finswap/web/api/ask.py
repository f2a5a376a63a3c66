"""The endpoint for questions on documents: `/ask`."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import gradio as gr

from engine.service import Service
from finswap.documents import answer
from finswap.documents.prose import reranker
from finswap.documents.shelf import Shelf
from finswap.pacing import paced
from finswap.web.events import GENERATING, Json, refusals


def add_endpoints(service: Service, shelf: Shelf) -> None:
    if service.catalog.reranker:
        reranker.prepare(service.catalog.reranker)  # so that no question waits for its download

    def ask(
        request: gr.Request,
        question: str,
        context: str | None = None,
        files: list[str] | None = None,
        model: str | None = None,
        options: Json | None = None,
        previous: str | None = None,
        section: str | None = None,
        pages: str | None = None,
    ) -> Iterator[Json]:
        """Stream an answer from documents: a figure computed from their tables, or a checked reply.

        Args:
            question: Up to 2,000 characters.
            context: Text to answer from, up to 1 MB.
            files: Up to 20 PDF, HTML, Word (.docx), Excel (.xlsx), CSV, Markdown or text files, each up to 50 MB and 1,000 pages.
            model: An id from /models, which then answers from passages. Left out, FinSwap chooses: the tables for a figure, and the default model for anything else.
            options: As for /generate, but temperature is 0 and max_new_tokens 256 unless set.
            previous: The question before, for a follow-up such as "And in 2022?".
            section: Look only in this section: its title, some of its words, or a number such as "Item 1A".
            pages: Look only on these pages, counted from 1, such as "3, 10-14".
        Returns:
            A reply as from /generate, plus result (null, or {value, unit, text, formula, facts}), declined (null, or why no answer is given), passages, quotes, figures, calculations, sentence (the source's closest, if no quote was found) and coverage (how much a summary read).
        """  # noqa: E501 - Gradio reads one line for each argument
        with refusals():
            asked = answer.checked_question(question)
            index, faults = shelf.open(request.session_hash, context, [*map(Path, files or ())])
            limits = {"section": section, "pages": pages}
            answers = answer.ask(service, index, asked, model, options, faults, previous, **limits)
            with closing(paced(answers)) as steps:
                for step in steps:
                    yield step.to_dict()

    # Unlike `gr.api`, a `gr.File` takes only what the caller has uploaded.
    with gr.Column(visible=False):
        inputs = [
            gr.Textbox(label="Question"),
            gr.Textbox(label="Context"),
            gr.File(label="Files", file_count="multiple"),
            gr.Textbox(label="Model"),
            gr.JSON(label="Options"),
            gr.Textbox(label="Previous question"),
            gr.Textbox(label="Section"),
            gr.Textbox(label="Pages"),
        ]
        gr.Button().click(ask, inputs, gr.JSON(label="Reply"), api_name="ask", **GENERATING)
