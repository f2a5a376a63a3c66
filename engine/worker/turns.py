"""Shares the device's time evenly among the requests under way, one step at a time."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from engine.core.lock import renew_after_fork

HEAD_START_SECONDS = 1.0  # within which a short reply is done, with no pause
SLICE_SECONDS = 0.1  # the least that a request runs before it gives way
MAX_CREDIT_SECONDS = 2.0
# Between its steps a request is away, passing on its text. The device waits this long for it, or
# else each token of a chat would have to wait for a whole step of a batch.
GRACE_SECONDS = 0.1
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Claim:
    credit_seconds: float  # the time that it is owed; whoever is owed the most goes next
    present_until: float = 0.0


class Turns:
    def __init__(self) -> None:
        renew_after_fork(self)

    def renew(self) -> None:
        self._changed = threading.Condition()
        self._claims: list[Claim] = []
        self._latest: Claim | None = None  # the one that took the latest step
        self._counted_at = 0.0
        self._busy = False
        self._chores: list[Callable[[], object]] = []

    @contextmanager
    def claim(self, head_start_seconds: float = 0.0) -> Iterator[Claim]:
        claim = Claim(head_start_seconds)
        with self._changed:
            self._count_time()
            self._claims = [*self._claims, claim]
        try:
            yield claim
        finally:
            with self._changed:
                self._claims = [other for other in self._claims if other is not claim]
                self._changed.notify_all()

    def take(self, claim: Claim, timeout_seconds: float = math.inf) -> bool:
        """Wait for the claim's turn. If this returns True, `give_back` has to follow."""
        deadline = time.monotonic() + timeout_seconds
        with self._changed:
            claim.present_until = math.inf
            try:
                while self._busy or self._next() is not claim:
                    if time.monotonic() > deadline:
                        return False
                    self._changed.wait(GRACE_SECONDS / 4)
            finally:
                claim.present_until = time.monotonic() + GRACE_SECONDS
            self._busy, self._latest = True, claim
            return True

    def give_back(self) -> None:
        while chore := self._next_chore():
            try:
                chore()
            except Exception:  # it is no fault of the request that happens to do it
                log.exception("Tidying up after a request failed")

    def between_steps(self, chore: Callable[[], object]) -> None:
        """Do `chore` now, or leave it to the request whose step is running. This never waits."""
        with self._changed:
            self._chores.append(chore)
            if self._busy:
                return
            self._busy = True
        self.give_back()

    def _next_chore(self) -> Callable[[], object] | None:
        """With none left, the device is free."""
        with self._changed:
            if self._chores:
                return self._chores.pop(0)
            self._busy = False
            if self._latest:
                grace_ends = time.monotonic() + GRACE_SECONDS
                self._latest.present_until = max(self._latest.present_until, grace_ends)
            self._changed.notify_all()
            return None

    def _next(self) -> Claim:
        self._count_time()
        present = [claim for claim in self._claims if claim.present_until > time.monotonic()]
        bonus = {self._latest: SLICE_SECONDS}
        return max(present, key=lambda claim: claim.credit_seconds + bonus.get(claim, 0.0))

    def _count_time(self) -> None:
        """All have earned a share of the time that has passed, and the latest one has used it."""
        now = time.monotonic()
        seconds, self._counted_at = now - self._counted_at, now
        if self._latest not in self._claims:
            return
        for claim in self._claims:
            used_seconds = seconds if claim is self._latest else 0.0
            credit = claim.credit_seconds + seconds / len(self._claims) - used_seconds
            claim.credit_seconds = max(-MAX_CREDIT_SECONDS, min(credit, MAX_CREDIT_SECONDS))
