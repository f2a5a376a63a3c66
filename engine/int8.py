"""int8 weights on the CPU, multiplied by oneDNN's integer kernel.

That kernel takes 8-bit activations, and rounding them so far ruins small models. So each row of
activations is rounded to 16 bits and sent as two rows, its high and its low bytes. The weights are
read once for both, which is all that decoding waits for. Without VNNI instructions the kernel's
sums saturate on whole bytes, so there each half has 7 bits.
"""

import timeit
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

Vector = NDArray[np.float32]
TOGETHER = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))  # they share an input


class Int8Matrix:
    def __init__(self, weights: Sequence[torch.Tensor], bits: int | None = None) -> None:
        """Stacks `weights`, each [outputs, inputs], with one scale for each output."""
        self._bits = bits or exact_bits()
        self._radix, self._middle = 1 << self._bits, 1 << self._bits - 1
        self._peak = (self._middle - 1) * (self._radix + 1)
        self._offset = self._middle * (self._radix + 1) + 0.5  # centres both halves, and rounds
        scales, rounded = [], []
        for part in (part for weight in weights for part in weight.split(1024)):
            scales.append(part.abs().amax(1).float().clamp_(min=1e-20) / 127)
            rounded.append((part / scales[-1][:, None]).round_().to(torch.int8))
        self._scales, whole = torch.cat(scales), torch.cat(rounded)
        self._zeros = torch.zeros(1, dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, [2, whole.shape[1]])
        self._kernel = torch.ops.onednn.qlinear_pointwise.default
        self.memory_bytes = whole.numel() + 4 * len(whole)

    def __deepcopy__(self, memo: object) -> "Int8Matrix":
        return self

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        """[rows, inputs] -> [rows, outputs]. A row's result does not depend on the other rows."""
        units = x.abs().amax(1, keepdim=True).clamp_(min=1e-20).div_(self._peak)
        words = (x / units).add_(self._offset).to(torch.int32)
        planes = torch.empty(2, *x.shape, dtype=torch.uint8)
        planes[0], planes[1] = words & self._radix - 1, words >> self._bits
        low, high = self._multiply(planes.flatten(0, 1), 1.0).chunk(2)
        return low.add_(high, alpha=self._radix).mul_(units)

    def times_vector(self, x: Vector) -> Vector:
        """The same sums for one row."""
        sizes = np.abs(x)
        unit = max(float(sizes[sizes.argmax()]), 1e-20) / self._peak
        words = (x * (1 / unit) + self._offset).astype(np.uint16)
        if self._bits == 7:
            words += words & 0xFF80  # moves the high half up into its own byte
        planes = np.ascontiguousarray(words.view(np.uint8).reshape(-1, 2).T)
        y = self._multiply(torch.from_numpy(planes), unit).numpy()
        high: Vector = y[1]
        high *= self._radix
        high += y[0]
        return high

    def widened(self, outputs: slice) -> torch.Tensor:
        rounded: torch.Tensor = self._packed.to_dense().t()[outputs]
        return (rounded * self._scales[outputs, None]).contiguous()

    def _multiply(self, x: torch.Tensor, unit: float) -> torch.Tensor:
        weights = self._packed, self._scales, self._zeros
        y: torch.Tensor = self._kernel(
            x, unit, self._middle, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return y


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
    owners = {
        name.removeprefix("base_model.model.").partition(".lora_")[0].removesuffix(".weight")
        for name in tensor_names
        if ".lora_A." not in name and ".lora_B." not in name
    }
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Embedding) and any(owner.startswith(name) for owner in owners):
            module.weight = nn.Parameter(module.weight.float(), requires_grad=False)
        elif isinstance(module, Int8Linear) and name in owners:
            real = nn.Linear(module.in_features, module.out_features, bias=False, device="meta")
            real.weight, real.bias = nn.Parameter(module.weight, requires_grad=False), module.bias
            model.set_submodule(name, real)


@cache
def exact_bits() -> int:
    """How many bits of an activation the kernel sums exactly. Off x86 it is missing: none."""
    weight = torch.ones(64, 256)
    weight[::2] = -1
    with suppress(RuntimeError, AttributeError, NotImplementedError):
        for bits in (8, 7):
            y = Int8Matrix([weight], bits)(torch.ones(2, 256))
            if torch.allclose(y, weight.sum(1).expand(2, -1), rtol=1e-3):
                return bits
    return 0


def kernel_is_exact() -> bool:
    return exact_bits() > 0


@cache
def kernel_is_faster() -> bool:
    weight, x = torch.ones(4096, 2048), torch.ones(1, 2048)
    matrix = Int8Matrix([weight])
    int8 = min(timeit.repeat(lambda: matrix.times_vector(x[0].numpy()), number=1, repeat=12))
    return int8 < min(timeit.repeat(lambda: nn.functional.linear(x, weight), number=1, repeat=12))
