"""One filing's facts, arranged to find those of a line item, a printed row or a part of either."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from finswap.documents.document import Document
from finswap.documents.facts.fact import Fact
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.labels import Words, essence, has_unit, rank, row_term, spellings
from finswap.documents.formulas.standards import ITEMS, Item
from finswap.documents.formulas.words import PARTS, compile_pattern, name_in, spaced, words_of

Row = list[Fact]  # the facts of one printed row
Choices = list[list[Fact]]  # in order of preference. Facts of one choice must agree
SHORT_TITLE_WORDS = 8  # a longer title or heading is a sentence, which may name anything
_PARTIAL = re.compile(  # the title of a table that is not of the whole company, or not as reported
    r"(?i)segment|pro forma|deferred tax|acqui|reclassif|hedg|derivativ|pension|benefit|lease"
    r"|equity.method|investee|guarantor|discontinued|held for sale|restate|guidance|outlook"
)


class Book:
    def __init__(self, document: Document) -> None:
        self.document = document
        rows: dict[tuple[int, int], Row] = defaultdict(list)
        for fact in document.filing.facts:
            rows[fact.table.number, fact.row].append(fact)
        self.rows = list(rows.values())
        self._primary = [row for row in self.rows if row[0].table.statement]
        self._choices: dict[Term, Choices] = {}

    @cached_property
    def labels(self) -> dict[Words, Term]:
        """What a question means when it repeats a printed label."""
        labels: dict[Words, Term] = {}
        for row in (*self.rows, *self._primary):  # a statement's rows have the last word
            first, forms = row[0], [*map(essence, spellings(row[0].label))]
            if name_in(forms[0]) and not forms[0][0].isdigit():
                term = self._standard(first) or row_term(forms[0])
                labels |= dict.fromkeys(forms, term)
        return labels

    @cached_property
    def part_names(self) -> set[Words]:
        """Such as segments, regions and products: all that revenue is broken down by."""
        names = set()
        for row, total in zip(self.rows, self._totals, strict=True):
            first = row[0]
            if rank(ITEMS["revenue"], first.label) is not None:
                names |= {*first.headings[-1:], *(fact.column for fact in row)}
            elif any(rank(ITEMS["revenue"], text) is not None for text in (total, *first.headings)):
                names.add(first.label)
        cores = (name_in(spellings(name)[0]) for name in names)
        return set(filter(None, cores))

    def choices(self, term: Term) -> Choices:
        if term not in self._choices:
            if term.printed:
                choices = _by_standing(self._printed(term))
            elif term.narrowed:
                choices = _by_standing(self._part(ITEMS[term.name], _wanted(term)))
            else:
                choices = self._item(ITEMS[term.name])
            self._choices[term] = [facts for facts in choices if facts]
        return self._choices[term]

    def split_rows(self, item: Item) -> list[Term]:
        """The statement's rows that each give a part, such as the cost of goods and of services."""
        patterns = [*map(compile_pattern, item.split)]
        rows = (row for row in self._primary if row[0].table.statement == item.statement)
        labels = dict.fromkeys(spellings(row[0].label)[0] for row in rows)
        parts = (words for words in labels if any(p.fullmatch(spaced(words)) for p in patterns))
        return [row_term(words) for words in parts]

    def nearest(self, title: str) -> list[Fact]:
        """A fact from each row whose label has most of the title's words, the likest first."""
        wanted = set(essence(words_of(title))) - {"total", "net"}

        def likeness(row: Row) -> tuple[float, bool, int]:
            words = spellings(row[0].label)[0]
            shared = len(wanted.intersection(words)) / max(1, len(wanted))
            return shared, bool(row[0].table.statement), -len(words)

        alike = [row for row in self.rows if likeness(row)[0] >= 0.5]
        return [row[0] for row in sorted(alike, key=likeness, reverse=True)]

    def _standard(self, fact: Fact) -> Term | None:
        for name, item in ITEMS.items() if fact.table.statement else ():
            if fact.table.statement == item.statement and rank(item, fact.label) is not None:
                best = self.choices(Term(name))[:1]
                if best and fact in best[0]:
                    return Term(name)
        return None

    def _item(self, item: Item) -> Choices:
        choices = []
        for statement in (item.statement, *item.also):
            rows = [row for row in self._primary if row[0].table.statement == statement]
            choices += _tagged(item, rows) + _labelled(item, rows)
        stated = [fact for facts in choices for fact in facts]
        notes = [row for row in self.rows if not row[0].table.statement]
        has_statement = any(row[0].table.statement == item.statement for row in self._primary)
        if stated and item.statement == "balance":
            choices.append(self._earlier_balances(stated))
        if stated:
            rows = [row for row in notes if _continues(row, stated)]
        elif item.notes or not has_statement:
            rows = [row for row in notes if not _PARTIAL.search(row[0].table.title)]
        else:
            return []
        return choices + _tagged(item, notes) + _labelled(item, rows)

    def _earlier_balances(self, stated: list[Fact]) -> list[Fact]:
        """From another statement's column or row that agrees with the balance sheet."""
        series: dict[tuple[int, str], list[Fact]] = defaultdict(list)
        for fact in (fact for row in self._primary for fact in row):
            if fact.table.statement in ("equity", "cash_flow") and not fact.period.months:
                is_dated = any(map(str.isdigit, fact.label))  # "Balance at 31 March 2024"
                name = fact.column if fact.column or is_dated else fact.label
                if "restricted" not in name.lower():  # it equals cash only while there is none
                    series[fact.table.number, name].append(fact)
        known = {fact.period[:2]: fact.value for fact in reversed(stated)}

        def agrees(facts: list[Fact]) -> bool:
            shared = [fact for fact in facts if fact.period[:2] in known and fact.value]
            return bool(shared) and all(fact.value == known[fact.period[:2]] for fact in shared)

        return [fact for facts in series.values() if agrees(facts) for fact in facts]

    def _printed(self, term: Term) -> Iterator[Fact]:
        label, wanted = tuple(term.name.split()), _wanted(term)
        for row in self.rows:
            if essence(spellings(row[0].label)[0]) == label:
                for fact in row:
                    if wanted <= self._context(fact) and _names(fact.column) <= wanted:
                        yield from [fact] if wanted or not fact.column else []

    def _part(self, item: Item, wanted: set[str]) -> Iterator[Fact]:
        """Such as "Net sales" under "Europe", or "Europe" among the rows of net sales."""
        for row, total in zip(self.rows, self._totals, strict=True):
            for fact in row:
                if not (wanted <= self._context(fact) and has_unit(item, fact)):
                    continue
                rest = " ".join(word for word in spellings(fact.label)[0] if word not in wanted)
                other_names = [fact.column, *fact.headings[-1:], total]
                if _names(rest) or rank(item, rest) is not None:
                    named_by = [rest]
                else:
                    is_tagged = fact.tag and fact.tag.name.partition(":")[2] in item.tags
                    named_by = [item.title] if is_tagged else other_names
                is_item = any(rank(item, name) is not None for name in named_by)
                is_own_column = not fact.column or wanted & _names(fact.column)
                if is_item and (is_own_column or rank(item, fact.column) is not None):
                    yield fact

    def _context(self, fact: Fact) -> set[str]:
        headings = () if (fact.table.number, fact.row) in self._consolidated else fact.headings
        titles = words_of(fact.table.title), *(spellings(heading)[-1] for heading in headings)
        short = (words for words in titles if len(words) <= SHORT_TITLE_WORDS)
        return set().union(spellings(fact.label)[-1], spellings(fact.column)[-1], *short)

    @cached_property
    def _consolidated(self) -> set[tuple[int, int]]:
        """The rows from such a heading on, which are no part of the segment printed before it."""
        rows, ended = set(), set()
        for first, *_ in self.rows:
            table, names = first.table.number, [spellings(one)[-1] for one in first.headings]
            if is_under := ("consolidated",) in names:
                ended.add((table, first.headings[: names.index(("consolidated",))]))
            if is_under or (table, first.headings) in ended:
                rows.add((table, first.row))
        return rows

    @cached_property
    def _totals(self) -> list[str]:
        """For each row, the label of the next total in its table."""
        totals, total, table = [], "", 0
        for first, *_ in reversed(self.rows):
            total = total if first.table.number == table else ""
            totals.append(total)
            table = first.table.number
            if first.label.lower().startswith(("total", "consolidated")):
                total = first.label
        return totals[::-1]


