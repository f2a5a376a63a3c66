"""Builds the Gradio app around a GPU function, and launches it."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gradio as gr
import transformers
from starlette.middleware import Middleware

from engine import Catalog, FinSwapError, InferenceEngine, read_catalog
from engine.service import Service
from engine.startup import start_service
from engine.zerogpu import Run
from finswap.documents.shelf import KEEP_SECONDS, Shelf
from finswap.endpoints import add_endpoints
from finswap.endpoints_ask import add_ask_endpoint
from finswap.endpoints_many import add_endpoints_for_many
from finswap.page import LOOK, add_page
from finswap.uploads import OnlyResultsAreServed

QUEUE_SIZE = 64  # ZeroGPU's default is 1, which turns the third visitor away
FILE_LIFE = (600, KEEP_SECONDS)  # how often old uploads and results are deleted, and at what age
MAX_UPLOAD = "100mb"  # Gradio then refuses a whole upload; below it, files are refused one by one


@contextmanager
def exit_on_refusal() -> Iterator[None]:
    """For commands: a sentence and a failing status, in place of a traceback."""
    try:
        yield
    except FinSwapError as error:
        sys.exit(f"finswap: {error}")


def open_catalog(path: Path | None = None) -> Catalog:
    package = Path(__file__).parent
    folder = package / "bundled" if (package / "bundled").is_dir() else package.parent
    return read_catalog(path or os.environ.get("FINSWAP_CATALOG") or folder / "catalog.yaml")


def build_app(service: Service) -> gr.Blocks:
    blocks = gr.Blocks(
        title="FinSwap", fill_width=True, analytics_enabled=False, delete_cache=FILE_LIFE
    )
    with blocks:
        add_page(service, shelf := Shelf())
        add_endpoints(service)
        add_endpoints_for_many(service)
        add_ask_endpoint(service, shelf)
    blocks.queue(max_size=QUEUE_SIZE, default_concurrency_limit=None)
    return blocks


def serve(
    engine: InferenceEngine,
    gpu_function: Run,
    catalog: Path | None = None,
    host: str | None = None,
    port: int | None = None,
) -> None:
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.getLogger("engine").setLevel(logging.INFO)
    transformers.logging.disable_progress_bar()
    with exit_on_refusal():
        service = start_service(open_catalog(catalog), engine, gpu_function)
    build_app(service).launch(
        server_name=host,
        server_port=port,
        ssr_mode=False,
        max_file_size=MAX_UPLOAD,
        app_kwargs={"middleware": [Middleware(OnlyResultsAreServed)]},
        **LOOK,
    )
