"""The one request path: validate, find the entry, await staging, render, run, add a receipt."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from engine.catalog import Entry
from engine.errors import (
    AdapterError,
    FinSwapError,
    QuantizationError,
    SourceError,
)
from engine.exchange import Job, exchange
from engine.inputs import Message, Options, parse_messages, parse_options
from engine.library import PENDING, Library, Prepared
from engine.relay import relay
from engine.request import Reply
from engine.zerogpu import Run

CPU_DEFAULT_PARAMETERS = 1e9
log = logging.getLogger(__name__)


class Service:
    def __init__(self, library: Library, run: Run) -> None:
        self.library, self.catalog, self._run = library, library.catalog, run
        self.default: Entry | None = None
        self._start_error: str | None = None
        self._started = threading.Event()
        self._requests: set[object] = set()

    def start(self, warm_up: Callable[[Entry], object]) -> None:
        """Make the first default that works here ready, through `warm_up`."""
        faults = []
        try:
            for entry in self._defaults():
                self.default = entry
                try:
                    warm_up(entry)
                except FinSwapError as error:
                    faults.append(f"{entry.id}: {error}")
                    log.warning("Passing over %s", faults[-1])
                else:
                    self.library.keep(entry)
                    return
            self.default = self.catalog.entries[self.catalog.defaults[0]]
            self._start_error = f"No default model can be served. {' '.join(faults)}"
        finally:
            self._started.set()

    @property
    def started(self) -> bool:
        """Until then, `default` is only the candidate being tried."""
        return self._started.is_set()

    def status(self) -> dict[str, Any]:
        state = self.library.state(self.default) if self.default else None
        ready = bool(self.started and state and state.name in ("ready", "pending"))
        failed = state.detail if state and state.name == "unavailable" else None
        machine, served = self.library.machine, self.default and self.default.server
        return {
            "ready": ready,
            "error": (failed and self.started and (self._start_error or failed)) or None,
            "device": machine.device,
            "precision": (state and state.precision) or (None if served else machine.precision),
            "default": self.default and self.default.id,
            "queue": len(self._requests),
        }

    def models(self) -> list[dict[str, Any]]:
        return [
            {
                "id": entry.id,
                "base": entry.base.repo,
                "adapter": entry.adapter and entry.adapter.repo,
                "title": entry.title,
                "state": state.name,
                "detail": state.detail,
            }
            for entry in self.catalog.entries.values()
            for state in [self.library.state(entry)]
        ]

    def status_line(self, entry: Entry) -> str:
        state = self.library.state(entry)
        kind = "finance adapter active" if entry.adapter else "base model"
        words = {"ready": kind, "pending": PENDING, "listed": "not loaded yet"}
        where = "on a server" if entry.server else state.precision
        parts = entry.base_title, where, words.get(state.name, state.name)
        return " · ".join(filter(None, parts))

    def stream(
        self, messages: object, model: object = None, options: object = None
    ) -> Generator[Reply, None, None]:
        """Yield the reply so far, at every step. Only the last one has a `finish_reason`."""
        parsed, chosen = parse_messages(messages), parse_options(options)
        entry = None if model is None else self.catalog.find(model)
        # Nothing is held at the first yield: Gradio never closes a stream stopped before it.
        yield Reply(entry.id if entry else None, activity="Starting")
        if entry is None:
            yield from self.await_default()
        entry = entry or self.default
        assert entry is not None
        with self.serving([entry]):
            try:
                yield from self._answer(entry, parsed, chosen)
            except QuantizationError:  # now on record, so this attempt is unquantized
                yield from self._answer(entry, parsed, chosen)

    def await_default(self) -> Iterator[Reply]:
        while not self._started.wait(0.2):
            progress = self.default and self.library.state(self.default).detail
            yield Reply(activity=progress or "Starting")

    @contextmanager
    def serving(self, entries: Sequence[Entry]) -> Iterator[None]:
        """Count a request as under way, and keep its weights on disk."""
        with ExitStack() as stack:
            self._requests.add(ticket := object())
            stack.callback(self._requests.discard, ticket)
            for entry in entries:
                stack.enter_context(self.library.using(entry))
            yield

    def exchange(
        self, jobs: Sequence[Job], batched: bool = False
    ) -> Generator[tuple[int, Reply], None, None]:
        return exchange(
            self.library, relay if jobs[0].row.base.server else self._run, jobs, batched
        )

    def load(self, entry: Entry, place: Callable[[Prepared], object]) -> Prepared:
        """Stage an entry and hand it to `place`, falling back from NF4 as a request would."""
        while True:
            prepared = self.library.prepare(entry).wait()
            try:
                if not entry.server:
                    place(prepared)
            except FinSwapError as failure:
                self.library.record_failure(entry, failure)
                if not isinstance(failure, QuantizationError):
                    raise
            else:
                return prepared

    def _defaults(self) -> list[Entry]:
        entries = [self.catalog.entries[model] for model in self.catalog.defaults]

        def slow_here(entry: Entry) -> bool:
            try:
                plan = None if entry.server else self.library.plan(entry)
                return bool(plan and plan.blueprint.parameters > CPU_DEFAULT_PARAMETERS)
            except FinSwapError:
                return True

        return sorted(entries, key=slow_here) if self.library.machine.device == "cpu" else entries

    def prepared(self, entry: Entry, options: Options) -> Generator[Reply, None, Prepared]:
        """Wait for the entry to be staged, yielding the progress."""
        refusal = f"The adapter of '{entry.id}' is required, and is pending: "
        if options.require_adapter and entry.adapter and self.library.state(entry).name != "ready":
            try:
                self.library.stager.listing(entry.adapter)  # before a base is fetched in vain
            except SourceError as error:
                raise AdapterError(refusal + str(error)) from None
        task = self.library.prepare(entry)
        while not task.done.wait(0.2):
            yield Reply(entry.id, activity=task.progress)
        prepared = task.wait()
        if options.require_adapter and prepared.pending:
            raise AdapterError(refusal + prepared.pending)
        return prepared

    def _answer(
        self, entry: Entry, messages: tuple[Message, ...], options: Options
    ) -> Generator[Reply, None, None]:
        prepared = yield from self.prepared(entry, options)
        with closing(self.exchange([Job.render(entry, prepared, messages, options)])) as updates:
            for _, reply in updates:
                yield reply
