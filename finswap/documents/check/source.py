"""Whether the passages hold a figure: the same kind of thing, size, currency and sign."""

from collections.abc import Sequence
from fractions import Fraction

from finswap.documents.check.mentions import Mention, is_bare
from finswap.documents.check.printed import Printed, printed_figures
from finswap.documents.numbers import Style, stated_units
from finswap.documents.units import MARKS

Currencies = frozenset[str | None]  # empty where none is known, so that any will do


class Source:
    def __init__(self, passages: Sequence[str], styles: Sequence[Style]) -> None:
        read = [list(printed_figures(*pair)) for pair in zip(passages, styles, strict=True)]
        anywhere = _named([figure for figures in read for figure in figures])
        lines = (line for passage in passages for line in passage.splitlines())
        stated = {stated_units(line).scale for line in lines} - {None}
        self._figures: list[tuple[Printed, Currencies]] = []
        for figures in read:
            nearby = _named(figures) or anywhere
            for figure in figures:
                # A table that states no scale has none, or one that another passage states.
                guesses = {1, *stated} if stated and not figure.scale else {figure.scale}
                currencies = _currencies(figure) or nearby
                self._figures += [(figure._replace(scale=one), currencies) for one in guesses]

    def matches(self, mention: Mention, is_operand: bool) -> list[tuple[Printed, Currencies]]:
        """An operand's sign belongs to its expression, and its scale may be left out."""
        return [
            (printed, currencies)
            for printed, currencies in self._figures
            if mention.role == printed.mention.role
            and _same_size(mention, printed, is_operand)
            and may_be_in(mention, currencies)
            and (is_operand or mention.role or _same_sign(mention, printed.mention))
        ]


def may_be_in(mention: Mention, currencies: Currencies) -> bool:
    mark = mention.number.mark
    return not mark or not currencies or not currencies.isdisjoint(MARKS[mark])


def _currencies(printed: Printed) -> Currencies:
    """A bare `$` is the dollar that its heading names, or else the likeliest."""
    mark = printed.mention.number.mark
    if not mark or (printed.currency and printed.currency in MARKS[mark]):
        return frozenset([printed.currency] if printed.currency else [])
    return frozenset(MARKS[mark][:1] if MARKS[mark][0] else MARKS[mark])


def _named(figures: Sequence[Printed]) -> Currencies:
    return frozenset().union(*map(_currencies, figures))


def _same_size(mention: Mention, printed: Printed, is_operand: bool) -> bool:
    said, held = mention.number, printed.mention.number
    same_digits = said.amount == held.amount
    if is_bare(said) and same_digits:
        return not (mention.counted and (held.mark or held.percent))
    if said.percent or held.percent:
        return same_digits and said.percent and (held.percent or printed.may_be_percent)
    if (said.mark and printed.mention.counted) or (held.mark and mention.counted):
        return False
    if not said.scale and same_digits and (is_operand or not held.scale):
        return True  # as its table prints it
    size = Fraction(said.amount) * (said.scale or 1)
    scales = [printed.scale] if printed.scale else possible_scales(said.scale)
    return any(size == Fraction(held.amount) * scale for scale in scales)


def possible_scales(said: int | None) -> list[int]:
    """Of a table that states none. Its heading may be on a page that was not chosen."""
    return [1, 10**3, 10**6, 10**9, said] if said else [1]


def _same_sign(said: Mention, held: Mention) -> bool:
    if said.sign is None or held.sign is None:
        return True
    if said.sign < 0:
        return held.sign < 0 or _is_worded_negative(held)
    if said.sign > 0:
        return held.sign >= 0 and not _is_worded_negative(held)
    if held.wording.level == "either":
        return True
    if said.wording.change:
        return _same_change(said, held)
    level, held_level = said.wording.level, held.wording.level
    if held.sign >= 0:
        return bool(held.wording.change) or {level, held_level} != {"profit", "loss"}
    if level in ("profit", "loss"):
        return level == "loss"
    # With no word on its sign, a negative figure may be given as a size only if it is an outlay.
    if held_level == "profit":
        return False
    return level == "cost" or held_level is not None or held.number.bracketed


def _is_worded_negative(held: Mention) -> bool:
    return held.wording.change < 0 if held.wording.change else held.wording.level == "loss"


def _same_change(said: Mention, held: Mention) -> bool:
    if held.wording.change:
        return said.wording.change == held.wording.change
    if "loss" in (said.wording.level, held.wording.level):
        return True  # a loss that grows is a figure that falls
    if held.sign == -1:
        return said.wording.change < 0
    return said.wording.change > 0 or not (held.number.percent or held.sign)
