"""Gives each label's probability, with one pass over the tokens that the labels do not share."""

import torch

from engine.errors import GenerationError
from engine.sequence import TokenSequence
from engine.tree import Path, Tree


def score_labels(
    sequence: TokenSequence, logits: torch.Tensor, labels: dict[str, Path]
) -> dict[str, float]:
    """The chance that the reply is each label, given that it is one of them; likeliest first.

    `sequence` holds the prompt, and `logits` are those after its last token.
    """
    stems = sorted({tokens[:n] for tokens in labels.values() for n in range(1, len(tokens))})
    rows = torch.cat([logits, Tree(sequence).logits(stems)]) if stems else logits
    after = dict(zip([(), *stems], rows.float().log_softmax(-1).cpu(), strict=True))
    totals = []
    for tokens in labels.values():
        total = torch.stack([after[tokens[:n]][token] for n, token in enumerate(tokens)]).sum()
        if tokens in after:  # `card` beside `card_lost`: the reply must not go on to the longer one
            onward = [other[len(tokens)] for other in labels.values() if _extends(other, tokens)]
            total += after[tokens].index_fill(0, torch.tensor(onward), -torch.inf).logsumexp(0)
        totals.append(total)
    chances = torch.stack(totals).softmax(0)
    if not chances.isfinite().all():
        raise GenerationError("The model produced NaN in place of a label. Try another model.")
    return dict(sorted(zip(labels, chances.tolist(), strict=True), key=lambda item: -item[1]))


def _extends(longer: Path, tokens: Path) -> bool:
    return len(longer) > len(tokens) and longer[: len(tokens)] == tokens
