"""Computes an expression of numbers, brackets and the four operations, exactly. Nothing is run."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction

MAX_CHARACTERS, MAX_DIGITS = 300, 20
_NUMBER = re.compile(r"\d+(?:\.\d+)?|\.\d+")
_OPERATIONS: dict[type, Callable[..., Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


def evaluate(expression: str) -> Fraction:
    """Raises `ValueError`, with the reason as a clause."""
    numbers = _NUMBER.findall(expression)
    if len(expression) > MAX_CHARACTERS or any(len(n) > MAX_DIGITS for n in numbers):
        raise ValueError("it is too long")
    values = iter(map(Fraction, numbers))

    def value(node: ast.AST) -> Fraction:
        match node:
            case ast.Name("n"):
                return next(values)
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATIONS:
                return _OPERATIONS[type(sign)](value(operand))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATIONS:
                return _OPERATIONS[type(sign)](value(left), value(right))
        raise SyntaxError

    try:
        if not re.fullmatch(r"[\d.+*/() -]+", expression):
            raise SyntaxError
        return value(ast.parse(_NUMBER.sub(" n ", expression).strip(), mode="eval").body)
    except SyntaxError:
        raise ValueError("it is not plain arithmetic") from None
    except ZeroDivisionError:
        raise ValueError("it divides by zero") from None
