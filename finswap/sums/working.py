"""A sum and its value, as a person reads them."""

from decimal import ROUND_HALF_UP, Decimal

from finswap.sums.values import Applied, Given, Operation, Unknown, Value, givens

STRENGTHS = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
NEGATIVE, WHOLE = 3, 5  # how tightly a minus sign binds, and what never needs brackets


def working_of(value: Value) -> str:
    """In the signs of a spreadsheet, so that it can be checked in one."""
    match value:
        case Given(number, "percent"):
            return f"{(100 * number).normalize():f}%"
        case Given(number, "year"):
            return f"{number:f}"
        case Given(number):
            return f"{number.normalize():,f}"
        case Unknown():
            return "r"
        case Applied("-", operand):
            return f"-{_within(operand, WHOLE)}"
        case Applied("root", operand):
            return f"(the rate r that brings {working_of(operand)} to zero)"
        case Applied(function, operand):
            return f"{function}({working_of(operand)})"
        case Operation("^", left, right):
            needed = WHOLE if isinstance(right, Operation) else NEGATIVE  # 2^3^2 is 64 in Excel
            return f"{_within(left, WHOLE)}^{_within(right, needed)}"
        case Operation(sign, left, right):
            strength = STRENGTHS[sign]
            return f"{_within(left, strength)} {sign} {_within(right, strength + 1)}"


def _within(value: Value, needed: int) -> str:
    strength = WHOLE
    if isinstance(value, Operation):
        strength = STRENGTHS[value.sign]
    elif isinstance(value, Applied) and value.function == "-":
        strength = NEGATIVE
    return working_of(value) if strength >= needed else f"({working_of(value)})"


def figure_of(number: Decimal, mark: str = "") -> str:
    """To two decimal places, or four significant digits if that says more."""
    places = min(20, max(2, 3 - number.adjusted())) if number else 2
    if mark and abs(number) >= 1:
        places = 2
    digits = f"{abs(number).quantize(Decimal(10) ** -places, ROUND_HALF_UP):,f}"
    whole, _, decimals = digits.partition(".")
    decimals = decimals.rstrip("0")
    digits = f"{whole}.{decimals:0<{2 if mark else 1}}" if decimals else whole
    space = " " if mark[-1:].isalpha() else ""
    return f"{'-' if number < 0 and digits != '0' else ''}{mark}{space}{digits}"


def currency_of(value: Value) -> str:
    """The mark of the value's currency. Empty for a ratio, or where currencies are mixed."""
    marks = {given.mark for given in givens(value) if given.mark}
    return marks.pop() if len(marks) == 1 and _money_power(value) == 1 else ""


def _money_power(value: Value) -> int:
    match value:
        case Given(_, "money"):
            return 1
        case Applied("-", operand):
            return _money_power(operand)
        case Operation("+" | "-", left, right):
            return max(_money_power(left), _money_power(right))
        case Operation("*", left, right):
            return _money_power(left) + _money_power(right)
        case Operation("/", left, right):
            return _money_power(left) - _money_power(right)
    return 0
