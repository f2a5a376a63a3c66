"""oneDNN's integer kernel for int8 weights, and whether it is exact and fast on this CPU.

That kernel takes 8-bit activations, and rounding them so far ruins small models. So each row of
activations is rounded to 16 bits and sent as two rows, its high and its low bytes. The weights are
read once for both, which is all that decoding waits for. Without VNNI instructions the kernel's
sums saturate on whole bytes, so there each half has 7 bits.
"""

import timeit
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

Vector = NDArray[np.float32]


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
