"""The `finswap` command. Each command imports what it needs, so that `--help` is quick."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
CatalogOption = Annotated[
    Path | None, typer.Option(help="The catalog. Default: FINSWAP_CATALOG, else the bundled one.")
]
ModelArgument = Annotated[str, typer.Argument(help="An id from the catalog.")]
FileArgument = Annotated[Path, typer.Argument(help="CSV, TSV, XLSX, JSON Lines or text.")]
ColumnOption = Annotated[str | None, typer.Option(help="The inputs' column, where it is unclear.")]


@app.callback()
def main() -> None:
    """Finance chat with hot-swapped bases and LoRA adapters."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a character of a reply
        sys.stdout.reconfigure(errors="backslashreplace")


@app.command()
def serve(
    catalog: CatalogOption = None,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: GRADIO_SERVER_PORT, or 7860.")] = None,
) -> None:
    """Serve the chat page and its API."""
    from engine import InferenceEngine
    from finswap import server

    with server.exit_on_refusal():
        engine = InferenceEngine()
    server.serve(engine, engine.run, catalog, host, port)


@app.command()
def ask(
    question: str,
    files: Annotated[list[Path], typer.Argument(help="PDF, HTML, Markdown or text.")],
    model: Annotated[str | None, typer.Option(help="Default: the catalog's.")] = None,
    json: Annotated[bool, typer.Option(help="Print all that /ask returns.")] = False,
    catalog: CatalogOption = None,
) -> None:
    """Answer a question from documents, with its quotes and figures checked."""
    from finswap import commands, server

    with server.exit_on_refusal():
        commands.run_ask(server.open_catalog(catalog), question, files, model, json)


@app.command()
def batch(
    model: ModelArgument,
    file: FileArgument,
    column: ColumnOption = None,
    output: Annotated[Path | None, typer.Option(help="Default: FILE-finswap, beside it.")] = None,
    max_new_tokens: int = 512,
    temperature: float = 0.0,
    catalog: CatalogOption = None,
) -> None:
    """Run a model down one column of a table. Run it on its own output to do only what is left."""
    from finswap import commands, server

    options = {"max_new_tokens": max_new_tokens, "temperature": temperature}
    with server.exit_on_refusal():
        commands.run_batch(server.open_catalog(catalog), model, file, column, output, options)


@app.command("eval")
def evaluate(
    model: ModelArgument,
    file: FileArgument,
    column: ColumnOption = None,
    answer_column: Annotated[str | None, typer.Option(help="Default: answer or label.")] = None,
    rows: Annotated[int | None, typer.Option(min=1, help="Use only the first so many.")] = None,
    base: Annotated[bool, typer.Option(help="Score the bare base too.")] = True,
    json: Annotated[Path | None, typer.Option(help="Also write the scores here.")] = None,
    catalog: CatalogOption = None,
) -> None:
    """Score an adapter and its bare base on a labelled table."""
    from finswap import commands, server

    with server.exit_on_refusal():
        columns = column, answer_column
        commands.run_eval(server.open_catalog(catalog), model, file, columns, rows, base, json)


@app.command()
def check(
    models: Annotated[list[str] | None, typer.Argument(help="Default: every entry.")] = None,
    prompt: Annotated[bool, typer.Option(help="Show each entry's rendered prompt.")] = False,
    catalog: CatalogOption = None,
) -> None:
    """Check catalog entries, with no GPU and no base weights. Exits with 1 on a fault."""
    from finswap import commands, server

    with server.exit_on_refusal():
        if not commands.run_check(server.open_catalog(catalog), models or [], prompt):
            raise typer.Exit(1)


deploy = typer.Typer(no_args_is_help=True, help="Put FinSwap on a Space, or a base on vLLM.")
app.add_typer(deploy, name="deploy")


@deploy.command()
def space(
    name: Annotated[str, typer.Argument(metavar="OWNER/NAME")],
    hardware: Annotated[
        str, typer.Option(help="Or cpu-basic, or another of the Hub's.")
    ] = "zerogpu",
    private: Annotated[bool, typer.Option("--private", help="Make the Space private.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and list, offline.")] = False,
    catalog: CatalogOption = None,
) -> None:
    """Create or update a Space, and follow its build."""
    from finswap import places, server
    from finswap.deploy.space import deploy_space

    with server.exit_on_refusal():
        deploy_space(name, places.catalog_file(catalog), hardware, private, dry_run)


@deploy.command()
def vllm(base: ModelArgument, catalog: CatalogOption = None) -> None:
    """Print the `vllm serve` command for a base and its adapters."""
    from finswap import server
    from finswap.deploy.vllm import vllm_command

    with server.exit_on_refusal():
        command, notes = vllm_command(server.open_catalog(catalog), base)
    for note in notes:
        print(note, file=sys.stderr)
    print(command)
