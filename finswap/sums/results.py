"""From what the writer wrote to results, each with its working."""

import ast
import re
from dataclasses import dataclass
from decimal import Decimal

from finswap.sums.arithmetic import value_of
from finswap.sums.expansion import expanded, syntax_of
from finswap.sums.language import FUNCTIONS, NONE, OVER_LISTS, Function
from finswap.sums.message import Sketch
from finswap.sums.working import currency_of, figure_of, working_of

ANY_OTHER = Function("Result", "", "")
PERIODS = {2: "half-year", 4: "quarter", 12: "month", 26: "fortnight", 52: "week", 365: "day"}


@dataclass(frozen=True)
class Sum:
    title: str
    value: Decimal  # 6 for 6%
    text: str  # such as `$1,798.65`
    working: str

    @property
    def statement(self) -> str:
        return f"{self.title}: {self.text}"


def sums_of(formula: str, sketch: Sketch) -> list[Sum]:
    """Raises `SumError`."""
    if formula.strip() == NONE:
        return []
    return [_sum(syntax_of(part), sketch) for part in formula.split(";")]


def _sum(syntax: ast.expr, sketch: Sketch) -> Sum:
    written_out = expanded(syntax, sketch.numbers)
    function, period = _purpose(syntax)
    value = value_of(written_out) * (100 if function.is_percent else 1)
    text = figure_of(value, "" if function.is_percent else currency_of(written_out))
    working = working_of(written_out)
    if working.startswith("(the rate") and working.endswith(" to zero)"):
        working = working[1:-1]
    title = function.title.format(period=period)
    if unit := _short_periods(syntax, sketch):
        title = f"Compound growth each {unit}"
    return Sum(title, value, f"{text}%" if function.is_percent else text, working)


def _purpose(syntax: ast.expr) -> tuple[Function, str]:
    """The outermost function, and the period that its rate is for."""
    if not (isinstance(syntax, ast.Call) and isinstance(syntax.func, ast.Name)):
        return ANY_OTHER, "period"
    function = (FUNCTIONS | OVER_LISTS).get(syntax.func.id, ANY_OTHER)
    match dict(zip(function.parameters.split(), syntax.args, strict=False)).get("rate"):
        case ast.BinOp(_, ast.Div(), ast.Constant(int(times))):
            return function, PERIODS.get(times, "period")
    return function, "period"


def _short_periods(syntax: ast.expr, sketch: Sketch) -> str | None:
    """A `cagr` over a count of months is not annual."""
    match syntax:
        case ast.Call(ast.Name("cagr"), [_, _, ast.Name(count)]):
            unit = re.search(count + "[ -]?(quarter|month|week|day)", sketch.text)
            return unit and unit[1]
    return None
