"""The compare tab: one prompt, and the replies side by side."""

from collections.abc import Iterator
from contextlib import closing
from html import escape
from typing import Any

import gradio as gr

from engine.core.request import Reply, Shift
from engine.service import Service
from engine.service.compare import compare, default_pair
from finswap.pacing import paced
from finswap.web.events import QUIET, STREAMING, as_options, refusals
from finswap.web.page.conversation import Turn
from finswap.web.page.picker import titles
from finswap.web.page.settings import add_settings
from finswap.web.page.transcript import reply_html

NOTICEABLE = 0.1  # a change in a token's probability
LEGEND = """<b>Where the adapter mattered</b><p>Green tokens are likelier with it, red ones without.
Point at one for both chances.</p>"""


def add_compare_tab(service: Service, tab: gr.Tab) -> None:
    entries = service.catalog.entries
    label, choices = "Two to four models", titles(service)
    models = gr.Dropdown(choices, multiselect=True, max_choices=4, label=label, elem_id="rivals")
    box = gr.Textbox(
        label="Prompt", submit_btn="Compare", stop_btn="Stop", elem_id="compare-prompt"
    )
    columns = gr.HTML(elem_id="columns")
    settings = add_settings(service.catalog.presets)

    def suggest(chosen: list[str], text: str) -> tuple[list[str], str]:
        chosen = chosen or default_pair(service)
        examples = entries[chosen[0]].examples if chosen else ()
        return chosen, text or next(iter(examples), "")

    def run(text: str, chosen: list[str], *values: Any) -> Iterator[str]:
        options = as_options(*values)
        if any(entries[model].prompt.single_turn for model in chosen or ()):
            options["system"] = None  # as in the chat, a task adapter keeps its own
        with refusals(), closing(paced(compare(service, text, chosen or [], options))) as steps:
            for replies in steps:
                yield "".join(_column(entries[str(r.model)].title, r) for r in replies)

    tab.select(suggest, [models, box], [models, box], **QUIET)
    running = box.submit(run, [box, models, *settings], columns, **STREAMING)
    box.stop(None, cancels=running, api_visibility="private")


def _column(title: str, reply: Reply) -> str:
    turn = Turn(role="assistant", text=reply.text, title=title, receipt=reply.to_dict())
    shading = "".join(map(_shaded, reply.shifts or ()))
    if shading:
        shading = f'<div class="shifts">{LEGEND}<div class="plain">{shading}</div></div>'
    return f'<section class="column">{reply_html(turn, not reply.finish_reason)}{shading}</section>'


def _shaded(shift: Shift) -> str:
    moved = shift.adapter - shift.base
    colour = f"rgb({'22 163 74' if moved > 0 else '220 38 38'} / {0.6 * abs(moved):.2f})"
    style = f' style="background:{colour}"' if abs(moved) >= NOTICEABLE else ""
    chances = f"{shift.adapter:.0%} with the adapter, {shift.base:.0%} without"
    return f'<span title="{chances}"{style}>{escape(shift.text)}</span>'
