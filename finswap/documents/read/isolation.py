"""Runs the reading of a file in a child process, so that no file can end or stall the server."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar

from engine.core.errors import RequestError, readable_size
from finswap.documents.read import child

T = TypeVar("T")
MAX_SECONDS = 60.0
MAX_MEMORY_BYTES = 1_000_000_000
MAX_OUTCOME_BYTES = 100_000_000  # pickled. The server has to hold it, at several times this size
MAX_CHILDREN = 4
_TURNS = threading.BoundedSemaphore(MAX_CHILDREN)
_ROOT = str(Path(__file__).parents[3])  # the folder that holds this package
_log = logging.getLogger(__name__)


def in_child(name: str, job: Callable[[], T]) -> T:
    """What `job` returns. It is pickled, and so has to be a module's function or a `partial`."""
    # Files, not pipes: a ZeroGPU worker forked meanwhile would hold a pipe open.
    with _TURNS, TemporaryFile() as source, TemporaryFile() as sink, TemporaryFile() as log:
        pickle.dump(job, source, pickle.HIGHEST_PROTOCOL)
        source.seek(0)
        status = _run(name, source, sink, log)
        memory = readable_size(MAX_MEMORY_BYTES)
        if status == child.OUT_OF_MEMORY:
            raise RequestError(f"'{name}' needs more memory to read than the limit of {memory}.")
        if status:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2000))
            last_words = log.read().decode(errors="replace")
            _log.warning("A document's reader ended with status %d.\n%s", status, last_words)
            # Native code aborts when it is refused memory, so the two cannot be told apart.
            raise RequestError(
                f"'{name}' could not be read: it is damaged, or needs over {memory} of memory."
            )
        if sink.seek(0, os.SEEK_END) > MAX_OUTCOME_BYTES:
            limit = readable_size(MAX_OUTCOME_BYTES)
            raise RequestError(
                f"'{name}' holds more than the limit of {limit} of text and figures."
            )
        sink.seek(0)
        outcome: T | RequestError = pickle.load(sink)
    if isinstance(outcome, RequestError):
        raise outcome
    return outcome


def _run(name: str, source: IO[bytes], sink: IO[bytes], log: IO[bytes]) -> int:
    limits = map(str, (os.getpid(), MAX_SECONDS, MAX_MEMORY_BYTES))
    command = [sys.executable, "-P", "-m", child.__name__, *limits]
    # It imports from where this process does. Each of NumPy's threads would count as memory.
    folders = sys.path if _ROOT in sys.path else [_ROOT, *sys.path]
    settings = {"PYTHONPATH": os.pathsep.join(filter(None, folders)), "OPENBLAS_NUM_THREADS": "1"}
    try:
        return subprocess.call(
            command,
            stdin=source,
            stdout=sink,
            stderr=log,
            env=os.environ | settings,
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise RequestError(
            f"'{name}' takes longer to read than the limit of {MAX_SECONDS:g} seconds."
        ) from None
