"""What the tab's scripts call without a Gradio event: all that runs no model.

Each call takes one object, and gives one back. That has only `problem` if the call was refused.
"""

import base64
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

from anyio import CapacityLimiter, to_thread

from engine.core.courtesy import giving_way
from engine.core.errors import FinSwapError, RequestError
from finswap.web.events import Json
from finswap.web.page.workbench.files import Locker, Sources
from finswap.web.page.workbench.grid import GridName, Grids
from finswap.web.page.workbench.markdown_export import as_markdown
from finswap.web.page.workbench.overview_view import describe
from finswap.web.page.workbench.record import Untrusted
from finswap.web.page.workbench.thread import FICTION, drawn, readable
from finswap.web.page.workbench.viewer import Look, evidence
from finswap.web.page.workbench.workbook_export import as_workbook
from finswap.workbooks.statements import Statements

Call = Callable[[object], Awaitable[Json]]
AT_ONCE = 8  # on threads of their own, so that files that are slow to read hold up no chat


class Thread(Untrusted):
    entries: list[object]  # as stored. One that is damaged must not cost the others
    kind: Literal["md", "xlsx"] = "md"


def calls(locker: Locker, grids: Grids) -> list[Call]:
    reading, drawing = CapacityLimiter(AT_ONCE), CapacityLimiter(AT_ONCE)
    return [
        _call("describe", Sources, partial(describe, locker), reading),
        _call("evidence", Look, partial(evidence, locker), reading),
        _call("statements", Sources, partial(_statements, locker), reading),
        _call("draw_entries", Thread, _draw, drawing),
        _call("export", Thread, _export, drawing),
        _call("find_grid", GridName, grids.shown, drawing),
        _call("grid_file", GridName, lambda name: _file(grids.saved(name)), drawing),
    ]


def _call(
    name: str, takes: type[Untrusted], work: Callable[[Any], Json], limiter: CapacityLimiter
) -> Call:
    async def call(sent: object) -> Json:
        try:
            return await to_thread.run_sync(lambda: work(takes.read(sent)), limiter=limiter)
        except FinSwapError as refusal:
            return {"problem": str(refusal)}

    call.__name__ = name  # which is its name in the browser
    return call


def _draw(thread: Thread) -> Json:
    return {"drawn": [drawn(readable(stored)) for stored in giving_way(thread.entries)]}


def _export(thread: Thread) -> Json:
    entries = [entry for stored in giving_way(thread.entries) if (entry := readable(stored))]
    if not entries:
        raise RequestError("There is no answer to export.")
    left_out = len(thread.entries) - len(entries)
    notes = [f"Answers that cannot be read, and are left out: {left_out}."] if left_out else []
    with tempfile.TemporaryDirectory(prefix="finswap-") as folder:
        path = Path(folder, f"finswap-answers.{thread.kind}")
        if thread.kind == "md":
            path.write_text(as_markdown(entries, notes), encoding="utf-8")
        else:
            as_workbook(entries, notes).save(path)
        return _file(path) | {"notices": notes}


def _statements(locker: Locker, sources: Sources) -> Json:
    opened = locker.open(locker.hold(sources))
    fiction = [FICTION] if opened.held.is_fiction else []
    statements = Statements(opened.index.documents, [*fiction, *opened.faults])
    return _file(statements.save()) | {"notices": statements.notices}


def _file(path: Path) -> Json:
    return {"name": path.name, "base64": base64.b64encode(path.read_bytes()).decode()}
