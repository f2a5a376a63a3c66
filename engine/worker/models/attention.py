"""The lean pass's attention, in the form that torch's fastest kernel for each case accepts."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

# Queries are [rows, heads, size], keys and values [1, key heads, slots, size], and the result is
# [rows, heads * size].
Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
FLASH_HEAD_SIZE = 256


def without_cudnn() -> AbstractContextManager[object]:
    """cuDNN's attention makes a new plan for each length, and every step has a new length."""
    return sdpa_kernel(BACKENDS)


def attention_for(
    cache: Tensor, rows: int, visible: Tensor | None, causal: bool, group: int
) -> Attend:
    """For one pass over a lean model's `cache`. `group` query heads share each key head."""
    if visible is not None:
        mask = cache.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
        return partial(_folded, mask=mask[:, None].expand(-1, group, -1).flatten(0, 1))
    if rows == 1 or not causal:
        return _folded
    # `is_causal` starts the rows at the first slot, so it serves only where nothing is cached.
    slots = cache.shape[2]
    after_cache = causal_lower_right(rows, slots) if rows < slots else None
    return partial(_causal, after_cache=after_cache, repeats=1 if has_flash(cache) else group)


def has_flash(cache: Tensor) -> bool:
    """Flash attention is the one fused kernel that lets heads share keys."""
    return cache.device.type != "cuda" or (
        torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(cache.device)[0] >= 8
        and cache.dtype != torch.float32
        and cache.shape[-1] <= FLASH_HEAD_SIZE
    )


def _causal(
    q: Tensor, keys: Tensor, values: Tensor, after_cache: Tensor | None, repeats: int
) -> Tensor:
    """`after_cache` only describes a mask. A real one would rule flash attention out."""
    if repeats > 1:
        keys, values = keys.repeat_interleave(repeats, 1), values.repeat_interleave(repeats, 1)
    mixed = scaled_dot_product_attention(
        q.transpose(0, 1)[None],
        keys,
        values,
        attn_mask=after_cache,
        is_causal=after_cache is None,
        enable_gqa=keys.shape[1] < q.shape[1],
    )
    return mixed[0].transpose(0, 1).reshape(len(q), -1)


def _folded(q: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
    """The query heads that share a key head act as more rows, so every kernel can take them."""
    rows, kv_heads, size = len(q), keys.shape[1], q.shape[2]
    q = q.view(rows, kv_heads, -1, size).transpose(0, 1).reshape(1, kv_heads, -1, size)
    mixed = scaled_dot_product_attention(q, keys, values, mask)
    return mixed.reshape(kv_heads, rows, -1).transpose(0, 1).reshape(rows, -1)
