"""What the Gradio events of the page and of the API have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from engine.core.errors import FinSwapError

Json = dict[str, Any]
# The page and the API share one pool, smaller than Gradio's 40 threads so that `/status` gets one.
GENERATING: dict[str, Any] = {"concurrency_id": "generating", "concurrency_limit": 24}
# Quick page chores: out of the API, with no spinner, and not behind the replies in the queue.
QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", "queue": False}
STREAMING: dict[str, Any] = QUIET | GENERATING | {"queue": True}


@contextmanager
def refusals() -> Iterator[None]:
    """Only the text of a `gr.Error` reaches a caller."""
    try:
        yield
    except FinSwapError as error:
        raise gr.Error(str(error), print_exception=False) from None


def as_options(
    system: object, temperature: object, top_p: object, max_new_tokens: object, seed: object
) -> dict[str, object]:
    """Empty boxes mean the default. Whatever else is wrong is left for the engine to refuse."""
    if isinstance(seed, str):
        seed = int(seed) if seed.strip().isdecimal() and len(seed) < 30 else seed.strip() or None
    if isinstance(system, str) and not system.strip():
        system = None
    sampling = {"temperature": temperature, "top_p": top_p, "seed": seed}
    return {"system": system, "max_new_tokens": max_new_tokens, **sampling}
