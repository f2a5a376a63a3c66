"""ZeroGPU leases: how long each should be, and what the scheduler's refusals mean."""

import logging
import math
import re
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from engine.core.errors import (
    CallerLeftError,
    FinSwapError,
    GenerationError,
    QuantizationError,
    QuotaError,
    TokenExpiredError,
)
from engine.core.pump import merged
from engine.core.request import CLOSING_SECONDS, LOADING, PROVING, Event, Request, Row, Run
from engine.core.staged import StagedAdapter, StagedBase
from engine.platform.spaces_internals import queue_exit

MIN_LEASE_SECONDS = 10
SLACK = 1.25
ROWS_A_STEP = 16  # roughly, in a batch
MAX_SWAP_SECONDS = 40
log = logging.getLogger(__name__)


@dataclass
class _Speeds:
    """Guesses at first, then drawn towards what the receipts show."""

    swap_seconds: float
    prompt_token_seconds: float = 1 / 2000
    reply_token_seconds: float = 1 / 25


def _towards(old: float, seen: float) -> float:
    """Quick to slow down and slow to speed up, since a short lease cuts a reply."""
    return old + (0.7 if seen > old else 0.3) * (seen - old)


class Leases:
    """Runs requests through the `@spaces.GPU` function, asking for no more time than they need."""

    def __init__(self, gpu_function: Run, cap_seconds: int) -> None:
        self._gpu_function, self._cap_seconds = gpu_function, cap_seconds
        self.resident: Collection[StagedBase | StagedAdapter] = ()
        self._startup_seconds = 6.0
        self._speeds: dict[StagedBase, _Speeds] = {}

    def seconds(self, rows: Sequence[Row], batched: bool = False) -> int:
        """Any worker may be cold, so start-up and swaps are always counted."""
        work = 0.0
        for number, row in enumerate(rows):
            speeds, prompt = self._speeds_of(row.base), row.prompt
            readings = 2 if row.contrast else 1  # the bare base reads the prompt too
            work += readings * len(prompt.tokens) * speeds.prompt_token_seconds
            if not batched or number % ROWS_A_STEP == 0:
                work += (2 if prompt.labels else prompt.reply_tokens) * speeds.reply_token_seconds
        wanted = max(MIN_LEASE_SECONDS, self._startup_seconds + SLACK * work + CLOSING_SECONDS)
        swapped = {row.base for row in rows if row.base not in self.resident}
        swaps = sum(self._speeds[base].swap_seconds for base in swapped)
        late = {row.adapter for row in rows if row.adapter}.difference(self.resident)
        return math.ceil(min(self._cap_seconds, wanted + 2 * len(late)) + SLACK * swaps)

    def run(self, request: Request) -> Generator[Event]:
        """Waiting for a GPU and giving it back both block, so a thread does them.

        Otherwise Stop would hold up Gradio's event loop, and with it every other visitor.
        """
        request = replace(request, lease_seconds=self.seconds(request.rows, request.batched))
        leave_queue, last = queue_exit(), Event(activity="Waiting for a GPU")
        is_queued = True
        try:
            with closing(merged([self._gpu_function(request)])) as events:
                for event in events:
                    if event:
                        if event.finish_reason and len(request.rows) == 1:
                            self._learn(request.rows[0], event)
                        last, is_queued = event, False
                        yield event
                    elif not (last.finish_reason or last.failure):
                        yield replace(last, text="")
        except GeneratorExit:
            if is_queued:  # this also ends the caller's Gradio event, which may have more to say
                leave_queue()
            raise
        except Exception as error:
            yield Event(last.row, failure=self._failure(error, request.rows[last.row], last))

    def _failure(self, error: Exception, row: Row, last: Event) -> FinSwapError:
        if "aborted" in str(error) and last.activity == PROVING:  # its C code exits on a bad launch
            return QuantizationError("its first pass ended the GPU worker")
        if "aborted" in str(error) and last.activity == LOADING:
            speeds = self._speeds_of(row.base)
            speeds.swap_seconds = min(1.5 * speeds.swap_seconds, MAX_SWAP_SECONDS)
        return _explain(error)

    def _speeds_of(self, base: StagedBase) -> _Speeds:
        return self._speeds.setdefault(base, _Speeds(swap_seconds=4 + base.memory_bytes / 0.5e9))

    def _learn(self, row: Row, last: Event) -> None:
        speeds = self._speeds_of(row.base)
        fresh_tokens = len(row.prompt.tokens) - last.cached_tokens
        swap_seconds = 0.0 if row.base in self.resident else last.load_seconds
        if last.startup_seconds:  # a warm worker says nothing about a cold one
            # A short prompt takes no time, so the wait for its first token is all CUDA warming up.
            warm_at = last.first_token_seconds if fresh_tokens < 256 else None
            seen = (warm_at or last.startup_seconds + last.load_seconds) - swap_seconds
            self._startup_seconds = _towards(self._startup_seconds, seen)
            if swap_seconds:
                speeds.swap_seconds = _towards(speeds.swap_seconds, swap_seconds)
        if last.first_token_seconds is None:
            return
        if fresh_tokens >= 256:
            seconds = last.first_token_seconds - last.load_seconds - last.startup_seconds
            seen = seconds / fresh_tokens
            speeds.prompt_token_seconds = _towards(speeds.prompt_token_seconds, seen)
        # Labels and grammars write several tokens a pass, which says nothing of a chat's speed.
        if last.completion_tokens >= 8 and not (row.prompt.labels or row.options.grammar):
            seen = (last.total_seconds - last.first_token_seconds) / (last.completion_tokens - 1)
            speeds.reply_token_seconds = _towards(speeds.reply_token_seconds, seen)


def _explain(error: Exception) -> FinSwapError:
    """`spaces` raises `gr.Error` with a title, and a message that may hold HTML."""
    title = str(getattr(error, "title", ""))
    said = re.sub(r"<[^>]*>", "", str(getattr(error, "message", type(error).__name__)))
    said = said.strip().rstrip(".")
    if "Connection closed by visitor" in str(error):
        return CallerLeftError("The connection closed during the wait for a GPU. Send it again.")
    if "Expired" in said:
        return TokenExpiredError(
            "This request's ZeroGPU token expired while it waited, and the wait cost no quota. "
            "Send the request again: it gets a new token."
        )
    if "No GPU was available" in said:
        return QuotaError("No GPU is free just now. Try again in a minute; signing in helps.")
    if "quota" in title or "credits" in title:
        return QuotaError(
            f"{said}. A shorter reply length (max_new_tokens) asks for less GPU time, and signing "
            "in to Hugging Face (token= in gradio_client) gives you more."
        )
    if "duration" in title:
        advice = "Lower the reply length (max_new_tokens) or use a smaller model."
        return QuotaError(f"{said}. {advice}")
    log.warning("The GPU call failed: %s", said)
    return GenerationError(f"The GPU worker stopped ({said}). Send the message again.")
