"""The `finswap` command. Each command imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
CatalogOption = Annotated[
    Path | None, typer.Option(help="The catalog. Default: FINSWAP_CATALOG, else the bundled one.")
]


@app.callback()
def main() -> None:
    """Finance chat with hot-swapped bases and LoRA adapters."""


@app.command()
def serve(
    catalog: CatalogOption = None,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: GRADIO_SERVER_PORT, or 7860.")] = None,
) -> None:
    """Serve the chat page and its API."""
    from engine import InferenceEngine
    from finswap import server

    with server.exit_on_refusal():
        engine = InferenceEngine()
    server.serve(engine, engine.run, catalog, host, port)
