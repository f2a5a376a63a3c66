"""One question on one set of files, from its words to a figure, a refusal or the passages."""

import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from engine.core.request import Reply
from finswap.documents.document import Document
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.companies import Company, companies_of, in_order_named, read_names
from finswap.documents.formulas.finding import Finding
from finswap.documents.formulas.follow_up import followed, leans
from finswap.documents.formulas.formula import NONE, PROSE, Expression, Formula, Term
from finswap.documents.formulas.ledger import DeclinedError, Ledger
from finswap.documents.formulas.mentions import Names
from finswap.documents.formulas.periods import as_when
from finswap.documents.formulas.query import Query, run_for_each
from finswap.documents.formulas.question import Question, read_question
from finswap.documents.formulas.result import Result
from finswap.documents.formulas.standards import spelled_out
from finswap.documents.formulas.titled import titled_result
from finswap.documents.formulas.trends.findings import found
from finswap.documents.formulas.trends.following import inquired
from finswap.documents.formulas.trends.inquiry import KINDS_OF_PART, Inquiry
from finswap.documents.formulas.trends.reading import read_inquiry
from finswap.documents.formulas.vetting import formula_of
from finswap.documents.formulas.ways_out import is_no_refusal, misses_the_point, wants_names
from finswap.documents.search import Index

Write = Callable[[Question], Generator[Reply]]  # its last reply holds a formula
REMEMBERED_QUESTIONS = 50
TURN_CHARACTERS = 2000


@dataclass(frozen=True)
class Turn:
    """What a follow-up needs of the question before it."""

    question: str  # with those that it followed
    query: Query | None = None
    files: tuple[str, ...] = ()  # those that it was limited to
    is_unread: bool = False  # a script sent it as `previous`, without having asked it here
    inquiry: Inquiry | None = None  # if it asked for a trend, a comparison or a ranking


@dataclass(frozen=True)
class Outcome:
    """With neither results nor a refusal, the question is for the passages."""

    turn: Turn
    question: Question
    documents: Sequence[Document]
    results: Sequence[Result] = ()
    declined: DeclinedError | None = None
    receipt: Reply | None = None  # of the model that wrote the formula, if one ran
    finding: Finding | None = None


