"""Weights that are on this machine's disk, checked and ready for the GPU function to load."""

from dataclasses import dataclass
from pathlib import Path

PREFIX = "base_model.model."  # of the name of each tensor of an adapter
SCALINGS = "scalings.json"  # beside a staged adapter


@dataclass(frozen=True)
class StagedBase:
    repo: str
    revision: str
    folder: Path
    precision: str
    dtype: str
    memory_bytes: int


@dataclass(frozen=True)
class StagedAdapter:
    repo: str
    revision: str
    folder: Path
