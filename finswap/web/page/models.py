"""The models tab: every entry, and each adapter's scores beside its base's."""

from html import escape

import gradio as gr

from engine.catalog import Entry, Score
from engine.service import Service
from finswap.web.events import QUIET
from finswap.web.page.markup import bars

HEADINGS = {
    "finswap": "Measured with FinSwap",
    "author": "Reported by their authors, and not checked",
}


def add_models_tab(service: Service, tab: gr.Tab) -> None:
    view = gr.HTML(elem_id="models")
    tab.select(lambda: _scores(service) + _listing(service), None, view, **QUIET)


def _listing(service: Service) -> str:
    rows = ["<tr><th>Model</th><th>Base</th><th>Task</th><th>State</th><th>Licence</th></tr>"]
    for entry in service.catalog.entries.values():
        state = service.state(entry)
        name = f"{escape(entry.title)}<small>{escape(entry.id)}</small>"
        status = f"{state.name}<small>{escape(state.detail)}</small>"
        licence = escape(entry.license or "Not stated")
        cells = name, escape(entry.base.repo), escape(entry.task), status, licence
        rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    table = f'<table class="sheet">{"".join(rows)}</table>'
    return f'<h2>Every model</h2><div class="wide">{table}</div>'


def _scores(service: Service) -> str:
    html, entries = "", service.catalog.entries.values()
    for by, heading in HEADINGS.items():
        if plots := [_plot(e, score) for e in entries for score in e.scores if score.by == by]:
            html += f'<h2>{heading}</h2><div class="plots by-{by}">{"".join(plots)}</div>'
    return html


def _plot(entry: Entry, score: Score) -> str:
    facts = score.metric, score.data, score.rows and f"{score.rows:,} rows", score.precision
    sides = {"Base": score.base, "Adapter": score.adapter}
    plot = bars((side, x / 100, f"{x:.1f}%") for side, x in sides.items() if x is not None)
    caption = escape(" · ".join(fact for fact in facts if fact))
    title = escape(entry.title)
    return f'<section class="column"><b>{title}</b><small>{caption}</small>{plot}</section>'
