"""What every format comes to: a header, and rows of text."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.core.errors import RequestError
from engine.core.inputs import MAX_ROWS

MAX_BYTES = 20_000_000
RESULTS = ("finswap_reply", "finswap_probability", "finswap_model", "finswap_status")
REPLY, CHANCE, MODEL, STATUS = RESULTS
INPUT_NAMES = ("input", "text", "headline", "message", "sentence", "question", "prompt", "tweet")
Results = Mapping[int, Sequence[str | float | None]]  # by row, in the order of `RESULTS`


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def check_rows(name: str, count: int) -> None:
    if count > MAX_ROWS:
        raise RequestError(f"'{name}' is over the limit of {MAX_ROWS:,} rows. Split it.")


def header_row(grid: Sequence[Sequence[str]], column: str | None) -> int:
    """The header's place, below any title; or -1 for a lone column that starts with a sentence."""
    top = [[plain_name(cell) for cell in row if cell.strip()] for row in grid[:50]]
    widest = max(map(len, top), default=0)
    for wanted in ({plain_name(STATUS)}, {plain_name(column or "")}):
        for place, cells in enumerate(top):
            if wanted.intersection(cells):
                return place
    for place, cells in enumerate(top):
        if set(INPUT_NAMES).intersection(cells) or len(cells) > max(1, widest / 2):
            return place
    filled = [place for place, cells in enumerate(top) if cells]
    if len(filled) > 2 and filled[1] > filled[0] + 1 and filled[2] == filled[1] + 1:
        filled.pop(0)  # a title, set off by a blank row
    return filled[0] if filled and len(top[filled[0]][0].split()) < 3 else -1


class Table(ABC):
    def __init__(self, name: str, header: Sequence[str], rows: Mapping[int, Sequence[str]]) -> None:
        """`rows` is keyed by each row's place in the file. Blank rows are left out."""
        self.name, self.header = name, list(header)
        self.sheets: list[str] = []  # of a workbook, those that hold data
        self.sheet: str | None = None  # the one that was read
        self.notices: list[str] = []  # what was guessed, in plain sentences
        self.rows = {n: row for n, row in rows.items() if any(cell.strip() for cell in row)}
        check_rows(name, len(self.rows))
        if not self.rows:
            raise RequestError(f"'{name}' holds no rows.")

    @property
    def own_columns(self) -> list[str]:
        return [name for name in self.header if name.strip() and name not in RESULTS]

    def find(self, column: str | None, usual: Sequence[str] = INPUT_NAMES) -> int:
        """The column named; or else the one with a usual name, or the only one that holds words."""
        own = {n: name for n, name in enumerate(self.header) if name not in RESULTS}
        if column and column.strip():
            found = [n for n, name in own.items() if name == column]
            wanted = plain_name(column)
            found = found or [n for n, name in own.items() if plain_name(name) == wanted]
        else:
            found = [n for n, name in own.items() if plain_name(name) in usual]
            if not found and usual == INPUT_NAMES:
                found = [n for n in own if len(own) == 1 or self._holds_words(n)]
        if len(found) == 1:
            return found[0]
        names = ", ".join(f"'{own[n].strip():.60}'" for n in (found or list(own))[:30])
        problem = f"has no single column '{column:.60}'" if column else "needs its column named"
        raise RequestError(f"'{self.name}' {problem}. The candidates are: {names}.")

    def cells(self, column: int) -> dict[int, str]:
        return {n: row[column] if column < len(row) else "" for n, row in self.rows.items()}

    def inputs(self, column: str | None) -> dict[int, str]:
        """A column as the model should see it, without what saving and pasting leave behind."""
        cells = self.cells(self.find(column))
        return {
            n: unicodedata.normalize("NFC", cell).replace("\xa0", " ").replace("\r\n", "\n").strip()
            for n, cell in cells.items()
        }

    def result_places(self, width: int) -> list[int]:
        """Where an earlier run left the result columns, or else to the right of everything."""
        if all(name in self.header for name in RESULTS):
            return [self.header.index(name) for name in RESULTS]
        return list(range(width, width + len(RESULTS)))

    @abstractmethod
    def save(self, path: Path, results: Results) -> None: ...

    def _holds_words(self, column: int) -> bool:
        return any(re.search(r"[^\W\d_]{2}\S*\s+\S", cell) for cell in self.cells(column).values())
