"""An unfinished grid keeps its cells on a hidden sheet, so that the same command does the rest."""

import hashlib
from contextlib import closing, suppress
from pathlib import Path
from zipfile import BadZipFile

from openpyxl import load_workbook
from pydantic import TypeAdapter, ValidationError

from engine.core.errors import RequestError
from finswap.documents.read.reading import file_bytes
from finswap.workbooks.grid import GridRun, Place
from finswap.workbooks.grid_cell import GridCell

HIDDEN_SHEET = "Finished"
_CELL = TypeAdapter(GridCell)


class Resumable:
    def __init__(self, run: GridRun, path: Path, model: str | None) -> None:
        """Fills the cells that `path` holds for the same question, file and model."""
        self._run, self._path = run, path
        self._keys: dict[Place, str] = {}
        for file, source in enumerate(run.sources):
            with suppress(RequestError):  # the run itself will say why
                data = file_bytes(source) if isinstance(source, Path) else source.encode()
                content = hashlib.sha256(data).hexdigest()
                for number, question in enumerate(run.questions):
                    key = ascii((question, run.names[file], content, model))
                    self._keys[number, file] = hashlib.sha256(key.encode()).hexdigest()
        kept = _kept(path)
        run.cells |= {place: kept[key] for place, key in self._keys.items() if key in kept}

    def save(self) -> Path:
        run = self._run
        book = run.book()
        if run.finished < run.total:
            sheet = book.add_sheet(HIDDEN_SHEET, hidden=True)
            for place, cell in run.cells.items():
                if place in self._keys and not cell.is_failure:
                    sheet.add_row([self._keys[place], _CELL.dump_json(cell).decode()])
        return book.save(self._path)


def _kept(path: Path) -> dict[str, GridCell]:
    """Nothing, if there is no such file or it is not an unfinished grid."""
    cells = {}
    not_a_grid = suppress(OSError, BadZipFile, KeyError, ValueError)
    with not_a_grid, closing(load_workbook(path, read_only=True)) as workbook:
        for key, text in workbook[HIDDEN_SHEET].iter_rows(max_col=2, values_only=True):
            with suppress(ValidationError):  # such as one that was too long for its cell
                cells[str(key)] = _CELL.validate_json(str(text))
    return cells
