"""The endpoints that take many rows: `/batch` and `/batch_file`."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import gradio as gr

from engine.core.errors import RequestError
from engine.core.request import Reply
from engine.service import Service
from engine.service.batch import batch as run_batch
from finswap.pacing import snapshots
from finswap.tables import read_table
from finswap.tables.run import TableRun
from finswap.web.events import GENERATING, Json, refusals


def add_endpoints(service: Service) -> None:
    def batch(
        inputs: list[str], model: str | None = None, options: Json | None = None
    ) -> Iterator[list[Json]]:
        """Run one model over up to 50,000 inputs, in real batches.

        Args:
            inputs: A list of strings.
            model: An id from /models. Left out, the default model answers.
            options: As for /generate.
        Returns:
            A reply for each input, in order. An empty or over-long one has an error.
        """
        done: dict[int, Json] = {}
        unrun = Reply(activity="Waiting").to_dict()

        def steps() -> Generator[None]:
            with closing(run_batch(service, inputs, model, options)) as finished:
                for number, reply in finished:
                    if number is not None:
                        done[number] = reply.to_dict()
                    yield

        with refusals():
            yield from snapshots(steps(), lambda: [done.get(n, unrun) for n in range(len(inputs))])

    def batch_file(
        file: str, model: str | None = None, column: str | None = None, options: Json | None = None
    ) -> Iterator[str]:
        """Run one model down a column of a table. Send the result again to do only what is left.

        Args:
            file: CSV, TSV, XLSX, JSON Lines or text; up to 20 MB and 50,000 rows.
            model: An id from /models. Left out, the default model answers.
            column: The column that holds the inputs, where more than one could.
            options: As for /generate.
        Returns:
            The table in its own format, with result columns added.
        """
        with refusals():
            if not file:
                raise RequestError("Send a file: handle_file('headlines.csv').")
            table = read_table(Path(file), column)
            run = TableRun(table, column, service.entry(model or None))
            yield from snapshots(run.steps(service, options), lambda: str(run.save()))

    gr.api(batch, api_name="batch", **GENERATING)
    # Unlike `gr.api`, a `gr.File` takes only what the caller has uploaded.
    with gr.Column(visible=False):
        inputs = [gr.File(label="File"), gr.Textbox(label="Model"), gr.Textbox(label="Column")]
        inputs.append(gr.JSON(label="Options"))
        results = gr.File(label="Results")
        gr.Button().click(batch_file, inputs, results, api_name="batch_file", **GENERATING)
