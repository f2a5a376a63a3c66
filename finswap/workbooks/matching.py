"""Which row of an earlier filing's statement is which row of a later one."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from finswap.documents.facts.fact import Period
from finswap.documents.facts.outline import is_total
from finswap.documents.formulas.labels import essence, spellings
from finswap.workbooks.printed import Line, last_digit
from finswap.workbooks.totals import LEAST_TELLING

_OWN_FIGURES = re.compile(r"[,:;(—–-][^,:;(—–]*\d.*")  # `, $0.01 par value; 400 shares issued`
_AND_RESTRICTED = re.compile(  # which every filer added to its cash in one year
    r"(?i)(?<=equivalents),? (?:and |including )?restricted(?: cash| and| restricted| equivalents)*"
)
_STOCK = re.compile(r"(?i)(preferred|common|treasury) (?:stock|shares)\b")
_IDLE = {"net", "total", "consolidated", "provided", "used", "fiscal", "balance"}
_ALIKE = {  # words that change with the sign of a year's figure, or with the filer's taste
    **dict.fromkeys(("loss", "earning", "profit", "gain"), "income"),
    **dict.fromkeys(("benefit", "provision"), "expense"),
    **dict.fromkeys(("increase", "decrease"), "change"),
    **dict.fromkeys(("stockholder", "shareowner"), "shareholder"),
    **{"deficit": "equity", "stock": "share", "year": "period"},
}


class Traits(NamedTuple):
    """What a row may be known by."""

    name: tuple[str, ...]
    heading: frozenset[str]
    gist: frozenset[str]  # its name, in any order and with like words made the same
    tag: Hashable
    item: str | None  # the standard line item that it is, or its class of stock
    measure: str
    is_total: bool
    amounts: Mapping[Period, Decimal]  # unsigned, since a filer may change how it prints costs
    telling: frozenset[Period]  # where its figure is too long to equal another by chance


Key = Callable[[Traits], Hashable]


def traits_of(line: Line, item: str | None, columns: Mapping[Period, Period]) -> Traits:
    """`columns` has the merged statement's period for each of the line's own."""
    name, tag = _name(line.label), line.first.tag
    stock = next(filter(None, map(_STOCK.match, (line.label, *line.headings))), None)
    is_stock = stock and line.first.table.statement == "balance" and not is_total(line.label)
    facts = {columns[period]: fact for period, fact in line.facts.items()}
    return Traits(
        name,
        gist_of(line.headings[-1]) if line.headings else frozenset(),
        gist_of(line.label),
        tag and (tag.name, tag.members),
        stock[1].lower() if stock and is_stock else item,
        line.measure,
        bool(line.label) and is_total(line.label),
        {period: abs(fact.value) for period, fact in facts.items()},
        frozenset(p for p, f in facts.items() if abs(f.value) >= LEAST_TELLING * last_digit(f)),
    )


def gist_of(text: str) -> frozenset[str]:
    return (
        frozenset(_ALIKE.get(word, word) for word in _name(_AND_RESTRICTED.sub("", text))) - _IDLE
    )


def _name(label: str) -> tuple[str, ...]:
    return essence(spellings(_OWN_FIGURES.sub("", label) or label)[0])


def matched(earlier: Sequence[Traits], *versions: Sequence[Traits]) -> dict[int, int]:
    """Each earlier row's place among the later ones, which may have had several `versions`.

    Totals are paired first. Any other row must then lead up to the same total on both sides, which
    keeps current `Deferred revenue` apart from the long-term one.
    """
    later = versions[0]
    shared = [*{p for row in earlier for p in row.amounts} & {p for r in later for p in r.amounts}]

    def figures(row: Traits) -> Hashable:
        amounts = tuple(row.amounts.get(period, 0) for period in shared)
        is_telling = row.telling.intersection(shared) or sum(map(bool, amounts)) > 1
        return is_telling and amounts

    keys: list[Key] = [
        lambda row: (row.name, row.heading),
        lambda row: figures(row) and (row.name, figures(row)),
        lambda row: row.name,
        figures,
        lambda row: row.tag,
        lambda row: row.item and (row.item, "preferred" in row.name),
        lambda row: row.gist and (row.gist, row.heading),
        lambda row: row.gist,
    ]
    pairs: dict[int, int] = {}
    for key, version in product(keys, versions):
        _pair(earlier, version, key, pairs, _only_totals(earlier), _only_totals(later))
    regions = _regions(len(earlier), pairs), _regions(len(later), {n: n for n in pairs.values()})
    for key, version in product(keys, versions):
        _pair(earlier, version, key, pairs, *regions)
    for version in versions:
        _pair(earlier, version, lambda row: (row.name,), pairs, *regions, in_turn=True)
    return pairs


def _only_totals(rows: Sequence[Traits]) -> dict[int, int | None]:
    return {at: None for at, row in enumerate(rows) if row.is_total}


def _regions(count: int, totals: Mapping[int, int]) -> dict[int, int | None]:
    """For each row, the next of the paired totals, by its place in the later statement."""
    regions, coming = {}, None
    for at in reversed(range(count)):
        regions[at] = coming = totals.get(at, coming)
    return dict(reversed(regions.items()))


def _pair(
    earlier: Sequence[Traits],
    later: Sequence[Traits],
    key: Key,
    pairs: dict[int, int],
    earlier_regions: Mapping[int, int | None],
    later_regions: Mapping[int, int | None],
    in_turn: bool = False,
) -> None:
    """Adds the rows that alone have their key on each side. `in_turn` pairs twins too, in order."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    sides = (earlier, earlier_regions, set(pairs)), (later, later_regions, set(pairs.values()))
    for side, (rows, regions, taken) in enumerate(sides):
        for at, region in regions.items():
            if at not in taken and (value := key(rows[at])):
                groups[value, region, rows[at].measure][side].append(at)
    for ones, others in groups.values():
        if len(ones) == len(others) and (in_turn or len(ones) == 1):
            pairs.update(zip(ones, others, strict=True))
