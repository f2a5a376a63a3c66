"""The process that reads one file: it limits itself, does the pickled job and pickles the outcome.

`isolation.py` starts it, as `python -m finswap.documents.read.child SERVER_PID SECONDS BYTES`.
"""

import ctypes
import faulthandler
import gc
import os
import pickle
import signal
import sys

from engine.core.errors import RequestError

OUT_OF_MEMORY = 12  # an exit status
_PR_SET_PDEATHSIG = 1


def _limit(server: int, seconds: float, memory_bytes: int) -> None:
    # The server stops it on time. This is in case the server cannot, and works inside native code.
    faulthandler.dump_traceback_later(seconds + 1, exit=True)
    if sys.platform == "linux":
        import resource

        # Not RLIMIT_AS, since PDFium reserves gigabytes of addresses that it never uses.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.nice(5)  # a reply that is being written comes first
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != server:  # it died before that was asked for
            os._exit(1)


def _serve() -> None:
    # Whatever a library prints must not land in the outcome.
    with os.fdopen(os.dup(1), "wb") as sink:
        os.dup2(2, 1)
        job = pickle.load(sys.stdin.buffer)
        try:
            outcome = job()
        except RequestError as refusal:
            outcome = refusal.copy()
        pickle.dump(outcome, sink, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    _limit(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
    gc.set_threshold(1_000_000)  # reading makes many small objects, and keeps nearly all of them
    try:
        _serve()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    os._exit(0)  # freeing each object would only keep the server waiting
