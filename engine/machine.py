"""What this machine offers, and what its owner's environment variables ask of it."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil
import torch
from pydantic import TypeAdapter, ValidationError

from engine import int8
from engine.compute_thread import call
from engine.errors import SettingsError

PRECISIONS = ("auto", "nf4", "int8", "full", "fp32")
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
    prefix_cache_bytes: int = 500_000_000
    speculation: bool = True
    cuda_graphs: bool = False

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
        user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "finswap"
        memory_gb = number_setting("FINSWAP_MEMORY_GB", WEIGHTS_SHARE * memory_bytes / 1e9)
        return cls(
            device=device,
            precision=_precision(asked, device, dtype),
            dtype=dtype,
            memory_bytes=int(memory_gb * 1e9),
            cache=Path(os.environ.get("FINSWAP_CACHE") or user_cache).expanduser().resolve(),
            max_lease_seconds=math.ceil(number_setting("FINSWAP_MAX_LEASE_SECONDS", 30)),
            prefix_cache_bytes=int(number_setting("FINSWAP_PREFIX_CACHE_MB", 500, least=0) * 1e6),
            speculation=_switch("FINSWAP_SPECULATION", True),
            cuda_graphs=_switch("FINSWAP_CUDA_GRAPHS", False),
        )


def _precision(asked: str, device: str, dtype: str) -> str:
    if asked == "int8" and not (device == "cpu" and call(int8.kernel_is_exact)):
        raise SettingsError("FINSWAP_PRECISION is 'int8', which needs an x86 CPU; use auto.")
    if asked == "auto" and device == "cpu":
        return "int8" if call(int8.kernel_is_exact) and call(int8.kernel_is_faster) else dtype
    return {"auto": "nf4", "full": dtype}.get(asked, asked)


def _switch(name: str, default: bool) -> bool:
    text = os.environ.get(name, "").strip()
    try:
        return TypeAdapter(bool).validate_python(text or default)
    except ValidationError:
        raise SettingsError(f"{name} is '{text}'; use 1 or 0.") from None


def ram_bytes() -> int:
    """The machine's memory, or its container's limit where that is lower."""
    limits = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)


def number_setting(name: str, default: float, least: float = 1e-9) -> float:
    text = os.environ.get(name, "").strip()
    with suppress(ValueError):
        if least <= (value := float(text or default)) < math.inf:
            return value
    raise SettingsError(f"{name} is '{text}'; use a positive number.")
