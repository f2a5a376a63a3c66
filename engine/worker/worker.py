"""The locked worker: puts a base on the device, selects the adapter and decodes."""

import gc
import logging
import time
import traceback
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby

import torch

from engine.core.errors import FinSwapError, GenerationError, ModelError, brief
from engine.core.lock import FairLock
from engine.core.request import CLOSING_SECONDS, LOADING, PROVING, Event, Request, Row
from engine.core.staged import StagedAdapter, StagedBase
from engine.platform import compute_thread
from engine.platform.machine import Machine
from engine.worker.clock import Clock, startup_seconds
from engine.worker.contrast import with_shifts
from engine.worker.decoding import decode
from engine.worker.models.sequence import TokenSequence
from engine.worker.models.weights import DEVICE_FAULTS, LoadedBase
from engine.worker.packing import Rows, decode_batch, shared_tokens
from engine.worker.prefix_cache import PrefixCache

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._on_cpu = self.machine.device == "cpu"
        self._lock = FairLock()
        self._loaded: dict[StagedBase, LoadedBase] = {}  # least recently used first
        self._prefixes = PrefixCache(self.machine.prefix_cache_bytes)

    def run(self, request: Request) -> Generator[Event]:
        """The GPU function's body. Selecting and decoding happen under one hold of the lock."""
        spent_seconds = startup_seconds() if request.lease_seconds else 0.0
        with self._lock.ticket() as turn:
            while not turn.wait(0.1):
                yield Event(activity="Waiting for another reply to finish")
            limit_seconds = request.lease_seconds and request.lease_seconds - CLOSING_SECONDS
            clock = Clock(time.monotonic() - spent_seconds, limit_seconds)
            event = Event(startup_seconds=spent_seconds)
            events = self._answer(request, event, clock)
            try:
                with closing(compute_thread.steps(events) if self._on_cpu else events) as steps:
                    for event in steps:
                        yield event
                return
            except Exception as error:
                if request.lease_seconds and isinstance(error, torch.AcceleratorError):
                    raise  # the CUDA context may be broken, so this worker has to go
                if isinstance(error, DEVICE_FAULTS):
                    self._prefixes.clear()
                failure = _as_value(error)
            _free_memory()  # of whatever was half loaded
            yield Event(event.row, failure=failure)

    def load_ahead(self, base: StagedBase, adapter: StagedAdapter | None) -> None:
        """Put a model on the device before its first request."""
        with self._lock.held():
            try:
                compute_thread.call(lambda: list(self._bring(base)))
                compute_thread.call(lambda: self._loaded[base].select(adapter))
                return
            except DEVICE_FAULTS as error:
                failure = ModelError(f"'{base.repo}' failed to load ({brief(error)}).")
            _free_memory()
            raise failure

    def make_resident(
        self, base: StagedBase, adapter: StagedAdapter | None, beside: bool = False
    ) -> None:
        """ZeroGPU's main process, before launch: assemble on the CPU, with no forward pass.

        A new base replaces the resident one, unless it is to go `beside` it.
        """
        if base not in self._loaded:
            kept = self._loaded if beside else {}
            self._loaded = {base: LoadedBase(base, "cpu")} | kept
        self._loaded[base].select(adapter)

    def move_resident(self) -> None:
        """Hand the resident weights to `spaces`, which gives them to every cold worker."""
        for loaded in self._loaded.values():
            loaded.move("cuda")

    def unload(self) -> None:
        """Free the weights and the prefix cache. A later request loads its model again."""
        with self._lock.held():
            self._loaded.clear()
            self._prefixes.clear()
            _free_memory()

    @property
    def loaded(self) -> Sequence[StagedBase]:
        return tuple(self._loaded)

    def _answer(self, request: Request, event: Event, clock: Clock) -> Generator[Event]:
        for staged, group in groupby(enumerate(request.rows), key=lambda pair: pair[1].base):
            rows, before = list(group), clock.seconds()
            for activity in self._bring(staged):
                yield replace(event, row=rows[0][0], activity=activity)
            for index, row in rows[:1] if request.batched else rows:
                yield replace(event, row=index, activity="Starting")  # so a failure names its row
                self._loaded[staged].select(row.adapter)
            precision = self._loaded[staged].precision
            ready = replace(event, precision=precision, load_seconds=clock.seconds() - before)
            if request.batched:
                yield from self._batch(rows, ready, clock)
            else:
                replies = [self._row(row, replace(ready, row=n), clock) for n, row in rows]
                yield from _by_turns(replies)

    def _row(self, row: Row, event: Event, clock: Clock) -> Generator[Event]:
        with self._sequence(row, row.prompt.tokens, self.machine.cuda_graphs) as sequence:
            event = replace(event, cached_tokens=len(sequence.tokens))
            events = decode(sequence, row, event, clock, self.machine.speculation)
            if row.contrast:
                bare = partial(self._loaded[row.base].start, None, row.prompt, static=False)
                events = with_shifts(events, row, bare, clock)
            yield from events

    def _batch(self, rows: Rows, event: Event, clock: Clock) -> Iterator[Event]:
        shared = shared_tokens([row for _, row in rows])
        with self._sequence(rows[0][1], [*shared, 0], static=False) as trunk:
            if trunk.editable:
                event = replace(event, cached_tokens=len(shared))
                yield from decode_batch(trunk, rows, event, clock)
                return
        for index, row in rows:  # this architecture cannot branch
            if not clock.out_of_time():
                yield from self._row(row, replace(event, row=index), clock)

    @contextmanager
    def _sequence(self, row: Row, tokens: Sequence[int], static: bool) -> Iterator[TokenSequence]:
        """Starts from what the prefix cache knows of `tokens`, and goes back into it."""
        weights = row.base, row.adapter
        with closing(self._loaded[row.base].start(row.adapter, row.prompt, static)) as sequence:
            self._prefixes.restore(weights, tokens, sequence)
            try:
                yield sequence
            except GeneratorExit:  # a Stop comes between passes, so it spoils nothing
                self._prefixes.keep(weights, sequence)
                raise
            self._prefixes.keep(weights, sequence)

    def _bring(self, staged: StagedBase) -> Iterator[str]:
        """Make `staged` the most recently used of the loaded bases, naming each slow step first."""
        if staged not in self._loaded:
            yield LOADING
            self._make_room(staged.memory_bytes)
            # Asked here, not at start: ZeroGPU's main process only pretends to have CUDA.
            on_gpu = not self._on_cpu and torch.cuda.is_available()
            self._loaded[staged] = LoadedBase(staged, "cuda" if on_gpu else "cpu")
        if self._loaded[staged].unproven:
            yield PROVING
        loaded = self._loaded.pop(staged)  # and it stays out, should its kernel fail
        if loaded.unproven:
            loaded.check_kernel()
            self._loaded[staged] = loaded
            yield "Starting"
        self._loaded[staged] = loaded

    def _make_room(self, needed_bytes: int) -> None:
        room = self.machine.memory_bytes - needed_bytes
        before = len(self._loaded)
        while self._loaded and sum(base.memory_bytes for base in self._loaded.values()) > room:
            del self._loaded[next(iter(self._loaded))]
        if len(self._loaded) < before:
            _free_memory()


def _by_turns(rows: list[Generator[Event]]) -> Iterator[Event]:
    """A step of each in turn. Each has its own cache, so it writes just what it would alone."""
    with ExitStack() as stack:
        turns = deque(stack.enter_context(closing(row)) for row in rows)
        while turns:
            row = turns.popleft()
            if event := next(row, None):
                turns.append(row)
                yield event


def _free_memory() -> None:
    gc.collect()  # models hold reference cycles
    with suppress(torch.AcceleratorError):
        torch.cuda.empty_cache()


def _as_value(error: Exception) -> FinSwapError:
    if isinstance(error, FinSwapError):
        return error.copy()
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return GenerationError("The device ran out of memory. Shorten the conversation.")
    log.error("A reply failed\n%s", "".join(traceback.format_exception(error)))
    return GenerationError(f"The model failed while answering ({brief(error)}). Try again.")
