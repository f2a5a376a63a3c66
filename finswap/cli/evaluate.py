"""`finswap eval`."""

from functools import partial
from json import dumps
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from finswap.cli.arguments import (
    CatalogOption,
    ColumnOption,
    FileArgument,
    ModelArgument,
    SheetOption,
    print_notices,
)
from finswap.places import check_writable, open_catalog

SHARES = {
    "accuracy": "accuracy",
    "exact_match": "exact match",
    "macro_f1": "macro-F1",
    "token_f1": "token F1",
    "majority": "majority baseline",
}


def evaluate(
    model: ModelArgument,
    file: FileArgument,
    column: ColumnOption = None,
    answer_column: Annotated[str | None, typer.Option(help="Default: answer or label.")] = None,
    rows: Annotated[int | None, typer.Option(min=1, help="Use only the first so many.")] = None,
    base: Annotated[bool, typer.Option(help="Score the bare base too.")] = True,
    json: Annotated[Path | None, typer.Option(help="Also write the scores here.")] = None,
    catalog: CatalogOption = None,
    sheet: SheetOption = None,
) -> None:
    """Score an adapter and its bare base on a labelled table."""
    from engine.startup import open_service
    from finswap.evaluation.scorecard import guesses, labelled_rows, score
    from finswap.tables import read_table

    service = open_service(open_catalog(catalog))
    entry = service.entry(model)
    table = read_table(file, column, sheet)
    print_notices(guesses(table, column, answer_column))
    labelled = labelled_rows(table, entry, column, answer_column)[:rows]
    check_writable(json)
    sides = ["adapter", "base"] if base else ["adapter"]
    report: dict[str, Any] = {"model": entry.id, "data": file.name}
    for side in sides if entry.adapter else ["base"]:
        with Progress(console=Console(stderr=True)) as progress:
            bar = progress.add_task(side.capitalize(), total=len(labelled))
            advance = partial(progress.advance, bar)
            report[side] = score(service, entry, labelled, side == "base", advance)
        print(_summary(side, report[side]), flush=True)
    if json:
        json.write_text(dumps(report, indent=2) + "\n", encoding="utf-8")


def _summary(side: str, scores: dict[str, Any]) -> str:
    lines = [f"{name} {scores[key]:.1%}" for key, name in SHARES.items() if key in scores]
    lines[0] += " (95%: {:.1%} to {:.1%})".format(*scores["interval"])
    lines += map("{truth} taken for {said}: {rows}".format_map, scores.get("confusions", ()))
    if scores["rows_not_run"]:
        lines.append(f"{scores['rows_not_run']} rows were empty or too long, and count as wrong")
    heading = f"{side.capitalize()}: {scores['rows']} rows in {scores.get('precision')}"
    return "\n  ".join([heading, *lines])
