"""This fails when `spaces` or Gradio renames something private that FinSwap leans on."""

import contextvars
import importlib

import gradio as gr
from gradio.context import LocalContext
from gradio.queueing import Event

from engine.platform.spaces_internals import queue_exit


def test_leaving_the_queue_ends_the_event_that_spaces_watches():
    watcher = importlib.import_module("spaces.zero.gradio")  # as `spaces` itself does on ZeroGPU
    with gr.Blocks() as blocks:
        gr.Button().click(lambda: None)
    event = Event("session", blocks.fns[0], None, None)
    blocks._queue.active_jobs = [[event]]
    context = contextvars.copy_context()
    context.run(LocalContext.blocks.set, blocks)
    context.run(LocalContext.event_id.set, event._id)
    leave = context.run(queue_exit)
    assert context.run(watcher.get_event).alive
    leave()
    assert not event.alive
