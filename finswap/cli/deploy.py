"""`finswap deploy space` and `finswap deploy vllm`."""

import sys
from typing import Annotated

import typer

from finswap.cli.arguments import CatalogOption, ModelArgument
from finswap.deploy.space import deploy_space
from finswap.places import catalog_file, open_catalog

app = typer.Typer(no_args_is_help=True, help="Put FinSwap on a Space, or a base on vLLM.")


@app.command()
def space(
    name: Annotated[str, typer.Argument(metavar="OWNER/NAME")],
    hardware: Annotated[str, typer.Option(help="Or the Hub's, such as cpu-basic.")] = "zerogpu",
    private: Annotated[bool, typer.Option("--private", help="Make the Space private.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and list, offline.")] = False,
    catalog: CatalogOption = None,
) -> None:
    """Create or update a Space, and follow its build."""
    deploy_space(name, catalog_file(catalog), hardware, private, dry_run)


@app.command()
def vllm(base: ModelArgument, catalog: CatalogOption = None) -> None:
    """Print the `vllm serve` command for a base and its adapters."""
    from finswap.deploy.vllm import vllm_command

    command, notes = vllm_command(open_catalog(catalog), base)
    for note in notes:
        print(note, file=sys.stderr)
    print(command)
