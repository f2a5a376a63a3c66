"""The batch tab: pasted lines or a table go in, and the same table comes back with results."""

from collections.abc import Iterator
from contextlib import closing, suppress
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

import gradio as gr

from engine.core.errors import FinSwapError, RequestError
from engine.service import Service
from engine.service.compare import default_pair
from finswap.pacing import paced
from finswap.tables import Lines, read_table
from finswap.tables.run import TableRun
from finswap.web.events import QUIET, STREAMING, refusals
from finswap.web.page.markup import bars
from finswap.web.page.picker import titles

SHOWN_ROWS = 50


def add_batch_tab(service: Service, tab: gr.Tab) -> None:
    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            model = gr.Dropdown(titles(service), value=None, label="Model", elem_id="batch-model")
            lines = gr.Textbox(label="One input a line", lines=4, max_lines=8, elem_id="lines")
            label = "Or a table, up to 20 MB and 50,000 rows"
            file = gr.File(label=label, height=150, elem_id="table")
            column = gr.Dropdown(
                label="Column", visible=False, allow_custom_value=True, elem_id="column"
            )
            length = gr.Slider(1, 512, 64, step=1, label="Reply length (tokens)")
            with gr.Row():
                start = gr.Button("Run", variant="primary", min_width=80)
                stop = gr.Button("Stop", min_width=80)
        with gr.Column(scale=2, min_width=300):
            download = gr.DownloadButton("Download the results", visible=False)
            hint = "<p>CSV, TSV, XLSX, JSON Lines or text. It comes back with results added.</p>"
            view = gr.HTML(hint, elem_id="batch-view")
    current = gr.State()

    def suggest(chosen: str | None) -> str | None:
        return chosen or [*default_pair(service), *service.catalog.entries][0]

    def offer_columns(path: str | None) -> Any:
        if not path:
            return gr.update(visible=False, value=None)
        with refusals():
            table, guess = read_table(Path(path)), None
        with suppress(RequestError):
            guess = table.header[table.find(None)]
        return gr.update(choices=table.own_columns, value=guess, visible=True)

    def run(
        chosen: str, text: str, path: str | None, name: str | None, tokens: int
    ) -> Iterator[tuple[Any, ...]]:
        with refusals():
            if not (path or (text or "").strip()):
                raise RequestError("Paste some lines, or upload a table.")
            table = read_table(Path(path), name) if path else Lines("lines.tsv", text)
            job = TableRun(table, name if path else None, service.catalog.find(chosen))
        held: dict[str, Any] = {"job": job, "problem": ""}
        yield held, _view(job, "Starting"), gr.update(visible=False)
        try:
            options = {"temperature": 0, "max_new_tokens": tokens}
            with closing(paced(job.steps(service, options))) as steps:
                for activity in steps:
                    yield held, _view(job, activity), gr.skip()
        except FinSwapError as error:
            held["problem"] = str(error)

    def finish(held: dict[str, Any] | None) -> tuple[Any, Any]:
        """Also after Stop, so that the finished rows can be had."""
        if not held:
            return gr.skip(), gr.skip()
        job: TableRun = held["job"]
        partly = 0 < len(job.answers) < len(job.inputs)
        rest = "Upload the download to do only the rest." if partly else ""
        offer = gr.update(value=str(job.save()), visible=True) if job.answers else gr.skip()
        return _view(job, f"{held['problem']} {rest}".strip()), offer

    tab.select(suggest, model, model, **QUIET)
    file.change(offer_columns, file, column, **QUIET)
    inputs = [model, lines, file, column, length]
    running = start.click(run, inputs, [current, view, download], **STREAMING)
    running.then(finish, current, [view, download], **QUIET)
    stop.click(None, cancels=running, api_visibility="private")


def _view(job: TableRun, note: str) -> str:
    counts, answers = job.labels(), dict(job.answers)
    chart = bars((label, n / counts.total(), f"{n:,}") for label, n in counts.most_common(10))
    rows = ""
    for n in islice((n for n in job.inputs if n in answers), SHOWN_ROWS):
        cells = "".join(f"<td>{escape(cell[:300])}</td>" for cell in (job.inputs[n], *answers[n]))
        rows += f"<tr>{cells}</tr>"
    more = f"<p>The first {SHOWN_ROWS} are shown.</p>" if len(answers) > SHOWN_ROWS else ""
    meter = f'<progress value="{len(answers)}" max="{len(job.inputs)}"></progress>'
    status = f'<p><b class="done">{job.progress}</b> {escape(note)}</p>'
    heading = "<tr><th>Input</th><th>Reply</th><th>Status</th></tr>"
    return f'{meter}{status}{chart}<table class="sheet">{heading}{rows}</table>{more}'
