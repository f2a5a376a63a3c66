"""The folded settings of the chat and compare tabs."""

from typing import Any

import gradio as gr

from engine.core.inputs import Options

OWN_PROMPT = "Model's own"
DEFAULTS = Options()


def add_settings(presets: dict[str, str]) -> list[Any]:
    """The components, in the order that `as_options` takes their values."""
    with gr.Accordion("Settings", open=False):
        styles = [OWN_PROMPT, *presets]
        preset = gr.Radio(styles, value=OWN_PROMPT, label="Style", visible=bool(presets))
        info = "Empty means the model's own. Task adapters always keep theirs."
        system = gr.Textbox(label="System prompt", info=info, lines=2)
        temperature = gr.Slider(0, 2, DEFAULTS.temperature, step=0.05, label="Temperature")
        top_p = gr.Slider(0.05, 1, DEFAULTS.top_p, step=0.05, label="Top-p")
        length = gr.Slider(1, 2048, DEFAULTS.max_new_tokens, step=1, label="Reply length (tokens)")
        seed = gr.Textbox(label="Seed", placeholder="Random", max_lines=1)
    preset.input(lambda name: presets.get(name, ""), preset, system, api_visibility="private")
    return [system, temperature, top_p, length, seed]
