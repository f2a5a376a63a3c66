"""Gives each label's probability, in a few passes over the tokens that the labels do not share."""

import math
from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import TypeVar

import torch

from engine.core.errors import GenerationError
from engine.worker.tree import Path, Tree

T = TypeVar("T")
Labels = dict[str, Path]
Known = dict[Path, dict[int, float]]  # after each stem that was read, each token's log chance
FEW_STEMS = 32  # up to here, every label is scored in full
NEGLIGIBLE = math.log(1e-3)
PASS_PATHS = 256  # bounds the logits held at once


def stems_of(labels: Labels) -> list[Path]:
    return sorted({tokens[:n] for tokens in labels.values() for n in range(1, len(tokens))})


def score_labels(
    tree: Tree, prompts: Sequence[Path], logits: torch.Tensor, labels: Labels
) -> list[dict[str, float]]:
    """`scoring`, all at once."""
    steps = scoring(tree, prompts, logits, labels, None)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return list(end.value)


def scoring(
    tree: Tree, prompts: Sequence[Path], logits: torch.Tensor, labels: Labels, busy: T
) -> Generator[T, None, list[dict[str, float]]]:
    """For each prompt, the chance of each label given that the reply is one; likeliest first.

    It yields `busy` before each pass.
    `prompts` are paths in `tree`, and `logits` has a row for the end of each. Among many labels,
    those on a branch with under a thousandth of the best chance share that branch's chance evenly.
    """
    stems, kin = stems_of(labels), _kin(labels)
    # Where each stem's branch left the others. A whole branch is read in one pass.
    forks = {s: next(s[:n] for n in range(1, len(s) + 1) if kin[s[:n]] == kin[s]) for s in stems}
    used = sorted({token for tokens in labels.values() for token in tokens})

    def log_chances(rows: torch.Tensor) -> list[dict[int, float]]:
        chosen = rows.float().log_softmax(-1)[:, used]
        if chosen.isnan().any():
            raise GenerationError("The model produced NaN in place of a label. Try another model.")
        return [dict(zip(used, row, strict=True)) for row in chosen.tolist()]

    known: list[Known] = [{(): first} for first in log_chances(logits)]
    while True:  # each round can only lower the best estimate, and so bring more stems in
        totals = [_totals(after, labels, kin) for after in known]
        floors = [max(total.values()) + NEGLIGIBLE for total in totals]
        wanted = [
            (row, stem)
            for row, after in enumerate(known)
            for stem in stems
            if stem not in after
            and (len(stems) <= FEW_STEMS or _log_chance(after, forks[stem]) >= floors[row])
        ]
        if not wanted:
            return [_normalised(total) for total in totals]
        for start in range(0, len(wanted), PASS_PATHS):
            part = wanted[start : start + PASS_PATHS]
            yield busy
            rows = tree.logits([prompts[row] + stem for row, stem in part])
            for (row, stem), chances in zip(part, log_chances(rows), strict=True):
                known[row][stem] = chances


def _kin(labels: Labels) -> dict[Path, list[Path]]:
    """For each beginning of a label, the labels that begin so."""
    kin = defaultdict(list)
    for tokens in labels.values():
        for n in range(1, len(tokens) + 1):
            kin[tokens[:n]].append(tokens)
    return kin


def _log_chance(after: Known, path: Path) -> float:
    if path[:-1] not in after:
        return -math.inf
    return sum(after[path[:n]][token] for n, token in enumerate(path))


def _totals(after: Known, labels: Labels, kin: dict[Path, list[Path]]) -> dict[str, float]:
    totals = {}
    for label, tokens in labels.items():
        read = next((tokens[:n] for n in range(1, len(tokens)) if tokens[:n] not in after), tokens)
        totals[label] = _log_chance(after, read)
        if read not in after:
            totals[label] -= math.log(len(kin[read]))
            continue
        # `card` beside `card_lost`: the reply must not go on to the longer one.
        onward = {other[len(tokens)] for other in kin[tokens] if other != tokens}
        totals[label] += math.log(max(1e-9, 1 - sum(math.exp(after[tokens][t]) for t in onward)))
    return totals


def _normalised(totals: dict[str, float]) -> dict[str, float]:
    chances = torch.tensor(list(totals.values()), dtype=torch.float64).softmax(0).tolist()
    return dict(sorted(zip(totals, chances, strict=True), key=lambda item: -item[1]))
