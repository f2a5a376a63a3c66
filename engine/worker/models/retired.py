"""Released names of the int8 path that only `engine.moved` still leads to."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engine.platform.int8_format import round_weights
from engine.platform.machine import has_integer_vectors
from engine.worker.models.int8 import Matrix, Products
from engine.worker.models.lean import LeanModel

Vector = NDArray[np.float32]
TOGETHER = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))
kernel_is_faster = has_integer_vectors


def exact_bits() -> int:
    return 8  # on any processor, because of how `round_weights` scales


def kernel_is_exact() -> bool:
    return exact_bits() > 0


class Int8Matrix(Matrix):
    def __init__(self, weights: Sequence[Tensor], bits: int | None = None) -> None:
        rounded = round_weights(torch.cat(list(weights)))
        super().__init__(Products([rounded]), rounded)


class Int8Step:
    def __init__(self, model: LeanModel) -> None:
        self._model = model

    def __call__(self, token: int, cache: Tensor) -> Tensor:
        slot = torch.tensor([cache.shape[2] - 1])
        return self._model(torch.tensor([token]), slot, slot, cache, None)
