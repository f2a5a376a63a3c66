"""One company's filings together: the one figure for a term and a period, or why there is none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeVar

from finswap.documents.document import Document
from finswap.documents.facts.fact import Fact, Period
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.labels import row_term, spellings
from finswap.documents.formulas.periods import ends_alike, in_order, long_name, short_name
from finswap.documents.formulas.standards import ITEMS, Item, title_of
from finswap.documents.formulas.words import words_of

Reason = Literal["period", "item", "narrowed", "company", "ambiguous", "unclear"]
Choice = TypeVar("Choice")
Given = TypeVar("Given")
NEAREST_ROWS, LISTED_PERIODS = 3, 8
ROWS_AFTER_TAX = 3  # within which a statement shows income after tax


@dataclass(frozen=True)
class Source:
    document: Document
    fact: Fact
    value: Fraction  # with the line item's own sign: an expense is positive, and a loss negative

    @property
    def label(self) -> str:
        """A total with no label of its own goes by its heading."""
        return self.fact.label or next(reversed(self.fact.headings), "")


class DeclinedError(Exception):
    """No figure can be vouched for. The text says why."""

    def __init__(self, reason: Reason, text: str, nearest: Sequence[Source] = ()) -> None:
        super().__init__(text)
        rows = {(s.document, s.fact.table.number, s.fact.row): s for s in nearest}
        self.reason, self.nearest = reason, list(rows.values())[:NEAREST_ROWS]


def first_given(give: Callable[[Choice], Given], choices: Iterable[Choice]) -> Given:
    """For the first choice that is not declined. Raises the first one's `DeclinedError`."""
    refusals = []
    for choice in choices:
        try:
            return give(choice)
        except DeclinedError as declined:
            refusals.append(declined)
    raise refusals[0]


class Ledger:
    def __init__(self, company: str, books: Sequence[Book]) -> None:
        self.company, self.books = company, books

    @cached_property
    def periods(self) -> set[Period]:
        return {fact.period for book in self.books for fact in book.document.filing.facts}

    @cached_property
    def own(self) -> Period:
        """What a question means when it names no period: that of the latest filing."""
        stated = [period for book in self.books if (period := book.document.filing.period)]
        return max(stated or self.periods, key=in_order)

    def find(self, term: Term, period: Period) -> Source:
        item = None if term.printed else ITEMS[term.name]
        is_balance = bool(item and item.statement == "balance")
        found, others = [], []
        for book in self.books:
            for facts in book.choices(term):
                sources = [Source(book.document, f, _signed(item, f, facts, book)) for f in facts]
                fitting = [s for s in sources if _fits(s.fact.period, period, is_balance, not item)]
                others += sources
                if fitting:
                    found += fitting
                    break
        if not found:
            raise self._missing(term, period._replace(months=0) if is_balance else period, others)
        stated = [source for source in found if source.fact.table.statement] or found
        best = min(stated, key=lambda source: source.fact.scale)
        if differing := [source for source in stated if not _agree(source, best)]:
            places = " and ".join(_place(source) for source in (best, differing[0]))
            text = f"Two figures fit {title_of(term)} for {long_name(best.fact.period)}, and they"
            advice = "Name the file, the segment or the row that you mean."
            raise DeclinedError(
                "ambiguous", f"{text} differ: {places}. {advice}", [best, *differing]
            )
        if best.fact.doubted:
            text = f"The statement does not add up at {_place(best)}, so it may have been misread."
            raise DeclinedError("ambiguous", text, [best])
        return best

    def split_rows(self, item: Item, found: Source | None) -> list[Term]:
        """The rows that add up to the item, unless the row that was found is none of them."""
        books = [book for book in self.books if not found or book.document is found.document]
        rows = books[0].split_rows(item)
        is_part = not found or row_term(spellings(found.label)[0]) in rows
        return rows if len(rows) > 1 and is_part else []

    def _missing(self, term: Term, period: Period, others: list[Source]) -> DeclinedError:
        files = ", ".join(book.document.name for book in self.books)
        if others:
            held = sorted({source.fact.period for source in others}, key=in_order)
            alike = [other for other in held if other.months == period.months] or held
            listed = ", ".join(dict.fromkeys(map(short_name, alike[-LISTED_PERIODS:])))
            text = f"There is no {title_of(term)} for {long_name(period)} in {files}."
            return DeclinedError("period", f"{text} It is given for {listed}.", others)
        if not term.narrowed:
            near = [(book, fact) for book in self.books for fact in book.nearest(title_of(term))]
            text = f"No row for {title_of(term)} was found in the tables of {files}."
            return DeclinedError("item", text, _as_sources(near))
        whole = Term(term.name, term.printed)
        near = [(book, facts[0]) for book in self.books for facts in book.choices(whole)[:1]]
        text = (
            f"“{' '.join(term.narrowed)}” matches no row of {title_of(whole)} in {files}, "
            f"and is not the name of its company ({self.company})."
        )
        return DeclinedError("narrowed", text, _as_sources(near))


def _as_sources(facts: Sequence[tuple[Book, Fact]]) -> list[Source]:
    return [Source(book.document, fact, Fraction(fact.value)) for book, fact in facts]


def _fits(held: Period, wanted: Period, is_balance: bool, may_be_either: bool) -> bool:
    same_length = is_balance or held.months == wanted.months or (may_be_either and not held.months)
    return same_length and ends_alike(held, wanted)


def _place(source: Source) -> str:
    fact = source.fact
    label = " / ".join(filter(None, (*fact.headings[-1:], fact.label, fact.column)))
    return f"“{label}” ({source.document.name}, page {fact.page})"


def _agree(one: Source, other: Source) -> bool:
    """To within the rounding of the one that is printed in the larger unit."""
    scales = one.fact.scale, other.fact.scale
    rounding = Fraction(max(scales), 2) if min(scales) < max(scales) and min(scales) > 1 else 0
    return abs(one.value - other.value) <= rounding


def _signed(item: Item | None, fact: Fact, choice: list[Fact], book: Book) -> Fraction:
    value, words = fact.value, set(words_of(fact.label))
    if item and item.sign == "positive":
        value = abs(value)
    elif item and fact.tag and fact.tag.name.partition(":")[2] in item.tags:
        value = fact.tag.value
    elif item and item.sign == "tax":
        value = _tax_expense(fact, book)
    elif item and item.sign == "profit" and words & {"loss", "deficit"}:
        only_loss = not words & {"income", "earning", "profit"}
        unsigned = all(other.value >= 0 for other in choice if other.row == fact.row)
        value = -value if only_loss and unsigned else value
    return Fraction(value)


def _tax_expense(tax: Fact, book: Book) -> Decimal:
    """Some statements print the expense in brackets, and some a benefit. The sum tells which."""
    rows = (row for row in book.rows if row[0].table is tax.table)
    column = [f for row in rows for f in row if (f.period, f.column) == (tax.period, tax.column)]
    at = column.index(tax)
    later = [fact.value for fact in column[at + 1 : at + 1 + ROWS_AFTER_TAX]]
    if not (at and later):
        return tax.value
    before = column[at - 1].value

    def misfit(expense: Decimal) -> Decimal:
        return min(abs(before - expense - after) for after in later)

    return min((tax.value, -tax.value), key=misfit)
