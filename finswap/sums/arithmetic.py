"""Computes a written-out sum in decimals, to 34 digits."""

import operator
from collections.abc import Callable
from decimal import Decimal, DecimalException, localcontext
from itertools import pairwise

from engine.core.errors import RequestError
from finswap.sums.values import Applied, Given, Operation, Unknown, Value

DIGITS, LARGEST = 34, Decimal(10) ** 24
OPERATIONS: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
# Where an IRR is looked for: from -99% to 100,000%, in steps of 5%. None of them is zero.
TRIED_RATES = [Decimal("0.01") * Decimal("1.05") ** step - 1 for step in range(237)]
HALVINGS = 60


class SumError(RequestError):
    """Its text is a clause that says why there is no value."""


def value_of(value: Value) -> Decimal:
    with localcontext(prec=DIGITS):
        try:
            result = _value(value, Decimal(0))
        except ZeroDivisionError:
            raise SumError("it divides by zero") from None
        except DecimalException:
            raise SumError("it has no value that can be computed") from None
    if not abs(result) < LARGEST:
        raise SumError("its value is too large")
    return result


def _value(value: Value, unknown: Decimal) -> Decimal:
    match value:
        case Given():
            return value.value
        case Unknown():
            return unknown
        case Operation(sign, left, right):
            return OPERATIONS[sign](_value(left, unknown), _value(right, unknown))
        case Applied("root", operand):
            return _root(operand)
        case Applied(function, operand):
            inner = _value(operand, unknown)
            return -inner if function == "-" else inner.exp() if function == "exp" else inner.ln()


def _root(flows: Value) -> Decimal:
    gains = [(rate, _value(flows, rate) > 0) for rate in TRIED_RATES]
    crossings = [(low, high) for low, high in pairwise(gains) if low[1] != high[1]]
    if not crossings:
        raise SumError("no rate makes these cash flows worth zero")
    if len(crossings) > 1:
        raise SumError("these cash flows have more than one internal rate of return")
    (low, gains_at_low), (high, _) = crossings[0]
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        if (_value(flows, middle) > 0) == gains_at_low:
            low = middle
        else:
            high = middle
    return round(low, 15)
