"""The locked engine: puts a base on the device, selects the adapter and decodes."""

import gc
import logging
import threading
import time
import traceback
import weakref
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch

from engine import compute_thread
from engine.catalog import Catalog, CatalogKeys
from engine.decoding import Clock, decode
from engine.errors import FinSwapError, GenerationError, ModelError, RequestError, brief
from engine.library import Library, Prepared
from engine.lock import FairLock
from engine.machine import Machine
from engine.prefix_cache import PrefixCache
from engine.request import Event, Reply, Request, Row, StagedAdapter, StagedBase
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
            for index, row in enumerate(request.rows):
                event = Event(index, startup_seconds=spent_seconds)
                try:
                    events = self._answer(row, event, clock)
                    yield from compute_thread.steps(events) if self._on_cpu else events
                    continue
                except Exception as error:
                    if request.lease_seconds and isinstance(error, torch.AcceleratorError):
                        raise  # the CUDA context may be broken, so this worker has to go
                    if isinstance(error, DEVICE_FAULTS):
                        self._prefixes.clear()
                    failure = _as_value(error)
                _free_memory()  # of whatever was half loaded
                yield replace(event, failure=failure)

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

    @property
    def loaded(self) -> Sequence[StagedBase]:
        return tuple(self._loaded)

    def _close_own_stream(self) -> None:
        """A stream that this thread left half read holds the lock that it is about to wait for."""
        if hasattr(self._thread, "stream") and (earlier := self._thread.stream()):
            earlier.close()

    def _answer(self, row: Row, event: Event, clock: Clock) -> Generator[Event, None, None]:
        before = clock.seconds()
        for activity in self._bring(row.base):
            yield replace(event, activity=activity)
        base, weights = self._loaded[row.base], (row.base, row.adapter)
        with closing(base.start(row.adapter, row.prompt, self.machine.cuda_graphs)) as sequence:
            event = replace(event, precision=base.precision, load_seconds=clock.seconds() - before)
            cached_tokens = self._prefixes.restore(weights, row.prompt.tokens, sequence)
            event = replace(event, cached_tokens=cached_tokens)
            try:
                yield from decode(sequence, row, event, clock, self.machine.speculation)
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
