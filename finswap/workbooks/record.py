"""Where each figure of a workbook came from, and all that its reader should be told."""

from dataclasses import dataclass, field
from typing import NamedTuple

from finswap.documents.document import Document
from finswap.documents.facts.fact import Fact
from finswap.workbooks.number_formats import as_printed, unit_name
from finswap.workbooks.spreadsheet import Cell, Sheet, Spreadsheet, address


class Spot(NamedTuple):
    """The cell that holds a fact."""

    sheet: Sheet
    row: int
    column: int
    scale: int  # what one in that cell is worth

    @property
    def place(self) -> str:
        return self.sheet.place(self.row, self.column)


class Note(NamedTuple):
    kind: str
    text: str
    spot: Spot | None = None


@dataclass
class Record:
    notes: list[Note] = field(default_factory=list)
    _figures: dict[int, tuple[Spot, Document, Fact, str]] = field(default_factory=dict)

    def add_figure(self, spot: Spot, document: Document, fact: Fact, period: str) -> None:
        self._figures[id(fact)] = spot, document, fact, period

    def spot_of(self, fact: Fact) -> Spot | None:
        return self._figures[id(fact)][0] if id(fact) in self._figures else None

    def add_sheets(self, book: Spreadsheet) -> None:
        notes = book.add_sheet("Notes", [20, 24, 8, 110])
        notes.add_headings(["Kind", "Sheet", "Cell", "Note"])
        for kind, text, spot in self.notes:
            notes.add_row([kind, *(_link(spot) if spot else (None, None)), Cell(text, wrap=True)])
        if not self.notes:
            notes.add_row(["Nothing to note: no total was found wrong, and no figure restated."])
        sources = book.add_sheet("Sources", [24, 8, 60, 14, 14, 18, 36, 7])
        headings = ["Sheet", "Cell", "Label as printed", "Period", "Figure", "Unit", "File", "Page"]
        sources.add_headings(headings)
        for spot, document, fact, period in self._figures.values():
            figure = as_printed(fact, fact.scale), unit_name(fact.unit, fact.scale)
            sources.add_row([*_link(spot), fact.label, period, *figure, document.name, fact.page])


def _link(spot: Spot) -> tuple[str, Cell]:
    return spot.sheet.title, Cell(address(spot.row, spot.column), link=spot.place)
