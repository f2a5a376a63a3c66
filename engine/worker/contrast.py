"""Where an adapter mattered: the chance of each token of its reply, with it and without it."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import torch

from engine.core.request import Event, Row, Shift
from engine.worker.clock import Clock
from engine.worker.decoding import PREFILL_TOKENS, read_prompt
from engine.worker.labels import scoring
from engine.worker.models.sequence import TokenSequence
from engine.worker.tree import Tree


def with_shifts(
    events: Iterator[Event], row: Row, start_bare: Callable[[], TokenSequence], clock: Clock
) -> Iterator[Event]:
    """Pass `events` on, and add the shifts to the last, if there is time for one more pass."""
    steps = []
    for event in events:
        if event.sampled:
            steps.append(event)
        if event.finish_reason and (steps or event.scores):
            busy = replace(event, text="", finish_reason=None)
            shifts = yield from _shifts(start_bare(), row, steps, event, busy, clock)
            event = replace(event, shifts=shifts)
        yield event


def _shifts(
    bare: TokenSequence, row: Row, steps: list[Event], last: Event, busy: Event, clock: Clock
) -> Generator[Event, None, tuple[Shift, ...] | None]:
    logits = yield from read_prompt(bare, row.prompt.tokens, busy, clock)
    if logits is None:
        return None
    if last.scores:
        (scores,) = yield from scoring(Tree(bare), [()], logits, row.prompt.labels, busy)
        return (Shift(last.text, last.scores[last.text], scores[last.text]),)
    sampled = [step.sampled for step in steps if step.sampled]
    tokens = [token for token, _ in sampled]
    chances, size = _chances(logits, tokens[:1]), PREFILL_TOKENS["cpu"]
    for start in range(0, len(tokens) - 1, size):
        if clock.out_of_time():
            return None
        part = tokens[start : start + size + 1]
        chances += _chances(bare.feed(part[:-1], keep=len(part) - 1), part[1:])
        yield busy
    both = zip(steps, sampled, chances, strict=True)
    return tuple(Shift(step.text, own, base) for step, (_, own), base in both)


def _chances(logits: torch.Tensor, tokens: list[int]) -> list[float]:
    return logits.float().softmax(-1)[list(range(len(tokens))), tokens].tolist()