class Desk:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._books = {document: Book(document) for document in documents if document.filing.facts}
        self._turns: LRUCache[str, Turn] = LRUCache(REMEMBERED_QUESTIONS)

    def remember(self, question: str, turn: Turn) -> None:
        with _LOCK:
            self._turns[question] = turn

    def recall(self, question: str) -> Turn | None:
        """A script names only the last question, which may itself have been a follow-up."""
        with _LOCK:
            return self._turns.get(question, Turn(question, is_unread=True)) if question else None

    def named(self, text: str) -> Sequence[Document]:
        return read_names(text, self._documents)[0]

    def ledger(self, company: Company) -> Ledger:
        books = [self._books[document] for document in company.documents if document in self._books]
        return Ledger(company.name, books)

    def solve(
        self, text: str, previous: Turn | None, write: Write | None, always_write: bool = False
    ) -> Generator[Reply | Outcome]:
        """Yields the writer's progress, if the question needs a model, and last the outcome."""
        yield (yield from self._outcome(text, previous, write, always_write))

    def _outcome(
        self, text: str, previous: Turn | None, write: Write | None, always_write: bool
    ) -> Generator[Reply, None, Outcome]:
        outcome = self._read(text, ())
        inquiry = outcome.turn.inquiry
        is_leaning = not inquiry.measures if inquiry else leans(outcome.question)
        if inquiry and inquiry.ranks_periods and inquiry.assumes_revenue:  # "Which year was best?"
            is_leaning = bool(previous and (previous.query or previous.is_unread))
        if previous and not is_leaning and leans(outcome.question):  # "And did debt rise?"
            outcome = self._read(text, previous.files)
        if not (previous and is_leaning):
            return (yield from self._fresh(outcome, write, always_write))
        receipt = None
        if previous.is_unread:
            earlier = yield from self._fresh(self._read(previous.question, ()), write, always_write)
            previous, receipt = earlier.turn, earlier.receipt
        joined = f"{previous.question} {text}"[-TURN_CHARACTERS:]
        if previous.query is None:  # as after "Which company do you mean?"
            again = self._read(text if outcome.question.terms else joined, previous.files)
            return (yield from self._fresh(again, write, always_write))
        outcome = self._read(text, previous.files)
        outcome = replace(outcome, turn=replace(outcome.turn, question=joined), receipt=receipt)
        if inquiry := inquired(previous.query, previous.inquiry, outcome.question, inquiry):
            return self._found(outcome, inquiry, previous.query.formula.definitions)
        outcome = replace(outcome, turn=replace(outcome.turn, inquiry=None))
        return self._answered(outcome, followed(previous.query, outcome.question))

    def _read(self, text: str, earlier_files: Sequence[str]) -> Outcome:
        named, bare = read_names(text, self._documents)
        named = named or [
            document for document in self._documents if document.name in earlier_files
        ]
        documents = named or self._documents
        books = [self._books[document] for document in documents if document in self._books]
        labels = {label: term for book in books for label, term in book.labels.items()}
        parts = {name for book in books for name in book.part_names}
        names = Names(labels, parts)
        turn = Turn(text, files=tuple(d.name for d in named), inquiry=read_inquiry(bare, names))
        return Outcome(turn, read_question(bare, names), documents)

    def _fresh(
        self, outcome: Outcome, write: Write | None, always_write: bool
    ) -> Generator[Reply, None, Outcome]:
        question = outcome.question
        has_tables = any(document in self._books for document in outcome.documents)
        inquiry = outcome.turn.inquiry
        if has_tables and inquiry and inquiry.measures and self._has_rivals(outcome, inquiry):
            return self._found(outcome, inquiry, {})
        outcome = replace(outcome, turn=replace(outcome.turn, inquiry=None))
        wants_words = question.wants_prose or wants_names(question)
        if wants_words or not (has_tables and (question.terms or question.seeks_figure)):
            return outcome
        if question.is_plain and not always_write:
            query = Query(
                Formula((spelled_out(question.terms[0]),)), question.times, question.orders
            )
            return self._by_title(self._answered(outcome, query))
        if write is None:
            return outcome
        try:
            if question.terms and question.seeks_figure:
                self._companies(outcome)  # so that asking back takes no lease
        except DeclinedError as declined:
            return replace(outcome, declined=declined)
        with closing(write(question)) as replies:
            for reply in replies:
                yield replace(reply, text="", finish_reason=None, activity=_activity(reply))
        outcome = replace(outcome, receipt=reply)
        answered = self._written(outcome, reply)
        is_let_go = answered.declined and is_no_refusal(answered.declined, question, reply.text)
        return outcome if is_let_go else answered

    def _written(self, outcome: Outcome, reply: Reply) -> Outcome:
        question, written = outcome.question, reply.text.strip()
        if written == PROSE or (written == NONE and question.hints_at_prose):
            return outcome
        try:
            formula = formula_of(reply, question)
        except DeclinedError as declined:
            return self._by_title(replace(outcome, declined=declined))
        if misses_the_point(formula, question):
            return outcome
        return self._by_title(
            self._answered(outcome, Query(formula, question.times, question.orders))
        )

    def _by_title(self, outcome: Outcome) -> Outcome:
        """What no formula gave may still be one figure of a table."""
        companies = companies_of([d for d in outcome.documents if d in self._books])
        reason = outcome.declined and outcome.declined.reason
        if reason not in ("item", "narrowed", "unclear") or len(companies) != 1:
            return outcome
        result = titled_result(outcome.question, self.ledger(companies[0]))
        turn = replace(outcome.turn, query=None)
        return replace(outcome, turn=turn, declined=None, results=[result]) if result else outcome

    def _answered(self, outcome: Outcome, query: Query) -> Outcome:
        try:
            results = run_for_each(query, [*map(self.ledger, self._companies(outcome))])
        except DeclinedError as declined:
            return replace(outcome, turn=replace(outcome.turn, query=query), declined=declined)
        if len(results) == 1:  # "And a year earlier?" then counts from the period that was answered
            whens = tuple(map(as_when, results[0].periods))
            query = replace(query, times=replace(query.times, whens=whens))
        return replace(outcome, turn=replace(outcome.turn, query=query), results=results)

    def _has_rivals(self, outcome: Outcome, inquiry: Inquiry) -> bool:
        """Of one company, "What is the maximum borrowing?" is no ranking."""
        is_unspoken = inquiry.among == "measure" and inquiry.may_be_of_companies
        return not is_unspoken or len(companies_of(outcome.documents)) > 1

    def _found(
        self, outcome: Outcome, inquiry: Inquiry, definitions: Mapping[Term, Expression]
    ) -> Outcome:
        query = Query(Formula(inquiry.measures, definitions), inquiry.span.times, inquiry.orders)
        outcome = replace(outcome, turn=replace(outcome.turn, query=query, inquiry=inquiry))
        try:
            companies = self._companies(outcome, inquiry.may_be_of_companies)
            ledgers = [*map(self.ledger, in_order_named(companies, outcome.turn.question))]
            results, finding = found(inquiry, ledgers, definitions)
        except DeclinedError as declined:
            if declined.reason == "item" and inquiry.among in (*KINDS_OF_PART, "row"):
                return replace(outcome, turn=Turn(outcome.turn.question, files=outcome.turn.files))
            return replace(outcome, declined=declined)
        return replace(outcome, results=results, finding=finding)

    def _companies(self, outcome: Outcome, takes_all: bool = False) -> list[Company]:
        companies = companies_of([d for d in outcome.documents if d in self._books])
        if not companies:
            files = ", ".join(document.name for document in outcome.documents)
            raise DeclinedError("item", f"No table of figures was found in {files}.")
        if len(companies) > 1 and not (outcome.turn.files or takes_all):
            *others, last = [company.name for company in companies]
            text = f"Which company do you mean: {', '.join(others)} or {last}?"
            raise DeclinedError("company", text)
        return companies


def _activity(reply: Reply) -> str:
    return reply.activity or "Writing the formula"


_LOCK = threading.Lock()
_DESKS: WeakKeyDictionary[Index, Desk] = WeakKeyDictionary()


def desk_of(index: Index) -> Desk:
    """It lasts as long as the index, and so is as private to its visitor."""
    with _LOCK:
        if index not in _DESKS:
            _DESKS[index] = Desk(index.documents)
        return _DESKS[index]
