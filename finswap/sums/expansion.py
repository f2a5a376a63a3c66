"""Writes a formula out as plain arithmetic on the message's numbers. Nothing in it is run."""

import ast
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import reduce

from finswap.sums.arithmetic import SumError, value_of
from finswap.sums.language import FUNCTIONS
from finswap.sums.values import Applied, Given, Operation, Unknown, Value, givens

Names = Mapping[str, Value]
Flow = tuple[Value, Value | None]  # an amount, and how often it comes if it repeats
SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
MAX_PERIODS = 100_000
NEVER_NEGATIVE = {  # or the function has a value that means nothing
    "balance": ("n - paid", "the loan has ended by then"),
    "periods": ("(end - start) * start * rate", "that rate never leads to that amount"),
    "cagr": ("start", "a negative amount has no value for compound growth"),
}


def syntax_of(formula: str) -> ast.expr:
    try:
        return ast.parse(formula.strip().replace("^", "**"), mode="eval").body
    except SyntaxError:
        raise SumError("its formula was not finished") from None


def expanded(node: ast.expr, names: Names) -> Value:
    match node:
        case ast.Name(name) if name in names:
            return names[name]
        case ast.Constant(int(number)):
            return Given(Decimal(number))
        case ast.UnaryOp(ast.USub(), operand):
            return Applied("-", expanded(operand, names))
        case ast.BinOp(left, sign, right) if type(sign) in SIGNS:
            return Operation(SIGNS[type(sign)], expanded(left, names), expanded(right, names))
        case ast.Call(ast.Name("exp" | "ln" as name), [operand]):
            return Applied("exp" if name == "exp" else "ln", expanded(operand, names))
        case ast.Call(ast.Name("npv"), [rate, *flows]) if flows:
            return _discounted(_flows(flows, names), _checked("rate", expanded(rate, names)))
        case ast.Call(ast.Name("irr"), flows) if flows:
            return Applied("root", _discounted(_flows(flows, names), Unknown()))
        case ast.Call(ast.Name("mean"), parts) if parts:
            total = _total([expanded(part, names) for part in parts])
            return Operation("/", total, Given(Decimal(len(parts))))
        case ast.Call(ast.Name(name), arguments) if name in FUNCTIONS:
            return _called(name, [expanded(argument, names) for argument in arguments])
    raise SumError("its formula is not in the language of sums")


def _called(name: str, arguments: Sequence[Value]) -> Value:
    function = FUNCTIONS[name]
    parameters = function.parameters.split()
    if len(arguments) != len(parameters):
        raise SumError(f"{name} takes {len(parameters)} numbers")
    names = {p: _checked(p, argument) for p, argument in zip(parameters, arguments, strict=True)}
    if name in NEVER_NEGATIVE and value_of(_written(NEVER_NEGATIVE[name][0], names)) < 0:
        raise SumError(NEVER_NEGATIVE[name][1])
    if name == "payoff" and value_of(_written("payment - loan * rate", names)) <= 0:
        raise SumError("the payment does not cover the interest")
    if name == "growth" and value_of(names["old"]) < 0:
        return _written("(new - old) / -old", names)  # from a loss, against its size
    if function.without_interest and value_of(names["rate"]) == 0:
        return _written(function.without_interest, names)
    return _written(function.formula, names)


def _written(formula: str, names: Names) -> Value:
    return expanded(syntax_of(formula), names)


def _checked(parameter: str, argument: Value) -> Value:
    """The kinds of the numbers give away a formula that has them in the wrong places."""
    kinds = {given.kind for given in givens(argument)}
    if parameter == "rate":
        if "money" in kinds or ("percent" not in kinds and abs(value_of(argument)) >= 1):
            raise SumError("its rate is not a percentage")
        if value_of(argument) < -1:
            raise SumError("its rate loses more than everything")
    elif parameter in ("n", "paid"):
        if kinds & {"money", "percent"} or not 0 < value_of(argument) <= MAX_PERIODS:
            raise SumError("its term is not a length of time")
    elif parameter in ("loan", "goal", "payment", "amount") and kinds == {"percent"}:
        raise SumError("its amount is a percentage")
    return argument


def _flows(nodes: Sequence[ast.expr], names: Names) -> list[Flow]:
    flows: list[Flow] = []
    for node in nodes:
        match node:
            case ast.Call(ast.Name("repeat"), [amount, times]):
                if value_of(count := expanded(times, names)):
                    flows.append((expanded(amount, names), _checked("n", count)))
            case _:
                flows.append((_checked("amount", expanded(node, names)), None))
    return flows


def _discounted(flows: Sequence[Flow], rate: Value) -> Value:
    """The first flow is now. Equal flows are an annuity, so that the working stays short."""
    terms: list[Value] = []
    period = Decimal(0)
    is_free = not isinstance(rate, Unknown) and value_of(rate) == 0
    for amount, times in flows:
        wait = period - 1 if times else period  # an annuity's first payment is a period away
        period += value_of(times) if times else 1
        if amount == Given(Decimal(0)):
            continue
        if times:
            formula = "payment * n" if is_free else FUNCTIONS["annuity"].formula
            amount = _written(formula, {"payment": amount, "rate": rate, "n": times})
        if wait:
            formula = "amount / (1 + rate)" if wait == 1 else FUNCTIONS["pv"].formula
            amount = _written(formula, {"amount": amount, "rate": rate, "n": Given(wait)})
        terms.append(amount)
    return _total(terms or [Given(Decimal(0))])


def _total(terms: Sequence[Value]) -> Value:
    return reduce(lambda left, right: Operation("+", left, right), terms)
