"""The one request path: validate, find the entry, await staging, render, run, add a receipt."""

import logging
import secrets
import threading
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from engine.catalog import Entry
from engine.errors import (
    AdapterError,
    FinSwapError,
    GenerationError,
    ModelError,
    QuantizationError,
    SourceError,
)
from engine.inputs import Message, Options, parse_messages, parse_options
from engine.library import PENDING, Library, Prepared
from engine.request import Event, Reply, Request, Row
from engine.text import split_reasoning
from engine.zerogpu import Run

CPU_DEFAULT_PARAMETERS = 1e9
DEADLINE_NOTICE = "The reply ran out of GPU time. Ask the model to continue, or try again."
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
        return {
            "ready": ready,
            "error": (failed and self.started and (self._start_error or failed)) or None,
            "device": self.library.machine.device,
            "precision": (state and state.precision) or self.library.machine.precision,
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
        parts = entry.base_title, state.precision, words.get(state.name, state.name)
        return " · ".join(filter(None, parts))

    def stream(
        self, messages: object, model: object = None, options: object = None
    ) -> Generator[Reply, None, None]:
        """Yield the reply so far, at every step. Only the last one has a `finish_reason`."""
        parsed, chosen = parse_messages(messages), parse_options(options)
        entry = None if model is None else self.catalog.find(model)
        self._requests.add(ticket := object())
        try:
            # Nothing is held at the first yield: Gradio never closes a stream stopped before it.
            yield Reply(entry.id if entry else None, activity="Starting")
            while entry is None and not self._started.wait(0.2):
                progress = self.default and self.library.state(self.default).detail
                yield Reply(activity=progress or "Starting")
            entry = entry or self.default
            assert entry is not None
            with self.library.using(entry):
                try:
                    yield from self._answer(entry, parsed, chosen)
                except QuantizationError:  # now on record, so this attempt is unquantized
                    yield from self._answer(entry, parsed, chosen)
        finally:
            self._requests.discard(ticket)

    def load(self, entry: Entry, place: Callable[[Prepared], object]) -> Prepared:
        """Stage an entry and hand it to `place`, falling back from NF4 as a request would."""
        while True:
            prepared = self.library.prepare(entry).wait()
            try:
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
                return self.library.plan(entry).blueprint.parameters > CPU_DEFAULT_PARAMETERS
            except FinSwapError:
                return True

        return sorted(entries, key=slow_here) if self.library.machine.device == "cpu" else entries

    def _prepared(self, entry: Entry, options: Options) -> Generator[Reply, None, Prepared]:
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
        prepared = yield from self._prepared(entry, options)
        seed = secrets.randbits(31) if options.seed is None else options.seed
        prompt = prepared.prompter.render(messages, options)
        row = Row(prepared.base, prepared.adapter, prompt, options, seed)
        receipt, written, last = _receipt(entry, prepared, row), "", None
        with closing(self._run(Request((row,)))) as events:
            for event in events:
                if event.failure or event.finish_reason:
                    last = event  # held back until the lock and the lease have been released
                    continue
                written += event.text
                yield _fold(receipt, row, written, event)
        if last is None:
            raise GenerationError("The reply ended early. Send the message again.")
        if isinstance(last.failure, QuantizationError | ModelError | AdapterError):
            self.library.record_failure(entry, last.failure)
        if last.failure:
            raise type(last.failure)(str(last.failure))
        yield _fold(receipt, row, written + last.text, last)


def _receipt(entry: Entry, prepared: Prepared, row: Row) -> Reply:
    return Reply(
        model=entry.id,
        base=row.base.repo,
        adapter=row.adapter.repo if row.adapter else None,
        revisions={
            "base": row.base.revision,
            "adapter": row.adapter.revision if row.adapter else None,
        },
        seed=row.seed,
        prompt_tokens=len(row.prompt.tokens),
        notices=prepared.notices + row.prompt.notices,
    )


def _fold(receipt: Reply, row: Row, written: str, event: Event) -> Reply:
    reasoning, text = split_reasoning(written, row.prompt.opens_thought)
    first_token = event.first_token_seconds
    return replace(
        receipt,
        text=text,
        reasoning=reasoning,
        finish_reason=event.finish_reason,
        precision=event.precision,
        cached_tokens=event.cached_tokens,
        completion_tokens=event.completion_tokens,
        load_seconds=round(event.load_seconds, 4),
        first_token_seconds=first_token and round(first_token, 4),
        total_seconds=round(event.total_seconds, 4),
        notices=receipt.notices
        + event.notices
        + (DEADLINE_NOTICE,) * (event.finish_reason == "deadline"),
        scores=event.scores,
        activity=event.activity,
    )
