"""A row that means nothing without its table's title, such as "Canada" under "Comparable sales"."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from finswap.documents.facts.fact import Fact
from finswap.documents.formulas.book import SHORT_TITLE_WORDS
from finswap.documents.formulas.compute import Scope, quantity_of
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.labels import essence, spellings
from finswap.documents.formulas.ledger import Ledger, Source
from finswap.documents.formulas.mentions import tokens_of
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.periods import ends_alike, readings
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.result import Result, result_of
from finswap.documents.formulas.words import PLAIN, name_in, spaced, words_of

_IDLE = PLAIN | {"y", "over", "and"}
_MOVES = set(words_of("change changed grow grew growth increase decrease rise fall move do"))
_AS_REPORTED = ("before adjustment ", "without adjustment ", "not adjusted ", "unadjusted ")


def titled_result(question: Question, ledger: Ledger) -> Result | None:
    """If just one figure's row, column and title hold every word of the question between them."""
    if len(question.times.whens) > 1 or question.times.years or not question.seeks_figure:
        return None
    said = spaced([t.word for t in tokens_of(question.sketch) if t.word[0].isalnum()])
    for phrase in _AS_REPORTED:
        said = said.replace(phrase, "")
    words = set(said.split()) - _IDLE - ({"nongaap"} if "adjusted " in said else set())
    for period in readings(question.times.all[0], ledger.own, ledger.periods):
        sources = [
            Source(book.document, fact, Fraction(fact.value))
            for book in ledger.books
            for row in book.rows
            for fact in _fitting(row, words)
            if fact.period.months == period.months and ends_alike(fact.period, period)
        ]
        if len({source.value for source in sources}) == 1:
            term = Term(_subject(sources[0].fact, words), printed=True)
            orders = Orders(question.orders.scale, question.orders.places)
            return result_of(term, quantity_of(term, sources[0]), Scope([period]), orders, ledger)
    return None


def _fitting(row: Sequence[Fact], words: set[str]) -> Iterator[Fact]:
    first = row[0]
    label = set(essence(spellings(first.label)[0])) - _IDLE
    is_total = not label and "total" in first.label.lower()
    if first.table.statement or not (is_total or (name_in([*label]) and label <= words)):
        return
    is_of_one_year = len({fact.period.year for fact in row}) == 1
    for fact in row:
        column = set(words_of(fact.column)) - _IDLE
        rest = words - label - column
        if fact.unit == "percent" and is_of_one_year:  # it is itself the change
            rest -= _MOVES
        title = _title(fact)
        is_by_title = bool(rest) and rest == set(title[: len(rest)])
        if column <= words and (is_by_title or not (rest or is_total)):
            yield fact


def _title(fact: Fact) -> list[str]:
    return [word for word in words_of(fact.table.title)[:SHORT_TITLE_WORDS] if word not in _IDLE]


def _subject(fact: Fact, words: set[str]) -> str:
    written = fact.table.title.split()[:SHORT_TITLE_WORDS]
    title = " ".join(word for word in written if words.intersection(words_of(word)))
    return ", ".join(filter(None, (title, fact.label, fact.column.rstrip("*"))))
