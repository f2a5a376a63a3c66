"""Tells the primary statements from the many tables that look like them."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from finswap.documents.facts.captions import bare_title, dating, statement_named
from finswap.documents.facts.draft import Draft
from finswap.documents.facts.fact import Statement
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.when import NEVER, When

_PAGES_APART, _TABLES_APART = 2, 4  # the primary statements stand together
_PRINTED_PAGES_APART = 4  # a printed web page may leave nearly empty pages between them
_LEAST_ROWS = 10  # of a statement in a long report
_PAGE = re.compile(r"[0-9]{1,3}")
_LOOSE = re.compile(r"(?i)cash ?flows?|results of operations")  # also a heading in a commentary
_NOT_PRIMARY = re.compile(
    r"""(?ix) \b(?: data|information|summar\w+|selected|highlights|pro[ -]?forma|guarantors?
    | consolidating|segments?|supplement\w*|reconciliations?|non-gaap|adjusted|impacts?|effects?
    | classification|location|components|details?|analysis|items?(?![ ]\d)|notes?[ ](?:to|\d)
    | percent\w*|review|discussion|outlook|guidance|budget|forecast|free|quarterly|average
    | hedg\w+ )\b"""
)
_PARENT = re.compile(
    r"(?i)\b(?:parent|stand-?alone|separate (?:fin|stat)\w+|company[ -]only)\b"
    r"|information of registrant|^company "
)
_RESTATING = re.compile(
    r"(?i)previously|adjustments?$|eliminations|guarantor|pro forma|as adjusted"
)
_REVENUE = (
    r"^(?:total |net |operating |gross )*(?:revenues?|sales|turnover|income from operations)\b"
)
_PROFIT = r"^(?:\w+ ){0,2}\(?(?:profit|loss|income|earnings|ebit|ebitda|result)\b"
_OPERATIONS = re.compile(rf"(?m){_REVENUE}|operating (?:income|profit)")
_ROWS: dict[Statement, tuple[str, ...]] = {  # each must be among the labels of an untitled one
    "cash_flow": ("operating activities", "(?:investing|financing) activities"),
    "income": (_REVENUE, _PROFIT),
    "balance": (r"^(?:total|net) (?:current )?assets", "cash|liabilities|equity|creditors"),
}


class _Titled(NamedTuple):
    draft: Draft
    kind: Statement
    title: str
    is_group: bool
    is_parent: bool


def primary_statements(drafts: Sequence[Draft], is_sec_form: bool) -> dict[Draft, Statement]:
    runs = _runs(drafts)
    runs.sort(key=_rank, reverse=True)
    found: dict[Draft, Statement] = {}
    for run in runs[:1] if is_sec_form else runs:
        if is_sec_form and len({titled.kind for titled in run}) < 2 and not run[0].is_group:
            break
        taken = set(found.values())
        found |= {each.draft: each.kind for each in _without_repeats(run) if each.kind not in taken}
    if "income" not in found.values():  # one statement may run from revenue to comprehensive income
        for draft, kind in found.items():
            if kind == "comprehensive" and _has_rows(draft.follows or draft, "income"):
                found[draft] = "income"
    _add_untitled(_beside(found, drafts) if is_sec_form else drafts, found)
    return found


def looks_like(draft: Draft) -> Statement | None:
    """The statement that a table's title or rows resemble, be it primary or not."""
    if titled := _titled(draft):
        return titled.kind
    kind = next((kind for kind in _ROWS if _has_rows(draft, kind)), None)
    is_mixed = kind == "balance" and _OPERATIONS.search(draft.items)
    return None if is_mixed else kind


def _runs(drafts: Sequence[Draft]) -> list[list[_Titled]]:
    runs: list[list[_Titled]] = []
    tables_since = 0
    for draft in drafts:
        last = runs[-1][-1] if runs else None
        titled = _titled(draft)
        if not titled and last and draft.follows in (last.draft, last.draft.follows or last.draft):
            titled = last._replace(draft=draft)
        if not titled:
            tables_since += 1
            continue
        if runs and _joins(titled, runs[-1], tables_since):
            runs[-1].append(titled)
        else:
            runs.append([titled])
        tables_since = 0
    return runs


