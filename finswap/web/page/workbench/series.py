"""Figures side by side, as small tables in which each figure opens its evidence."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from finswap.web.page.workbench.citing import figure_button
from finswap.web.page.workbench.record import Figure
from finswap.web.page.workbench.source_text import scrolling


class Series(NamedTuple):
    """One measure over several periods."""

    title: str
    figures: Sequence[Figure]


def labels_of(series: Sequence[Series]) -> list[str]:
    """Of every period, the earliest first."""
    figures = sorted((figure for one in series for figure in one.figures), key=lambda f: f.order)
    return [*dict.fromkeys(figure.label for figure in figures)]


def series_html(series: Sequence[Series]) -> str:
    columns = [{figure.label: figure for figure in one.figures} for one in series]
    rows = ""
    for label in labels_of(series):
        cells = (figure_button(column[label]) if label in column else "–" for column in columns)
        rows += _row(label, "".join(f"<td>{cell}</td>" for cell in cells))
    return _table(["Period", *(one.title for one in series)], rows)


def ranking_html(figures: Sequence[Figure]) -> str:
    """In the order given, each with a bar if all are in one unit."""
    values = [0, *(figure.value for figure in figures)]
    low, reach = min(values), max(values) - min(values)
    has_bars = reach > 0 and len({figure.unit for figure in figures}) == 1
    rows = ""
    for figure in figures:
        cells = f"<td>{figure_button(figure)}</td>"
        if has_bars:
            left, width = (min(figure.value, 0) - low) / reach, abs(figure.value) / reach
            bar = f'<rect x="{left:.1%}" width="{width:.1%}" height="100%" rx="2"/>'
            tone = "series-1" if figure.value < 0 else "series-0"
            cells += f'<td class="bar"><svg class="{tone}" aria-hidden="true">{bar}</svg></td>'
        rows += _row(figure.label, cells)
    return _table([], rows)


def _row(label: str, cells: str) -> str:
    return f'<tr><th scope="row">{_heading(label)}</th>{cells}</tr>'


def _heading(text: str) -> str:
    """With a capital, unless it starts with a name that has its own, as "iPhone" does."""
    is_plain = text.partition(" ")[0].islower()
    return escape(text[0].upper() + text[1:] if is_plain else text)


def _table(headings: Sequence[str], rows: str) -> str:
    cells = "".join(f'<th scope="col">{_heading(heading)}</th>' for heading in headings)
    head = cells and f"<thead><tr>{cells}</tr></thead>"
    return scrolling(f'<table class="series">{head}<tbody>{rows}</tbody></table>', "Figures")
