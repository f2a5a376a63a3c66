"""What the commands that write a workbook from documents share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from engine.core.errors import RequestError
from finswap.cli.ask import FORMATS
from finswap.places import check_writable

DocumentsArgument = Annotated[list[Path], typer.Argument(help=FORMATS)]


def check_new_workbook(output: Path, inputs: Iterable[Path]) -> None:
    """It may replace an earlier export, but never a file that it is made from."""
    check_writable(output)
    if output.suffix.lower() != ".xlsx":
        raise RequestError(f"'{output}' would be an Excel workbook. End its name in .xlsx.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise RequestError(f"'{output}' is one of the inputs. Name another --output.")
