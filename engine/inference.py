"""The locked engine: puts a base on the device, selects the adapter and decodes."""

import gc
import logging
import threading
import time
import traceback
import weakref
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch

from engine import compute_thread
from engine.batching import Numbered, decode_batch, shared_tokens
from engine.catalog import Catalog, CatalogKeys
from engine.contrast import with_shifts
from engine.decoding import Clock, decode
from engine.errors import FinSwapError, GenerationError, ModelError, RequestError, brief
from engine.library import Library, Prepared
from engine.lock import FairLock
from engine.machine import Machine
from engine.prefix_cache import PrefixCache
from engine.request import Event, Reply, Request, Row, StagedAdapter, StagedBase
from engine.sequence import TokenSequence
from engine.service import Service
from engine.weights import DEVICE_FAULTS, LoadedBase
from engine.zerogpu import CLOSING_SECONDS, LOADING, PROVING, startup_seconds

log = logging.getLogger(__name__)


class InferenceEngine:
    def __init__(self, machine: Machine | None = None) -> None:
        self.machine = machine or Machine.detect()
        self._on_cpu = self.machine.device == "cpu"
        self._lock = FairLock()
        self._loaded: dict[StagedBase, LoadedBase] = {}  # least recently used first
        self._prefixes = PrefixCache(self.machine.prefix_cache_bytes)
        self._chosen: tuple[Service, str] | None = None
        self._thread = threading.local()

    def load(self, base: str | PathLike[str], adapter: str | PathLike[str] | None = None) -> str:
        """Choose the model for `chat`, by Hub id or folder. Returns a status line."""
        if not base or not all(isinstance(name, str | PathLike) for name in (base, adapter or "")):
            raise RequestError("The base and the adapter must each be a Hub id or a folder.")
        self._close_own_stream()
        adapters = {"adapter": {"repo": fspath(adapter)}} if adapter else {}
        keys = {"repo": fspath(base), "title": fspath(base), "adapters": adapters}
        catalog = Catalog(CatalogKeys.model_validate({"bases": {"base": keys}}), Path.cwd())
        service = Service(Library(catalog, self.machine), self.run)
        entry = catalog.find("base/adapter" if adapter else "base")
        service.load(entry, self.place)
        self._chosen = service, entry.id
        return service.status_line(entry)

    def stream(self, messages: object, **options: Any) -> Iterator[Reply]:
        """The chosen model's reply so far, with its receipt, at every step."""
        if self._chosen is None:
            raise RequestError("No model is loaded. Call load(base, adapter) first.")
        service, model = self._chosen
        self._close_own_stream()
        replies = service.stream(messages, model, options)
        self._thread.stream = weakref.ref(replies)
        return replies

    def chat(self, messages: object, **options: Any) -> str:
        """The chosen model's reply. Takes the options of `/generate`."""
        return deque(self.stream(messages, **options), maxlen=1)[0].text

    def run(self, request: Request) -> Generator[Event, None, None]:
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

    def place(self, prepared: Prepared) -> None:
        """Load ahead of the first request."""
        with self._lock.held():
            try:
                compute_thread.call(lambda: list(self._bring(prepared.base)))
                compute_thread.call(lambda: self._loaded[prepared.base].select(prepared.adapter))
                return
            except DEVICE_FAULTS as error:
                failure = ModelError(f"'{prepared.base.repo}' failed to load ({brief(error)}).")
            _free_memory()
            raise failure

    def make_resident(self, base: StagedBase, adapter: StagedAdapter | None) -> None:
        """ZeroGPU's main process, before launch: assemble on the CPU, with no forward pass."""
        if base not in self._loaded:
            self._loaded = {base: LoadedBase(base, "cpu")}
        self._loaded[base].select(adapter)

    def move_resident(self) -> None:
        """Hand the resident weights to `spaces`, which gives them to every cold worker."""
        for loaded in self._loaded.values():
            loaded.move("cuda")

    def unload(self) -> None:
        """Free the weights and the prefix cache. A later request loads its model again."""
        self._close_own_stream()
        with self._lock.held():
            self._loaded.clear()
            self._prefixes.clear()
            _free_memory()

    @property
    def loaded(self) -> Sequence[StagedBase]:
        return tuple(self._loaded)

    def _close_own_stream(self) -> None:
        """A stream that this thread left half read holds the lock that it is about to wait for."""
        if hasattr(self._thread, "stream") and (earlier := self._thread.stream()):
            earlier.close()

    def _answer(self, request: Request, event: Event, clock: Clock) -> Generator[Event, None, None]:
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
                yield from _by_turns(
                    [self._row(row, replace(ready, row=n), clock) for n, row in rows]
                )

    def _row(self, row: Row, event: Event, clock: Clock) -> Generator[Event, None, None]:
        with self._sequence(row, row.prompt.tokens, self.machine.cuda_graphs) as sequence:
            event = replace(event, cached_tokens=len(sequence.tokens))
            events = decode(sequence, row, event, clock, self.machine.speculation)
            if row.contrast:
                bare = partial(self._loaded[row.base].start, None, row.prompt, static=False)
                events = with_shifts(events, row, bare, clock)
            yield from events

    def _batch(self, rows: list[Numbered], event: Event, clock: Clock) -> Iterator[Event]:
        shared = shared_tokens([row for _, row in rows])
        with self._sequence(rows[0][1], [*shared, 0], static=False) as trunk:
            if trunk.editable:
                yield from decode_batch(
                    trunk, rows, replace(event, cached_tokens=len(shared)), clock
                )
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
        freed = False
        while self._loaded and sum(base.memory_bytes for base in self._loaded.values()) > room:
            del self._loaded[next(iter(self._loaded))]
            freed = True
        if freed:
            _free_memory()


def _by_turns(rows: list[Generator[Event, None, None]]) -> Iterator[Event]:
    """A step of each in turn. Each has its own cache, so it writes just what it would alone."""
    with ExitStack() as stack:
        turns = deque(stack.enter_context(closing(row)) for row in rows)
        while turns:
            if event := next(row := turns.popleft(), None):
                turns.append(row)
                yield event


def _free_memory() -> None:
    gc.collect()  # models hold reference cycles
    with suppress(torch.AcceleratorError):
        torch.cuda.empty_cache()


def _as_value(error: Exception) -> FinSwapError:
    """A copy without the traceback, which would keep tensors alive and cannot be pickled."""
    if isinstance(error, FinSwapError):
        return type(error)(str(error))
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return GenerationError("The device ran out of memory. Shorten the conversation.")
    log.error("A reply failed\n%s", "".join(traceback.format_exception(error)))
    return GenerationError(f"The model failed while answering ({brief(error)}). Try again.")
