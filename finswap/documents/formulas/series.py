"""One measure of one company, period after period, on a basis that lets them be compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from finswap.documents.document import Document
from finswap.documents.facts.fact import Period
from finswap.documents.formulas.compute import Scope
from finswap.documents.formulas.formula import Expression, Term
from finswap.documents.formulas.ledger import DeclinedError, Ledger, first_given
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.periods import in_order, moved_back
from finswap.documents.formulas.query import computed
from finswap.documents.formulas.result import Result
from finswap.documents.formulas.standards import is_balance

RESTATED = Fraction(1, 100)  # two filings that differ by more are not on one basis


@dataclass(frozen=True)
class Measure:
    expression: Expression
    ledger: Ledger
    orders: Orders = field(default_factory=Orders)
    definitions: Mapping[Term, Expression] = field(default_factory=dict)
    closing: bool = False  # closing balances stand in for the means of two

    def at(self, *periods: Period) -> Result:
        """From the latest filing that has it. Growth takes two periods. Raises `DeclinedError`."""
        for ledger in self._filings():
            try:
                return self._from(ledger, *periods)
            except DeclinedError as declined:
                if declined.reason in ("ambiguous", "unclear"):
                    raise
        return self._from(self.ledger, *periods)  # an opening balance may be in another filing

    def before(self, latest: Result) -> Result:
        """A year earlier. An interim balance is set against the last year's end, as printed."""
        period = latest.periods[-1]
        periods = [moved_back(period, 12)]
        if is_balance(self.expression) and period.quarter in (1, 2, 3):
            periods.insert(0, Period(period.year - 1, 4, 12))
        earlier = first_given(self.at, periods)
        self.check_basis(earlier, latest)
        return earlier

    def over(self, periods: Sequence[Period]) -> list[Result]:
        """Those of the periods that have it, back as far as one basis goes. The earliest first."""
        results: list[Result] = []
        for period in sorted(periods, key=in_order, reverse=True):
            try:
                result = self.at(period)
            except DeclinedError:
                continue
            try:
                self.check_basis(result, results[-1] if results else result)
            except DeclinedError:
                break
            results.append(result)
        return results[::-1]

    def check_basis(self, earlier: Result, later: Result) -> None:
        """Declines if the earlier one's filing was restated, as after a split or a disposal."""
        sources = [*earlier.sources, *later.sources]
        if earlier.unit != later.unit:
            text = f"The figures for {earlier.when} and {later.when} are in different units."
            raise DeclinedError("ambiguous", text, sources)
        only_earlier = _files(earlier) - _files(later)
        for ledger in self._filings():
            if only_earlier.isdisjoint(book.document for book in ledger.books):
                continue
            period = earlier.periods[-1]
            shared = self._reported_twice(ledger, period._replace(year=ledger.own.year, end=None))
            if shared and abs(shared[0].value - shared[1].value) > RESTATED * abs(shared[1].value):
                first, again = shared
                text = (
                    f"{ledger.books[0].document.name} gives {first.text} for {first.when}, and a "
                    f"later filing {again.text}, so their figures cannot be compared."
                )
                raise DeclinedError("ambiguous", text, [*first.sources, *again.sources])
            if not shared and "share" in (later.unit or ""):
                text = "The filings share no period, so a stock split may lie between them."
                raise DeclinedError("ambiguous", text, sources)

    def _reported_twice(self, filing: Ledger, period: Period) -> tuple[Result, Result] | None:
        """As that filing gives it, and as a later one does."""
        try:
            first, latest = self._from(filing, period), self.at(period)
        except DeclinedError:
            return None
        return (first, latest) if _files(first) != _files(latest) else None

    def _filings(self) -> Iterator[Ledger]:
        """Each alone, the latest first. Those of one period go together, and so must agree."""
        alone = [Ledger(self.ledger.company, [book]) for book in self.ledger.books]
        for end in sorted({in_order(ledger.own)[:2] for ledger in alone}, reverse=True):
            books = [ledger.books[0] for ledger in alone if in_order(ledger.own)[:2] == end]
            yield Ledger(self.ledger.company, books)

    def _from(self, ledger: Ledger, *periods: Period) -> Result:
        scope = Scope(periods, self.definitions, closing=self.closing)
        return computed(self.expression, scope, self.orders, ledger)


def _files(result: Result) -> set[Document]:
    return {source.document for source in result.sources}


def years_to(last: Period, count: int) -> list[Period]:
    return [moved_back(last, 12 * back) for back in reversed(range(count))]
