"""Makes text boxes and sliders keep their values across a reload, with `static/kept.js`."""

import json
from collections.abc import Sequence
from typing import Any

import gradio as gr


def keep(blocks: gr.Blocks, tab: str, fields: Sequence[Any]) -> None:
    """A field is stored under its `elem_id`, which is made from its label if it has none."""
    for field in fields:
        field.elem_id = field.elem_id or f"{tab}-{field.label.split()[0].lower()}"
        field.elem_classes = [*(field.elem_classes or ()), "kept"]
        field.change(None, field, js=f"(value) => keptValues.changed('{field.elem_id}', value)")
    ids = json.dumps([field.elem_id for field in fields])
    blocks.load(None, None, list(fields), js=f"() => keptValues.restore({ids})")
