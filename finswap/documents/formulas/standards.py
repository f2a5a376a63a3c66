"""The standard line items and metrics, read from `data/items.yaml` and `data/metrics.yaml`."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from engine.core.errors import SettingsError
from finswap.documents.facts.fact import Statement
from finswap.documents.formulas.formula import Call, Expression, Term, mapped, parse, walk
from finswap.documents.formulas.words import compile_pattern, data_file, words_of

DAYS = "days"  # in a formula: the length of the period


class Standard(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    title: str
    asked: tuple[str, ...] = ()
    vague: tuple[str, ...] = ()
    better: Literal["higher", "lower"] | None = None  # left out where that is a matter of opinion

    @property
    def text(self) -> str | None:
        """The formula that computes it, if there is one."""
        raise NotImplementedError

    @cached_property
    def expression(self) -> Expression | None:
        return parse(self.text).asked[0] if self.text else None

    @cached_property
    def phrases(self) -> list[re.Pattern[str]]:
        return [*map(compile_pattern, (" ".join(words_of(self.title)), *self.asked))]


class Item(Standard):
    statement: Statement
    also: tuple[Statement, ...] = ()
    unit: Literal["money", "per_share", "shares"] = "money"
    sign: Literal["printed", "positive", "profit", "tax"] = "printed"
    notes: bool = False
    tags: tuple[str, ...] = ()
    labels: tuple[str, ...]
    unless: tuple[str, ...] = ()
    not_under: tuple[str, ...] = ()
    split: tuple[str, ...] = ()
    not_asked: tuple[str, ...] = ()
    otherwise: str | None = None

    @property
    def text(self) -> str | None:
        return self.otherwise

    @cached_property
    def patterns(self) -> list[re.Pattern[str]]:
        return [*map(compile_pattern, self.labels)]

    @cached_property
    def phrases(self) -> list[re.Pattern[str]]:
        exact = [label for label in self.labels if not re.search(r"[*+]", label)]
        exact = [label for label in exact if label not in self.not_asked]
        return [*map(compile_pattern, (" ".join(words_of(self.title)), *self.asked, *exact))]


class Metric(Standard):
    formula: str
    unit: Literal["percent", "ratio", "days"] | None = None
    amount: str | None = None  # the line item that is meant if it is asked for in millions

    @property
    def text(self) -> str:
        return self.formula


S = TypeVar("S", Item, Metric)


def _validated(kind: type[S], file: str, entries: dict[str, Any]) -> dict[str, S]:
    validated = {}
    for name, keys in entries.items():
        try:
            validated[name] = kind.model_validate(keys)
        except ValidationError as error:
            fault: Any = error.errors()[0]
            key = ".".join(map(str, (name, *fault["loc"])))
            raise SettingsError(f"{file}: '{key}' is wrong: {fault['msg']}.") from None
    return validated


def read_standards(items: dict[str, Any], metrics: dict[str, Any]) -> dict[str, Item | Metric]:
    """Metrics come first, so that of two equal phrases, "gross margin" means the percentage."""
    standards: dict[str, Item | Metric] = {**_validated(Metric, "metrics.yaml", metrics)}
    standards |= _validated(Item, "items.yaml", items)
    if both := sorted(items.keys() & metrics.keys()):
        raise SettingsError(f"'{both[0]}' is in both items.yaml and metrics.yaml.")

    def check(name: str, within: tuple[str, ...]) -> None:
        if name in within:
            if isinstance(standards[name], Item):  # either of two may stand in for the other
                return
            raise SettingsError(f"The formula of '{name}' depends on itself.")
        if name not in standards:
            raise SettingsError(f"The formula of '{within[-1]}' has the unknown name '{name}'.")
        try:
            expression = standards[name].expression
        except ValueError as error:
            raise SettingsError(f"The formula of '{name}' is wrong: {error}.") from None
        for node in walk(expression) if expression else ():
            if isinstance(node, Term) and node.name != DAYS:
                check(node.name, (*within, name))
        if isinstance(metric := standards[name], Metric) and metric.amount:
            check(metric.amount, (*within, name))

    for name in standards:
        check(name, ())
    return standards


STANDARDS = read_standards(data_file("items.yaml"), data_file("metrics.yaml"))
ITEMS = {name: item for name, item in STANDARDS.items() if isinstance(item, Item)}


def standard_formula(term: Term) -> Expression | None:
    return None if term.printed else STANDARDS[term.name].expression


def is_trend(term: Term) -> bool:
    """Such as revenue growth, which a model writes as `growth(revenue)`."""
    return isinstance(standard_formula(term), Call)


def spelled_out(term: Term) -> Expression:
    """A trend as its formula, so that a follow-up can put another item in it."""
    if not isinstance(formula := standard_formula(term), Call):
        return term
    return mapped(formula, lambda item: replace(item, narrowed=term.narrowed))


def is_balance(expression: Expression) -> bool:
    """Whether it stands at a date, so that the one before it is the period's opening balance."""

    def stands(term: Term) -> bool:
        standard = None if term.printed else STANDARDS.get(term.name)
        if isinstance(standard, Metric):
            return bool(standard.expression and is_balance(standard.expression))
        return bool(standard and standard.statement == "balance")

    return all(stands(node) for node in walk(expression) if isinstance(node, Term))


def title_of(term: Term) -> str:
    title = term.name if term.printed else STANDARDS[term.name].title
    return f"{title} ({' '.join(term.narrowed)})" if term.narrowed else title
