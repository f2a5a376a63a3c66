"""Sorts filings by company, so that two companies' figures never share a sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from finswap.documents.document import Document
from finswap.documents.formulas.companies import companies_of
from finswap.workbooks.printed import Printed

LEAST_SHARED = 1 / 3  # of the figures for one period, for two files to be of one company


@dataclass(frozen=True)
class Filer:
    name: str  # as its latest filing prints it, or else that file's name
    documents: Sequence[Document]  # the latest first


def filers_of(statements: Mapping[Document, Sequence[Printed]]) -> list[Filer]:
    """A file that names no company goes with one whose figures it repeats, or with its like."""
    groups: list[list[Document]] = []
    for company in companies_of([d for d in statements if d.filing.company]):
        tickers = {ticker for document in company.documents for ticker in document.filing.tickers}
        same = (g for g in groups if any(tickers.intersection(d.filing.tickers) for d in g))
        _join(next(same, None), company.documents, groups)
    figures = {document: _figures(printed) for document, printed in statements.items()}
    for document in (d for d in statements if not d.filing.company):
        shares = [_shared(figures[document], [figures[d] for d in group]) for group in groups]
        pairs = list(zip(groups, shares, strict=True))
        repeated = [group for group, share in pairs if share and share >= LEAST_SHARED]
        unnamed = [group for group, share in pairs if share is None and not group[0].filing.company]
        _join(next(iter(repeated + unnamed), None), [document], groups)
    places = {document: place for place, document in enumerate(statements)}
    for group in groups:  # of two for one period, a form beats a release, and then the last given
        group.sort(key=lambda d: (_last_day(statements[d]), bool(d.filing.form), places[d]))
        group.reverse()
    return [Filer(_name(group), group) for group in groups]


def _join(
    group: list[Document] | None, documents: Sequence[Document], groups: list[list[Document]]
) -> None:
    if group is None:
        groups.append(list(documents))
    else:
        group += documents


def _figures(statements: Sequence[Printed]) -> dict[object, set[Decimal]]:
    figures: dict[object, set[Decimal]] = {}
    for printed in statements:
        for line in printed.lines:
            for period, fact in line.facts.items():
                if fact.value:
                    figures.setdefault((printed.kind, period[:3]), set()).add(abs(fact.value))
    return figures


def _shared(
    own: Mapping[object, set[Decimal]], others: Sequence[Mapping[object, set[Decimal]]]
) -> float | None:
    """The largest share of a column's figures that is repeated. None with no column in common."""
    columns = [(own[key], other[key]) for other in others for key in own.keys() & other.keys()]
    return max((len(a & b) / min(len(a), len(b)) for a, b in columns), default=None)


def _last_day(statements: Sequence[Printed]) -> tuple[int, int, date]:
    periods = (period for printed in statements for period in printed.periods)
    return max((p.year, p.quarter or 4, p.end or date.min) for p in periods)


def _name(documents: Sequence[Document]) -> str:
    names = (document.filing.company for document in documents)
    return next(filter(None, names), Path(documents[0].name).stem)
