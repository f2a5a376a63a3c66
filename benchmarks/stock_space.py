"""The stock ZeroGPU app, which loads its model inside the GPU call. Takes BASE and ADAPTER."""

import spaces

# isort: split
import sys

import gradio as gr
import torch

from benchmarks.models import Stock


@spaces.GPU
def answer(nf4: bool) -> int:
    dtype = torch.bfloat16 if nf4 else torch.float32
    return Stock(*sys.argv[1:], dtype=dtype, nf4=nf4).ask("Hi", 1).shape[1]


with gr.Blocks() as app:
    gr.api(answer, api_name="answer")
app.launch()
