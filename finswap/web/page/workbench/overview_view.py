"""What the tab shows of its files before any question: their list, and each company at a glance."""

import threading
from collections.abc import Sequence
from html import escape
from weakref import WeakKeyDictionary

from engine.core.errors import RequestError
from finswap.documents.document import Document
from finswap.documents.formulas.periods import long_name
from finswap.documents.overview import Headline, Overview, overviews
from finswap.documents.search import Index
from finswap.documents.sections import main_sections
from finswap.web.events import Json
from finswap.web.page.workbench.chart import chart_html
from finswap.web.page.workbench.citing import figure_button
from finswap.web.page.workbench.files import Locker, Opened, Sources
from finswap.web.page.workbench.recording import figure_of
from finswap.web.page.workbench.series import Series, series_html
from finswap.web.page.workbench.thread import FICTION

SUGGESTIONS = 6
SHARED_SECTIONS = "In several files"
NO_FIGURES = (
    "no headline figures were found. If its statements are in an exhibit, add that file too."
)
_GLANCES: WeakKeyDictionary[Index, Json] = WeakKeyDictionary()  # as private as their indexes
_LOCK = threading.Lock()


def describe(locker: Locker, sources: Sources) -> Json:
    """Only `overview` is markup. The browser sets the rest as text."""
    held = locker.hold(sources)
    missing = [file.id for file in held.missing]
    if not held.names:
        return {"gone": missing}
    try:
        opened = locker.open(held)
    except RequestError as refusal:
        return {"gone": missing, "faults": [str(refusal)]}
    with _LOCK:
        glance = _GLANCES.get(opened.index)
    glance = glance or _glance(opened)
    with _LOCK:
        _GLANCES[opened.index] = glance
    return glance | {"gone": missing, "faults": opened.unread}


def _glance(opened: Opened) -> Json:
    documents = opened.index.documents
    found = overviews(documents)
    companies = [one for one in found if one.headlines or one.charts]
    lacking = [one for one in found if one.form and not (one.headlines or one.charts)]
    panels = [_company(one, opened, not n) for n, one in enumerate(companies)]
    each = max(SUGGESTIONS // max(len(companies), 1), 1)
    return {
        "read": [_listed(document, opened) for document in documents],
        "overview": "".join([*panels, *map(_no_figures, lacking)]),
        "questions": [q for one in companies for q in one.questions[:each]][:SUGGESTIONS],
        "sections": _sections(opened),
        "hasStatements": any(f.table.statement for d in documents for f in d.filing.facts),
    }


def _sections(opened: Opened) -> list[Json]:
    """Their titles in groups: those that several files have, and then each file's own."""
    found: dict[str, tuple[str, set[Document]]] = {}
    documents = opened.index.documents
    for document in documents:
        for section in main_sections(document):
            key = section.title.casefold().replace("’", "'")
            found.setdefault(key, (section.title, set()))[1].add(document)
    shared = [title for title, owners in found.values() if len(owners) > 1]
    groups = [(SHARED_SECTIONS, shared)]
    for document in documents:
        own = [title for title, owners in found.values() if owners == {document}]
        groups.append((opened.name(document).name if len(documents) > 1 else "", own))
    return [{"label": label, "titles": titles} for label, titles in groups if titles]


def _listed(document: Document, opened: Opened) -> Json:
    filing = document.filing
    period = long_name(filing.period) if filing.period else None
    tables = None if filing.facts else "no table of figures"
    parts = filing.company or "Company not stated", filing.form, period, tables
    pages = "1 page" if document.pages == 1 else f"{document.pages:,} pages"
    about = {"pages": pages, "filing": " · ".join(filter(None, parts))}
    return opened.name(document).model_dump() | about


def _company(overview: Overview, opened: Opened, is_open: bool) -> str:
    about = " · ".join(filter(None, [overview.form, overview.period]))
    fiction = f'<p class="notice">{FICTION}</p>' if opened.held.is_fiction else ""
    tiles = "".join(_tile(headline, overview.period, opened) for headline in overview.headlines)
    return (
        f'<details class="company"{" open" if is_open else ""}>'
        f"<summary><h2>{escape(overview.company)}</h2><span>{escape(about)}</span></summary>"
        f'{fiction}<dl class="tiles">{tiles}</dl>{_charts(overview, opened)}</details>'
    )


def _no_figures(overview: Overview) -> str:
    return f'<p class="notice">{escape(overview.company)}: {NO_FIGURES}</p>'


def _tile(headline: Headline, period: str | None, opened: Opened) -> str:
    figure = figure_of(headline.result, opened.name)
    is_balance = not any(source.fact.period.months for source in headline.result.sources)
    is_for_another_period = figure.when != period and not is_balance
    title = f"{headline.title}, {figure.label}" if is_for_another_period else headline.title
    lines = [f'<dd class="now">{figure_button(figure)}</dd>']
    if headline.earlier:
        earlier = figure_of(headline.earlier, opened.name)
        tone = {True: "better", False: "worse", None: "neither"}[headline.is_better]
        change = f'<span class="{tone}">{escape(headline.change)}</span>'
        lines.append(f'<dd class="change">{change} on {figure_button(earlier, earlier.label)}</dd>')
    return f"<div><dt>{escape(title)}</dt>{''.join(lines)}</div>"


def _charts(overview: Overview, opened: Opened) -> str:
    charts, columns = "", list[Series]()
    for chart in overview.charts:
        series = [
            Series(one.title, [figure_of(result, opened.name) for result in one.results])
            for one in chart.series
        ]
        charts += chart_html(chart.title, series)
        columns += [Series(one.figures[0].subject, one.figures) for one in series]
    return charts and f'<div class="charts">{charts}</div>{_as_table(columns)}'


def _as_table(columns: Sequence[Series]) -> str:
    table = series_html(columns)
    return f'<details class="fold"><summary>The charts’ figures</summary>{table}</details>'
