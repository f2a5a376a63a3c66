"""ZeroGPU's oddities: sizing a lease, knowing when it began, and the scheduler's refusals."""

import logging
import math
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import takewhile
from queue import Empty, SimpleQueue
from typing import Any

from engine.errors import FinSwapError, GenerationError, QuantizationError, QuotaError
from engine.request import Event, Request, Row, StagedAdapter, StagedBase

Run = Callable[[Request], Generator[Event, None, None]]
MIN_LEASE_SECONDS = 10
CLOSING_SECONDS = 1.0  # of a lease, kept for the last event and the release
SLACK = 1.25
ROWS_A_STEP = 16  # roughly, in a batch
MAX_SWAP_SECONDS = 40
WAITING, LOADING, PROVING = "Waiting for a GPU", "Loading the model", "Checking the 4-bit kernel"
log = logging.getLogger(__name__)
_forked_at: list[float] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forked_at.append(time.monotonic()))


def startup_seconds() -> float:
    """How much of the lease is gone. A cold worker's began at its fork, before CUDA started."""
    seconds = time.monotonic() - _forked_at[-1] if _forked_at else 0.0
    _forked_at.clear()
    return seconds


def _gradio_event() -> Any:
    """The queued Gradio event being served, which `spaces` watches while it waits for a GPU."""
    return getattr(sys.modules.get("spaces.zero.gradio"), "get_event", lambda: None)()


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
            work += len(prompt.tokens) * speeds.prompt_token_seconds * (1 + row.contrast)
            if not batched or number % ROWS_A_STEP == 0:
                work += (2 if prompt.labels else prompt.reply_tokens) * speeds.reply_token_seconds
        wanted = max(MIN_LEASE_SECONDS, self._startup_seconds + SLACK * work + CLOSING_SECONDS)
        bases = {row.base for row in rows}.difference(self.resident)
        swaps = sum(
            self._speeds[base].swap_seconds for base in bases if isinstance(base, StagedBase)
        )
        late = {row.adapter for row in rows if row.adapter}.difference(self.resident)
        return math.ceil(min(self._cap_seconds, wanted + 2 * len(late)) + SLACK * swaps)

    def run(self, request: Request) -> Generator[Event, None, None]:
        """Waiting for a GPU and giving it back both block, so a thread does them.

        Otherwise Stop would hold up Gradio's event loop, and with it every other visitor.
        """
        request = replace(request, lease_seconds=self.seconds(request.rows, request.batched))
        inbox: SimpleQueue[Event | Exception | None] = SimpleQueue()
        abandoned, gradio_event, last = threading.Event(), _gradio_event(), Event(activity=WAITING)

        def pump() -> None:
            try:
                with closing(self._gpu_function(request)) as events:
                    for event in takewhile(lambda _: not abandoned.is_set(), events):
                        inbox.put(event)
                inbox.put(None)
            except Exception as error:
                inbox.put(error)

        # The context names the visitor whose quota pays.
        threading.Thread(target=copy_context().run, args=(pump,), daemon=True).start()
        try:
            while True:
                try:
                    item = inbox.get(timeout=0.2)
                except Empty:
                    if not (last.finish_reason or last.failure):
                        yield replace(last, text="")
                    continue
                if item is None:
                    return
                if isinstance(item, Exception):
                    yield Event(last.row, failure=self._failure(item, request.rows[last.row], last))
                    return
                if item.finish_reason and len(request.rows) == 1:
                    self._learn(request.rows[0], item)
                yield (last := item)
        except GeneratorExit:
            abandoned.set()
            if gradio_event:  # `spaces` then leaves the queue for a GPU, and nothing is charged
                gradio_event.alive = False
            raise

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
        if last.completion_tokens >= 8 and not row.prompt.labels:
            seen = (last.total_seconds - last.first_token_seconds) / (last.completion_tokens - 1)
            speeds.reply_token_seconds = _towards(speeds.reply_token_seconds, seen)


def _explain(error: Exception) -> FinSwapError:
    """`spaces` raises `gr.Error` with a title, and a message that may hold HTML."""
    title = str(getattr(error, "title", ""))
    said = re.sub(r"<[^>]*>", "", str(getattr(error, "message", type(error).__name__)))
    said = said.strip().rstrip(".")
    if "No GPU was available" in said:
        return QuotaError("No GPU is free just now. Try again in a minute; signing in helps.")
    if "quota" in title or "credits" in title:
        return QuotaError(
            f"{said}. A shorter reply length (max_new_tokens) asks for less GPU time, and signing "
            "in to Hugging Face (token= in gradio_client) gives you more."
        )
    if "duration" in title:
        return QuotaError(
            f"{said}. Lower the reply length (max_new_tokens) or use a smaller model."
        )
    log.warning("The GPU call failed: %s", said)
    return GenerationError(f"The GPU worker stopped ({said}). Send the message again.")
