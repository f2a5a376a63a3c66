"""The documents tab's controls. Its state is in the browser, and `workbench/` is its server."""

from importlib.resources import files
from typing import Any

import gradio as gr

from engine.service import Service
from finswap.documents.answer import can_answer
from finswap.documents.shelf import Shelf
from finswap.web.page.fresh_event import Listener
from finswap.web.page.kept import keep
from finswap.web.page.model_list import Choices, keep_current, titles
from finswap.web.page.retired import EARLIER, Asked, History
from finswap.web.page.workbench import panels
from finswap.web.page.workbench.calls import calls
from finswap.web.page.workbench.events import wire_grid, wire_questions, wire_uploads
from finswap.web.page.workbench.files import EXAMPLE_FILE, Locker
from finswap.web.page.workbench.grid import Grids
from finswap.web.page.workbench.thread import CAVEAT

__all__ = [
    "CAVEAT", "EARLIER", "EXAMPLE", "EXAMPLE_QUESTION", "FORMATS", "NO_MODEL_NAMED",
    "Asked", "History", "add_documents_tab",
]  # fmt: skip

EXAMPLE = files("finswap.documents").joinpath("example.md").read_text(encoding="utf-8")  # as text
EXAMPLE_QUESTION = "What was the gross margin in 2025?"
FORMATS = "PDF, HTML, Word, Excel, CSV or text"
NO_MODEL_NAMED = ("FinSwap chooses", "")
START = 'finswapDocuments.start(server, props.example, props.question, () => trigger("draw"));'


def add_documents_tab(
    service: Service,
    shelf: Shelf,
    tab: gr.Tab,
    on_states: Listener | None = None,
    blocks: gr.Blocks | None = None,
) -> None:
    """With `blocks`, pasted text and a question's draft outlast a reload."""

    def readers() -> Choices:
        return [NO_MODEL_NAMED, *titles(service, can_answer)]

    locker = Locker(shelf)
    grids = Grids(service, locker)
    with gr.Row(elem_id="workbench"):
        with gr.Column(scale=1, min_width=300, elem_id="bench-side"):
            with gr.Column(elem_id="sources"):
                uploads = gr.File(
                    label=FORMATS, file_count="multiple", height=150, elem_id="filings"
                )
                pasted = gr.Textbox(
                    label="Or paste text", lines=2, max_lines=6, interactive=True, elem_id="pasted"
                )
                example = gr.Button("Try a fictional report", size="sm", elem_id="try-example")
                _panel(panels.SHELF, "shelf")
            with gr.Column(elem_id="readers"):
                model, with_base = _add_models(readers())
        with gr.Column(scale=3, min_width=300, elem_id="bench"):
            _panel(panels.OVERVIEW, "overview")
            _panel(panels.GRID, "grid")
            box = gr.Textbox(
                label="Question", submit_btn="Ask", interactive=True, elem_id="question"
            )
            _panel(panels.ASKING, "asking")
            _panel(panels.THREAD, "thread")

    wire_uploads(uploads, locker)
    wire_questions(service, locker, model, with_base)
    wire_grid(grids, model)
    starter = gr.HTML(
        html_template="",
        js_on_load=START,
        server_functions=[*calls(locker, grids)],
        visible="hidden",
        example=EXAMPLE_FILE.model_dump(),
        question=EXAMPLE_QUESTION,
    )
    starter.draw(None, None, box, js="() => finswapDocuments.questionBox()")
    box.submit(None, js="() => finswapDocuments.send()")
    box.stop(None, js="() => finswapDocuments.stop()")
    with_base.input(None, with_base, js="(isOn) => finswapDocuments.switchBase(isOn)")
    example.click(None, js="() => documentFiles.tryExample()")
    pasted.change(None, js="() => documentFiles.pastedChanged()")
    keep_current(model, readers, on_states or tab.select)
    if blocks:
        keep(blocks, "documents", [pasted, box])


def _panel(markup: str, elem_id: str) -> None:
    gr.HTML(html_template=markup, js_on_load=None, elem_id=elem_id)


def _add_models(choices: Choices) -> tuple[Any, Any]:
    model = gr.Dropdown(
        choices,
        value="",
        label="Model",
        info="FinSwap computes figures from the tables. A named model reads passages.",
        filterable=False,
        interactive=True,
        elem_id="reader",
    )
    with_base = gr.Checkbox(
        label="Show the bare base's answer too",
        info="It reads passages, with no adapter and no formula.",
        interactive=True,
        elem_id="with-base",
    )
    return model, with_base
