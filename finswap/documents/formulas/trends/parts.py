"""The figures of a company's segments, regions or products, and of the rows in a total."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice, takewhile

from finswap.documents.facts.fact import Fact, Period
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.labels import rank
from finswap.documents.formulas.ledger import DeclinedError, Ledger, Source
from finswap.documents.formulas.periods import in_order, long_name
from finswap.documents.formulas.standards import ITEMS, title_of
from finswap.documents.formulas.trends import kinds
from finswap.documents.formulas.trends.kinds import Split, key_of
from finswap.documents.formulas.trends.splits import Entry, Line, is_about, lines_of, split_at

Parts = dict[str, Source]  # by name
REVENUE = ("revenue", "net_sales")
_PROFITS = ("gross_profit", "operating_income", "pretax_income")
MAX_TOTALS = 200  # that are tried in one file, however many of its cells equal its revenue
NEAR_SHARE = Decimal("0.15")  # segments' own total may be this far from the company's revenue
_EQUITY = re.compile(
    r"(?i)equity|deficit|redeemable|noncontrolling|paid.in|(?:preferred|common) s|share cap"
)


def revenues_by(kind: str, ledger: Ledger, whole: Term, period: Period) -> list[Parts]:
    """From each table that names the same parts as the best one, in the latest filing with any."""
    for book in _latest_first(ledger):
        lines = [*lines_of(book, period)]
        profits = kinds.with_profits(lines)
        fits = [(kinds.fit(one, kind, profits), one) for one in _splits(book, lines, whole, period)]
        ranked = sorted((pair for pair in fits if pair[0]), key=lambda p: p[0] or (), reverse=True)
        tables = [_sources(book, kinds.members_of(split, kind)) for _, split in ranked]
        if kind == "country":
            tables = [{n: s for n, s in one.items() if kinds.is_a_country(n)} for one in tables]
        if tables:
            return [one for one in tables if {*map(key_of, one)} == {*map(key_of, tables[0])}]
    ledger.find(whole, period)  # which may lack the period itself
    text = f"No table was found that splits {title_of(whole)} by {kind} for {long_name(period)}."
    raise DeclinedError("item", text)


def rows_of(ledger: Ledger, whole: Term, period: Period) -> Parts:
    """The rows of a statement that add up to one of its totals."""
    for book in _latest_first(ledger):
        rows = _rows_in(book, whole, period)
        if not rows and whole.name == "liabilities":  # many print no total for them alone
            both = _rows_in(book, Term("liabilities_and_equity"), period)
            rows = [*takewhile(lambda row: not _EQUITY.search(row.name), both)]
            rows = rows if len(rows) < len(both) else []
        if rows:
            return _sources(book, (row for row in rows if row.fact.value > 0))
    raise DeclinedError("item", f"No rows were found that add up to {title_of(whole)}.")


def of_another_item(parts: Parts, ledger: Ledger, item: Term, period: Period) -> Parts:
    """All from one line of one table, and from the parts' own table if it has the item."""
    book, choices = _book_of(parts, ledger), []
    for line in lines_of(book, period, ITEMS[item.name].statement == "balance"):
        for entries in _stretches(line, item):
            if found := _matched(parts, book, entries):
                choices.append(found)
    if not choices:
        text = f"No table gives {title_of(item)} for each of them for {long_name(period)}."
        raise DeclinedError("item", text, [*parts.values()])
    first = next(iter(parts))
    return max(choices, key=lambda found: found[first].fact.table is parts[first].fact.table)


def of_another_period(parts: Parts, ledger: Ledger, period: Period, is_balance: bool) -> Parts:
    """From the same rows and columns, or else from a row with the same label."""
    book = _book_of(parts, ledger)
    lines = [*lines_of(book, period, is_balance)]
    facts = {_place(entry.fact): entry.fact for line in lines for entry in line.entries}
    if all(_place(source.fact) in facts for source in parts.values()):
        return {name: _source(book, facts[_place(one.fact)]) for name, one in parts.items()}
    labels = {key_of(source.fact.label) for source in parts.values()}
    for line in lines:
        if labels == {key_of(line.shared)} and (found := _matched(parts, book, line.entries)):
            return found
    text = f"No table gives the same figures for {long_name(period)}."
    raise DeclinedError("period", text, [*parts.values()])


