"""Keeps released import paths working. The project's own code uses only the present ones."""

import sys
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# The modules that kept their names: by the package that they left, and the one that holds them now.
_RELOCATED = {
    ("engine", "engine.core"): "errors inputs lock",
    ("engine", "engine.platform"): "machine compute_thread vocabulary",
    ("engine", "engine.catalog"): "yaml_file sources",
    ("engine", "engine.staging"): "blueprint store child",
    ("engine", "engine.prompting"): "budget history",
    ("engine", "engine.remote"): "served relay",
    ("engine", "engine.service"): "library exchange batch compare",
    ("engine", "engine.worker"): "decoding contrast labels tree sampling speculation prefix_cache",
    ("engine", "engine.worker.models"): "weights sequence lean projection static_step",
    ("finswap", "finswap.web"): "server access uploads page",
    ("finswap", "finswap.evaluation"): "scorecard metrics",
    ("finswap.documents", "finswap.documents.read"): "reading pdf html lines grid layout",
    ("finswap.documents", "finswap.documents.check"): "quotes figures arithmetic",
}
# Each old module, with the one or more that hold its contents now.
MOVED = {
    "engine.adapter_check": "engine.staging.adapter_fit",
    "engine.batching": "engine.worker.packing",
    "engine.check": "engine.service.catalog_check",
    "engine.int8": "engine.worker.models.int8",
    "engine.int8_step": "engine.worker.models.retired",
    "engine.libraries": "engine.platform.preload",
    "engine.plain_text": "engine.core.encoding",
    "engine.platform.int8_kernel": "engine.worker.models.retired",
    "engine.prompts": "engine.prompting.prompter",
    "engine.request": "engine.core.request engine.core.staged engine.catalog",
    "engine.text": "engine.core.reasoning engine.worker.text_stream",
    "engine.worker.models.int8_step": "engine.worker.models.retired",
    "engine.zerogpu": "engine.service.leases engine.worker.clock",
    "finswap.endpoints": "finswap.web.api.chat",
    "finswap.page.bars": "finswap.web.page.markup",
    "finswap.page.events": "finswap.web.events",
    "finswap.page.settings": "finswap.web.page.settings finswap.web.events",
    "finswap.streaming": "finswap.pacing finswap.web.events",
    "finswap.table_run": "finswap.tables.run",
    "finswap.v1": "finswap.web.openai",
} | {
    f"{old}.{name}": f"{new}.{name}"
    for (old, new), names in _RELOCATED.items()
    for name in names.split()
}


def find_in(modules: list[str], name: str) -> Any:
    if not name.startswith("__"):  # Python itself probes for those
        for module in map(import_module, modules):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"'{name}' is not in {' or '.join(modules)}")


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        if name in MOVED:
            return ModuleSpec(name, self, loader_state=MOVED[name].split())
        if package in MOVED:  # it went with its package, as `finswap.v1.call` did
            return ModuleSpec(name, self, loader_state=[f"{MOVED[package]}.{module}"])
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        homes = module.__spec__.loader_state
        if len(homes) == 1:
            sys.modules[module.__name__] = import_module(homes[0])
        else:
            vars(module)["__getattr__"] = partial(find_in, homes)


def install() -> None:
    """First in line, or a `__pycache__` that a pull left behind would pass for the old package."""
    sys.meta_path.insert(0, _Forwarder())
