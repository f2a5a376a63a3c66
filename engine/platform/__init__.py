"""This machine and its libraries, for both sides of the GPU function. May import `core`."""

from engine.platform import preload  # noqa: F401 - it must act before transformers loads
