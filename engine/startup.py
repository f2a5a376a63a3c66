"""Joins an engine, a catalog and the GPU function into a running service."""

import logging
import shutil
import threading
from contextlib import suppress

from engine.catalog import Catalog, Entry
from engine.errors import FinSwapError, readable_size
from engine.inference import InferenceEngine
from engine.library import Library
from engine.machine import ram_bytes
from engine.service import Service
from engine.zerogpu import Leases, Run

log = logging.getLogger(__name__)


def start_service(catalog: Catalog, engine: InferenceEngine, gpu_function: Run) -> Service:
    """Returns at once, except on ZeroGPU, where the default must be on `cuda` before launch."""
    machine = engine.machine
    library = Library(catalog, machine)
    disk = next(folder for folder in (machine.cache, *machine.cache.parents) if folder.exists())
    memory, free = readable_size(ram_bytes()), readable_size(shutil.disk_usage(disk).free)
    log.info("%s, %s; %s of RAM, %s of free disk", machine.device, machine.precision, memory, free)
    if machine.device == "zerogpu":
        leases = Leases(gpu_function, machine.max_lease_seconds)
        service = Service(library, leases.run)
        service.start(lambda default: _make_resident(service, engine, leases, default))
    else:
        service = Service(library, gpu_function)

    def in_background() -> None:
        if machine.device != "zerogpu":
            service.start(lambda default: service.load(default, engine.place))
            for entry in _family(catalog, service.default):
                library.prepare(entry)

    def survey() -> None:
        for entry in catalog.entries.values():
            library.survey(entry)

    for work in (in_background, survey):
        threading.Thread(target=work, daemon=True).start()
    return service


def _family(catalog: Catalog, member: Entry | None) -> list[Entry]:
    return [e for e in catalog.entries.values() if member and e.base_id == member.base_id]


def _make_resident(
    service: Service, engine: InferenceEngine, leases: Leases, default: Entry
) -> None:
    def load(entry: Entry) -> None:
        ready = service.load(entry, lambda ready: engine.make_resident(ready.base, ready.adapter))
        leases.resident = {*leases.resident, ready.base, ready.adapter or ready.base}

    load(default)
    for entry in _family(service.catalog, default):
        with suppress(FinSwapError):  # the entry's state says why
            load(entry)
    engine.move_resident()