def _joins(titled: _Titled, run: Sequence[_Titled], tables_between: int) -> bool:
    pages = titled.draft.lines[0].row.page - run[-1].draft.lines[-1].row.page
    if pages <= _PAGES_APART:
        return tables_between <= _TABLES_APART
    is_new = all(other.kind != titled.kind for other in run)
    goes_on = any("continued" in caption.lower() for caption in titled.draft.captions)
    return pages <= _PRINTED_PAGES_APART and not tables_between and (is_new or goes_on)


def _rank(run: Sequence[_Titled]) -> tuple[int, ...]:
    kinds = len({titled.kind for titled in run if not titled.is_parent})
    return min(kinds, 3), any(titled.is_group for titled in run), kinds


def _without_repeats(run: Sequence[_Titled]) -> list[_Titled]:
    """A statement may take several tables in a row, or come again for another time."""
    of_group = {titled.kind for titled in run if titled.is_group}
    has_whole = any(not titled.is_parent for titled in run)
    kept: list[_Titled] = []
    firsts: dict[Statement, _Titled] = {}
    for titled in run:
        if (titled.is_parent and has_whole) or (titled.kind in of_group and not titled.is_group):
            continue
        first = firsts.setdefault(titled.kind, titled)
        same_title = titled.title.lower() == first.title.lower()
        is_new = titled is first or (same_title and _times(titled.draft) != _times(first.draft))
        if is_new or kept[-1].kind == titled.kind:
            kept.append(titled)
    return kept


def _times(draft: Draft) -> frozenset[When]:
    outer = read_when(dating(draft.captions))[0]
    return frozenset(column.when.over(outer) for column in draft.columns)


def _titled(draft: Draft) -> _Titled | None:
    if any(_RESTATING.search(column.name) for column in draft.columns if column.when.year):
        return None
    if _lists_pages(draft):
        return None
    first_rows = [line.label for line in draft.lines[:1] if not line.figures]
    for caption in [*reversed(draft.captions), *first_rows]:
        if not (kind := statement_named(caption)):
            continue
        text = bare_title(caption)
        is_group = bool(re.search(r"(?i)\b(?:consolidated|group)\b", text))
        if _NOT_PRIMARY.search(text) or (_LOOSE.search(text) and not _is_formal(text, draft, kind)):
            continue
        is_parent = any(_PARENT.search(line) for line in draft.captions)
        return _Titled(draft, kind, text, is_group and not is_parent, is_parent)
    return None


def _lists_pages(draft: Draft) -> bool:
    """A table of contents has the statements' titles too, beside numbers that only rise."""
    rows = [line.figures for line in draft.lines if line.figures]
    texts = [figures[0].cell.text for figures in rows]
    if any(len(figures) > 1 for figures in rows) or not all(map(_PAGE.fullmatch, texts)):
        return False
    return texts == sorted(texts, key=int)


def _is_formal(text: str, draft: Draft, kind: Statement) -> bool:
    if "statement" in text.lower():
        return True
    return (
        "consolidated" in text.lower()
        and len(draft.lines) >= _LEAST_ROWS
        and _has_rows(draft, kind)
    )


def _has_rows(draft: Draft, kind: Statement) -> bool:
    return all(re.search(row, draft.items, re.MULTILINE) for row in _ROWS[kind])


def _beside(found: Collection[Draft], drafts: Sequence[Draft]) -> list[Draft]:
    """In a long report, only a full table next to the statements can be one whose title is lost."""
    places = [at for at, draft in enumerate(drafts) if draft in found]
    near = drafts[max(places[0] - 1, 0) : places[-1] + 2] if places else []
    return [d for d in near if len(d.lines) >= _LEAST_ROWS and not _NOT_PRIMARY.search(d.title)]


def _add_untitled(drafts: Sequence[Draft], found: dict[Draft, Statement]) -> None:
    """A small file's statements may have no titles. The fullest table of each kind is taken."""
    for kind in _ROWS:
        if kind in found.values():
            continue
        fitting = [
            draft
            for draft in drafts
            if draft not in found
            and (draft.runs_down or any(c.when != NEVER and not c.name for c in draft.columns))
            and not re.search(
                r"(?i)segment|pro.?forma|guidance|outlook|budget|forecast", draft.title
            )
            and _has_rows(draft, kind)
        ]
        if fitting:
            fullest = max(fitting, key=lambda draft: len(draft.lines))
            found |= {draft: kind for draft in drafts if fullest in (draft, draft.follows)}
