"""An entry of the thread as the page shows it."""

import re
from contextlib import suppress
from html import escape

from engine.core.errors import RequestError
from finswap.web.events import Json
from finswap.web.page.conversation import Turn
from finswap.web.page.phase import BROKE_OFF, Phase, ending_html
from finswap.web.page.transcript import reply_html
from finswap.web.page.workbench.figure_view import figures_html, refusal_title
from finswap.web.page.workbench.passage_view import (
    checks_html,
    closest_html,
    passages_html,
    rows_html,
)
from finswap.web.page.workbench.record import Entry, Said

CAVEAT = '<p class="caveat">“Found” means present in the source, not that the answer is right.</p>'
FICTION = "Fictional example: the company and its figures are made up."
UNREADABLE = "It is damaged, or a later version of FinSwap saved it. It is kept as it is."
GIST_CHARACTERS = 120


def readable(stored: object) -> Entry | None:
    with suppress(RequestError):
        return Entry.read(stored)
    return None


def drawn(entry: Entry | None, is_live: bool = False) -> Json:
    """Only `html` is markup. The browser sets the rest as text."""
    if entry is None:
        html = f'<div class="notice failure">{UNREADABLE}</div>'
        return {"heading": "An answer that cannot be read", "gist": "", "about": "", "html": html}
    is_live = is_live and entry.phase is Phase.RUNNING
    about = [FICTION] if entry.is_fiction else [", ".join(file.name for file in entry.files)]
    return {
        "heading": entry.heading,
        "gist": _gist(entry),
        "about": " · ".join(filter(None, [*about, scope_of(entry)])),
        "isFiction": entry.is_fiction,
        "html": _body(entry, is_live),
    }


def scope_of(entry: Entry) -> str:
    listed = re.sub(r"^\D+", "", entry.pages)  # it may have been typed as `p. 40`
    pages = listed and f"{'page' if listed.isdigit() else 'pages'} {listed}"
    return ", ".join(filter(None, [entry.section, pages]))


def ending_of(entry: Entry) -> str:
    """Why it did not reach its end, if it did not."""
    if entry.phase is Phase.FAILED:
        return entry.problem or BROKE_OFF
    is_whole = bool(entry.answers) and all(said.reply.finish_reason for said in entry.answers)
    return "" if is_whole else "Stopped."


def _gist(entry: Entry) -> str:
    first = entry.answers[0] if entry.answers else None
    if not (first and first.reply.finish_reason):
        return "Failed" if entry.phase is Phase.FAILED else "Stopped"
    if first.declined:
        return refusal_title(first)
    if first.finding:
        return first.finding.text
    if first.figures:
        return " · ".join(figure.text for figure in first.figures)
    text = " ".join(first.reply.text.split())
    if len(text) <= GIST_CHARACTERS:
        return text
    *words, _ = text[:GIST_CHARACTERS].split(" ")
    while words and any(map(str.isdigit, words[-1])):  # `$5` must not be parted from `billion`
        words.pop()
    return f"{' '.join(words)}…"


def _body(entry: Entry, is_live: bool) -> str:
    columns, rows = "", ""
    for said in entry.answers:
        if said.is_generated:
            body = _written(said, is_live) + checks_html(said)
        else:
            body, rows = figures_html(said) + closest_html(said), rows + rows_html(said)
        columns += f'<section class="column">{body}</section>'
    generated = [said for said in entry.answers if said.is_generated]
    notes = CAVEAT if any(said.reply.text for said in generated) else ""
    if not is_live and (ending := ending_of(entry)):
        phase = Phase.FAILED if entry.phase is Phase.FAILED else Phase.STOPPED
        notes = ending_html(phase, ending) + notes
    return f'<div class="plots">{columns}</div>{notes}{rows}{passages_html(generated)}'


def _written(said: Said, is_live: bool) -> str:
    reply = said.reply
    if not (reply.finish_reason or reply.text or is_live):
        return f'<div class="author">{escape(said.title or "")}</div>'
    receipt = reply.to_dict() | {"finish_reason": reply.finish_reason or "cancelled"}
    turn = Turn(role="assistant", text=reply.text, title=said.title, receipt=receipt)
    return reply_html(turn, is_live and not reply.finish_reason)
