"""An answer from tables as HTML: each figure with its working and facts, or why there is none."""

from collections.abc import Sequence
from html import escape

from finswap.documents.answer import NO_MODEL
from finswap.web.page.workbench.chart import chart_html
from finswap.web.page.workbench.citing import exhibits_of, figure_button, place_button
from finswap.web.page.workbench.record import Fact, Figure, Finding, Said
from finswap.web.page.workbench.series import Series, ranking_html, series_html

UNIT_NOTES = {None: "no currency stated", "ratio": "ratio"}  # any other unit is in the figure
NOT_IN_THE_TEXT = "unsupported"  # the one reason to decline that is not about a table


def figures_html(said: Said) -> str:
    if said.finding and said.figures:
        body = _finding(said.finding, said.figures)
    elif said.figures:
        body = "".join(map(_figure, said.figures))
    else:
        reason = f'<div class="plain">{escape(said.reply.text)}</div>'
        body = f'<div class="refusal"><strong>{refusal_title(said)}</strong>{reason}</div>'
    body += "".join(f'<div class="notice">{escape(notice)}</div>' for notice in notices_of(said))
    return f'{body}<div class="receipt">{escape(receipt_line(said))}</div>'


def refusal_title(said: Said) -> str:
    return "No answer found" if said.declined == NOT_IN_THE_TEXT else "No figure given"


def notices_of(said: Said) -> list[str]:
    return [notice for notice in said.reply.notices if notice != NO_MODEL]


def receipt_line(said: Said) -> str:
    reply = said.reply
    if reply.model is None:
        return NO_MODEL
    if said.is_generated or said.declined == NOT_IN_THE_TEXT:
        deed = "read the passages" if said.passages else "read the question"
    else:
        deed = "wrote the formula" if said.figures else "read the question"
    tokens = "1 token" if reply.completion_tokens == 1 else f"{reply.completion_tokens} tokens"
    facts = f"{said.title or reply.model} {deed}", reply.precision, tokens
    return " · ".join(filter(None, (*facts, f"{reply.total_seconds:.2f} s")))


def _finding(finding: Finding, figures: Sequence[Figure]) -> str:
    lead = f'<p class="finding">{escape(finding.text)}</p>'
    if len(figures) == 1:
        return lead + _figure(figures[0])
    series = _series(figures)
    if finding.kind != "ranking" and any(len(one.figures) > 1 for one in series):
        units = dict.fromkeys(one.figures[0].unit for one in series)
        charts = (chart_html("", [s for s in series if s.figures[0].unit == u]) for u in units)
        shown = f'<div class="trend">{series_html(series)}<div>{"".join(charts)}</div></div>'
    else:
        shown = ranking_html(figures)
    working = "".join(map(_figure, figures))
    return f'{lead}{shown}<details class="fold"><summary>The working</summary>{working}</details>'


def _series(figures: Sequence[Figure]) -> list[Series]:
    groups: dict[tuple[str, str], list[Figure]] = {}
    for figure in figures:
        groups.setdefault((figure.company, figure.subject), []).append(figure)
    is_one_company = len({company for company, _ in groups}) == 1
    return [
        Series(subject if is_one_company else f"{company}: {subject}", group)
        for (company, subject), group in groups.items()
    ]


def _figure(figure: Figure) -> str:
    note = f" <small>{UNIT_NOTES[figure.unit]}</small>" if figure.unit in UNIT_NOTES else ""
    subject = f"{figure.subject} ({figure.aside})" if figure.aside else figure.subject
    working = "" if figure.working == figure.text else f"= {figure.working}"
    return (
        '<div class="result">'
        f'<div class="figure">{figure_button(figure)}{note}</div>'
        f'<div class="period">{escape(figure.when)}</div>'
        f'<div class="subject">{escape(subject)} · {escape(figure.company)}</div>'
        f'<div class="sum"><div class="formula">{escape(figure.formula)}</div>'
        f'<div class="working">{escape(working)}</div></div>'
        f'<ul class="facts">{"".join(map(_fact, figure.facts))}</ul>'
        "</div>"
    )


def _fact(fact: Fact) -> str:
    return (
        f"<li><span>{escape(fact.label)}</span><b>{escape(fact.text)}</b>"
        f"<small>{escape(fact.period)} · {place_button(*exhibits_of([fact]))}</small></li>"
    )
