"""Keeps the batches that were interrupted, so that sending one again does only what is left."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from cachetools import TTLCache

from engine.core.errors import GenerationError, QuotaError

T = TypeVar("T")
MAX_KEPT, KEEP_SECONDS = 8, 3600


class Interrupted:
    """`client.predict` raises without the rows that were finished, so the server holds them."""

    def __init__(self) -> None:
        self._kept: TTLCache[bytes, Any] = TTLCache(MAX_KEPT, KEEP_SECONDS)
        self._lock = threading.Lock()

    @contextmanager
    def resumed(self, call: object, start: Callable[[], T], advice: str) -> Iterator[T]:
        """The work that an equal `call` left, or else new work. It must name the caller too."""
        with self._lock:
            work: T | None = self._kept.pop(_key(call), None)
        if work is None:
            work = start()
        try:
            yield work
        except (QuotaError, GenerationError) as error:
            self.keep(call, work)
            raise type(error)(f"{error} {advice}") from None

    def keep(self, call: object, work: object) -> None:
        with self._lock:
            self._kept[_key(call)] = work


def _key(call: object) -> bytes:
    return hashlib.sha256(ascii(call).encode()).digest()
