"""How many threads a CPU's arithmetic should use."""

import math
import os
from contextlib import suppress
from pathlib import Path

import torch

CGROUP = Path("/sys/fs/cgroup")
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # versions 2 and 1


def thread_count() -> int:
    """As many as torch would use, which `OMP_NUM_THREADS` sets, but no more than there are."""
    return min(torch.get_num_threads(), usable_cores())


def usable_cores() -> int:
    """A container sees all of its host's cores, and is paused if it uses more than its quota."""
    limits: list[float] = [os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # with no quota, it reads `max` or -1
            quota, period = " ".join((CGROUP / name).read_text() for name in names).split()
            if int(quota) > 0:
                limits.append(int(quota) / int(period))
    return max(1, math.floor(min(limits)))
