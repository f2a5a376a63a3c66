"""Decodes one row as a plain generator, so Stop, deadlines and errors need no other machinery."""

import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

import torch

from engine.labels import score_labels
from engine.request import Event, FinishReason, Prompt, Row
from engine.sampling import Sampler
from engine.sequence import TokenSequence
from engine.speculation import sampled_tokens
from engine.text import TextStream
from engine.tree import Tree
from engine.vocabulary import load_tokenizer

# A long prompt is read in parts, so that Stop and the deadline are noticed between them.
PREFILL_TOKENS = {"cpu": 256, "cuda": 2048}


class Clock:
    """Seconds since the request got the device, and whether another step still fits."""

    def __init__(self, started: float, limit_seconds: float | None) -> None:
        self._started, self._limit = started, limit_seconds

    def seconds(self) -> float:
        return time.monotonic() - self._started

    def out_of_time(self, step_seconds: float = 0.0) -> bool:
        return self._limit is not None and self.seconds() + step_seconds >= self._limit


class Writer:
    """Turns one row's tokens into its events, and knows when the row is done."""

    def __init__(self, row: Row, event: Event, clock: Clock) -> None:
        self._prompt, self._event, self._clock = row.prompt, event, clock
        self._stream = TextStream(load_tokenizer(row.base), row.prompt.stop_strings)

    def add(self, token: int) -> Event:
        prompt, stream, before, seconds = (
            self._prompt,
            self._stream,
            self._event,
            self._clock.seconds(),
        )
        count = before.completion_tokens + 1
        text = "" if token in prompt.stop_tokens else stream.add(token)
        reason: FinishReason | None = None
        if token in prompt.stop_tokens or stream.stopped:
            reason = "stop"
        elif count == prompt.reply_tokens:
            reason = "length"
        elif self._clock.out_of_time(seconds - before.total_seconds if count > 1 else 0):
            reason = "deadline"
        self._event = replace(
            before,
            text=text + stream.finish() if reason else text,
            finish_reason=reason,
            completion_tokens=count,
            first_token_seconds=before.first_token_seconds or seconds,
            total_seconds=seconds,
        )
        return self._event


def read_prompt(
    sequence: TokenSequence, tokens: Sequence[int], event: Event, clock: Clock
) -> Generator[Event, None, torch.Tensor | None]:
    """Feed what `sequence` lacks of `tokens`. Returns the last logits, unless time ran out."""
    logits, part_tokens = None, PREFILL_TOKENS[sequence.device.type]
    for start in range(len(sequence.tokens), len(tokens), part_tokens):
        yield replace(event, activity="Reading the prompt")
        if clock.out_of_time():
            return None
        logits = sequence.feed(tokens[start : start + part_tokens])
    return logits


def labelled(event: Event, prompt: Prompt, scores: dict[str, float], clock: Clock) -> Event:
    label, seconds = next(iter(scores)), clock.seconds()
    event = replace(event, text=label, completion_tokens=len(prompt.labels[label]), scores=scores)
    return replace(event, finish_reason="stop", first_token_seconds=seconds, total_seconds=seconds)


def decode(
    sequence: TokenSequence, row: Row, event: Event, clock: Clock, speculate: bool
) -> Iterator[Event]:
    """Yield after every forward pass. `event` holds what is known of the row so far."""
    prompt = row.prompt
    logits = yield from read_prompt(sequence, prompt.tokens, event, clock)
    if logits is None:
        yield replace(event, finish_reason="deadline", total_seconds=clock.seconds())
    elif prompt.labels:
        (scores,) = score_labels(Tree(sequence), [()], logits, prompt.labels)
        yield labelled(event, prompt, scores, clock)
    else:
        sample, writer = Sampler(row.options, row.seed), Writer(row, event, clock)
        # Beside a captured step, checking a draft would cost several steps.
        speculate = speculate and sequence.editable and not sequence.static
        for token, after in sampled_tokens(
            sequence, logits, sample, prompt.reply_tokens, speculate
        ):
            sampled = (token, float(after.float().softmax(-1)[token])) if row.contrast else None
            notices = sequence.static.notices if sequence.static else ()
            yield (step := replace(writer.add(token), sampled=sampled, notices=notices))
            if step.finish_reason:
                return
