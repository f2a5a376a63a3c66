"""The one scale and currency in which a company's amounts are shown."""

from collections import Counter
from collections.abc import Iterable, Sequence

from finswap.documents.document import Document
from finswap.documents.facts.fact import Fact
from finswap.workbooks.merging import Placed
from finswap.workbooks.printed import TITLES, measure_of


class Scales:
    """They are the latest filing's. An earlier one in thousands then shows decimals of millions."""

    def __init__(self, documents: Sequence[Document]) -> None:
        usual = {document: _usual(document.filing.facts) for document in documents}
        self._own = {document: scale for document, (scale, _) in usual.items()}
        self.currencies = {document: currency for document, (_, currency) in usual.items()}
        self.money = self._own[documents[0]]
        self.currency = next(filter(None, self.currencies.values()), None)

    def of(self, figures: Sequence[Placed]) -> int:
        """For a row. Shares, and whatever else is printed in a scale of its own, keep that."""
        telling = [placed for placed in figures if placed.fact.value] or figures
        document, fact = telling[0]
        is_money = measure_of(fact) == "amount" and fact.scale == self._own[document]
        return self.money if is_money else fact.scale


def _usual(facts: Iterable[Fact]) -> tuple[int, str | None]:
    amounts = (f for f in facts if f.table.statement in TITLES and measure_of(f) == "amount")
    counts = Counter((fact.scale, fact.unit) for fact in amounts)
    return max(counts, key=counts.__getitem__, default=(1, None))
