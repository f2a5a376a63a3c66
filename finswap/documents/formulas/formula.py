"""The formula language: its values, its parser, and the grammar that holds a model to it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

# What a model may call. The data files may also call `mean` and `optional`.
WRITTEN = "change growth cagr average total earlier each closing margin per_share".split()
FUNCTIONS = (*WRITTEN, "mean", "optional")
PROSE, NONE = "prose", "none"  # a model's two ways out
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
MAX_CHARACTERS = 300  # which also bounds how deep the parser goes
_TOKEN = re.compile(r"\d+(?:\.\d+)?%?|\w+(?:\[[\w ]+\])?|\S")


@dataclass(frozen=True)
class Term:
    """A standard item or metric, or else a row by its printed label."""

    name: str
    printed: bool = False
    narrowed: tuple[str, ...] = ()  # words that limit it to a part, such as a segment


@dataclass(frozen=True)
class Constant:
    text: str

    @property
    def value(self) -> Fraction:
        return Fraction(self.text.rstrip("%")) / (100 if self.text.endswith("%") else 1)


@dataclass(frozen=True)
class Call:
    function: str
    argument: "Expression"


@dataclass(frozen=True)
class Operation:
    sign: str
    left: "Expression"
    right: "Expression"


Expression = Term | Constant | Call | Operation


@dataclass(frozen=True)
class Formula:
    """Such as `roa; roa = net_income / assets`: what is asked, then the asker's definitions."""

    asked: tuple[Expression, ...]
    definitions: Mapping[Term, Expression] = field(default_factory=dict)

    @property
    def terms(self) -> list[Term]:
        parts = [*self.asked, *self.definitions, *self.definitions.values()]
        return [node for part in parts for node in walk(part) if isinstance(node, Term)]

    def mapped(self, change: Callable[[Term], Term]) -> "Formula":
        definitions = {
            change(name): mapped(body, change) for name, body in self.definitions.items()
        }
        return Formula(tuple(mapped(part, change) for part in self.asked), definitions)


def walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    match expression:
        case Call(_, argument):
            yield from walk(argument)
        case Operation(_, left, right):
            yield from walk(left)
            yield from walk(right)


def mapped(expression: Expression, change: Callable[[Term], Term]) -> Expression:
    match expression:
        case Term():
            return change(expression)
        case Call(function, argument):
            return Call(function, mapped(argument, change))
        case Operation(sign, left, right):
            return Operation(sign, mapped(left, change), mapped(right, change))
    return expression


def parse(text: str, term: Callable[[str], Term] = Term) -> Formula:
    """Raises `ValueError`. `term` gives the meaning of a name, or raises `KeyError`."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError("it is too long")
    asked, *definitions = text.split(";")
    try:
        pairs = [definition.partition("=") for definition in definitions]
        defined = {term(name.strip()): _Parser(body, term).whole() for name, _, body in pairs}
        return Formula(tuple(_Parser(part, term).whole() for part in asked.split(",")), defined)
    except KeyError as name:
        raise ValueError(f"{name} is no line item or metric") from None


class _Parser:
    def __init__(self, text: str, term: Callable[[str], Term]) -> None:
        self._tokens, self._term = ["", *reversed(_TOKEN.findall(text))], term

    def whole(self) -> Expression:
        return self._closed_by("")

    def _closed_by(self, end: str) -> Expression:
        expression = self._operation(1)
        if self._tokens[-1] != end:
            raise ValueError(f"'{self._tokens[-1] or 'the end'}' is out of place")
        self._tokens.pop()
        return expression

    def _operation(self, weakest: int) -> Expression:
        left = self._operand()
        while PRECEDENCE.get(self._tokens[-1], 0) >= weakest:
            sign = self._tokens.pop()
            right = self._operation(PRECEDENCE[sign] + (0 if sign == "^" else 1))
            left = Operation(sign, left, right)
        return left

    def _operand(self) -> Expression:
        token = self._tokens.pop()
        if token == "(":
            return self._closed_by(")")
        if token in FUNCTIONS and self._tokens[-1] == "(":
            return Call(token, self._operand())
        if re.fullmatch(r"[0-9.]+%?", token):
            return Constant(token)
        name, _, narrowing = token.partition("[")
        if not name.replace("_", "").isalnum():
            raise ValueError(f"'{token or 'the end'}' is out of place")
        return replace(self._term(name), narrowed=tuple(narrowing.rstrip("]").split()))


def grammar(
    names: Iterable[str], numbers: Iterable[str], words: Iterable[str], ways_out: Iterable[str]
) -> str:
    """In Lark's syntax. It allows these numbers alone, so no figure can be made up.

    The `words` may narrow a name, as in `revenue[cloud services]`.
    """

    def choice(texts: Iterable[str]) -> str:
        return " | ".join(f'"{text}"' for text in dict.fromkeys(texts))

    word = choice(words)
    narrowing = f'("[" ({word}) (" " ({word})){{0,3}} "]")?' if word else ""
    return f"""start: " "? ({choice(ways_out)} | sum (", " sum)* ("; " name " = " sum)*)
sum: operand ((" + " | " - " | " * " | " / " | " ^ ") operand)*
operand: name {narrowing} | number | function? "(" sum ")"
function: {choice(WRITTEN)}
name: {choice(names)}
number: {choice(["1", *numbers])}
"""
