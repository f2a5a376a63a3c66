"""What earlier runs left in a file. Each model, on each column, has its own set of results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from finswap.tables.columns import RESULTS, checksum, listed, result_names
from finswap.tables.table import Table

DONE = {"stop": "done", "length": "done (reached the reply length)"}
MAX_SETS = 50  # that can be resumed


@dataclass(frozen=True)
class Start:
    """Where a run writes, and what it need not do again."""

    names: tuple[str, ...]
    answers: dict[int, tuple[str, str]] = field(default_factory=dict)  # the reply and its status
    notices: list[str] = field(default_factory=list)


class _ResultSet:
    def __init__(self, table: Table, number: int) -> None:
        self.names = result_names(number)
        self._table = table
        reply, _, model, status, stamp = self._places = list(map(table.added.get, self.names))
        self.exists = any(place is not None for place in self._places)
        self.is_whole = None not in (reply, model, status)
        self.is_stamped = stamp is not None
        self.models = sorted(set(self._cells(model).values()) - {""})
        self.columns = [] if stamp is None else table.run_on(stamp)

    def is_for(self, model: str, column: int | None = None) -> bool:
        is_same_column = column is None or not self.columns or column in self.columns
        return self.is_whole and self.models in ([], [model]) and is_same_column

    def resumed(self, inputs: Mapping[int, str]) -> Start:
        reply, _, _, status, stamp = self._places
        replies = {} if reply is None else self._table.cells(reply)
        statuses, stamps = self._cells(status), self._cells(stamp)
        done = {n: (replies[n], statuses[n]) for n in inputs if statuses[n] in DONE.values()}
        if not self.is_stamped:
            notice = (
                "This file does not record which text its results are for, so its finished rows "
                "are kept. To run a row again, clear its status."
            )
            return Start(self.names[: len(RESULTS)], done, [notice] if done else [])
        same = {n: answer for n, answer in done.items() if stamps[n].endswith(checksum(inputs[n]))}
        changed = len(done) - len(same)
        rows = "1 row has other text than before, and is"
        if changed > 1:
            rows = f"{changed:,} rows have other text than before, and are"
        return Start(self.names, same, [f"{rows} run again."] if changed else [])

    def _cells(self, place: int | None) -> dict[int, str]:
        cells = {} if place is None else self._table.cells(place)
        return {n: cell.strip() for n, cell in cells.items()}


class EarlierResults:
    def __init__(self, table: Table) -> None:
        self._table = table
        numbers = range(1, MAX_SETS + 1) if table.added else []
        self._sets = {n: found for n in numbers if (found := _ResultSet(table, n)).exists}

    def column_of(self, model: str) -> str | None:
        """The column that `model` was last run on."""
        own = [one for one in self._sets.values() if one.is_for(model) and len(one.columns) == 1]
        return self._table.column_names[own[-1].columns[0]] if own else None

    def start(self, model: str, column: int, inputs: Mapping[int, str]) -> Start:
        usable = [one for one in self._sets.values() if one.is_for(model, column)]
        own = max(usable, key=lambda one: (bool(one.models), bool(one.columns)), default=None)
        start = own.resumed(inputs) if own else Start(self._free_names())
        if others := [one for one in self._sets.values() if one is not own]:
            kept = " and".join(map(self._described, others))
            place = f"This run's replies are in '{start.names[0]}'."
            start.notices.append(f"The earlier results{kept} are kept. {place}")
        return start

    def _free_names(self) -> tuple[str, ...]:
        sets = map(result_names, count(max(self._sets, default=0) + 1))
        return next(names for names in sets if self._table.added.keys().isdisjoint(names))

    def _described(self, one: _ResultSet) -> str:
        models = f" of {listed(one.models, 3)}" if one.models else f" in '{one.names[0]}'"
        names = (self._table.column_names[n] for n in one.columns)
        return f"{models} on {listed(names, 1)}" if one.columns else models
