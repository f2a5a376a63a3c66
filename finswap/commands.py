"""What `finswap ask`, `batch`, `eval` and `check` do, once `cli` has read their arguments."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import transformers
from rich.console import Console
from rich.progress import Progress
from rich.text import Text

from engine import Catalog, InferenceEngine
from engine.check import check
from engine.errors import RequestError
from engine.library import Library
from engine.machine import Machine
from engine.service import Service
from finswap.documents.answer import ask, checked_question
from finswap.documents.figures import readable
from finswap.documents.shelf import Shelf
from finswap.scorecard import labelled_rows, score
from finswap.streaming import snapshots
from finswap.table_run import TableRun
from finswap.tables import read_table

SHARES = {
    "accuracy": "accuracy",
    "exact_match": "exact match",
    "macro_f1": "macro-F1",
    "token_f1": "token F1",
    "majority": "majority baseline",
}


def _service(catalog: Catalog) -> Service:
    transformers.logging.disable_progress_bar()
    engine = InferenceEngine()
    return Service(Library(catalog, engine.machine), engine.run)


def _check_writable(path: Path | None) -> None:
    if path and (path.is_dir() or not path.resolve().parent.is_dir()):
        raise RequestError(f"'{path}' cannot be written: name a file in a folder that exists.")


def run_ask(
    catalog: Catalog, question: str, files: list[Path], model: str | None, as_json: bool
) -> None:
    question = checked_question(question)
    index, faults = Shelf().open(None, None, files)
    service = _service(catalog)
    if model is None:
        service.start(lambda entry: service.library.prepare(entry).wait())
    with Console(stderr=True).status("Starting") as status:
        for answer in ask(service, index, question, model, None, faults):
            status.update(Text(answer.reply.activity or "Writing"))
    if as_json:
        print(json.dumps(answer.to_dict(), indent=2))
        return
    print(f"{answer.reply.text}\n")
    figures, calculations = answer.arithmetic
    for one in calculations:
        result = one.problem if one.value is None else f"= {readable(one.value)}"
        print(f"{'calculation':12} {one.expression} {result}")
    for quote in answer.quotes:
        place = f" ({quote.document.name}, page {quote.page})" if quote.document else ""
        print(f'{"found" if place else "NOT FOUND":12} "{quote.text}"{place}')
    for figure in figures:
        print(f"{figure.status:12} {figure.text}")
    places = dict.fromkeys(f"{p.document.name}, page {p.page}" for p in answer.passages)
    print(*answer.reply.notices, f"{answer.reply.model} read: {'; '.join(places)}", sep="\n")


def run_batch(
    catalog: Catalog,
    model: str,
    file: Path,
    column: str | None,
    output: Path | None,
    options: object,
) -> None:
    run = TableRun(read_table(file, column), column, catalog.find(model))
    output = output or file.with_name(run.result_name)
    _check_writable(output)
    if output.exists() and not output.samefile(file):
        raise RequestError(
            f"'{output}' exists. Run on that file to go on, or name another --output."
        )
    steps = snapshots(
        run.steps(_service(catalog), options), lambda: run.answers and run.save(output)
    )
    try:
        with Progress(console=Console(stderr=True)) as progress, closing(steps):
            bar = progress.add_task("Rows", total=len(run.inputs))
            for _ in steps:
                progress.update(bar, completed=len(run.answers))
    finally:
        if run.answers:
            print(f"{run.progress} are in {run.save(output)}")


def run_eval(
    catalog: Catalog,
    model: str,
    file: Path,
    columns: tuple[str | None, str | None],
    limit: int | None,
    with_base: bool,
    output: Path | None,
) -> None:
    entry = catalog.find(model)
    rows = labelled_rows(read_table(file, columns[0]), entry, *columns)[:limit]
    _check_writable(output)
    sides = ["adapter", "base"][: 1 + with_base] if entry.adapter else ["base"]
    service, report = _service(catalog), dict[str, Any](model=entry.id, data=file.name)
    for side in sides:
        with Progress(console=Console(stderr=True)) as progress:
            bar = progress.add_task(side.capitalize(), total=len(rows))
            scores = score(service, entry, rows, side == "base", lambda b=bar: progress.advance(b))  # type: ignore[misc]
        report[side] = scores
        print(f"{side.capitalize()}: {scores['rows']} rows in {scores.get('precision')}")
        for number, key in enumerate(key for key in SHARES if key in scores):
            interval = " (95%: {:.1%} to {:.1%})".format(*scores["interval"]) * (number == 0)
            print(f"  {SHARES[key]} {scores[key]:.1%}{interval}")
        for confusion in scores.get("confusions", ()):
            print("  {truth} taken for {said}: {rows}".format(**confusion))
        if scores["rows_not_run"]:
            print(f"  {scores['rows_not_run']} rows were empty or too long, and count as wrong")
        sys.stdout.flush()
    if output:
        output.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")


def run_check(catalog: Catalog, models: list[str], show_prompt: bool) -> bool:
    """Returns whether every entry is free of faults."""
    entries = [catalog.find(model) for model in models] or list(catalog.entries.values())
    machine, faults = Machine.detect(), 0
    for entry in entries:
        print(entry.id)
        for finding in check(entry, machine):
            faults += finding.kind == "fault"
            if finding.kind != "prompt":
                print(f"  {finding.kind:8}{finding.text}", flush=True)
            elif show_prompt:
                print(f"  {finding.kind:8}{finding.text!r}")
    print(f"{len(entries)} checked, {faults} with a fault")
    return not faults
