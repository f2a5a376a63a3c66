"""A grid of questions on the tab. The server keeps it for a while, so that a reload finds it."""

import secrets
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from html import escape
from pathlib import Path

from cachetools import TTLCache

from engine.core.errors import RequestError
from engine.core.inputs import checked_text
from engine.service import Service
from finswap.documents.shelf import KEEP_SECONDS
from finswap.pacing import paced
from finswap.web.events import Json
from finswap.web.page.phase import Phase
from finswap.web.page.workbench.files import Held, Locker, Sources, Visit
from finswap.web.page.workbench.grid_view import GridView
from finswap.web.page.workbench.thread import FICTION
from finswap.workbooks.grid import GridRun
from finswap.workbooks.questions import parse_questions

ROOM_BYTES, FEWEST_GRIDS = 400_000_000, 4
GRID_BYTES, CELL_BYTES = 500_000, 5000
READ_GROWTH = 10  # about how much larger than its file a document is, with its index
GONE = "The server no longer has this grid: it keeps one for about an hour. Run it again."


class GridName(Visit):
    id: str | None = None


class Order(Sources, GridName):
    """An unfinished grid of this `id` goes on, if it has the same questions, files and model."""

    text: object = ""


class Grid:
    def __init__(self, run: GridRun, held: Held, model: str | None) -> None:
        self.id, self.run, self.held, self.model = secrets.token_hex(8), run, held, model
        self._view, self._stepping = GridView(run, held.names), threading.Lock()
        self._turn: object = None
        self._file_bytes = len(held.text or "")
        for path in held.paths:
            with suppress(OSError):
                self._file_bytes += path.stat().st_size

    @property
    def is_complete(self) -> bool:
        return self.run.finished == self.run.total

    @property
    def size_bytes(self) -> int:
        """An estimate. The cells that are left keep their documents in memory."""
        documents = 0 if self.is_complete else READ_GROWTH * self._file_bytes
        size = GRID_BYTES + CELL_BYTES * self.run.total + documents
        return min(size, ROOM_BYTES // FEWEST_GRIDS)

    def steps(self, service: Service) -> Generator[str]:
        """Fill the cells that are left. Whoever was doing so takes no further step."""
        turn = self._turn = object()
        yield "Starting"
        with closing(self.run.steps(service, self.model)) as activities:
            while True:
                with self._stepping:
                    activity = next(activities, None) if turn is self._turn else None
                if activity is None:
                    return
                yield activity

    def update(self, phase: Phase, note: str = "") -> Json:
        """Only `html` is markup."""
        run, notices = self.run, [FICTION] if self.held.is_fiction else self.held.notices
        html = "".join(f'<div class="notice">{escape(one)}</div>' for one in notices)
        counts = {"finished": run.finished, "total": run.total, "progress": run.progress}
        return {
            "id": self.id,
            "phase": phase,
            "note": note,
            "html": html + self._view.html(),
        } | counts

    def at_rest(self) -> Json:
        return self.update(Phase.IDLE if self.is_complete else Phase.STOPPED)


class Grids:
    def __init__(self, service: Service, locker: Locker) -> None:
        self._service, self._locker, self._lock = service, locker, threading.Lock()
        self._kept: TTLCache[tuple[str, str | None], Grid]
        self._kept = TTLCache(ROOM_BYTES, KEEP_SECONDS, getsizeof=lambda grid: grid.size_bytes)
        locker.shelf.expire_too(self.expire)

    def begin(self, order: Order, model: str | None) -> Grid:
        questions = parse_questions(checked_text(order.text, "The questions"))
        held = self._locker.hold(order)
        held.require()
        before = self._find(order)
        if before and not before.is_complete:
            ordered = before.run.questions, before.held.names, before.model
            if ordered == (questions, held.names, model):
                return before
        run = GridRun(questions, self._locker.shelf, held.visitor, held.paths, held.text)
        return Grid(run, held, model)

    def work(self, visitor: str, grid: Grid) -> Generator[Json]:
        """Updates, until it is closed or every cell is done."""
        with closing(paced(grid.steps(self._service))) as steps:
            for activity in steps:
                with self._lock:
                    self._kept[visitor, grid.id] = grid
                yield grid.update(Phase.RUNNING, activity)

    def shown(self, name: GridName) -> Json:
        """After Stop, or after a reload."""
        return self._required(name).at_rest()

    def saved(self, name: GridName) -> Path:
        return self._required(name).run.save()

    def expire(self) -> None:
        with self._lock:
            self._kept.expire()

    def _find(self, name: GridName) -> Grid | None:
        with self._lock:
            return self._kept.get((name.visitor, name.id))

    def _required(self, name: GridName) -> Grid:
        if not (grid := self._find(name)):
            raise RequestError(GONE)
        return grid
