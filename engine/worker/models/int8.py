"""Swaps a model's linear layers for int8 ones that transformers and PEFT accept."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine import moved
from engine.core.staged import PREFIX
from engine.platform import int8_format
from engine.platform.int8_format import Rounded
from engine.platform.onnx_graph import INT64, Graph, Value
from engine.worker.models.int8_product import whole_product

_PLAIN_LORA = re.compile(r"\.lora_[AB]\.")


class Products:
    """Multiplies by any one of a model's matrices.

    They share a session, because each session has threads of its own. That holds a copy of its
    matrices, so it takes in only those that are needed. A base that runs as a graph may need none.
    """

    def __init__(self, matrices: Sequence[Rounded]) -> None:
        self._matrices = matrices
        self._numbers: dict[Rounded, int] = {}  # those in the session
        self._session: Any = None

    @property
    def memory_bytes(self) -> int:
        return sum(matrix.memory_bytes for matrix in self._numbers)

    def open(self, needed: Sequence[Rounded]) -> None:
        if missing := [matrix for matrix in needed if matrix not in self._numbers]:
            graph, matrices = Graph(), [*self._numbers, *missing]
            graph.input("x")
            graph.input("number", INT64)
            self._session = graph.open([_one_of(graph, matrices, range(len(matrices)))])
            self._numbers = {matrix: number for number, matrix in enumerate(matrices)}

    def multiply(self, x: Tensor, matrix: Rounded) -> Tensor:
        if matrix not in self._numbers:
            self.open(self._matrices)
        rows, number = x.detach().float().contiguous().numpy(), np.array(self._numbers[matrix])
        return torch.from_numpy(self._session.run(None, {"x": rows, "number": number})[0])


def _one_of(graph: Graph, matrices: Sequence[Rounded], numbers: range) -> Value:
    """The product of the input `x` with the matrix that the input `number` names, by halving."""
    if len(numbers) == 1:
        return whole_product(graph, "x", matrices[numbers[0]])
    middle, low, high = len(numbers) // 2, graph.branch(), graph.branch()
    return graph.op(
        "If",
        graph.op("Less", "number", graph.constant(numbers[middle])),
        then_branch=low.ending_in(_one_of(low, matrices, numbers[:middle])),
        else_branch=high.ending_in(_one_of(high, matrices, numbers[middle:])),
    )


class Matrix:
    """One of the matrices of `products`. Every copy of a model shares it."""

    def __init__(self, products: Products, rounded: Rounded) -> None:
        self._products, self.rounded, self.memory_bytes = products, rounded, rounded.memory_bytes

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __call__(self, x: Tensor) -> Tensor:
        return self._products.multiply(x, self.rounded)

    def times_vector(self, x: NDArray[np.float32]) -> NDArray[np.float32]:
        return self(torch.from_numpy(x)[None])[0].numpy()

    def widened(self, outputs: slice) -> Tensor:
        return self.rounded.widened()[outputs]


class Int8Linear(nn.Linear):
    """The outputs of `matrix`, from `start` on, as a layer."""

    def __init__(self, layer: nn.Linear, matrix: Matrix, start: int = 0) -> None:
        nn.Module.__init__(self)
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self.matrix, self.outputs = matrix, slice(start, start + layer.out_features)
        self.bias = layer.bias

    @property
    def weight(self) -> Tensor:  # type: ignore[override]
        return self.matrix.widened(self.outputs)

    def forward(self, input: Tensor) -> Tensor:
        y = self.matrix(input.reshape(-1, self.in_features))[:, self.outputs]
        y = y if self.bias is None else y + self.bias
        return y.reshape(*input.shape[:-1], self.out_features)


def quantize(model: Any, folder: Path | None = None) -> Products:
    """Linear layers become int8 and the rest fp32, but for the embeddings, which stay as stored.

    `folder` has the staged matrices. Without it they are rounded here, which loses more.
    """
    layers = int8_format.linear_layers(model)
    matrices: Mapping[str, Rounded] = (
        int8_format.load(folder)
        if folder
        else {name: int8_format.round_weights(layer.weight) for name, layer in layers.items()}
    )
    products = Products(list(matrices.values()))
    for name, layer in layers.items():
        model.set_submodule(name, Int8Linear(layer, Matrix(products, matrices[name])))
    embeddings = model.get_input_embeddings()
    embeddings.register_forward_hook(lambda module, inputs, output: output.float())
    for weight in model.parameters():
        narrow = weight is embeddings.weight and type(embeddings) is nn.Embedding
        # Copied, so that nothing keeps the checkpoint mapped into memory.
        weight.data = weight.data.to(weight.dtype if narrow else torch.float32, copy=True)
    model.config.dtype = torch.float32
    return products


def matrices_of(model: nn.Module) -> list[Rounded]:
    return [module.matrix.rounded for module in model.modules() if isinstance(module, Int8Linear)]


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


def __getattr__(name: str) -> Any:
    return moved.find_in(["engine.worker.models.retired"], name)
