"""Which requests may be under way together, and which have to wait for memory."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from engine.core.lock import renew_after_fork
from engine.core.staged import StagedBase

MAX_SEATS = 8
CACHE_SHARE = 1 / 6  # of the memory for weights, which by default is half of what they leave


@dataclass(frozen=True, eq=False)
class Seat:
    """What one request needs in memory until it ends."""

    bases: frozenset[StagedBase] = frozenset()
    cache_bytes: int = 0
    batched: bool = False
    alone: bool = False
    granted: threading.Event = field(default_factory=threading.Event)


class Seats:
    """First come, first seated. But batches share one seat, so that they never crowd out a chat."""

    def __init__(self, weights_bytes: int) -> None:
        self._weights_bytes = weights_bytes
        renew_after_fork(self)

    def renew(self) -> None:
        self._lock = threading.RLock()  # the collector may close a stream at any moment
        self._line: list[Seat] = []

    @contextmanager
    def ticket(self, seat: Seat) -> Iterator[threading.Event]:
        """Join the line. The event is set once we are seated; leaving gives up the place."""
        with self._lock:
            self._line = [*self._line, seat]
            self._grant()
        try:
            yield seat.granted
        finally:
            with self._lock:
                self._line = [other for other in self._line if other is not seat]
                self._grant()

    @property
    def bases(self) -> set[StagedBase]:
        """Those in use, which have to stay in memory."""
        return {base for seat in self._line if seat.granted.is_set() for base in seat.bases}

    def _grant(self) -> None:
        seated = [seat for seat in self._line if seat.granted.is_set()]
        for seat in self._line:
            if seat in seated or (seat.batched and any(other.batched for other in seated)):
                continue
            if seated and not self._fit([*seated, seat]):
                return  # nobody overtakes it, or a large request might wait for ever
            seated.append(seat)
            seat.granted.set()

    def _fit(self, seats: Sequence[Seat]) -> bool:
        bases = {base for seat in seats for base in seat.bases}
        # The largest cache would be there even if requests ran one by one.
        extra_caches = sorted(seat.cache_bytes for seat in seats)[:-1]
        return (
            len(seats) <= MAX_SEATS
            and not any(seat.alone for seat in seats)
            and sum(base.memory_bytes for base in bases) <= self._weights_bytes
            and sum(extra_caches) <= CACHE_SHARE * self._weights_bytes
        )
