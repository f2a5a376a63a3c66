"""Decodes one row as a plain generator, so Stop, deadlines and errors need no other machinery."""

import time
from collections.abc import Iterator
from dataclasses import replace

from engine.labels import score_labels
from engine.request import Event, FinishReason, Row
from engine.sampling import Sampler
from engine.sequence import TokenSequence
from engine.speculation import sampled_tokens
from engine.text import TextStream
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


def decode(
    sequence: TokenSequence, row: Row, event: Event, clock: Clock, speculate: bool
) -> Iterator[Event]:
    """Yield after every forward pass. `event` holds what is known of the row so far."""
    prompt = row.prompt
    part_tokens = PREFILL_TOKENS[sequence.device.type]
    for start in range(len(sequence.tokens), len(prompt.tokens), part_tokens):
        yield replace(event, activity="Reading the prompt")
        if clock.out_of_time():
            yield replace(event, finish_reason="deadline", total_seconds=clock.seconds())
            return
        logits = sequence.feed(prompt.tokens[start : start + part_tokens])
    if prompt.labels:
        scores = score_labels(sequence, logits, prompt.labels)
        label, seconds = next(iter(scores)), clock.seconds()
        event = replace(
            event, text=label, completion_tokens=len(prompt.labels[label]), scores=scores
        )
        yield replace(
            event, finish_reason="stop", first_token_seconds=seconds, total_seconds=seconds
        )
        return
    sample = Sampler(row.options, row.seed)
    stream = TextStream(load_tokenizer(row.base), prompt.stop_strings)
    # Beside a captured step, checking a draft would cost several steps.
    speculate = speculate and sequence.editable and not sequence.static
    tokens = sampled_tokens(sequence, logits, sample, prompt.reply_tokens, speculate)
    for count, token in enumerate(tokens, 1):
        text = "" if token in prompt.stop_tokens else stream.add(token)
        reason: FinishReason | None = None
        if token in prompt.stop_tokens or stream.stopped:
            reason = "stop"
        elif count == prompt.reply_tokens:
            reason = "length"
        elif clock.out_of_time(clock.seconds() - event.total_seconds if count > 1 else 0):
            reason = "deadline"
        seconds = clock.seconds()
        event = replace(
            event,
            text=text + stream.finish() if reason else text,
            finish_reason=reason,
            completion_tokens=count,
            notices=sequence.static.notices if sequence.static else (),
            first_token_seconds=event.first_token_seconds or seconds,
            total_seconds=seconds,
        )
        yield event
        if reason:
            return
