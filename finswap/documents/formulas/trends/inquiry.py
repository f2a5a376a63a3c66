"""What a question about a trend, a comparison or a ranking wants to know."""

from dataclasses import dataclass, field

from finswap.documents.formulas.formula import Expression
from finswap.documents.formulas.orders import Orders
from finswap.documents.formulas.trends.cues import Limit
from finswap.documents.formulas.trends.spans import Span

KINDS_OF_PART = ("segment", "region", "country", "product")


@dataclass(frozen=True)
class Inquiry:
    measures: tuple[Expression, ...]  # none, if it leans on the question before
    cues: frozenset[str]  # by their names in `data/trends.yaml`
    span: Span
    orders: Orders = field(default_factory=Orders)
    among: str | None = None  # what competes: a kind of part, year, quarter, company, row, measure
    limit: Limit | None = None
    claimed: tuple[str, ...] = ()  # the part in "Is Europe the largest region?"
    is_group: bool = False  # such as "margins", of which a company may lack some
    is_yes_or_no: bool = False
    wants_size: bool = False  # "and by how much?"
    names_deficit: bool = False  # "the net loss", which grows as net income falls
    assumes_revenue: bool = False  # it names no figure

    @property
    def ranks_periods(self) -> bool:
        return self.among in ("year", "quarter")

    @property
    def may_be_of_companies(self) -> bool:
        """As "Which has the higher margin?" is, though it names none."""
        is_one_figure = len(self.measures) == 1 or self.is_group
        return self.among == "company" or (self.among == "measure" and is_one_figure)
