"""Decodes many rows of one model together, as branches from the prompt tokens that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from os.path import commonprefix

from engine.core.request import Event, Row
from engine.worker.clock import Clock
from engine.worker.decoding import PREFILL_TOKENS, Writer, labelled, read_prompt
from engine.worker.labels import score_labels, stems_of
from engine.worker.models.sequence import TokenSequence
from engine.worker.sampling import LONGEST_FORCED_RUN, Sampler
from engine.worker.tree import Tree

# Every row in a pack pays for attention over the whole pack, so larger is not always faster.
PACK_TOKENS = {"cpu": 512, "cuda": 4096}
PACK_ROWS = 32
Rows = list[tuple[int, Row]]  # each with its number in the request


def shared_tokens(rows: Sequence[Row]) -> Sequence[int]:
    return commonprefix([row.prompt.tokens[:-1] for row in rows])


def decode_batch(trunk: TokenSequence, rows: Rows, event: Event, clock: Clock) -> Iterator[Event]:
    """Each row gets one event, at its end. Rows that the deadline leaves undone get none."""
    shared = shared_tokens([row for _, row in rows])
    yield from read_prompt(trunk, shared, event, clock)
    pack_seconds = 0.0
    for number, pack in enumerate(_packs(rows, len(shared), PACK_TOKENS[trunk.device.type])):
        if len(trunk.tokens) < len(shared) or clock.out_of_time(pack_seconds):
            return
        started = clock.seconds()
        for step in _decode_pack(trunk, pack, event, clock):
            # A row cut short gets another lease, unless it was in the first pack of this one.
            if not (step.finish_reason == "deadline" and number):
                yield step
        trunk.rewind(len(shared))
        pack_seconds = clock.seconds() - started


def _packs(rows: Rows, shared: int, limit: int) -> Iterator[Rows]:
    prompt = rows[0][1].prompt
    extra = len(stems_of(prompt.labels)) // 8 if prompt.labels else min(prompt.reply_tokens, 16)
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
    tree, part = Tree(trunk), PREFILL_TOKENS[trunk.device.type]
    paths = [row.prompt.tokens[len(trunk.tokens) :] for _, row in pack]
    for end in range(2 * part, len(paths[0]), part):  # one long row, which has the pack to itself
        tree.logits([paths[0][:end]])
        yield event
    logits = tree.logits(paths)
    if labels := pack[0][1].prompt.labels:
        scored = score_labels(tree, paths, logits, labels)
        for (index, row), scores in zip(pack, scored, strict=True):
            yield labelled(replace(event, row=index), row.prompt, scores, clock)
        return
    writers = [Writer(row, replace(event, row=index), clock) for index, row in pack]
    samplers = [Sampler.for_row(row, logits.shape[1]) for _, row in pack]
    texts, active = [""] * len(pack), list(range(len(pack)))
    while True:
        for n, after in zip(active.copy(), logits, strict=True):
            sample = samplers[n]
            chosen = sample(after, [*trunk.tokens, *paths[n]])
            forced = islice(iter(sample.forced, None), LONGEST_FORCED_RUN)
            for token in chain([chosen], forced):  # the next pass reads them all
                paths[n] += (token,)
                step = writers[n].add(token, sample)
                texts[n] += step.text
                if step.finish_reason:
                    active.remove(n)
                    yield replace(step, text=texts[n])
                    break
        if not active:
            return
        yield event
        logits = tree.logits([paths[n] for n in active])
