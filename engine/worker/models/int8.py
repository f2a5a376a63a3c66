"""Swaps a model's linear layers for int8 ones."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from engine.core.staged import PREFIX
from engine.platform.int8_kernel import Int8Matrix

TOGETHER = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))  # they share an input
_PLAIN_LORA = re.compile(r"\.lora_[AB]\.")


class Int8Linear(nn.Linear):
    """Some outputs of an `Int8Matrix`, as a layer that transformers and PEFT accept."""

    def __init__(self, layer: nn.Linear, matrix: Int8Matrix, start: int) -> None:
        nn.Module.__init__(self)
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self.matrix, self.outputs = matrix, slice(start, start + layer.out_features)
        self.bias = layer.bias

    @property
    def weight(self) -> torch.Tensor:  # type: ignore[override]
        return self.matrix.widened(self.outputs)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        y = self.matrix(input.flatten(0, -2))[:, self.outputs]
        return (y if self.bias is None else y + self.bias).reshape(*input.shape[:-1], -1)


def quantize(model: Any) -> None:
    """Linear layers become int8 and the rest fp32, but for the embeddings, which stay as stored."""
    for parent in list(model.modules()):
        names = [name for name, child in parent.named_children() if type(child) is nn.Linear]
        groups: list[tuple[str, ...]] = [group for group in TOGETHER if set(group) <= set(names)]
        groups += [(name,) for name in names if not any(name in group for group in groups)]
        for group in groups:
            layers, start = [getattr(parent, name) for name in group], 0
            matrix = Int8Matrix([layer.weight for layer in layers])
            for name, layer in zip(group, layers, strict=True):
                setattr(parent, name, Int8Linear(layer, matrix, start))
                start += layer.out_features
    embeddings = model.get_input_embeddings()
    embeddings.register_forward_hook(lambda module, inputs, output: output.float())
    for weight in model.parameters():
        narrow = weight is embeddings.weight and type(embeddings) is nn.Embedding
        # Copied, so that nothing keeps the checkpoint mapped into memory.
        weight.data = weight.data.to(weight.dtype if narrow else torch.float32, copy=True)
    model.config.dtype = torch.float32


def widen(model: Any, tensor_names: Sequence[str]) -> None:
    """Give real weights to the layers that an adapter reads (DoRA) or replaces whole."""
    whole = [name.removeprefix(PREFIX) for name in tensor_names if not _PLAIN_LORA.search(name)]
    owners = {name.partition(".lora_")[0].removesuffix(".weight") for name in whole}
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Embedding) and any(owner.startswith(name) for owner in owners):
            module.weight = nn.Parameter(module.weight.float(), requires_grad=False)
        elif isinstance(module, Int8Linear) and name in owners:
            real = nn.Linear(module.in_features, module.out_features, bias=False, device="meta")
            real.weight, real.bias = nn.Parameter(module.weight, requires_grad=False), module.bias
            model.set_submodule(name, real)
