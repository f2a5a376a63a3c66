"""`finswap statements`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from engine.core.errors import RequestError
from finswap.cli.arguments import print_notices
from finswap.cli.exports import DocumentsArgument, check_new_workbook


def statements(
    files: DocumentsArgument,
    output: Annotated[
        Path | None, typer.Option(help="An .xlsx file. Default: COMPANY-statements.xlsx, here.")
    ] = None,
) -> None:
    """Write the income statement, balance sheet, cash flow and ratios of filings to a workbook."""
    from finswap.documents.shelf import Shelf
    from finswap.workbooks.statements import Statements

    if output:
        check_new_workbook(output, files)
    with Console(stderr=True).status("Reading"):
        index, faults = Shelf().open(None, None, files)
        export = Statements(index.documents, faults)
    print_notices(export.notices)
    if not output and Path(export.name).exists():
        raise RequestError(f"'{export.name}' exists. Name it as --output to replace it.")
    print(f"The statements are in {export.save(output or Path(export.name))}")
