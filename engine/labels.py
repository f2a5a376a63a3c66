"""Gives each label's probability, in a pass or two over the tokens that the labels do not share."""

import math
from collections.abc import Sequence

import torch

from engine.errors import GenerationError
from engine.tree import Path, Tree

Labels = dict[str, Path]
FEW_STEMS = 32  # up to here, every label is scored in full
NEGLIGIBLE = math.log(1e-3)
PASS_PATHS = 256  # bounds the logits held at once


def stems_of(labels: Labels) -> list[Path]:
    return sorted({tokens[:n] for tokens in labels.values() for n in range(1, len(tokens))})


def score_labels(
    tree: Tree, prompts: Sequence[Path], logits: torch.Tensor, labels: Labels
) -> list[dict[str, float]]:
    """For each prompt, the chance of each label given that the reply is one; likeliest first.

    `prompts` are paths in `tree`, and `logits` has a row for the end of each. Among many labels,
    those whose first token has under a thousandth of the chance share that token's chance evenly.
    """
    stems = stems_of(labels)
    used = sorted({token for tokens in labels.values() for token in tokens})

    def log_chances(rows: torch.Tensor) -> list[dict[int, float]]:
        chosen = rows.float().log_softmax(-1)[:, used]
        if chosen.isnan().any():
            raise GenerationError("The model produced NaN in place of a label. Try another model.")
        return [dict(zip(used, row, strict=True)) for row in chosen.tolist()]

    known: list[dict[Path, dict[int, float]]] = [{(): first} for first in log_chances(logits)]
    while True:  # each round can only lower the best estimate, and so bring more stems in
        totals = [_totals(after, labels) for after in known]
        floors = [max(total.values()) + NEGLIGIBLE for total in totals]
        wanted = [
            (row, stem)
            for row, after in enumerate(known)
            for stem in stems
            if stem not in after and (len(stems) <= FEW_STEMS or after[()][stem[0]] >= floors[row])
        ]
        if not wanted:
            return [_normalised(total) for total in totals]
        for start in range(0, len(wanted), PASS_PATHS):
            part = wanted[start : start + PASS_PATHS]
            rows = tree.logits([prompts[row] + stem for row, stem in part])
            for (row, stem), chances in zip(part, log_chances(rows), strict=True):
                known[row][stem] = chances


def _totals(after: dict[Path, dict[int, float]], labels: Labels) -> dict[str, float]:
    totals = {}
    for label, tokens in labels.items():
        kin = [other for other in labels.values() if other[0] == tokens[0]]
        if tokens[:1] not in after:
            totals[label] = after[()][tokens[0]] - math.log(len(kin))
            continue
        totals[label] = sum(after[tokens[:n]][token] for n, token in enumerate(tokens))
        # `card` beside `card_lost`: the reply must not go on to the longer one.
        onward = {o[len(tokens)] for o in kin if o != tokens and o[: len(tokens)] == tokens}
        totals[label] += math.log(max(1e-9, 1 - sum(math.exp(after[tokens][t]) for t in onward)))
    return totals


def _normalised(totals: dict[str, float]) -> dict[str, float]:
    chances = torch.tensor(list(totals.values()), dtype=torch.float64).softmax(0).tolist()
    return dict(sorted(zip(totals, chances, strict=True), key=lambda item: -item[1]))
