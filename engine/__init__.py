"""Runs models: catalog, prompts, weights, adapters and decoding. Never imports gradio."""

from engine import libraries as libraries  # first: it acts before transformers and PEFT load
from engine.catalog import Catalog, read_catalog
from engine.errors import FinSwapError
from engine.inference import InferenceEngine
from engine.request import Event, Reply, Request

__all__ = [
    "Catalog",
    "Event",
    "FinSwapError",
    "InferenceEngine",
    "Reply",
    "Request",
    "read_catalog",
]
