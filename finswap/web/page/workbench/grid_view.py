"""A grid's cells as a table, in which a figure or a quote opens its evidence."""

from collections.abc import Sequence
from html import escape

from finswap.web.page.workbench.citing import Exhibit, opening_button, place_button, quoted
from finswap.web.page.workbench.record import Cite, FileName
from finswap.web.page.workbench.source_text import scrolling
from finswap.workbooks.grid import GridRun
from finswap.workbooks.grid_cell import Evidence, GridCell

QUOTE_CHARACTERS = 40  # on a button among others


class GridView:
    def __init__(self, run: GridRun, files: Sequence[FileName]) -> None:
        """`files` has one for each of the run's columns."""
        self._run, self._files = run, files
        self._drawn: dict[tuple[int, int], str] = {}  # a finished cell does not change

    def html(self) -> str:
        run, columns = self._run, range(len(self._files))
        names = "".join(f'<th scope="col">{escape(name)}</th>' for name in run.names)
        rows = "".join(
            f'<tr><th scope="row">{escape(question)}</th>'
            f"{''.join(self._cell(row, column) for column in columns)}</tr>"
            for row, question in enumerate(run.questions)
        )
        head = f'<thead><tr><th scope="col">Question</th>{names}</tr></thead>'
        return scrolling(f"<table>{head}<tbody>{rows}</tbody></table>", "The grid")

    def _cell(self, row: int, column: int) -> str:
        if not (cell := self._run.cells.get((row, column))):
            return '<td class="left">Not done yet</td>'
        if (row, column) not in self._drawn:
            self._drawn[row, column] = _finished(cell, self._files[column])
        return self._drawn[row, column]


def _finished(cell: GridCell, file: FileName) -> str:
    exhibits = [
        Exhibit(title=_name(one), name=_name(one), cite=Cite(file=file, place=one.place))
        for one in cell.evidence
        if one.place
    ]
    if cell.amount and exhibits:
        body = opening_button(cell.text, exhibits)
    else:
        body = f'<div class="plain">{escape(cell.text)}</div>'
        body += place_button(*exhibits) if exhibits else ""
    return f'<td class="is-{cell.kind}">{body}<small>{escape(cell.about)}</small></td>'


def _name(evidence: Evidence) -> str:
    if evidence.period:
        return f"{evidence.text}, {evidence.period}"
    return quoted(evidence.text, QUOTE_CHARACTERS)
