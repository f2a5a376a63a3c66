"""The page, with a module for each tab.

May import `workbooks`, `documents`, `tables` and `engine`.
"""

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
    with gr.Tabs() as tabs:
        with gr.Tab("Chat", id="chat"):
            picker = ChatTab(service, blocks).picker
        with gr.Tab("Documents") as tab:
            add_documents_tab(service, shelf, tab, picker.on_states, blocks)
        with gr.Tab("Compare") as tab:
            add_compare_tab(service, tab, picker.on_states)
        with gr.Tab("Batch") as tab:
            add_batch_tab(service, tab, picker.on_states, blocks.load)
        with gr.Tab("Models") as tab:
            on_open = add_models_tab(service, tab, picker.on_states)
    show_chat = "() => { scrollTo(0, 0); return { __type__: 'update', selected: 'chat' }; }"
    picker.choose_on(on_open).then(None, None, tabs, js=show_chat)
    gr.HTML("<p>Models make mistakes. This is not financial advice.</p>", elem_id="disclaimer")
