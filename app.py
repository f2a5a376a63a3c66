"""The Space's entry point: the one GPU function, and the app around it."""

import os

# `spaces` would delete Hub-cache files behind the resident weights, which a fallback may need.
os.environ.setdefault("ZEROGPU_MMAP_AUTOPRUNE_PATTERN", "/nothing/to/prune")

try:
    import spaces  # before torch and anything else that may touch CUDA
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}. Run `make run`, or `pip install .` first.") from None

# isort: split
from collections.abc import Generator

from engine import Event, InferenceEngine, Request
from engine.core.errors import exit_on_refusal
from finswap.web.server import serve

with exit_on_refusal():
    engine = InferenceEngine()


@spaces.GPU(duration=lambda request: request.lease_seconds)  # type: ignore[untyped-decorator]
def generate(request: Request) -> Generator[Event, None, None]:
    yield from engine.run(request)


if __name__ == "__main__":
    serve(engine, generate)
