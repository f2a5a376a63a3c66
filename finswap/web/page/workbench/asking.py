"""One question of the thread, from Ask to its last word. An *update* has some of these keys:

phase       the tab's `Phase`
entry       the question and its answers so far, to store
drawn       that entry for showing, from `thread.py`
note        why the question was refused
checkFiles  whether the list of files may be out of date
"""

import secrets
import threading
from collections.abc import Generator
from contextlib import closing
from datetime import UTC, datetime

from cachetools import TTLCache

from engine.core.errors import FinSwapError, RequestError
from engine.service import Service
from finswap.documents.answer import ask, checked_question
from finswap.documents.formulas.desk import Turn
from finswap.documents.shelf import KEEP_SECONDS
from finswap.pacing import paced
from finswap.web.events import Json
from finswap.web.page.phase import Phase
from finswap.web.page.transcript import turn_of
from finswap.web.page.workbench.files import Locker, Sources
from finswap.web.page.workbench.record import Earlier, Entry
from finswap.web.page.workbench.recording import said_of
from finswap.web.page.workbench.thread import drawn, readable

KEPT_TURNS = 10_000


class Question(Sources):
    text: object = None
    section: str = ""
    pages: str = ""
    latest: object = None  # the entry before it, as stored
    adds_base: bool = False  # asks nothing new, but gives `latest` the bare base's answer too


class Turns:
    """What a follow-up needs of each entry. Without it, the entry's words are read again."""

    def __init__(self) -> None:
        self._kept: TTLCache[tuple[str, str], Turn] = TTLCache(KEPT_TURNS, KEEP_SECONDS)
        self._lock = threading.Lock()

    def keep(self, visitor: str, entry_id: str, turn: Turn) -> None:
        with self._lock:
            self._kept[visitor, entry_id] = turn

    def find(self, visitor: str, earlier: Earlier) -> Turn | str:
        with self._lock:
            return self._kept.get((visitor, earlier.id), earlier.whole)


class Asking:
    """A wrong question or a missing file is refused here, and the thread stays as it is."""

    def __init__(self, service: Service, locker: Locker, turns: Turns, question: Question) -> None:
        self._service, self._turns, self._visitor = service, turns, question.visitor
        if question.adds_base:
            self._entry = Entry.read(question.latest)
            held = locker.hold(Sources(visitor=question.visitor, files=self._entry.files))
        else:
            text, held = checked_question(question.text), locker.hold(question)
            self._entry = Entry(
                version=1,
                id=secrets.token_hex(8),
                asked_at=datetime.now(UTC),
                question=text,
                heading=text,
                whole=text,
                follows=_earlier(question.latest, held.is_fiction),
                files=list(held.names),
                is_fiction=held.is_fiction,
                section=question.section.strip(),
                pages=question.pages.strip(),
            )
        self._opened, self._has_begun = locker.open(held), False

    def bare_base(self) -> str | None:
        """That of the model that read the passages, or would have. None if it has answered."""
        answers = self._entry.answers
        if not answers or any(said.reply.finish_reason for said in answers[1:]):
            return None
        first = answers[0]
        entry = self._service.entry(first.reply.model if first.is_generated else None)
        return None if first.is_generated and not entry.adapter else entry.base_id

    def write(self, side: int, model: str | None) -> Generator[Json]:
        """Updates for the first answer or the second. Pass what this raises to `failed`."""
        entry, opened = self._entry, self._opened
        previous = self._turns.find(self._visitor, entry.follows) if entry.follows else None
        answers = ask(
            self._service,
            opened.index,
            checked_question(entry.question),
            model,
            notices=opened.faults,
            previous=previous,
            section=entry.section or None,
            pages=entry.pages or None,
        )
        with closing(paced(answers)) as steps:
            for answer in steps:
                title = turn_of(self._service.catalog, answer.reply).title
                entry.answers[side:] = [said_of(answer, title, opened.name)]
                if not side and answer.turn:
                    entry.heading, entry.whole = answer.question, answer.turn.question
                    self._turns.keep(self._visitor, entry.id, answer.turn)
                self._has_begun = True
                yield self._update(Phase.RUNNING)

    def finished(self) -> Json:
        return self._update(Phase.IDLE) if self._has_begun else {"phase": Phase.IDLE}

    def failed(self, error: FinSwapError) -> Json:
        if isinstance(error, RequestError) and not self._has_begun:
            return refused(error)
        return self._update(Phase.FAILED, str(error))

    def _update(self, phase: Phase, problem: str = "") -> Json:
        entry = self._entry
        entry.phase, entry.problem = phase, problem
        return {
            "phase": phase,
            "entry": entry.model_dump(mode="json"),
            "drawn": drawn(entry, is_live=True),
            "checkFiles": bool(self._opened.held.missing),
        }


def refused(error: FinSwapError) -> Json:
    return {"phase": Phase.FAILED, "note": str(error), "checkFiles": True}


def _earlier(stored: object, is_fiction: bool) -> Earlier | None:
    """A question on a filing never follows one on the example, nor the other way round."""
    entry = readable(stored)
    if not entry or entry.is_fiction != is_fiction:
        return None
    return Earlier(id=entry.id, whole=entry.whole)
