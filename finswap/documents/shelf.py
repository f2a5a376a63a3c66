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
from finswap.documents.evidence.layout import Layout, read_layout
from finswap.documents.read.isolation import in_child
from finswap.documents.read.limits import MAX_CHARACTERS
from finswap.documents.read.reading import file_bytes, read_document
from finswap.documents.search import Index

Reading = Document | str  # or the sentence that says why it cannot be read
T = TypeVar("T", Reading, Index, Layout)
KEEP_SECONDS = 3600
MAX_FILES = 20
PASTED = "Pasted text"
PIECE_BYTES, FACT_BYTES = 200, 800  # less their text


def _size_bytes(kept: Reading | Index | Layout) -> int:
    """An estimate, on the high side. An index counts its documents, which it keeps alive."""
    if isinstance(kept, str):
        return 1000 + len(kept)
    if isinstance(kept, Layout):
        return kept.size_bytes
    if isinstance(kept, Index):
        return 20_000 + sum(_size_bytes(d) + _text_bytes(d) for d in kept.documents)
    rows = {(fact.table.number, fact.row): fact for fact in kept.filing.facts}
    row_bytes = sum(2 * len(fact.line) + 2 * len(fact.label) for fact in rows.values())
    return _text_bytes(kept) + FACT_BYTES * len(kept.filing.facts) + row_bytes


def _text_bytes(document: Document) -> int:
    return 1000 + sum(PIECE_BYTES + 3 * len(piece.text) for piece in document.pieces)


def _read(name: str, data: bytes) -> Reading:
    """A refusal is kept too, or a file that stalls its reader would do so for every question."""
    try:
        return in_child(name, partial(read_document, name, data))
    except RequestError as refusal:
        return str(refusal)


class Shelf:
    def __init__(self, size_bytes: int = 400_000_000, keep_seconds: float = KEEP_SECONDS) -> None:
        self._kept: TTLCache[Any, Any] = TTLCache(size_bytes, keep_seconds, getsizeof=_size_bytes)
        self._digests: weakref.WeakKeyDictionary[Document, str] = weakref.WeakKeyDictionary()
        self._others: list[Callable[[], object]] = []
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
                digest = hashlib.sha256(data).hexdigest()
                key = visitor, name, digest
                document = self._once(key, partial(_read, name, data))
                if isinstance(document, str):
                    raise RequestError(document)
                with self._lock:
                    self._digests[document] = digest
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

    def digest_of(self, document: Document) -> str:
        """The SHA-256 of what it was read from. Two files may have one name."""
        with self._lock:
            return self._digests[document]

    def layout(self, visitor: str | None, name: str, data: bytes) -> Layout:
        """A file's text and tables, which are read again when its evidence is first wanted."""
        key = visitor, name, hashlib.sha256(data).hexdigest(), Layout
        return self._once(key, partial(in_child, name, partial(read_layout, name, data)))

    def expire(self) -> None:
        with self._lock:
            self._kept.expire()
        for expire in self._others:
            expire()

    def expire_too(self, expire: Callable[[], object]) -> None:
        """Call this at each sweep, for another store of visitors' text."""
        self._others.append(expire)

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
