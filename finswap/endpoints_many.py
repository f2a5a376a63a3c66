"""The endpoints that take several models or many rows: `/compare`, `/batch` and `/batch_file`."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import gradio as gr

from engine import Reply
from engine.batch import batch as run_batch
from engine.compare import compare as run_comparison
from engine.errors import RequestError
from engine.service import Service
from finswap.streaming import GENERATING, paced, refusals, snapshots
from finswap.table_run import TableRun
from finswap.tables import read_table


def add_endpoints_for_many(service: Service) -> None:
    def compare(
        messages: str | list[dict[str, Any]],
        models: list[str] | None = None,
        options: dict[str, Any] | None = None,
    ) -> Iterator[list[dict[str, Any]]]:
        """Stream the replies of two to four models to one prompt, with the same options and seed.

        Args:
            messages: As for /generate.
            models: Ids from /models. Left out, an adapter and its own bare base.
            options: As for /generate.
        Returns:
            A reply for each model, in order. An adapter's has shifts: where it changed the odds.
        """
        with refusals(), closing(paced(run_comparison(service, messages, models, options))) as all_:
            for replies in all_:
                yield [reply.to_dict() for reply in replies]

    def batch(
        inputs: list[str], model: str | None = None, options: dict[str, Any] | None = None
    ) -> Iterator[list[dict[str, Any]]]:
        """Run one model over up to 50,000 inputs, in real batches.

        Args:
            inputs: A list of strings.
            model: An id from /models. Left out, the default model answers.
            options: As for /generate.
        Returns:
            A reply for each input, in order. An empty or over-long one has an error.
        """
        done: dict[int, dict[str, Any]] = {}
        waiting = Reply(activity="Waiting").to_dict()

        def steps() -> Generator[None, None, None]:
            with closing(run_batch(service, inputs, model, options)) as finished:
                for number, reply in finished:
                    if number is not None:
                        done[number] = reply.to_dict()
                    yield

        with refusals():
            yield from snapshots(
                steps(), lambda: [done.get(n, waiting) for n in range(len(inputs))]
            )

    def batch_file(
        file: str,
        model: str | None = None,
        column: str | None = None,
        options: dict[str, Any] | None = None,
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
            list(service.await_default() if not model else ())
            entry = service.catalog.find(model or (service.default and service.default.id))
            run = TableRun(table, column, entry)
            yield from snapshots(run.steps(service, options), lambda: str(run.save()))

    gr.api(compare, api_name="compare", **GENERATING)
    gr.api(batch, api_name="batch", **GENERATING)
    # Unlike `gr.api`, a `gr.File` takes only what the caller has uploaded.
    with gr.Column(visible=False):
        inputs = [gr.File(label="File"), gr.Textbox(label="Model"), gr.Textbox(label="Column")]
        gr.Button().click(
            batch_file,
            [*inputs, gr.JSON(label="Options")],
            gr.File(label="Results"),
            api_name="batch_file",
            **GENERATING,
        )
