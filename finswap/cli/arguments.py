"""The arguments that several commands share, and how they say what was guessed instead."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

CatalogOption = Annotated[
    Path | None, typer.Option(help="The catalog. Default: FINSWAP_CATALOG, else the bundled one.")
]
ModelArgument = Annotated[str, typer.Argument(help="An id from the catalog.")]
FileArgument = Annotated[Path, typer.Argument(help="CSV, TSV, XLSX, JSON Lines or text.")]
ColumnOption = Annotated[str | None, typer.Option(help="The inputs' column, where it is unclear.")]
SheetOption = Annotated[str | None, typer.Option(help="A workbook's sheet, where it is unclear.")]


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"finswap: {notice}", file=sys.stderr)
