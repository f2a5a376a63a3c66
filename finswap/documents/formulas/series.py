"""One measure of one company, period after period, on a basis that lets them be compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.compute import Computer, Scope
from finswap.documents.formulas.formula import Expression, Term
from finswap.documents.formulas.ledger import DeclinedError, Ledger
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.periods import in_order, moved_back, short_name
from finswap.documents.formulas.result import Result, result_of
from finswap.documents.formulas.standards import is_balance

RESTATED = Fraction(1, 100)  # two filings that differ by more are not on one basis


@dataclass(frozen=True)
class Measure:
    expression: Expression
    ledger: Ledger
    orders: Orders = field(default_factory=Orders)
    definitions: Mapping[Term, Expression] = field(default_factory=dict)

    def at(self, period: Period) -> Result:
        """From the latest filing that has it. Raises `DeclinedError`."""
        for ledger in self._filings():
            try:
                return self._from(ledger, period)
            except DeclinedError as declined:
                if declined.reason in ("ambiguous", "unclear"):
                    raise
        return self._from(self.ledger, period)  # an opening balance may be in another filing

    def first_of(self, periods: Sequence[Period]) -> Result:
        """For the first of the periods that has it. Raises the first one's `DeclinedError`."""
        refusals = []
        for period in periods:
            try:
                return self.at(period)
            except DeclinedError as declined:
                refusals.append(declined)
        raise refusals[0]

    def before(self, latest: Result) -> Result:
        """A year earlier. An interim balance is set against the last year's end, as printed."""
        period = latest.periods[-1]
        periods = [moved_back(period, 12)]
        if is_balance(self.expression) and period.quarter in (1, 2, 3):
            periods.insert(0, Period(period.year - 1, 4, 12))
        earlier = self.first_of(periods)
        self.check_basis(earlier, latest)
        return earlier

    def over(self, periods: Sequence[Period]) -> list[Result]:
        """Those of the periods that have it, back as far as one basis goes. The earliest first."""
        results: list[Result] = []
        for period in sorted(periods, key=in_order, reverse=True):
            try:
                result = self.at(period)
                if results:
                    self.check_basis(result, results[-1])
            except DeclinedError:
                continue
            results.append(result)
        return results[::-1]

    def check_basis(self, earlier: Result, later: Result) -> None:
        """Declines if the earlier one's filing was restated, as after a split or a disposal."""
        sources = [*earlier.sources, *later.sources]
        if earlier.unit != later.unit:
            text = f"The figures for {earlier.when} and {later.when} are in different units."
            raise DeclinedError("ambiguous", text, sources)
        old, new = ({source.document for source in one.sources} for one in (earlier, later))
        for ledger in self._filings():
            document, period = ledger.books[0].document, later.periods[-1]
            if document not in old - new:
                continue
            try:
                first_reported = self._from(ledger, period)
            except DeclinedError:
                continue
            if abs(first_reported.value - later.value) > RESTATED * abs(later.value):
                text = (
                    f"{document.name} gives {first_reported.text} for {short_name(period)}, and a "
                    f"later filing {later.text}, so their figures cannot be compared."
                )
                raise DeclinedError("ambiguous", text, [*first_reported.sources, *later.sources])

    def _filings(self) -> Iterator[Ledger]:
        """Each alone, the latest first. Those of one period go together, and so must agree."""
        alone = [Ledger(self.ledger.company, [book]) for book in self.ledger.books]
        for end in sorted({in_order(ledger.own)[:2] for ledger in alone}, reverse=True):
            books = [ledger.books[0] for ledger in alone if in_order(ledger.own)[:2] == end]
            yield Ledger(self.ledger.company, books)

    def _from(self, ledger: Ledger, period: Period) -> Result:
        scope = Scope([period], self.definitions)
        quantity = Computer(ledger).compute(self.expression, scope)
        return result_of(self.expression, quantity, scope, self.orders, ledger)


def years_to(last: Period, count: int) -> list[Period]:
    return [moved_back(last, 12 * back) for back in reversed(range(count))]
