"""Builds the Gradio app around a GPU function, and launches it."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import gradio as gr
import transformers
from gradio.route_utils import CustomCORSMiddleware
from gradio.routes import App, ORJSONResponse
from starlette.types import ASGIApp

from engine import Catalog, FinSwapError, InferenceEngine, read_catalog
from engine.service import Service
from engine.startup import start_service
from engine.zerogpu import Run
from finswap import v1
from finswap.access import guarded
from finswap.documents.shelf import KEEP_SECONDS, Shelf
from finswap.endpoints import add_endpoints
from finswap.endpoints_ask import add_ask_endpoint
from finswap.endpoints_many import add_endpoints_for_many
from finswap.page import LOOK, add_page
from finswap.places import catalog_file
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
    return read_catalog(catalog_file(path))


class _Site(App):
    def build_middleware_stack(self) -> ASGIApp:
        """Gradio puts its own CORS outermost, and off localhost that admits every origin."""
        own = [
            one for one in self.user_middleware if one.cls is not cast(Any, CustomCORSMiddleware)
        ]
        self.user_middleware = own
        return guarded(OnlyResultsAreServed(super().build_middleware_stack()))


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
    launch(service, host, port)


def launch(service: Service, host: str | None, port: int | None, block: bool = True) -> None:
    """ZeroGPU learns of the GPU function from `launch()`, so our routes must go through it too."""
    build_app(service).launch(
        server_name=host,
        server_port=port,
        ssr_mode=False,
        max_file_size=MAX_UPLOAD,
        prevent_thread_lock=not block,
        _app=_Site(routes=v1.routes(service), default_response_class=ORJSONResponse),
        **LOOK,
    )
