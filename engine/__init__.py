"""Runs models, and never imports Gradio. Each export is loaded when it is first used.

`worker/` runs inside the GPU function, and `core/` and `platform/` on both sides of it. The other
folders run in the main process. Only `inference.py` and `startup.py` may import both sides.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from engine import moved

if TYPE_CHECKING:
    from engine.catalog import Catalog, read_catalog
    from engine.core.errors import FinSwapError
    from engine.core.request import Event, Reply, Request
    from engine.inference import InferenceEngine

__all__ = ["Event", "FinSwapError", "Reply", "Request"]
__all__ += ["Catalog", "InferenceEngine", "read_catalog"]
moved.install()


def __getattr__(name: str) -> Any:
    if name in __all__:  # the lightest module is searched first
        return moved.find_in(["engine.core.request", "engine.catalog", "engine.inference"], name)
    if name.isidentifier() and find_spec(f"engine.{name}"):
        return import_module(f"engine.{name}")
    raise AttributeError(f"module 'engine' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
