"""The scale and currency of each table: its own, or else what its page or the document states."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from finswap.documents.facts.columns import heading_units, says_nothing
from finswap.documents.facts.draft import Draft
from finswap.documents.facts.fact import Statement
from finswap.documents.units import MARKS, NAME, Units

_Value = TypeVar("_Value")
_BLANKET = re.compile(  # `All amounts are in millions of euros unless otherwise stated`
    r"""(?:[Aa]ll|[Tt]abular|TABULAR)[ ](?:\w+[ ])?(?i:amounts|figures|dollars)[^.]{0,120}
    | [Aa]mounts[ ]in[ ](?:the[ ])?(?:tables|these)[^.]{0,120}
    | (?:statements|report|accounts)[ ](?:is|are|ha\w+[ ]been)[ ]
      (?:presented|prepared|expressed|stated)[ ]in[ ][^.]{0,120}
    | (?:presentation|reporting)[ ]currency[ ]is[^.,]{0,40} | \([Ee]xpressed[ ]in[^.)]{0,60}""",
    re.VERBOSE,
)
_CUES = ("mounts", "igures", "dollars", "Dollars", "MOUNTS", "ed in ", "currency is")
_IN_CURRENCY = re.compile(rf"(?i:\bin|\bof)\s{NAME}")
_HEAD_CHARACTERS = 400
_LEAST_TELLING = 2100  # and so not a year
_UNITS_LINE = re.compile(r"(?m)^[ \t]*\([^\n]{5,120}\)[ \t]*$")


@lru_cache(maxsize=4096)
def units_of(text: str) -> Units:
    """A currency that prose only mentions, as in `euro-denominated notes`, is not the table's."""
    units = heading_units(text)
    if units.currency and not units.scale and not says_nothing(text):
        is_aside = re.search(r"\([^()\d]{1,30}\)", text) and not re.search(r"\d", text)
        return units if is_aside or _IN_CURRENCY.search(text) else units._replace(currency=None)
    return units


def first_stated(units: Iterable[Units]) -> Units:
    scale = currency = share_scale = None
    for each in units:
        if not scale:  # prose further off may speak of shares for other reasons
            share_scale = share_scale or each.share_scale
        scale, currency = scale or each.scale, currency or each.currency

    return Units(scale, currency, share_scale)


def table_units(
    pages: Sequence[str], drafts: Sequence[Draft], statements: Mapping[Draft, Statement]
) -> dict[Draft, Units]:
    """A scale of None means that it cannot be told."""
    own = {draft: _own(draft) for draft in drafts}
    blanket = _blanket(pages)
    main = [own[draft] for draft in statements or drafts]
    usual_scale = _commonest(units.scale for units in main)
    currency = _commonest(units.currency for units in main) or blanket.currency
    currency = currency or _commonest(units.currency for units in own.values())
    # `$` is the US dollar unless the document says that its own is another.
    dollar = blanket.currency if blanket.currency in MARKS["$"] else "USD"
    if currency != "USD" and currency in MARKS["$"]:
        dollar = currency
    usual_figures = {
        amount
        for draft, kind in statements.items()
        if own[draft].scale == usual_scale and kind != "equity"  # which counts shares too
        for amount in _telling(draft)
    }
    of_page = lru_cache(maxsize=None)(lambda page: _of_page(pages, page))
    found: dict[Draft, Units] = {}
    for before, draft in zip([None, *drafts], drafts, strict=False):
        units = first_stated([own[draft], own[draft.follows or draft]])
        scale = units.scale or of_page(draft.lines[0].row.page) or blanket.scale
        if not scale and before and usual_scale and _is_one_of_a_set(draft, before):
            scale = found[before].scale
        if not scale and usual_scale and _repeats_figures(draft, usual_figures):
            scale = usual_scale
        if not scale and (not usual_scale or draft in statements):
            scale = usual_scale if usual_scale and not _has_whole_units(draft) else 1
        stated = units.currency or currency
        found[draft] = Units(scale, dollar if stated == "USD" else stated, units.share_scale)
    return found


def _own(draft: Draft) -> Units:
    block = draft.blocks[0]
    first_rows = [line.label for line in block.lines[:1] if not line.figures]
    texts = [*block.corner, *filter(says_nothing, first_rows), " ".join(block.corner)]
    texts += [*reversed(draft.captions), " ".join(draft.above[-2:]), *reversed(draft.above)]
    stated = [units_of(text) for text in texts]
    # A heading such as `(in millions)` may be centred over only some of the columns.
    scaled = [c.units for c in draft.columns if c.units.scale and not c.name]
    # Columns in a second currency, translated for convenience, have a scale of their own.
    translated = {u for u in scaled if u.currency not in (None, scaled[0].currency)}
    of_columns = {units._replace(currency=None) for units in scaled if units not in translated}
    if len(of_columns) == 1:
        headed = of_columns.pop()
        stated.insert(
            0, headed._replace(share_scale=headed.share_scale or first_stated(stated).share_scale)
        )
    units = first_stated(stated)
    marks = Counter(f.number.mark for line in draft.lines for f in line.figures if f.number.mark)
    for mark, _ in marks.most_common(1):
        if units.currency not in MARKS[mark]:
            return units._replace(currency=MARKS[mark][0])
    of_headings = _commonest(column.units.currency for column in draft.columns)
    return units._replace(currency=units.currency or of_headings)


def _is_one_of_a_set(draft: Draft, before: Draft) -> bool:
    """One sentence may introduce several tables, and state the units of all."""
    is_near = draft.lines[0].row.page - before.lines[-1].row.page <= 1
    is_introduced = any(line.endswith(":") for line in draft.above)
    alike = len(draft.columns) == len(before.columns) and not _has_whole_units(draft)
    return is_near and alike and not is_introduced


def _telling(draft: Draft) -> set[Decimal]:
    """The figures that are too long to be in another table by chance."""
    amounts = (figure.number.amount for line in draft.lines for figure in line.figures)
    return {amount for amount in amounts if amount > _LEAST_TELLING and amount % 100}


def _repeats_figures(draft: Draft, figures: set[Decimal]) -> bool:
    """A table that has the statements' own figures is in their scale."""
    own = _telling(draft)
    return len(own & figures) >= max(2, len(own) / 15)


def _has_whole_units(draft: Draft) -> bool:
    """Whether its columns are headed by a currency alone, as `£`."""
    return any(column.units.currency and not column.units.scale for column in draft.columns)


def _blanket(pages: Sequence[str]) -> Units:
    """Only the words around a cue are searched, since the whole text would be slow."""
    text = " ".join(pages).replace("\n", " ")
    places = sorted(found.start() for cue in _CUES for found in re.finditer(cue, text))
    said = (_BLANKET.search(text, max(at - 40, 0), at + 160) for at in places)
    return first_stated(heading_units(found[0]) for found in said if found)


def _of_page(pages: Sequence[str], page: int) -> int | None:
    """Notes often state their units once, in a line of its own at the head of each page."""
    heads = [
        set(_UNITS_LINE.findall(pages[at][:_HEAD_CHARACTERS])) if 0 <= at < len(pages) else set()
        for at in (page - 2, page - 1, page)
    ]
    return first_stated(map(heading_units, sorted(heads[1] & (heads[0] | heads[2])))).scale


def _commonest(values: Iterable[_Value | None]) -> _Value | None:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), None)
