"""The main process's view of the catalog: each entry's state, and staging on first use."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine import libraries
from engine.catalog import Catalog, Entry
from engine.errors import (
    DiskError,
    FinSwapError,
    ModelError,
    QuantizationError,
    SourceError,
    readable_size,
)
from engine.machine import Machine
from engine.prompts import Prompter
from engine.request import StagedAdapter, StagedBase
from engine.served import ServedPrompter, locate
from engine.staging import Plan, Report, Stager
from engine.store import Store, is_whole
from engine.task import Task

RETRY_SECONDS = 60
SERVER_RETRY_SECONDS = 2
PENDING = "base model, adapter pending"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class State:
    name: Literal["listed", "staging", "ready", "pending", "unavailable"]
    detail: str = ""
    precision: str | None = None


@dataclass(frozen=True)
class Prepared:
    """An entry that can answer now."""

    base: StagedBase
    adapter: StagedAdapter | None
    prompter: Prompter | ServedPrompter
    pending: str | None  # why its adapter is not there
    fallback: str | None  # why it is not in NF4

    @property
    def notices(self) -> tuple[str, ...]:
        pending = self.pending and f"Answered by the {PENDING}: {self.pending}"
        return tuple(filter(None, (pending, self.fallback)))

    @property
    def folders(self) -> list[Path]:
        return [s.folder for s in (self.base, self.adapter) if s and not self.base.server]


class Library:
    def __init__(self, catalog: Catalog, machine: Machine) -> None:
        self.catalog, self.machine = catalog, machine
        self._store = Store(machine.cache, self._folders_in_use)
        self.stager = Stager(machine, self._store)
        self._tasks: dict[str, Task[Prepared]] = {}
        self._surveyed: dict[str, State] = {}
        self._nf4_faults: dict[str, str] = {}  # by base id
        self._users: Counter[str] = Counter()  # by base id
        self._lock = threading.RLock()

    def prepare(self, entry: Entry) -> Task[Prepared]:
        """Start staging an entry, unless that is under way, done, or failed a moment ago."""
        stamp = self._stamp(entry)
        with self._lock:
            task = self._tasks.get(entry.id)
            if task is None or (task.done.is_set() and not self._still_holds(task, entry, stamp)):
                task = self._tasks[entry.id] = Task(
                    lambda report: self._stage(entry, report), stamp
                )
        return task

    def state(self, entry: Entry) -> State:
        task = self._tasks.get(entry.id)
        if task and not task.done.is_set():
            return State("staging", task.progress)
        if task and task.error:
            return State("unavailable", str(task.error))
        if task and (ready := task.result) and all(map(Path.exists, ready.folders)):
            name: Literal["pending", "ready"] = "pending" if ready.pending else "ready"
            detail = " ".join(filter(None, (ready.pending, ready.fallback)))
            return State(name, detail, ready.base.precision or None)
        return self._surveyed.get(entry.id, State("listed"))

    def plan(self, entry: Entry) -> Plan:
        """How the entry's base would run here, given what is known of bitsandbytes."""
        if not (fault := self._nf4_fault(entry)):
            return self.stager.plan(entry, self.machine.precision)
        nf4 = self.machine.precision == "nf4"
        try:
            plan = self.stager.plan(entry, self.machine.dtype if nf4 else self.machine.precision)
        except ModelError as error:
            raise ModelError(f"NF4 is unavailable: {fault}. {error}") if nf4 else error from None
        if plan.precision == "nf4":
            raise ModelError(
                f"'{entry.base.repo}' comes only in NF4, which is unavailable: {fault}."
            )
        return plan

    def survey(self, entry: Entry) -> State:
        """Learn from listings and `config.json` alone whether the entry could be served."""
        if entry.server:
            self.prepare(entry).done.wait()
            return self.state(entry)
        try:
            plan = self.plan(entry)
            size = plan.download_bytes and f"{readable_size(plan.download_bytes)} to download."
            state = State("listed", size or "", plan.precision)
            try:
                if entry.adapter:
                    self.stager.listing(entry.adapter)
            except SourceError as error:
                state = State("pending", str(error), plan.precision)
        except FinSwapError as error:
            state = State("unavailable", str(error))
        self._surveyed[entry.id] = state
        return state

    def record_failure(self, entry: Entry, failure: FinSwapError) -> None:
        """Remember what a worker found, so that no other request pays for finding it again."""
        log.warning("%s: %s", entry.id, failure)
        if isinstance(failure, QuantizationError):
            self._nf4_faults[entry.base_id] = str(failure)
        elif (task := self._tasks.get(entry.id)) and task.done.is_set():
            task.error, task.ended_at = failure, time.monotonic()

    @contextmanager
    def using(self, entry: Entry) -> Iterator[None]:
        """Keep the staged copies of the entry's base and adapters from being dropped for room."""
        self.keep(entry)
        try:
            yield
        finally:
            self.keep(entry, -1)

    def keep(self, entry: Entry, count: int = 1) -> None:
        with self._lock:
            self._users[entry.base_id] += count

    def _folders_in_use(self) -> list[Path]:
        return [
            folder
            for model, task in list(self._tasks.items())
            if task.result and self._users[self.catalog.entries[model].base_id]
            for folder in task.result.folders
        ]

    def _nf4_fault(self, entry: Entry) -> str | None:
        return libraries.BITSANDBYTES_FAULT or self._nf4_faults.get(entry.base_id)

    def _stamp(self, entry: Entry) -> object:
        return entry.base.stamp(), entry.adapter and entry.adapter.stamp()

    def _still_holds(self, task: Task[Prepared], entry: Entry, stamp: object) -> bool:
        recent = time.monotonic() - task.ended_at < (
            SERVER_RETRY_SECONDS if entry.server else RETRY_SECONDS
        )
        if task.stamp != stamp:
            return False
        if task.error or not (ready := task.result):
            return recent
        if ready.base.precision == "nf4" and self._nf4_fault(entry):
            return False
        own = {source.folder for source in (entry.base, entry.nf4_base) if source}
        for folder in set(ready.folders) - own:
            if not is_whole(folder):
                return False
            self._store.touch(folder)
        return recent or not ready.pending

    def _stage(self, entry: Entry, report: Report) -> Prepared:
        if entry.server:
            base, adapter, pending = locate(entry)
            return Prepared(base, adapter, ServedPrompter(entry), pending, None)
        try:
            base = self.stager.base(plan := self.plan(entry), report)
        except QuantizationError as error:
            self.record_failure(entry, error)
            base = self.stager.base(plan := self.plan(entry), report)
        adapter = pending = fallback = None
        if entry.adapter:
            with self.using(entry):
                self.prepare(self.catalog.entries[entry.base_id]).done.wait()
                try:
                    adapter = self.stager.adapter(entry.adapter, plan, base, report)
                except (SourceError, DiskError) as error:
                    pending = str(error)
        if self.machine.precision == "nf4" != base.precision:
            fallback = (
                f"Running unquantized in {base.precision}, because 4-bit bitsandbytes is "
                f"unavailable: {self._nf4_fault(entry)}."
            )
        prompter = Prompter(entry, base, adapter, plan.blueprint.context_tokens)
        return Prepared(base, adapter, prompter, pending, fallback)
