"""One try at preparing a model, on a thread that any number of requests can watch or leave."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from engine.core.errors import FinSwapError, ModelError, brief

T = TypeVar("T")
log = logging.getLogger(__name__)


class Attempt(Generic[T]):
    def __init__(self, work: Callable[[Callable[[str], None]], T], stamp: object = None) -> None:
        """`work` is handed a function that reports progress. `stamp` says what it started from."""
        self.stamp, self.progress, self.ended_at = stamp, "Preparing the model", 0.0
        self.future: Future[T] = Future()
        # Not an executor's thread, which would keep a process from ending during a download.
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    @property
    def result(self) -> T | None:
        future = self.future  # which `fail` may replace meanwhile
        return future.result() if future.done() and not future.exception() else None

    @property
    def done(self) -> threading.Event:
        """Released code waits on this, so it stays an event."""
        event = threading.Event()
        self.future.add_done_callback(lambda _: event.set())
        return event

    def wait(self) -> T:
        future = self.future
        if isinstance(error := future.exception(), FinSwapError):
            raise error.copy()  # a shared one would collect every watcher's traceback
        return future.result()

    def fail(self, error: FinSwapError) -> None:
        """End in `error`, even after a success: a worker may find that the model cannot load."""
        failed = Future[T]() if self.future.done() else self.future
        self.ended_at = time.monotonic()
        failed.set_exception(error.copy())
        self.future = failed

    def _run(self, work: Callable[[Callable[[str], None]], T]) -> None:
        try:
            result = work(lambda progress: setattr(self, "progress", progress))
        except FinSwapError as error:
            self.fail(error)
        except Exception as error:  # its watchers must hear of it, or they would wait for ever
            log.exception("Staging failed")
            self.fail(ModelError(f"The model could not be prepared ({brief(error)})."))
        else:
            self.ended_at = time.monotonic()
            self.future.set_result(result)
