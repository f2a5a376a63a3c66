"""`LeanModel`'s pass for one token of an int8 model, with the small sums done in NumPy.

Between two matrix products the weights have swept the processor's caches, and a torch operator on
a thousand numbers then costs several times what NumPy's does. A step has some two thousand of them.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

from engine.platform.int8_kernel import Vector
from engine.worker.models.lean import LeanModel
from engine.worker.models.projection import Projection


class Int8Step:
    def __init__(self, model: LeanModel) -> None:
        self._model, self._head = model, _on_vectors(model.head)
        self._layers: list[tuple[Any, ...]] = []
        for layer in model.layers:
            norms = layer.attention_norm.numpy(), layer.mlp_norm.numpy()
            head_norm = None if layer.head_norm is None else layer.head_norm.numpy()
            projections = map(_on_vectors, (layer.qkv, layer.out, layer.gate_up, layer.down))
            self._layers.append((*norms, head_norm, *projections))

    @np.errstate(all="ignore")  # `exp` may overflow, to the right result
    def __call__(self, token: int, cache: torch.Tensor) -> torch.Tensor:
        """The logits after `token`, which goes in the last slot of `cache`."""
        model, position = self._model, cache.shape[2] - 1
        heads, kv_heads, size, eps = model.heads, model.kv_heads, model.head_size, model.eps
        embedded = model.embed(torch.tensor([token]))
        x = embedded[0].numpy()
        rotation = model.rotation(embedded, torch.tensor([position]))[0].numpy()
        slot = cache[:, :, position].numpy()
        seen = cache.flatten(0, 1).transpose(1, 2)[:, None].unbind()

        def normed(weight: Vector) -> Vector:
            scaled: Vector = x * weight
            scaled *= 1 / math.sqrt(x.dot(x) / len(x) + eps)
            return scaled

        for n, layer in enumerate(self._layers):
            attention_norm, mlp_norm, head_norm, qkv, out, gate_up, down = layer
            projected = qkv(normed(attention_norm)).reshape(-1, size)
            qk = projected[:-kv_heads]
            if head_norm is not None:
                qk = qk * head_norm / np.sqrt((qk * qk).mean(1, keepdims=True) + eps)
            qk = qk.dot(rotation)
            slot[n, 0], slot[n, 1] = qk[heads:], projected[-kv_heads:]
            q = torch.from_numpy(qk[:heads].reshape(1, kv_heads, -1, size))
            x += out(scaled_dot_product_attention(q, seen[2 * n], seen[2 * n + 1]).numpy().ravel())
            gate, up = gate_up(normed(mlp_norm)).reshape(2, -1)
            x += down(gate * up / (1 + np.exp(-gate)))
        return torch.from_numpy(self._head(normed(model.final_norm.numpy())))[None]


def _on_vectors(projection: Projection) -> Callable[[Vector], Vector]:
    assert projection.matrix
    multiply = projection.matrix.times_vector
    bias, down = (None if t is None else t.numpy() for t in (projection.bias, projection.down))
    ups = [(ranks, outputs, up.numpy()) for ranks, outputs, up in projection.ups]

    def project(x: Vector) -> Vector:
        y = multiply(x)
        if bias is not None:
            y += bias
        if down is not None:
            low = down.dot(x)
            for ranks, outputs, up in ups:
                y[outputs] += low[ranks].dot(up)
        return y

    return project
