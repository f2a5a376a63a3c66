"""What to show for a place in a file. The file is opened only in a child process."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from engine.core.errors import RequestError
from finswap.documents.evidence.excerpt import Excerpt, excerpt_at
from finswap.documents.evidence.layout import Layout
from finswap.documents.evidence.picture import Picture, take_picture
from finswap.documents.evidence.place import Place
from finswap.documents.evidence.table import Table, table_at
from finswap.documents.read.isolation import in_child
from finswap.documents.read.reading import is_pdf


@dataclass(frozen=True)
class View:
    body: Picture | Table | Excerpt
    pages: int  # of the file
    is_marked: bool


def view_of(name: str, data: bytes, place: Place, read: Callable[[str, bytes], Layout]) -> View:
    """`read` gives the layout of a file that is no PDF, as `Shelf.layout` does."""
    if is_pdf(name, data):
        picture = in_child(name, partial(take_picture, name, data, place))
        return View(picture, picture.pages, bool(picture.marks))
    layout = read(name, data)
    if not 1 <= place.page <= len(layout.pages):
        raise RequestError(f"'{name}' has no page {place.page}.")
    if table := table_at(layout, place):
        return View(table, len(layout.pages), True)
    excerpt = excerpt_at(layout.pages[place.page - 1], place)
    return View(excerpt, len(layout.pages), bool(excerpt.mark))
