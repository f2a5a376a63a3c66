"""Knows the result files that this process wrote by their content, wherever they were copied to."""

import hashlib
import threading
from pathlib import Path

from cachetools import LRUCache

_DIGESTS: LRUCache[int, set[bytes]] = LRUCache(100_000)  # by size, so no other file is ever read
_LOCK = threading.Lock()


def remember_result(path: Path) -> None:
    size_bytes, digest = path.stat().st_size, _digest(path)
    with _LOCK:
        _DIGESTS.setdefault(size_bytes, set()).add(digest)


def is_result(path: Path) -> bool:
    try:
        size_bytes = path.stat().st_size
        with _LOCK:
            digests = _DIGESTS.get(size_bytes, set())
        return bool(digests) and path.is_file() and _digest(path) in digests
    except (OSError, ValueError):  # no such file, or no possible path
        return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
