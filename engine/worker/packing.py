"""Decodes many rows of one model together, as branches from the prompt tokens that they share."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from os.path import commonprefix

import torch

from engine.core.request import Event, Row
from engine.worker.clock import Clock
from engine.worker.decoding import PREFILL_TOKENS, Writer, labelled, read_prompt
from engine.worker.labels import FEW_STEMS, scoring, stems_of
from engine.worker.models.sequence import TokenSequence
from engine.worker.sampling import LONGEST_FORCED_RUN, Sampler
from engine.worker.tree import Path, Tree

# Every row in a pack pays for attention over the whole pack, so larger is not always faster.
PACK_TOKENS = {"cpu": 512, "cuda": 4096}
LABEL_PACK_TOKENS = {"cpu": 256, "cuda": 4096}  # where few labels leave little to share
PACK_ROWS = 32
PACK_SLOTS = {"cpu": 2048, "cuda": 8192}  # of attention cache, which replies fill as they grow
Rows = list[tuple[int, Row]]  # each with its number in the request


@dataclass(eq=False)
class _Branch:
    """A row of a pack. Its path is its own part of the prompt, and then its reply so far."""

    path: Path
    writer: Writer
    sample: Sampler
    text: str = ""

    def write(self, logits: torch.Tensor, shared: Sequence[int]) -> Event | None:
        """Add a token, and any that a grammar then forces. Returns the row's event if it ends."""
        chosen = self.sample(logits, [*shared, *self.path])
        forced = islice(iter(self.sample.forced, None), LONGEST_FORCED_RUN)
        for token in chain([chosen], forced):  # the next pass reads them all
            self.path += (token,)
            step = self.writer.add(token, self.sample)
            self.text += step.text
            if step.finish_reason:
                return replace(step, text=self.text)
        return None


def shared_tokens(rows: Sequence[Row]) -> Sequence[int]:
    return commonprefix([row.prompt.tokens[:-1] for row in rows])


def decode_batch(trunk: TokenSequence, rows: Rows, event: Event, clock: Clock) -> Iterator[Event]:
    """Each row gets one event, at its end. Rows that the deadline leaves undone get none."""
    shared = shared_tokens([row for _, row in rows])
    yield from read_prompt(trunk, shared, event, clock)
    pack_seconds = 0.0
    for number, pack in enumerate(_packs(rows, len(shared), trunk.device.type)):
        if len(trunk.tokens) < len(shared) or clock.out_of_time(pack_seconds):
            return
        started = clock.seconds()
        for step in _decode_pack(trunk, pack, event, clock):
            # A row cut short gets another lease, unless it was in the first pack of this one.
            if not (step.finish_reason == "deadline" and number):
                yield step
        trunk.rewind(len(shared))
        pack_seconds = clock.seconds() - started


def _packs(rows: Rows, shared: int, device: str) -> Iterator[Rows]:
    prompt = rows[0][1].prompt
    limit, extra = PACK_TOKENS[device], min(prompt.reply_tokens, 16)
    if prompt.labels:
        stems = len(stems_of(prompt.labels))
        extra = stems // 8
        if stems <= FEW_STEMS:
            limit = LABEL_PACK_TOKENS[device]
    pack: Rows = []
    size = 0
    for numbered in rows:
        tokens = len(numbered[1].prompt.tokens) - shared + extra
        if pack and (size + tokens > limit or len(pack) == PACK_ROWS):
            yield pack
            pack, size = [], 0
        pack.append(numbered)
        size += tokens
    yield pack


def _decode_pack(trunk: TokenSequence, pack: Rows, event: Event, clock: Clock) -> Iterator[Event]:
    shared, limit = len(trunk.tokens), PACK_SLOTS[trunk.device.type]
    tree, paths = Tree(trunk), [row.prompt.tokens[shared:] for _, row in pack]
    logits = yield from _read(tree, paths, trunk, event)
    if labels := pack[0][1].prompt.labels:
        scored = yield from scoring(tree, paths, logits, labels, event)
        for (index, row), scores in zip(pack, scored, strict=True):
            yield labelled(replace(event, row=index), row.prompt, scores, clock)
        return
    writing: list[_Branch] = []
    resting: list[_Branch] = []
    for (index, row), path in zip(pack, paths, strict=True):
        writer = Writer(row, replace(event, row=index), clock)
        writing.append(_Branch(path, writer, Sampler.for_row(row, logits.shape[1])))
    while True:
        for branch, after in zip(writing.copy(), logits, strict=True):
            if end := branch.write(after, trunk.tokens):
                writing.remove(branch)
                yield end
        if not (writing or resting) or (not writing and clock.out_of_time()):
            return
        yield event
        full = trunk.slots - shared > limit and len(writing) > 1
        if writing and not full:
            logits = tree.logits([branch.path for branch in writing])
        else:  # the cache starts afresh with fewer rows, and the others go on after them
            writing, resting = _fewer(writing + resting, limit // 2)
            trunk.rewind(shared)
            tree = Tree(trunk)
            logits = yield from _read(tree, [branch.path for branch in writing], trunk, event)


def _read(
    tree: Tree, paths: Sequence[Path], trunk: TokenSequence, event: Event
) -> Generator[Event, None, torch.Tensor]:
    """The logits after each path. Long paths are fed in parts, with a step for each."""
    part = PREFILL_TOKENS[trunk.device.type]
    if sum(map(len, paths)) > PACK_TOKENS[trunk.device.type]:
        for path in paths:
            for end in range(part, len(path) + part, part):
                tree.logits([path[:end]])
                yield event
    return tree.logits(paths)


def _fewer(branches: list[_Branch], slots: int) -> tuple[list[_Branch], list[_Branch]]:
    """The first branches that fit in `slots`, at least one, and then the rest."""
    sizes = accumulate(len(branch.path) for branch in branches)
    count = max(1, sum(size <= slots for size in sizes))
    return branches[:count], branches[count:]