def _wanted(term: Term) -> set[str]:
    """In "the Americas segment", only the name need be in the row."""
    words = set(words_of(" ".join(term.narrowed)))
    return words - PARTS or words


def _names(text: str) -> set[str]:
    return set(name_in(words_of(text)))


def _by_standing(facts: Iterable[Fact]) -> Choices:
    """A statement's, then the others' amounts, then their percentages."""
    choices: Choices = [[], [], []]
    for fact in facts:
        choices[0 if fact.table.statement else 2 if fact.unit == "percent" else 1].append(fact)
    return choices


def _tagged(item: Item, rows: list[Row]) -> Choices:
    by_tag: dict[str, list[Fact]] = {tag: [] for tag in item.tags}
    for row in rows:
        for fact in row:
            if fact.tag and not fact.tag.members:
                by_tag.get(fact.tag.name.partition(":")[2], []).append(fact)
    return list(by_tag.values())


def _labelled(item: Item, rows: list[Row]) -> Choices:
    choices: Choices = [[] for _ in item.labels]
    for row in rows:
        if (number := rank(item, row[0].label, row[0].headings)) is not None:
            choices[number] += [fact for fact in row if not fact.column and has_unit(item, fact)]
    if item.sign == "profit" and item.unit == "money":
        # The common shareholders' part is after preferred dividends.
        return [[f for f in facts if "common" not in f.label.lower()] or facts for facts in choices]
    return choices


def _continues(row: Row, stated: list[Fact]) -> bool:
    """A five-year or quarterly table may add periods, if it agrees with the statement."""
    values = {(abs(fact.value), fact.period.year, fact.period.months) for fact in stated}
    periods = {key[1:] for key in values}
    own = [(abs(f.value), f.period.year, f.period.months) for f in row if not f.column]
    shared = [key in values for key in own if key[1:] in periods]
    title = row[0].table.title
    return all(shared) if shared else "quarterly" in title.lower() and not _PARTIAL.search(title)
