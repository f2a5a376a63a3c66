"""A forward pass for the Llama and Qwen families with plain LoRA, in as few operators as will do.

At one token a step, time goes to Python and dispatch as much as to arithmetic. This pass reads the
transformers model's own weights, whatever their precision, without its modules or PEFT's wrappers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, rms_norm, scaled_dot_product_attention, silu

from engine.worker.models.int8 import TOGETHER
from engine.worker.models.projection import Pair, Projection

FAMILIES = ("llama", "qwen2", "qwen3")
GROUPS = (
    [f"self_attn.{name}" for name in TOGETHER[0]],
    ["self_attn.o_proj"],
    [f"mlp.{name}" for name in TOGETHER[1]],
    ["mlp.down_proj"],
)
Lora = dict[str, Pair]  # by module


def has_fixed_positions(config: Any) -> bool:
    """False where a token's rotation depends on the sequence's length, so no cache keeps."""
    rope = getattr(config, "rope_parameters", None) or {}
    return rope.get("rope_type") not in ("dynamic", "longrope")


def supports(config: Any, adapted_modules: Sequence[str] = ()) -> bool:
    projections = tuple(name for group in GROUPS for name in group)
    return (
        config.model_type in FAMILIES
        and config.hidden_act == "silu"
        and has_fixed_positions(config)
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
        and all(name.endswith(projections) for name in adapted_modules)
    )


@dataclass(frozen=True, slots=True)
class Layer:
    attention_norm: Tensor
    mlp_norm: Tensor
    head_norm: Tensor | None  # Qwen3: [query heads + key heads, head size]
    qkv: Projection
    out: Projection
    gate_up: Projection
    down: Projection


class LeanModel:
    def __init__(self, model: Any, lora: Lora, dtype: torch.dtype) -> None:
        config, self._body, self.dtype = model.config, model.model, dtype
        self.heads, self.kv_heads = config.num_attention_heads, config.num_key_value_heads
        self.head_size, self.eps = self._body.layers[0].self_attn.head_dim, config.rms_norm_eps
        self.final_norm: Tensor = self._body.norm.weight
        self.own_weights = nn.ParameterList()  # so that they can be counted and moved
        self.layers = [self._layer(n, layer, lora) for n, layer in enumerate(self._body.layers)]
        self.head = Projection([model.lm_head], [None], self._own)

    @property
    def device(self) -> torch.device:
        return self.final_norm.device

    def new_cache(self, tokens: int) -> Tensor:
        """[layers, keys or values, tokens, key heads, head size], not yet filled."""
        shape = len(self.layers), 2, tokens, self.kv_heads, self.head_size
        return torch.empty(shape, dtype=self.dtype, device=self.device)

    def __call__(
        self,
        tokens: Tensor,
        positions: Tensor,
        slots: Tensor,
        cache: Tensor,
        visible: Tensor | None,
        keep: Tensor | None = None,
    ) -> Tensor:
        """Write `tokens` to `slots` of `cache`, and return the logits of the rows in `keep`.

        `visible` is [tokens, slots]: what each may attend to. None means all, for both.
        """
        rows, size, eps = len(tokens), self.head_size, self.eps
        heads, kv_heads = self.heads, self.kv_heads
        x = self.embed(tokens)
        width, rotation, mask = x.shape[1:], self.rotation(x, positions), None
        if visible is not None:
            mask = x.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
            mask = mask[:, None].expand(-1, heads // kv_heads, -1).flatten(0, 1)
        stores = cache.flatten(0, 1).unbind()
        seen = cache.flatten(0, 1).transpose(1, 2)[:, None].unbind()
        for n, layer in enumerate(self.layers):
            qkv = layer.qkv(rms_norm(x, width, layer.attention_norm, eps)).view(rows, -1, size)
            qk, v = qkv.split_with_sizes((heads + kv_heads, kv_heads), 1)
            if layer.head_norm is not None:
                qk = rms_norm(qk, (size,), None, eps) * layer.head_norm
            q, k = torch.bmm(qk, rotation).split_with_sizes((heads, kv_heads), 1)
            stores[2 * n].index_copy_(0, slots, k)
            stores[2 * n + 1].index_copy_(0, slots, v)
            # The query heads that share a key head act as more rows, so keys are never repeated.
            q = q.view(rows, kv_heads, -1, size).transpose(0, 1).reshape(1, kv_heads, -1, size)
            mixed = scaled_dot_product_attention(q, seen[2 * n], seen[2 * n + 1], mask)
            mixed = mixed[0].unflatten(1, (rows, -1)).transpose(0, 1)
            x.add_(layer.out(mixed.reshape(rows, -1)))
            gate, up = layer.gate_up(rms_norm(x, width, layer.mlp_norm, eps)).chunk(2, 1)
            x.add_(layer.down(silu(gate).mul_(up)))
        x = x if keep is None else x[keep]
        return self.head(rms_norm(x, width, self.final_norm, eps))

    def embed(self, tokens: Tensor) -> Tensor:
        return embedding(tokens, self._body.embed_tokens.weight).to(self.dtype)

    def rotation(self, x: Tensor, positions: Tensor) -> Tensor:
        """RoPE as one matrix for each row: [rows, head size, head size]."""
        cos, sin = self._body.rotary_emb(x, positions[None])
        half = self.head_size // 2
        sin = torch.cat([-sin[0, :, :half], sin[0, :, half:]], 1)
        return torch.diag_embed(cos[0]) + torch.diag_embed(sin).roll(half, 1)

    def _layer(self, number: int, layer: Any, lora: Lora) -> Layer:
        head_norm, attention = None, layer.self_attn
        if hasattr(attention, "q_norm"):
            weights = [attention.q_norm.weight] * self.heads
            head_norm = self._own(torch.stack(weights + [attention.k_norm.weight] * self.kv_heads))
        projections = []
        for group in GROUPS:
            pairs = [lora.get(f"model.layers.{number}.{name}") for name in group]
            projections.append(Projection([*map(layer.get_submodule, group)], pairs, self._own))
        norms = layer.input_layernorm.weight, layer.post_attention_layernorm.weight
        return Layer(*norms, head_norm, *projections)

    def _own(self, tensor: Tensor) -> Tensor:
        weight = nn.Parameter(tensor.to(self.device, self.dtype), requires_grad=False)
        self.own_weights.append(weight)
        return weight
