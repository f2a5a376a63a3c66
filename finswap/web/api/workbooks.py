"""The endpoints that return a workbook made from documents: `/statements` and `/grid`."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import gradio as gr

from engine.core.errors import RequestError
from engine.service import Service
from finswap.documents.shelf import Shelf
from finswap.pacing import checkpoints
from finswap.web.api.interrupted import Interrupted
from finswap.web.events import BATCHES, Json, refusals
from finswap.web.gradio_internals import caller_watch
from finswap.workbooks.grid import GridRun
from finswap.workbooks.questions import parse_questions
from finswap.workbooks.statements import Statements

GO_ON = (
    "The finished cells are in the last of job.outputs(), and are kept here for a while: the same "
    "call from the same Client runs only the rest."
)


def add_endpoints(service: Service, shelf: Shelf) -> None:
    interrupted = Interrupted()

    def statements(request: gr.Request, files: list[str]) -> Iterator[str]:
        """Write the income statement, balance sheet, cash flow and ratios of filings to a workbook.

        Args:
            files: Up to 20 documents, as for /ask. One company's are merged, and each company gets its own sheets.
        Returns:
            An Excel workbook. No model runs. Its Notes sheet, and the job's log, name any file that gave nothing.
        """  # noqa: E501 - Gradio reads one line for each argument
        with refusals():
            index, faults = shelf.open(request.session_hash, None, _paths(files))
            export = Statements(index.documents, faults)
            if export.notices:  # as one, because a client keeps only the latest
                gr.Warning(" ".join(export.notices))
            yield str(export.save())  # a return would delete the file before Gradio copied it

    def grid(
        request: gr.Request,
        questions: str | list[str],
        files: list[str],
        model: str | None = None,
        options: Json | None = None,
    ) -> Iterator[str]:
        """Ask each question of each file. A cell holds the number or the quote, or why there is none.

        Args:
            questions: Up to 100, as a list or as a text with one on each line.
            files: Up to 20 documents, as for /ask.
            model: An id from /models, which then answers from passages. Left out, FinSwap chooses.
            options: As for /ask.
        Returns:
            An Excel workbook, with the sources on a second sheet. A long job also sends it now and then as it fills.
        """  # noqa: E501 - Gradio reads one line for each argument

        def start() -> GridRun:
            return GridRun(parse_questions(questions), shelf, request.session_hash, _paths(files))

        # An upload's path holds a hash of its contents.
        call = request.session_hash, questions, files, model, options
        with refusals(), interrupted.resumed(call, start, GO_ON) as run:
            counts = _counts(run, service, model, options)
            try:
                yield from checkpoints(counts, lambda: str(run.save()), caller_watch())
            finally:
                if 0 < run.finished < run.total:  # after a cancel too
                    interrupted.keep(call, run)

    # Unlike `gr.api`, a `gr.File` takes only what the caller has uploaded.
    with gr.Column(visible=False):
        files, workbook = gr.File(label="Files", file_count="multiple"), gr.File(label="Workbook")
        gr.Button().click(statements, files, workbook, api_name="statements", **BATCHES)
        inputs = [
            gr.JSON(label="Questions"),
            files,
            gr.Textbox(label="Model"),
            gr.JSON(label="Options"),
        ]
        gr.Button().click(grid, inputs, workbook, api_name="grid", **BATCHES)


def _counts(run: GridRun, service: Service, model: object, options: object) -> Generator[int]:
    """How many cells are finished, which a script also finds in its job's status."""
    show, shown = gr.Progress(), None
    with closing(run.steps(service, model, options)) as steps:
        for activity in steps:
            if shown != (run.finished, activity):
                shown = run.finished, activity
                show((run.finished, run.total), activity, unit="cells")
            yield run.finished
    if run.notices:
        gr.Warning(" ".join(run.notices))


def _paths(files: list[str] | None) -> list[Path]:
    if not files:
        raise RequestError("Send some files: [handle_file('10-K.pdf')].")
    return [*map(Path, files)]
