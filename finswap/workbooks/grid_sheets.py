"""Writes a grid: its answers on one sheet, and their sources on a second."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from finswap.workbooks.grid_cell import Amount, Evidence, GridCell
from finswap.workbooks.number_formats import figure
from finswap.workbooks.spreadsheet import GREY, Cell, Sheet, Spreadsheet, address

WAITING = "not run yet"
_SOURCE_COLUMNS = {
    "Cell": 7,
    "Question": 40,
    "File": 26,
    "Page": 7,
    "Kind": 14,
    "Label or text": 60,
    "Period": 36,
    "Figure": 20,
    "Formula": 50,
    "Receipt": 40,
}


def grid_book(
    questions: Sequence[str],
    names: Sequence[str],
    subjects: Mapping[int, str],
    cells: Mapping[tuple[int, int], GridCell],
) -> Spreadsheet:
    """`subjects` has the company and the period of each file that has been read."""
    book = Spreadsheet()
    answers = book.add_sheet("Answers", [46, *[38] * len(names)])
    sources = book.add_sheet("Sources", [*_SOURCE_COLUMNS.values()])
    headings = (Cell(name, note=subjects.get(file)) for file, name in enumerate(names))
    answers.add_headings(["Question", *headings])
    sources.add_headings(_SOURCE_COLUMNS)
    for number, question in enumerate(questions):
        row = [cells.get((number, file)) for file in range(len(names))]
        place = answers.add_row([Cell(question, wrap=True), *map(_shown, row)])
        for column, (name, cell) in enumerate(zip(names, row, strict=True), 2):
            if cell:
                link = Cell(address(place, column), link=answers.place(place, column))
                _add_sources(
                    sources, [link, Cell(question, wrap=True), Cell(name, wrap=True)], cell
                )
    return book


def _shown(cell: GridCell | None) -> Cell:
    if cell is None:
        return Cell(WAITING, fill=GREY)
    if cell.amount:
        return replace(_number(cell.amount), note=f"{cell.text}: {cell.about}")
    if cell.kind == "none":
        return Cell(f"No answer. {cell.text}", wrap=True, fill=GREY)
    if cell.kind == "summary":
        return Cell(f"A model's summary: {cell.text}", wrap=True, note=cell.about)
    return Cell(cell.text, wrap=True, note=cell.about)


def _number(amount: Amount) -> Cell:
    return figure(amount.value, amount.unit)


def _add_sources(sheet: Sheet, lead: Sequence[Cell], cell: GridCell) -> None:
    reasons = [Evidence("No answer", cell.text)] if cell.kind == "none" else []
    for at, one in enumerate([*reasons, *cell.evidence]):
        text, period, formula = (Cell(t, wrap=True) for t in (one.text, one.period, one.formula))
        amount = _number(one.amount) if one.amount else None
        receipt = None if at else Cell(cell.receipt, wrap=True)
        sheet.add_row([*lead, one.page, one.kind, text, period, amount, formula, receipt])
