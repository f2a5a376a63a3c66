"""`finswap serve`."""

from typing import Annotated

import typer

from finswap.cli.arguments import CatalogOption


def serve(
    catalog: CatalogOption = None,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: GRADIO_SERVER_PORT, or 7860.")] = None,
) -> None:
    """Serve the chat page and its API."""
    from engine.inference import InferenceEngine
    from finswap.web import server

    engine = InferenceEngine()
    server.serve(engine, engine.run, catalog, host, port)
