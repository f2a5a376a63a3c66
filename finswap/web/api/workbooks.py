"""The endpoints that return a workbook made from documents: `/statements`."""

from collections.abc import Iterator
from pathlib import Path

import gradio as gr

from engine.core.errors import RequestError
from engine.service import Service
from finswap.documents.shelf import Shelf
from finswap.web.events import BATCHES, refusals
from finswap.workbooks.statements import Statements


def add_endpoints(service: Service, shelf: Shelf) -> None:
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

    # Unlike `gr.api`, a `gr.File` takes only what the caller has uploaded.
    with gr.Column(visible=False):
        files, workbook = gr.File(label="Files", file_count="multiple"), gr.File(label="Workbook")
        gr.Button().click(statements, files, workbook, api_name="statements", **BATCHES)


def _paths(files: list[str] | None) -> list[Path]:
    if not files:
        raise RequestError("Send some files: [handle_file('10-K.pdf')].")
    return [*map(Path, files)]
