"""The request path, in the main process. May import every folder of `engine` but `worker`."""

from engine.service.service import Service

__all__ = ["Service"]
