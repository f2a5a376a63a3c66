"""The download button, and the spare copy of a run that the browser keeps in case of need.

The button works without Gradio's events, which end for good when the server is lost. It asks the
server for the result file, and failing that saves the spare copy: a CSV that `static/batch.js` is
sent line by line, as the rows finish.
"""

import base64
import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path

import gradio as gr

from engine.core.courtesy import giving_way
from finswap.tables.delimited import inert
from finswap.web.page.batch_run import BatchRun, RunStore
from finswap.web.page.batch_view import caption
from finswap.web.page.phase import Phase

PANEL = """<p class="notice" hidden></p><div class="buttons">
<button class="save one-click" hidden></button>
<button class="delete" hidden>Delete from this browser</button></div>"""


def add_download(runs: RunStore) -> gr.HTML:
    """Its value comes from `news`."""

    def result_file(run_id: object) -> dict[str, str] | None:
        if not (run := runs.find(run_id)):
            return None
        name, content = run.result()
        return {"name": name, "base64": base64.b64encode(content).decode()}

    def is_kept(run_id: object) -> bool:
        return runs.find(run_id) is not None

    return gr.HTML(
        html_template=PANEL,
        js_on_load="finswapBatch.mount(element, props, server, watch);",
        server_functions=[result_file, is_kept],
        elem_id="batch-download",
    )


def news(run: BatchRun | None, rows: Iterable[int], is_earlier: bool) -> str:
    """What the browser should know of the tab's run, with the spare copy's lines for `rows`."""
    about = run and {
        "id": run.id,
        "name": Path(run.job.result_name).with_suffix(".csv").name,
        "caption": caption(run),
        "finished": len(run.job.answers),
        "progress": run.job.progress,
        "isRunning": run.phase is Phase.RUNNING,
    }
    told = {"run": about, "lines": _lines(run, rows) if run else [], "isEarlier": is_earlier}
    return json.dumps(told, ensure_ascii=False).replace("<", r"\u003c")  # Gradio warns of tags


def _lines(run: BatchRun, rows: Iterable[int]) -> list[tuple[int, str]]:
    """Each with its place. They make a result file, so uploading them does only the rest."""
    job, table = run.job, run.job.table
    kept = table.column_names | {n: name for name, n in table.added.items()}
    places = [n for n in sorted(kept) if kept[n] not in job.result_names]
    lines = [(-1, _line([*(kept[place] for place in places), *job.result_names]))]
    for n in giving_way(rows):
        cells = [table.cell(n, place) for place in places]
        results = ("" if value is None else str(value) for value in job.results_of(n))
        lines.append((n, _line([*cells, *results])))
    return lines


def _line(cells: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(inert, cells))
    return text.getvalue()
