"""Keeps what each visitor's documents were read into, for a while and within a memory bound."""

import hashlib
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from cachetools import TTLCache

from engine.core.errors import RequestError
from engine.core.inputs import checked_text
from finswap.documents.document import Document
from finswap.documents.read.pdf import MAX_CHARACTERS
from finswap.documents.read.reading import file_bytes, read_document
from finswap.documents.search import Index

T = TypeVar("T", Document, Index)
KEEP_SECONDS = 3600
MAX_FILES = 20
PASTED = "Pasted text"


def _size_bytes(kept: Document | Index) -> int:
    """An estimate, on the high side. An index counts its documents, which it keeps alive."""
    if isinstance(kept, Index):
        return 20_000 + 2 * sum(map(_size_bytes, kept.documents))
    return 1000 + sum(200 + 3 * len(piece.text) for piece in kept.pieces)


class Shelf:
    def __init__(self, size_bytes: int = 400_000_000, keep_seconds: float = KEEP_SECONDS) -> None:
        self._kept: TTLCache[Any, Any] = TTLCache(size_bytes, keep_seconds, getsizeof=_size_bytes)
        self._lock = threading.Lock()
        sweeping = weakref.ref(self), keep_seconds / 60
        threading.Thread(target=_sweep, args=sweeping, daemon=True).start()

    def open(
        self, visitor: str | None, text: object, files: Sequence[Path]
    ) -> tuple[Index, list[str]]:
        """An index of all that can be read, and a sentence for each file that cannot."""
        pasted = checked_text("" if text is None else text, "The context").strip()
        if not (pasted or files):
            raise RequestError("There is no document. Upload a file, or paste some text.")
        if len(files) > MAX_FILES:
            raise RequestError(f"That is {len(files)} files, over the limit of {MAX_FILES}.")
        sources: list[tuple[str, Callable[[], bytes]]] = [(PASTED, pasted.encode)] if pasted else []
        sources += [(path.name, partial(file_bytes, path)) for path in files]
        documents: dict[Hashable, Document] = {}
        faults, characters = [], 0
        for name, fetch in sources:
            try:
                data = fetch()
                key = visitor, name, hashlib.sha256(data).digest()
                document = self._once(key, partial(read_document, name, data))
                total = characters + sum(len(piece.text) for piece in document.pieces)
                if total > MAX_CHARACTERS:
                    limit = f"{MAX_CHARACTERS:,} characters"
                    raise RequestError(f"'{name}' takes the text over {limit}.")
                documents[key], characters = document, total
            except RequestError as error:
                faults.append(str(error))
        if not documents:
            raise RequestError(" ".join(faults))
        return self._once(tuple(documents), lambda: Index(list(documents.values()))), faults

    def expire(self) -> None:
        with self._lock:
            self._kept.expire()

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            kept: T | None = self._kept.get(key)
        if kept is None:
            kept = make()
            with self._lock, suppress(ValueError):  # larger than the whole shelf
                self._kept[key] = kept
        return kept


def _sweep(shelf: Callable[[], Shelf | None], seconds: float) -> None:
    """The cache drops old items only when it is used, and an idle server must forget too."""
    while alive := shelf():
        alive.expire()
        del alive
        time.sleep(seconds)
