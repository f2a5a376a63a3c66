"""Picks the next token from logits, among those that a grammar allows if there is one."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from transformers import RepetitionPenaltyLogitsProcessor, TopPLogitsWarper

from engine.core.errors import GenerationError
from engine.core.inputs import Options
from engine.core.request import Row
from engine.worker.constraint import Constraint

GREEDY_BELOW = 1e-5  # dividing by a smaller temperature overflows
LONGEST_FORCED_RUN = 64  # tokens that wait for one pass, so that the pass stays short


class Sampler:
    """Owns its random generator, so a seed repeats whatever else the process is doing."""

    def __init__(self, options: Options, seed: int, constraint: Constraint | None = None) -> None:
        self._options, self._constraint = options, constraint
        self._generator = torch.Generator().manual_seed(seed)
        self._penalty: Any = RepetitionPenaltyLogitsProcessor(float(options.repetition_penalty))
        self._top_p: Any = TopPLogitsWarper(options.top_p)
        # Under a grammar: the lowest probability so far of a token, among those that were allowed.
        self.confidence = 1.0 if constraint else None

    @classmethod
    def for_row(cls, row: Row, width: int) -> Self:
        """`width` is the number of logits that the model gives for each token."""
        return cls(row.options, row.seed, Constraint(row, width) if row.options.grammar else None)

    @property
    def complete(self) -> bool:
        """Whether the last token finished the grammar."""
        return self._constraint is not None and self._constraint.complete

    def forced(self) -> int | None:
        """Take the next token if the grammar leaves no choice. That needs no logits."""
        if self._constraint is None or (token := self._constraint.forced) is None:
            return None
        self._constraint.advance(token)
        return token

    def __call__(self, logits: torch.Tensor, earlier: Sequence[int]) -> int:
        # A forced token draws no random number, so a seed repeats whether or not it got a pass.
        if (token := self.forced()) is not None:
            return token
        scores = logits.float()[None]  # [1, vocabulary]
        if self._options.repetition_penalty != 1:
            scores = self._penalty(torch.tensor([earlier], device=scores.device), scores)
        if self._constraint is None or self.confidence is None:
            return self._choose(scores)
        scores = self._constraint.mask(scores)
        token = self._choose(scores)
        self.confidence = min(self.confidence, float(scores[0].softmax(-1)[token]))
        self._constraint.advance(token)
        return token

    def _choose(self, scores: torch.Tensor) -> int:
        options = self._options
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
