"""Rounds a base's linear layers to int8. It runs in the staging child."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from engine.platform import int8_format

# The loud inputs are much the same on any text. This one has prose, figures and line breaks.
SAMPLE = """Question: How did the harbour company do last year?

Its ferries carried 1,284,000 people, 7% more than in 2021, and sales rose to $93.5 million.
Fuel was dearer, so profit fell. "We shall sell two old boats," the report says (page 14).

| Item | 2022 | 2021 |
| Wages | 31.6 | 29.8 |

Answer: It grew, but it earned less. Would you like me to explain why, or to write a summary?
"""


@torch.inference_mode()
def write(model: Any, sample: list[int], folder: Path) -> None:
    """`sample` is the tokens of `SAMPLE`. Progress is printed in the form that tqdm gives it."""
    layers = int8_format.linear_layers(model)
    loudness, matrices = _loudness(model, sample), {}
    for name, layer in layers.items():
        matrices[name] = int8_format.round_weights(layer.weight, loudness.get(layer))
        print(f"{50 + 50 * len(matrices) // len(layers)}%|", flush=True)
    int8_format.save(matrices, folder)


def _loudness(model: Any, tokens: list[int]) -> dict[nn.Module, Tensor]:
    """For each linear layer that `tokens` pass through, the sum of each input's squares.

    Layers are widened to fp32 one at a time, so that a large base fits in memory.
    """
    layers = int8_format.linear_layers(model).values()
    loudness: dict[nn.Module, Any] = defaultdict(float)

    def forward(layer: nn.Linear, x: Tensor) -> Tensor:
        loudness[layer] += x.float().square().reshape(-1, layer.in_features).sum(0)
        print(f"{50 * len(loudness) // len(layers)}%|", flush=True)
        bias = None if layer.bias is None else layer.bias.float()
        return nn.functional.linear(x.float(), layer.weight.float(), bias).to(x.dtype)

    for layer in layers:
        layer.forward = partial(forward, layer)  # type: ignore[method-assign]
    limit = getattr(model.config, "max_position_embeddings", None)
    model(torch.tensor([tokens[:limit]]), use_cache=False)
    return loudness
