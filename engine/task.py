"""Slow work on a background thread, which any number of requests can watch or walk away from."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from engine.errors import FinSwapError, ModelError, brief

T = TypeVar("T")
log = logging.getLogger(__name__)


class Task(Generic[T]):
    def __init__(self, work: Callable[[Callable[[str], None]], T], stamp: object = None) -> None:
        """`work` is handed a function that reports progress. `stamp` says what it started from."""
        self.stamp = stamp
        self.progress = "Preparing the model"
        self.result: T | None = None
        self.error: FinSwapError | None = None
        self.ended_at = 0.0
        self.done = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def wait(self) -> T:
        self.done.wait()
        if self.error:
            raise type(self.error)(str(self.error))  # a shared one would collect tracebacks
        assert self.result is not None
        return self.result

    def _run(self, work: Callable[[Callable[[str], None]], T]) -> None:
        try:
            self.result = work(lambda progress: setattr(self, "progress", progress))
        except FinSwapError as error:
            self.error = error.with_traceback(None)
        except Exception as error:  # its watchers must hear of it, or they would wait for ever
            log.exception("Staging failed")
            self.error = ModelError(f"The model could not be prepared ({brief(error)}).")
        self.ended_at = time.monotonic()
        self.done.set()
