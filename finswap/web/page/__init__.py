"""The page, with a module for each tab. May import `documents`, `tables` and `engine`."""

from pathlib import Path
from typing import Any

import gradio as gr

from engine.service import Service
from finswap.documents.shelf import Shelf
from finswap.web.page.batch import add_batch_tab
from finswap.web.page.chat import ChatTab
from finswap.web.page.compare import add_compare_tab
from finswap.web.page.documents import add_documents_tab
from finswap.web.page.models import add_models_tab


def _static(pattern: str) -> str:
    """The matching files as one text. What all tabs share, `page.*`, comes first."""
    files = (Path(__file__).parent / "static").glob(pattern)
    in_order = sorted(files, key=lambda file: (file.stem != "page", file.name))
    return "\n".join(file.read_text(encoding="utf-8") for file in in_order)


LOOK: dict[str, Any] = {
    # Fonts that are already on the visitor's device, so that the page calls no other host.
    "theme": gr.themes.Base(
        primary_hue="teal",
        neutral_hue="slate",
        radius_size="lg",
        font=["system-ui", "Segoe UI", "Roboto", "sans-serif"],
        font_mono=["ui-monospace", "Consolas", "monospace"],
    ),
    "css": _static("*.css"),
    "head": f"<script>{_static('*.js')}</script>",
    "footer_links": ["api"],
    "run_history": False,
}


def add_page(service: Service, shelf: Shelf, blocks: gr.Blocks) -> None:
    masthead = "<h1>Fin<span>Swap</span></h1><p>Finance models, with a receipt on every reply.</p>"
    gr.HTML(masthead, elem_id="masthead")
    with gr.Tabs():
        with gr.Tab("Chat"):
            ChatTab(service, blocks)
        with gr.Tab("Documents") as tab:
            add_documents_tab(service, shelf, tab)
        tabs = {"Compare": add_compare_tab, "Batch": add_batch_tab, "Models": add_models_tab}
        for name, add in tabs.items():
            with gr.Tab(name) as tab:
                add(service, tab)
    gr.HTML("<p>Models make mistakes. This is not financial advice.</p>", elem_id="disclaimer")
