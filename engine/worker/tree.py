"""Many continuations of one sequence in one pass, with the tokens that they share fed once."""

from collections.abc import Sequence

import torch

from engine.worker.models.sequence import GeneralSequence, TokenSequence

Path = tuple[int, ...]


class Tree:
    """Branches fill the cache's slots after the trunk; a mask lets each see only its ancestors."""

    def __init__(self, trunk: TokenSequence) -> None:
        self._trunk = trunk
        self._children: dict[tuple[int, int], int] = {}  # (parent's slot, token) -> slot
        self._lineage: dict[int, int] = {-1: (1 << trunk.slots) - 1}  # a bit for each slot seen

    def logits(self, paths: Sequence[Path]) -> torch.Tensor:
        """After each path: [paths, vocabulary]. What earlier calls fed is not fed again."""
        trunk = self._trunk
        if isinstance(trunk, GeneralSequence) and not trunk.editable:
            return torch.cat([trunk.fork().feed(path) for path in paths])
        start, keep = trunk.slots, []
        tokens: list[int] = []
        for path in paths:
            slot = -1
            for depth, token in enumerate(path, 1):
                parent, slot = slot, self._children.get((slot, token), -1)
                if slot < 0 or (slot < start and depth == len(path)):  # old logits are not kept
                    slot = start + len(tokens)
                    self._children.setdefault((parent, token), slot)
                    self._lineage[slot] = self._lineage[parent] | 1 << slot
                    tokens.append(token)
            keep.append(slot - start)
        end = start + len(tokens)
        lineages = [self._lineage[slot] for slot in range(start, end)]
        positions = [lineage.bit_count() - 1 for lineage in lineages]
        return trunk.extend(tokens, keep, positions, _as_mask(lineages, end))


def _as_mask(lineages: list[int], slots: int) -> torch.Tensor:
    packed = bytearray().join(bits.to_bytes(slots // 8 + 1, "little") for bits in lineages)
    octets = torch.frombuffer(packed, dtype=torch.uint8).view(len(lineages), -1, 1)
    return (octets >> torch.arange(8, dtype=torch.uint8) & 1).flatten(1)[:, :slots].bool()
