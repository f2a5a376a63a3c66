"""Each visitor's files: where they lie while the server has them, and what they were read into."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from cachetools import TTLCache
from pydantic import Field

from engine.core.errors import RequestError
from engine.core.inputs import checked_text
from finswap.documents.document import Document, Piece, told_apart
from finswap.documents.read.reading import file_bytes
from finswap.documents.search import Index
from finswap.documents.shelf import KEEP_SECONDS, PASTED, Shelf
from finswap.web.page.workbench.record import FileName, Untrusted

Secret = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]  # which the browser makes up
ROOM_BYTES, PATH_BYTES = 100_000_000, 1000
EXAMPLE_PATH = Path(str(files("finswap.documents").joinpath("example.pdf")))
NOT_MIXED = "The fictional report was left out, so that it is not mixed with your documents."


class Visit(Untrusted):
    visitor: Secret


class Sources(Visit):
    """What a visitor has open."""

    files: Sequence[FileName] = ()
    pasted: object = ""


def name_of(path: Path) -> FileName:
    with path.open("rb") as file:
        return FileName(id=hashlib.file_digest(file, "sha256").hexdigest(), name=path.name)


EXAMPLE_FILE = name_of(EXAMPLE_PATH)


def shelf_name(visitor: str) -> str:
    """It outlasts a reload, as a Gradio session does not, so nothing has to be read again."""
    return f"page {visitor}"


def gone(file: FileName) -> str:
    return f"'{file.name}' is no longer on the server, which keeps a file for about an hour."


@dataclass(frozen=True)
class Held:
    """What the server still has of some `Sources`."""

    visitor: str  # as the shelf knows them
    names: Sequence[FileName]  # with one for pasted text
    paths: list[Path]
    text: str | None
    missing: Sequence[FileName]
    notices: Sequence[str]  # a sentence for each file that is left out

    @property
    def is_fiction(self) -> bool:
        return [name.id for name in self.names] == [EXAMPLE_FILE.id]

    def require(self) -> None:
        if self.missing and not self.names:
            again = "Add it again." if len(self.missing) == 1 else "Add them again."
            raise RequestError(" ".join([*self.notices, again]))


@dataclass(frozen=True)
class Opened:
    held: Held
    index: Index
    unread: list[str]  # a sentence for each file that cannot be read
    names: dict[Document, FileName]

    @property
    def faults(self) -> list[str]:
        return [*self.held.notices, *self.unread]

    def name(self, document: Document) -> FileName:
        """The rows behind a figure or a refusal come as a document of their own, of that name."""
        if document in self.names:
            return self.names[document]
        namesakes = [one for one in self.names if one.name == document.name]
        return self.names[max(namesakes, key=lambda one: _rows_printed(one, document.pieces[0]))]


def _rows_printed(document: Document, rows: Piece) -> int:
    """How many of them it has, on that page and under those headings."""
    facts = (fact for fact in document.filing.facts if fact.page == rows.page)
    lines = {fact.line for fact in facts if rows.text.startswith(fact.table.heading)}
    return sum(row.endswith(tuple(lines)) for row in rows.text.splitlines())


class Locker:
    """A file is found by its visitor's secret and its id together. A browser names no path."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf, self._lock = shelf, threading.Lock()
        self._kept: TTLCache[tuple[str, str, bool], Path | bytes]
        self._kept = TTLCache(ROOM_BYTES, KEEP_SECONDS, getsizeof=_size_bytes)
        shelf.expire_too(self.expire)

    def add(self, visitor: str, upload: Path) -> FileName:
        """`upload` has to come from a `gr.File`, which takes only what was uploaded."""
        try:
            name = name_of(upload)
        except OSError:
            raise RequestError(f"'{upload.name}' did not arrive. Add it again.") from None
        with self._lock:
            self._kept[_key(visitor, name)] = upload
        return name

    def hold(self, sources: Sources) -> Held:
        wanted = [*{_key(sources.visitor, name): name for name in sources.files}.values()]
        if text := checked_text(sources.pasted, "The pasted text").strip().encode():
            wanted.insert(0, FileName(id=hashlib.sha256(text).hexdigest(), name=PASTED))
            with self._lock:
                self._kept[_key(sources.visitor, wanted[0])] = text
        real = [name for name in wanted if name.id != EXAMPLE_FILE.id]
        found = [(name, self._find(sources.visitor, name)) for name in real or wanted]
        missing = [name for name, kept in found if kept is None]
        mixed = [NOT_MIXED] if 0 < len(real) < len(wanted) else []
        return Held(
            visitor=shelf_name(sources.visitor),
            names=_numbered([name for name, kept in found if kept is not None]),
            paths=[kept for _, kept in found if isinstance(kept, Path)],
            text=next((kept.decode() for _, kept in found if isinstance(kept, bytes)), None),
            missing=missing,
            notices=[*mixed, *map(gone, missing)],
        )

    def open(self, held: Held) -> Opened:
        held.require()
        index, unread = self.shelf.open(held.visitor, held.text, held.paths)
        known = {(name.id, name.name == PASTED): name for name in held.names}
        names = {}
        for document in index.documents:
            own = FileName(id=self.shelf.digest_of(document), name=document.name)
            names[document] = known.get((own.id, own.name == PASTED), own)
        return Opened(held, index, unread, names)

    def content(self, visitor: str, file: FileName) -> tuple[str, bytes]:
        """Its own name, which says how to read it, and its bytes."""
        kept = self._find(visitor, file)
        if kept is None:
            raise RequestError(f"{gone(file)} Add it again, and this will open.")
        return (kept.name, file_bytes(kept)) if isinstance(kept, Path) else (PASTED, kept)

    def expire(self) -> None:
        with self._lock:
            self._kept.expire()

    def _find(self, visitor: str, file: FileName) -> Path | bytes | None:
        if file.id == EXAMPLE_FILE.id:
            return EXAMPLE_PATH
        with self._lock:
            kept = self._kept.get(_key(visitor, file))
        return None if isinstance(kept, Path) and not kept.exists() else kept


def _numbered(files: Sequence[FileName]) -> list[FileName]:
    names = told_apart([file.name for file in files])
    return [
        file if file.name == PASTED else FileName(id=file.id, name=name)
        for file, name in zip(files, names, strict=True)
    ]


def _key(visitor: str, file: FileName) -> tuple[str, str, bool]:
    return visitor, file.id, file.name == PASTED  # a file may hold the very text that is pasted


def _size_bytes(kept: Path | bytes) -> int:
    return PATH_BYTES + (len(kept) if isinstance(kept, bytes) else 0)
