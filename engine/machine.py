"""What this machine offers, and what its owner's environment variables ask of it."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil
import torch

from engine.errors import SettingsError

PRECISIONS = ("auto", "nf4", "full", "fp32")
DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
ZEROGPU_BYTES = 48e9  # a `large` lease; the emulated device reports the whole card
WEIGHTS_SHARE = 0.75  # of memory; the rest is for activations, caches and the process itself


@dataclass(frozen=True)
class Machine:
    device: str  # cpu, cuda or zerogpu
    precision: str  # the one to try first
    dtype: str  # of the arithmetic, and of unquantized weights
    memory_bytes: int  # for the weights of all loaded bases
    cache: Path
    max_lease_seconds: int = 30

    @classmethod
    def detect(cls) -> Self:
        if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true"):
            device, dtype, memory_bytes = "zerogpu", "bf16", ZEROGPU_BYTES
        elif torch.cuda.is_available():
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            device, dtype = "cuda", "bf16" if native else "fp16"
            memory_bytes = torch.cuda.get_device_properties(0).total_memory
        else:
            device, dtype, memory_bytes = "cpu", "fp32", ram_bytes()
        asked = os.environ.get("FINSWAP_PRECISION", "").strip().lower() or "auto"
        if asked not in PRECISIONS:
            choices = ", ".join(PRECISIONS)
            raise SettingsError(f"FINSWAP_PRECISION is '{asked}'; use one of {choices}.")
        dtype = "fp32" if asked == "fp32" else dtype
        named = {"auto": dtype if device == "cpu" else "nf4", "full": dtype}
        user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "finswap"
        memory_gb = number_setting("FINSWAP_MEMORY_GB", WEIGHTS_SHARE * memory_bytes / 1e9)
        return cls(
            device=device,
            precision=named.get(asked, asked),
            dtype=dtype,
            memory_bytes=int(memory_gb * 1e9),
            cache=Path(os.environ.get("FINSWAP_CACHE") or user_cache).expanduser().resolve(),
            max_lease_seconds=math.ceil(number_setting("FINSWAP_MAX_LEASE_SECONDS", 30)),
        )


def ram_bytes() -> int:
    """The machine's memory, or its container's limit where that is lower."""
    limits = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)


def number_setting(name: str, default: float) -> float:
    text = os.environ.get(name, "").strip()
    with suppress(ValueError):
        if 0 < (value := float(text or default)) < math.inf:
            return value
    raise SettingsError(f"{name} is '{text}'; use a number above zero.")
