"""Keeps a CPU's arithmetic on one thread.

Each thread that runs torch gets an OpenMP team of its own, and once the teams outnumber the cores
they sleep between operators, which costs a fifth of a decode step. Gradio uses many threads. The
caller waits for each step, so nothing ever runs ahead of it.
"""

import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

from engine.platform.cores import thread_count

T = TypeVar("T")
NAME = "finswap-compute"


@cache
def _executor(process_id: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(1, NAME, torch.set_num_threads, (thread_count(),))


def call(function: Callable[[], T]) -> T:
    if threading.current_thread().name.startswith(NAME) or not threading.main_thread().is_alive():
        return function()
    future = _executor(os.getpid()).submit(function)
    try:
        return future.result()
    finally:
        del future  # or an exception's traceback would keep it, and with it the model, alive


def steps(generator: Generator[T]) -> Generator[T]:
    try:
        while (item := call(lambda: next(generator, None))) is not None:
            yield item
    finally:
        call(generator.close)
