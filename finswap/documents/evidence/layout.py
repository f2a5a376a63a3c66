"""A file that is no PDF, read again for what a `Document` does not keep: pages and grids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from finswap.documents.cells import Grid, Row
from finswap.documents.evidence.place import fact_key
from finswap.documents.facts.filing import read_filing
from finswap.documents.read.reading import read_content

_CELL_BYTES, _FACT_BYTES = 200, 300


class Address(NamedTuple):
    grid: int
    row: int
    column: int


@dataclass(frozen=True)
class Layout:
    pages: Sequence[str]
    grids: Sequence[Grid]
    facts: Mapping[str, Address]  # by `fact_key`

    @property
    def size_bytes(self) -> int:
        """An estimate, on the high side."""
        cells = sum(len(row.cells) for grid in self.grids for row in grid.rows)
        text_bytes = 6 * sum(map(len, self.pages))  # a table's text is in its cells too
        return 1000 + text_bytes + _CELL_BYTES * cells + _FACT_BYTES * len(self.facts)


def read_layout(name: str, data: bytes) -> Layout:
    """Reads it in this process. A server calls this through `isolation.in_child`."""
    content = read_content(name, data)
    # A fact is given its cell's box, so an address in that place leads back to the very cell.
    addressed = [
        replace(grid, rows=[_addressed(row, number, n) for n, row in enumerate(grid.rows)])
        for number, grid in enumerate(content.grids)
    ]
    facts = read_filing(replace(content, grids=addressed)).facts
    addresses = {fact_key(f): Address(*map(int, f.box[:3])) for f in facts if f.box}
    grids = [replace(grid, rows=[*map(_untagged, grid.rows)]) for grid in content.grids]
    return Layout(content.pages, grids, addresses)


def _addressed(row: Row, grid: int, number: int) -> Row:
    return row._replace(cells=tuple(c._replace(box=(grid, number, c.column, 0)) for c in row.cells))


def _untagged(row: Row) -> Row:
    return row._replace(cells=tuple(cell._replace(tag=None) for cell in row.cells))
