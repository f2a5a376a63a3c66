"""The parts of a sum, once its functions have been written out as plain arithmetic."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True)
class Given:
    """A number from the message, or a constant."""

    value: Decimal  # 0.06 for 6%
    kind: Literal["plain", "money", "percent", "year"] = "plain"
    mark: str = ""  # of its currency, such as `$`


@dataclass(frozen=True)
class Unknown:
    """The rate that an IRR is solved for."""


@dataclass(frozen=True)
class Operation:
    sign: str
    left: "Value"
    right: "Value"


@dataclass(frozen=True)
class Applied:
    function: Literal["-", "exp", "ln", "root"]  # a root is the rate that makes its operand zero
    operand: "Value"


Value = Given | Unknown | Operation | Applied


def givens(value: Value) -> Iterator[Given]:
    match value:
        case Given():
            yield value
        case Operation(_, left, right):
            yield from givens(left)
            yield from givens(right)
        case Applied(_, operand):
            yield from givens(operand)
