"""How large a document may be."""

from engine.core.errors import RequestError

MAX_PAGES = 1000
MAX_CHARACTERS = 8_000_000


def check_size(name: str, pages: int, characters: int = 0) -> None:
    if pages > MAX_PAGES:
        raise RequestError(f"'{name}' has {pages:,} pages, over the limit of {MAX_PAGES:,}.")
    if characters > MAX_CHARACTERS:
        raise RequestError(f"'{name}' is over the limit of {MAX_CHARACTERS:,} characters of text.")
