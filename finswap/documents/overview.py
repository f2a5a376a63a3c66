"""What a company's files say at a glance, from their facts and with no model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from finswap.documents.document import Document
from finswap.documents.facts.fact import Period
from finswap.documents.formulas.companies import Company, companies_of
from finswap.documents.formulas.desk import Desk, Outcome
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.ledger import DeclinedError, Ledger, first_given
from finswap.documents.formulas.moves import Move, better_way
from finswap.documents.formulas.periods import in_order, long_name, readings, short_name
from finswap.documents.formulas.result import Result
from finswap.documents.formulas.series import Measure, years_to
from finswap.documents.formulas.when import When

MAX_HEADLINES, MAX_QUESTIONS, CHART_YEARS = 8, 6, 5
_TITLES = {  # of the headlines, in order of preference
    "revenue": "Revenue",
    "net_interest_income": "Net interest income",
    "gross_margin": "Gross margin",
    "operating_income": "Operating income",
    "net_income": "Net income",
    "eps_diluted": "Diluted EPS",
    "operating_cash_flow": "Operating cash flow",
    "free_cash_flow": "Free cash flow",
    "cash": "Cash and equivalents",
    "assets": "Total assets",
    "equity": "Shareholders' equity",
}
_CHARTS = {
    "Revenue": {"revenue": "Revenue"},
    "Margins": {"gross_margin": "Gross", "operating_margin": "Operating", "net_margin": "Net"},
    "Cash flow": {"operating_cash_flow": "Operating", "free_cash_flow": "Free"},
}
_NOT_FOR_BANKS = {"gross_margin", "operating_margin", "operating_cash_flow", "free_cash_flow"}
_QUESTIONS = (  # of each kind, the first that gets an answer is offered
    ("How has {s}gross margin moved over the years?", "How has {s}revenue moved over the years?"),
    ("Which of {its} segments was largest?", "Which of {its} regions was largest?"),
    ("Did {the}quick ratio improve?", "Did {s}net margin improve?"),
    ("What was {s}free cash flow?", "What was {s}net interest income?", "What was {s}net income?"),
    ("Which of {its} segments grew fastest?", "What was {s}revenue growth?"),
    ("Has {s}debt gone up?", "What was {s}return on equity?"),
    ("What was {the}effective tax rate?", "What were {s}total assets?"),
)


@dataclass(frozen=True)
class Headline:
    title: str  # such as "Revenue"
    result: Result
    earlier: Result | None = None  # for the comparable period
    change: str = ""  # such as "+11.2%", "-1.8 points" or "unchanged"
    is_better: bool | None = None  # None if it did not move, or if that is a matter of opinion


@dataclass(frozen=True)
class Series:
    title: str
    results: tuple[Result, ...]  # the earliest first. It may lack some of its chart's periods

    @property
    def labels(self) -> list[str]:
        """Such as `2024` or `Q2 2025`, one for each result."""
        return [short_name(result.periods[-1]) for result in self.results]


@dataclass(frozen=True)
class Chart:
    title: str
    series: tuple[Series, ...]  # in one unit, and each of two periods or more


@dataclass(frozen=True)
class Overview:
    company: str  # as printed, or else its files' names
    form: str | None  # of its latest filing
    period: str | None  # such as "fiscal 2025 (ended December 31, 2025)"
    documents: tuple[Document, ...]
    headlines: tuple[Headline, ...] = ()
    charts: tuple[Chart, ...] = ()
    questions: tuple[str, ...] = ()  # each is answered from these files' facts, with no model


def overviews(documents: Sequence[Document]) -> list[Overview]:
    """One for each company. That of files with no tables has no figures and no questions."""
    desk, companies = Desk(documents), companies_of(documents)
    with_facts = companies_of([document for document in documents if document.filing.facts])
    return [_overview(company, desk, is_alone=len(with_facts) == 1) for company in companies]


def _overview(company: Company, desk: Desk, is_alone: bool) -> Overview:
    filing = max(company.documents, key=_lateness).filing
    period = long_name(filing.period) if filing.period else None
    ledger = desk.ledger(company)
    if not ledger.books:
        return Overview(company.name, filing.form, period, company.documents)
    is_bank = _has("net_interest_income", ledger) and not _has("current_assets", ledger)
    left_out = _NOT_FOR_BANKS if is_bank else {"net_interest_income"}
    headlines = (_headline(name, ledger) for name in _TITLES if name not in left_out)
    charts = (_chart(title, ledger, left_out) for title in _CHARTS)
    name = filing.company or company.documents[0].name
    return Overview(
        company.name,
        filing.form,
        period,
        company.documents,
        tuple(filter(None, headlines))[:MAX_HEADLINES],
        tuple(filter(None, charts)),
        tuple(_questions(desk, None if is_alone else name))[:MAX_QUESTIONS],
    )


def _lateness(document: Document) -> tuple[object, ...]:
    filing = document.filing
    has_statements = any(fact.table.statement for fact in filing.facts)
    return has_statements, in_order(filing.period or Period(0, None, 0)), bool(filing.form)


def _has(name: str, ledger: Ledger) -> bool:
    return any(book.choices(Term(name)) for book in ledger.books)


def _own_periods(ledger: Ledger) -> list[Period]:
    """The latest filing's own, and then its year to date."""
    return readings(When(), ledger.own, ledger.periods)


def _headline(name: str, ledger: Ledger) -> Headline | None:
    measure, headline = Measure(Term(name), ledger), None
    with suppress(DeclinedError):
        result = first_given(measure.at, _own_periods(ledger))
        headline = Headline(_TITLES[name], result)
        move = Move(measure.before(result), result)
        change = {1: f"+{move.size}", -1: f"-{move.size}", 0: "unchanged"}[move.way]
        gain = move.way * better_way(Term(name))
        headline = Headline(_TITLES[name], result, move.before, change, gain > 0 if gain else None)
    return headline


def _chart(title: str, ledger: Ledger, left_out: set[str]) -> Chart | None:
    """Of the filing's own periods or of whole years, whichever the files hold more of."""
    lines = {name: label for name, label in _CHARTS[title].items() if name not in left_out}
    choices = []
    for last in (*_own_periods(ledger), *readings(When(months=12), ledger.own, ledger.periods)):
        periods = years_to(last, CHART_YEARS)
        runs = {label: Measure(Term(name), ledger).over(periods) for name, label in lines.items()}
        choices.append([Series(label, tuple(run)) for label, run in runs.items() if len(run) > 1])
    best = max(choices, key=lambda series: sum(len(one.results) for one in series))
    return Chart(title, tuple(best)) if best else None


def _questions(desk: Desk, name: str | None) -> Iterator[str]:
    """With several companies, each question names its own."""
    owner = f"{name}'s " if name else ""
    words = {"s": owner, "the": owner or "the ", "its": owner.strip() or "the"}
    for kind in _QUESTIONS:
        for question in (wording.format(**words) for wording in kind):
            *_, outcome = desk.solve(question, None, None)
            if isinstance(outcome, Outcome) and outcome.results:
                yield question
                break
