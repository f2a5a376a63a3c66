"""What the page's event listeners have in common."""

from typing import Any

import gradio as gr

from finswap.streaming import GENERATING

# Quick page chores: out of the API, with no spinner, and not behind the replies in the queue.
QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", "queue": False}
STREAMING: dict[str, Any] = QUIET | GENERATING | {"queue": True}


def on_load() -> Any:
    """The trigger for the loading of the page that is being built."""
    blocks = gr.context.Context.root_block
    assert blocks is not None
    return blocks.load
