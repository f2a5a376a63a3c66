"""Picks the next token from logits."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import RepetitionPenaltyLogitsProcessor, TopPLogitsWarper

from engine.core.errors import GenerationError
from engine.core.inputs import Options

GREEDY_BELOW = 1e-5  # dividing by a smaller temperature overflows


class Sampler:
    """Owns its random generator, so a seed repeats whatever else the process is doing."""

    def __init__(self, options: Options, seed: int) -> None:
        self._options = options
        self._generator = torch.Generator().manual_seed(seed)
        self._penalty: Any = RepetitionPenaltyLogitsProcessor(float(options.repetition_penalty))
        self._top_p: Any = TopPLogitsWarper(options.top_p)

    def __call__(self, logits: torch.Tensor, earlier: Sequence[int]) -> int:
        options, scores = self._options, logits.float()[None]  # [1, vocabulary]
        if options.repetition_penalty != 1:
            scores = self._penalty(torch.tensor([earlier], device=scores.device), scores)
        if options.temperature < GREEDY_BELOW:
            best, token = scores[0].max(0)
            _check(best)
            return int(token)
        # Top-k comes first, so that the rest works on 50 numbers and not on the whole vocabulary.
        scores, tokens = scores.topk(min(options.top_k or scores.shape[1], scores.shape[1]))
        scores = scores.cpu()
        _check(scores[0, 0])
        chances = self._top_p(None, scores / options.temperature).softmax(-1)
        return int(tokens[0, int(torch.multinomial(chances[0], 1, generator=self._generator))])


def _check(best: torch.Tensor) -> None:
    if not best.isfinite():
        raise GenerationError("The model produced NaN in place of a token. Try another model.")
