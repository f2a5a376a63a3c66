"""How a figure moved from one period to another, and whether that is for the better."""

from dataclasses import dataclass
from fractions import Fraction

from finswap.documents.formulas.amounts import amount_text, exact_places, rounded
from finswap.documents.formulas.formula import Call, Expression, Term
from finswap.documents.formulas.result import PLACES, Result
from finswap.documents.formulas.standards import STANDARDS

MOST_PLACES = 4


def better_way(expression: Expression) -> int:
    """1 if higher is better, -1 if lower is, and 0 if the data files do not say."""
    if isinstance(expression, Call):
        return better_way(expression.argument)
    if not isinstance(expression, Term) or expression.printed:
        return 0
    return {"higher": 1, "lower": -1, None: 0}[STANDARDS[expression.name].better]


@dataclass(frozen=True)
class Move:
    before: Result
    after: Result

    @property
    def way(self) -> int:
        """1 for a rise, -1 for a fall and 0 for neither."""
        return (self.after.value > self.before.value) - (self.after.value < self.before.value)

    @property
    def size(self) -> str:
        """Without its sign: `1.8 points`, `0.02`, `11.2%`, or across zero `$40 million`."""
        before, after, unit = self.before.value, self.after.value, self.after.unit
        gap = abs(after - before)
        if unit in PLACES:
            number = _not_nil(gap, PLACES[unit])
            return number + {"percent": " points", "days": " days", "ratio": ""}[unit]
        if before > 0 and after >= 0:
            return f"{_not_nil(100 * gap / before, 1)}%"
        if (unit or "").endswith("/share"):
            return amount_text(gap, unit, 1, 2)
        scale = max(source.fact.scale for source in self.after.sources)
        return amount_text(gap, unit, scale, exact_places(gap / scale, most=2))


def _not_nil(value: Fraction, places: int) -> str:
    """With more places, if it would otherwise read as no change."""
    while value and places < MOST_PLACES and value * 10**places < Fraction(1, 2):
        places += 1
    return rounded(value, places)
