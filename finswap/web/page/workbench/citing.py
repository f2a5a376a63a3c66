"""The buttons that open evidence. Each carries its places, which `viewer.py` gets back."""

from collections.abc import Sequence
from html import escape

from pydantic import TypeAdapter

from finswap.web.page.workbench.record import Cite, Fact, Figure, Untrusted

TITLE_CHARACTERS = 160
SHOW = "Show the source"


class Exhibit(Untrusted):
    title: str
    cite: Cite
    name: str = ""  # among the others that one figure opens


_EXHIBITS = TypeAdapter(list[Exhibit])


def exhibits_of(facts: Sequence[Fact]) -> list[Exhibit]:
    named = ((f"{fact.label}: {fact.text}", fact) for fact in facts)
    return [Exhibit(title=f"{name}, {f.period}", cite=f.cite, name=name) for name, f in named]


def opening(exhibits: Sequence[Exhibit]) -> str:
    """The attribute that makes an element open them."""
    return f'data-exhibits="{escape(_EXHIBITS.dump_json([*exhibits]).decode())}"'


def opening_button(text: str, exhibits: Sequence[Exhibit], hint: str = SHOW) -> str:
    attributes = f'class="opens" title="{escape(hint)}" {opening(exhibits)}'
    return f'<button {attributes} aria-haspopup="dialog">{escape(text)}</button>'


def figure_button(figure: Figure, text: str | None = None) -> str:
    hint = f"{figure.text}: {figure.subject}, {figure.when}. {SHOW}"
    return opening_button(text or figure.text, exhibits_of(figure.facts), hint)


def place_button(*exhibits: Exhibit) -> str:
    """It is named for the first."""
    attributes = f'class="cite" title="{SHOW}" {opening(exhibits)}'
    place = f"<cite>{escape(exhibits[0].cite.where)}</cite>"
    return f'<button {attributes} aria-haspopup="dialog">{place}</button>'


def quoted(text: str, most: int = TITLE_CHARACTERS) -> str:
    return f"“{text if len(text) <= most else text[:most] + '…'}”"
