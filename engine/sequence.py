"""Feeds tokens to a transformers model and keeps its cache."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

Path = tuple[int, ...]


class TokenSequence:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._cache = DynamicCache(config=model.config)
        self.tokens: list[int] = []

    @torch.inference_mode()
    def feed(self, tokens: Sequence[int]) -> torch.Tensor:
        """Append `tokens`, and return the logits after the last: [vocabulary]."""
        logits = self._forward(tokens, self._cache, logits_to_keep=1)
        self.tokens += tokens
        return logits[-1]

    @torch.inference_mode()
    def branch(self, paths: Sequence[Path]) -> torch.Tensor:
        """The logits after each continuation: [paths, vocabulary]. Every prefix is a path too."""
        plain = all(type(layer) is DynamicLayer for layer in self._cache.layers)
        if not (plain and self._model.is_backend_compatible()):  # no say over positions and mask
            return torch.stack([self._forward(p, copy.deepcopy(self._cache))[-1] for p in paths])
        start, device, dtype = len(self.tokens), self._model.device, self._model.dtype
        sees = torch.tensor([[path[: len(other)] == other for other in paths] for path in paths])
        mask = torch.zeros(len(paths), start + len(paths), dtype=dtype)
        mask[:, start:].masked_fill_(~sees, torch.finfo(dtype).min)
        logits = self._forward(
            [path[-1] for path in paths],
            self._cache,
            attention_mask=mask[None, None].to(device),
            position_ids=torch.tensor([[start + len(path) - 1 for path in paths]], device=device),
        )
        self._cache.crop(-len(paths))
        return logits

    def _forward(self, tokens: Sequence[int], cache: Any, **more: Any) -> torch.Tensor:
        ids = torch.tensor([tokens], device=self._model.device)
        logits: torch.Tensor = self._model(
            input_ids=ids, cache=cache, use_cache=True, **more
        ).logits
        return logits[0]
