"""Where an adapter mattered: the chance of each token of its reply, with it and without it."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import torch

from engine.decoding import PREFILL_TOKENS, Clock, read_prompt
from engine.labels import score_labels
from engine.request import Event, Row, Shift
from engine.sequence import TokenSequence
from engine.tree import Tree


def with_shifts(
    events: Iterator[Event], row: Row, start_bare: Callable[[], TokenSequence], clock: Clock
) -> Iterator[Event]:
    """Pass `events` on, and add the shifts to the last, if there is time for one more pass."""
    steps = []
    for event in events:
        steps += [event] if event.sampled else []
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
        (scores,) = score_labels(Tree(bare), [()], logits, row.prompt.labels)
        return (Shift(last.text, last.scores[last.text], scores[last.text]),)
    sampled = [step.sampled for step in steps if step.sampled]
    tokens = [token for token, _ in sampled]
    chances = _chances(logits, tokens[:1])
    for start in range(0, len(tokens) - 1, size := PREFILL_TOKENS["cpu"]):
        if clock.out_of_time():
            return None
        part = tokens[start : start + size + 1]
        chances += _chances(bare.feed(part[:-1], keep=len(part) - 1), part[1:])
        yield busy
    return tuple(
        Shift(step.text, own, base)
        for step, (_, own), base in zip(steps, sampled, chances, strict=True)
    )


def _chances(logits: torch.Tensor, tokens: list[int]) -> list[float]:
    return logits.float().softmax(-1)[list(range(len(tokens))), tokens].tolist()
