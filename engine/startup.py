"""Joins an engine, a catalog and the GPU function into a running service."""

import logging
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from engine.catalog import Catalog, Entry
from engine.core.errors import FinSwapError, RequestError, readable_size
from engine.core.request import Run
from engine.inference import InferenceEngine
from engine.platform.machine import ram_bytes
from engine.platform.matchers import grammar_tokenizer
from engine.platform.preload import hide_progress_bars
from engine.service import Service
from engine.service.leases import Leases
from engine.service.local import LocalModel

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2.0, 120.0
log = logging.getLogger(__name__)


def open_service(catalog: Catalog) -> Service:
    """For a command: nothing is fetched or loaded until a request needs it."""
    hide_progress_bars()
    return InferenceEngine().service(catalog)


def start_service(catalog: Catalog, engine: InferenceEngine, gpu_function: Run) -> Service:
    """Returns at once, except on ZeroGPU, where the default must be on `cuda` before launch."""
    machine = engine.machine
    hide_progress_bars()
    disk = next(folder for folder in (machine.cache, *machine.cache.parents) if folder.exists())
    memory, free = readable_size(ram_bytes()), readable_size(shutil.disk_usage(disk).free)
    log.info("%s, %s; %s of RAM, %s of free disk", machine.device, machine.precision, memory, free)

    formula_writers = [catalog.find(catalog.formulas)] if catalog.formulas else []

    def warm_up() -> None:
        service.start(lambda default: service.load(default, engine.place))
        for entry in catalog.family(service.entry(None)) + formula_writers:
            service.prepare(entry)

    def place(model: LocalModel, beside: bool = False) -> None:
        engine.make_resident(model.base, model.adapter, beside)
        leases.resident = {*leases.resident, model.base, model.adapter or model.base}
        with suppress(RequestError):  # a request with a grammar will be told why
            grammar_tokenizer(model.base)  # before any fork, so that no lease pays for it

    def place_if_it_fits(model: LocalModel) -> None:
        if sum(base.memory_bytes for base in {*engine.loaded, model.base}) <= machine.memory_bytes:
            place(model, beside=True)

    def make_resident(default: Entry) -> None:
        service.load(default, place)
        for entry in catalog.family(default):
            with suppress(FinSwapError):  # the entry's state says why
                service.load(entry, place)
        for entry in formula_writers:
            with suppress(FinSwapError):
                service.load(entry, place_if_it_fits)
        engine.move_resident()

    if machine.device == "zerogpu":
        leases = Leases(gpu_function, machine.max_lease_seconds)
        service = engine.service(catalog, leases.run)
        service.start(make_resident)
        late = partial(service.load, place=lambda _: None)  # after launch, none can become resident
    else:
        service = engine.service(catalog, gpu_function)
        threading.Thread(target=warm_up, daemon=True).start()
        late = partial(service.load, place=engine.place)
    threading.Thread(target=_survey, args=(service, late), daemon=True).start()
    return service


def _survey(service: Service, warm_up: Callable[[Entry], object]) -> None:
    """Learn each entry's state, and go on asking about those that are out of reach."""
    library, pause_seconds = service.library, FIRST_PAUSE_SECONDS
    entries = list(service.catalog.entries.values())
    while entries:
        for entry in entries:
            library.survey(entry)
        service.entry(None)  # waits until the start is over
        service.retry_defaults(warm_up)
        entries = list(filter(library.out_of_reach, service.catalog.entries.values()))
        time.sleep(pause_seconds)
        pause_seconds = min(2 * pause_seconds, LONGEST_PAUSE_SECONDS)
