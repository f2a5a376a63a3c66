"""What int8 means here: how a linear layer's weights are rounded, and how they are stored.

A CPU's integer product is fast when a whole row of inputs shares one scale. A language model's
inputs have a few huge values, which would leave no bits for the rest. Two things prevent that:

- The few *loud* inputs, which are large on any text, are kept out and multiplied in fp32.
- The others are *mixed* in small blocks by a Hadamard matrix, which spreads any spike over its
  block. The weights are mixed in the same way, so the product is unchanged.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

VERSION = 1  # part of a staged copy's name
FILE = "int8.safetensors"
WITHOUT_INT8 = "FINSWAP_PRECISION=fp32 needs no int8 copy."  # ends a failure's message
LOUD_INPUTS = 8
BLOCK = 32
PEAK = 127
ROWS_AT_ONCE = 1024  # bounds the memory that rounding takes


@dataclass(frozen=True, eq=False)
class Rounded:
    """The weights of one linear layer."""

    weights: Tensor  # int8, mixed: [inputs, outputs]
    scales: Tensor  # [outputs]
    loud: Tensor  # which inputs
    loud_weights: Tensor  # [loud inputs, outputs]

    @property
    def memory_bytes(self) -> int:
        return self.weights.nbytes + self.scales.nbytes + self.loud_weights.nbytes

    def widened(self) -> Tensor:
        """As `nn.Linear` holds them: [outputs, inputs]."""
        weight = mixed((self.weights * self.scales).t())  # which unmixes
        weight[:, self.loud] = self.loud_weights.t()
        return weight


def hadamard(inputs: int) -> Tensor:
    """The mixing matrix for a layer with this many inputs. It is its own inverse."""
    matrix = torch.ones(1, 1)
    while len(matrix) < math.gcd(inputs, BLOCK):
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / math.sqrt(len(matrix))


def mixed(rows: Tensor) -> Tensor:
    matrix = hadamard(rows.shape[1])
    return (rows.reshape(-1, len(matrix)) @ matrix).view(rows.shape)


def round_weights(weight: Tensor, loudness: Tensor | None = None) -> Rounded:
    """`weight` is [outputs, inputs]. `loudness` has a number for each input."""
    loudness = torch.zeros(weight.shape[1]) if loudness is None else loudness
    loud = loudness.argsort(descending=True, stable=True)[:LOUD_INPUTS].clone()
    rounded, scales = [], []
    for part in weight.detach().split(ROWS_AT_ONCE):
        rows = mixed(part.float().index_fill(1, loud, 0))
        # AVX2 adds the products of two neighbours in 16 bits. With inputs of up to 255, that is
        # exact so long as the two weights sum to 128 at most, and rounding can add 1.
        pairs = rows[:, :-1:2] + rows[:, 1::2]
        peaks = torch.cat([rows, pairs], 1).abs().amax(1)
        scales.append(peaks.clamp(min=1e-20) / PEAK)
        rounded.append((rows / scales[-1][:, None]).round().to(torch.int8).t())
    loud_weights = weight.detach()[:, loud].float()
    parts = torch.cat(rounded, 1), torch.cat(scales), loud, loud_weights.t()
    return Rounded(*(part.contiguous() for part in parts))


def side_by_side(matrices: Sequence[Rounded]) -> Rounded:
    """One matrix for layers that share an input, and so have the same loud inputs."""
    if len(matrices) == 1:
        return matrices[0]
    assert all(matrix.loud.equal(matrices[0].loud) for matrix in matrices)
    return Rounded(
        torch.cat([matrix.weights for matrix in matrices], 1),
        torch.cat([matrix.scales for matrix in matrices]),
        matrices[0].loud,
        torch.cat([matrix.loud_weights for matrix in matrices], 1),
    )


def linear_layers(model: Any) -> dict[str, nn.Linear]:
    return {name: module for name, module in model.named_modules() if type(module) is nn.Linear}


def save(matrices: Mapping[str, Rounded], folder: Path) -> None:
    tensors = {
        f"{name}:{part}": tensor
        for name, matrix in matrices.items()
        for part, tensor in vars(matrix).items()
    }
    save_file(tensors, folder / FILE)


def load(folder: Path) -> dict[str, Rounded]:
    """The file is mapped, so a matrix takes no memory until it is read."""
    tensors = load_file(folder / FILE)
    names = dict.fromkeys(key.partition(":")[0] for key in tensors)
    return {
        name: Rounded(*(tensors[f"{name}:{part.name}"] for part in fields(Rounded)))
        for name in names
    }