def _latest_first(ledger: Ledger) -> list[Book]:
    return sorted(ledger.books, key=lambda book: in_order(Ledger("", [book]).own), reverse=True)


def _book_of(parts: Parts, ledger: Ledger) -> Book:
    document = next(iter(parts.values())).document
    return next(book for book in ledger.books if book.document is document)


def _splits(book: Book, lines: list[Line], whole: Term, period: Period) -> Iterator[Split]:
    totals = []
    for name in REVENUE:
        try:
            totals.append(Ledger("", [book]).find(replace(whole, name=name), period).fact.value)
        except DeclinedError:
            continue

    def is_whole(entry: Entry) -> bool:
        return any(is_about(total, entry.fact) for total in totals)

    def may_be_total(line: Line, entry: Entry) -> bool:
        is_near = any(abs(entry.fact.value - total) <= NEAR_SHARE * total for total in totals)
        is_named = is_near and not whole.narrowed and _names(whole, line.shared, entry.name)
        return is_named or (is_near and is_whole(entry))

    places = (
        (line, at) for line in lines for at, e in enumerate(line.entries) if may_be_total(line, e)
    )
    for line, at in islice(places, MAX_TOTALS):
        if split := split_at(line, at):
            yield Split(split, is_whole(split))


def _stretches(line: Line, item: Term) -> Iterator[list[Entry]]:
    """The entries of a line that are of the item, by its name, their heading or their total."""
    if _names(item, line.shared):
        yield [*line.entries]
    elif not line.shared:
        yield [entry for entry in line.entries if _names(item, *entry.fact.headings[-1:])]
        places = (at for at, entry in enumerate(line.entries) if _names(item, entry.name))
        for at in islice(places, MAX_TOTALS):
            if total := split_at(line, at):
                yield [*total.parts, *_leaves_of(total, item)]


def _leaves_of(total: Entry, item: Term) -> Iterator[Entry]:
    """Not the rows of another profit: those of operating income lead on to net income too."""
    others = [Term(name) for name in _PROFITS if name != item.name]
    for part in total.parts:
        if not part.parts:
            yield part
        elif not any(_names(other, part.name) for other in others):
            yield from _leaves_of(part, item)


def _names(item: Term, *texts: str) -> bool:
    names = REVENUE if item.name in REVENUE else (item.name,)
    said = [kinds.bare(re.sub(r"(?i)consolidated|/", " ", text)) for text in texts if text]
    return any(rank(ITEMS[name], text) is not None for name in names for text in said)


def _matched(parts: Parts, book: Book, entries: Iterable[Entry]) -> Parts | None:
    named = {key_of(entry.name): entry.fact for entry in reversed([*entries])}
    if any(key_of(name) not in named for name in parts):
        return None
    return {name: _source(book, named[key_of(name)]) for name in parts}


def _rows_in(book: Book, whole: Term, period: Period) -> list[Entry]:
    totals = [fact for facts in book.choices(whole)[:1] for fact in facts if fact.value > 0]
    for line in lines_of(book, period, ITEMS[whole.name].statement == "balance"):
        for at, entry in enumerate(line.entries):
            if entry.fact in totals and (total := split_at(line, at)):
                return _rows(total)
    return []


def _rows(total: Entry) -> list[Entry]:
    """A net figure, such as property less its depreciation, is one row."""
    rows = []
    for part in total.parts:
        is_net = any(inner.fact.value < 0 for inner in part.parts)
        is_subtotal = part.parts and (not part.name or "total" in part.name.lower())
        rows += _rows(part) if is_subtotal and not is_net else [part]
    return rows


def _place(fact: Fact) -> tuple[int, int, str]:
    return fact.table.number, fact.row, fact.column


def _source(book: Book, fact: Fact) -> Source:
    return Source(book.document, fact, Fraction(fact.value))


def _sources(book: Book, entries: Iterable[Entry]) -> Parts:
    """A label that a statement prints twice is told apart by its heading."""
    parts: Parts = {}
    for entry in entries:
        name = kinds.name_of(entry) or next(reversed(entry.fact.headings), "")
        parts[f"{name} (non-current)" if name in parts else name] = _source(book, entry.fact)
    return parts
