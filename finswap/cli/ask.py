"""`finswap ask`."""

from json import dumps
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from finswap.cli.arguments import CatalogOption
from finswap.documents.check.figures import readable
from finswap.places import open_catalog


def ask(
    question: str,
    files: Annotated[list[Path], typer.Argument(help="PDF, HTML, Markdown or text.")],
    model: Annotated[str | None, typer.Option(help="Default: the catalog's.")] = None,
    json: Annotated[bool, typer.Option(help="Print all that /ask returns.")] = False,
    catalog: CatalogOption = None,
) -> None:
    """Answer a question from documents, with its quotes and figures checked."""
    from engine.startup import open_service
    from finswap.documents.answer import ask, checked_question
    from finswap.documents.shelf import Shelf

    service, question = open_service(open_catalog(catalog)), checked_question(question)
    index, faults = Shelf().open(None, None, files)
    if model is None:
        service.start(lambda entry: service.load(entry, place=lambda model: None))
    with Console(stderr=True).status("Starting") as status:
        for answer in ask(service, index, question, model, None, faults):
            status.update(Text(answer.reply.activity or "Writing"))
    if json:
        print(dumps(answer.to_dict(), indent=2))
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
