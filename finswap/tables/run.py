"""Runs a model down one column of a table, so that what is finished is never lost or redone."""

import tempfile
import time
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from engine.catalog import Entry
from engine.core.request import Reply
from engine.service import Service
from engine.service.batch import batch
from finswap.tables import Table
from finswap.tables.table import MODEL, REPLY, STATUS

DONE = {"stop": "done", "length": "done (reached the reply length)"}
WAITING = "not run yet"
RESULT_MARK = "-finswap"


class TableRun:
    def __init__(self, table: Table, column: str | None, entry: Entry) -> None:
        self.table, self.entry = table, entry
        self.inputs = table.inputs(column)
        self.column = table.header[table.find(column)]
        self.notices = list(table.notices)
        self.answers: dict[int, tuple[str, str]] = {}  # by row: the reply and its status
        if all(name in table.header for name in (REPLY, MODEL, STATUS)):
            places = [table.header.index(name) for name in (REPLY, MODEL, STATUS)]
            reply, model, status = map(table.cells, places)
            done = [n for n in self.inputs if model[n] == entry.id and status[n] in DONE.values()]
            self.answers = {n: (reply[n], status[n]) for n in done}
        self._results: dict[int, tuple[str | float | None, ...]] = {
            n: ("", None, "", WAITING) for n in self.inputs if n not in self.answers
        }
        self._folder = tempfile.TemporaryDirectory(prefix="finswap-")

    @property
    def progress(self) -> str:
        return f"{len(self.answers):,} of {len(self.inputs):,} rows"

    @property
    def result_name(self) -> str:
        name = Path(self.table.name)
        return name.stem.removesuffix(RESULT_MARK) + RESULT_MARK + name.suffix

    def steps(self, service: Service, options: object = None) -> Generator[str]:
        """Yield what is happening. However this ends, `save` has every row that finished."""
        if not (rows := [n for n in self.inputs if n not in self.answers]):
            return
        texts = [self.inputs[n] for n in rows]
        with closing(batch(service, texts, self.entry.id, options)) as steps:
            for number, reply in steps:
                if number is not None:
                    self._record(rows[number], reply)
                yield reply.activity or ""

    def labels(self) -> Counter[str]:
        labels = self.entry.prompt.labels
        return Counter(text for text, _ in self.answers.values() if text in labels)

    def save(self, path: Path | None = None) -> Path:
        path = path or Path(self._folder.name, self.result_name)
        draft = path.with_name(f".{path.name}.{time.time_ns()}")
        self.table.save(draft, dict(self._results))
        return draft.replace(path)

    def _record(self, row: int, reply: Reply) -> None:
        status = reply.error or DONE.get(reply.finish_reason or "", "ran out of GPU time")
        chance = round(reply.scores[reply.text], 4) if reply.scores else None
        self._results[row] = reply.text, chance, self.entry.id, status
        self.answers[row] = reply.text, status
