"""The periods over which a question follows a figure."""

import re
from dataclasses import dataclass, replace

from finswap.documents.facts.fact import Period
from finswap.documents.formulas.ledger import DeclinedError
from finswap.documents.formulas.periods import in_order, long_name, moved_back, readings
from finswap.documents.formulas.query import MAX_YEARS, choices_of_periods
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.series import Measure, years_to
from finswap.documents.formulas.standards import is_balance
from finswap.documents.formulas.when import Times, When, named_whens

USUAL_QUARTERS = 8
_NUMBERS = "two three four five six seven eight nine ten eleven twelve".split()
COUNTED = re.compile(
    rf"(?i)\b(\d\d?|{'|'.join(_NUMBERS)})[ -](?:fiscal )?(year|yr|quarter)s?\b(?! ago)"
)
_BASELINE = re.compile(  # the period that the figure is set against
    r"""\b(?:since|than|versus|vs\.?|against|from|(?:compared|relative)[ ](?:to|with))
    (?:[ ](?:in|at|of|for|the|end|it|they|was|were|did|that|its|a))*[ ][XY]""",
    re.VERBOSE,
)
_BARE_BASELINE = re.compile(r"(?:\b(?:with|to|on|over)|~) (?:that of |the |its )?[XY]")
_SOURCE = re.compile(  # "based on 2022", "the figures from 2022"
    r"\b(?:based|going|relying) on|\b(?:data|figures|numbers|report|filing|statements?) from"
)
_OVER_THE_LAST = re.compile(r"(?i)\b(?:over|in|during) the (?:last|past) (?:year|quarter)\b")
_EACH_OF = re.compile(r"(?i)\b(?:each|any|every|all) (?:one )?of\b")
_STEPS = {"up", "down", "better", "worse"}
_RANGE = re.compile(r"X ?(?:to|through|until|-|–) ?Y|between X and Y|\bsince\b")


@dataclass(frozen=True)
class Span:
    times: Times
    written: tuple[When, ...] = ()  # each period as it was named, with nothing filled in
    is_run: bool = False  # it wants each period, and not just the first and the last
    count: int | None = None  # of periods, where it gives one
    step_months: int = 12
    has_baseline: bool = False  # "since 2021", "than last year"
    way: int = 1  # -1 for "Was it higher in 2022 than in 2023?", and 0 if the order is unclear

    @property
    def is_last_year(self) -> bool:
        """As in "Did it grow last year?", which may mean the filing's own year."""
        return self.times.whens == (When(back_months=12),) and not (
            self.has_baseline or self.is_run
        )

    @property
    def is_of_a_years_quarters(self) -> bool:
        """As "by quarter in 2024" is, which asks for all four."""
        return self.step_months == 3 and any(w.year and not w.quarter for w in self.written)


def read_span(text: str, question: Question, cues: set[str]) -> Span:
    times, outline = question.times, question.outline
    counted = COUNTED.search(text)
    count = None
    if counted:
        number = counted[1].lower()
        count = int(number) if number.isdigit() else _NUMBERS.index(number) + 2
        if cues & _STEPS and _EACH_OF.search(text):  # the first one's move needs the one before
            count += 1
    by_quarter = bool(cues & {"quarters", "quarter"} or (counted and counted[2][0] in "qQ"))
    by_quarter = by_quarter or ("run" in cues and "quarterly" in text.lower())
    outline = _SOURCE.sub("in", outline)
    is_against = cues & {"compare", "exceeds", "below"} or re.search(r"\b(?:on|over) [XY]", outline)
    baseline = _BASELINE.search(outline) or (is_against and _BARE_BASELINE.search(outline))
    has_baseline = bool(baseline or _OVER_THE_LAST.search(text)) and not count
    if len(times.whens) == 1 and times.whens[0] == replace(When(), months=times.whens[0].months):
        has_baseline = False  # "this year"
    way = _way(outline, cues)
    is_open = cues & {"run", "quarters", "stable", "volatile", "always"}
    is_range = not cues and _RANGE.search(outline)
    is_run = bool(count or is_open or is_range)
    step_months = 3 if by_quarter else 12
    return Span(times, named_whens(text), is_run, count, step_months, has_baseline, way)


def _way(outline: str, cues: set[str]) -> int:
    compares_levels = cues & {"more", "less", "exceeds", "below"}
    if re.search(r"X.*\bthan\b.*Y", outline):
        return -1
    if cues & {"exceeds", "below"} and re.search(r"X[^Y]*~[^Y]*Y", outline):
        return -1
    if re.search(r"X.*\b(?:compared|relative)\b.*Y", outline):
        return 0
    is_in_order = re.search(r"\b(?:from|since|than|compared|vs)\b[^Y]*X", outline)
    if compares_levels and re.search(r"X.*Y", outline) and not is_in_order:
        return 0
    return 1


def ends(span: Span, measure: Measure) -> list[list[Period]]:
    """Each way to read the periods that it names, the earliest first. With none, the latest."""
    ledger, whens = measure.ledger, span.times.all
    stands = is_balance(measure.expression)
    if stands and len(whens) == len(span.written):  # a balance for "2023" is that at its end
        bare = {when.year for when in span.written if when == When(when.year)}
        whens = tuple(When(when.year) if when.year in bare else when for when in whens)
    if span.has_baseline and len(whens) == 1:
        (first,) = whens
        is_year = first == When(first.year) and bool(first.year)
        whens = (first, When(months=None if stands else 12 if is_year else first.months))
    choices = choices_of_periods(replace(span.times, whens=whens), ledger)
    if len(whens) > 1 and not stands:
        alike = [periods for periods in choices if len({p.months for p in periods}) == 1]
        if not alike:
            names = " and ".join(map(long_name, choices[0]))
            raise DeclinedError("period", f"The periods differ in length: {names}.")
        choices = alike
    return [sorted(periods, key=in_order) for periods in choices]


def runs(span: Span, measure: Measure) -> list[list[Period]]:
    """Each way to read the whole run of periods. Years come before a quarterly report's own."""
    ledger, named = measure.ledger, ends(span, measure)
    if span.times.listed and len(named[0]) > 1 and not span.has_baseline:
        return named
    if span.step_months == 3:
        return [_quarters(span, named[0])]
    if len(named[0]) > 1:
        return [_between(periods[0], periods[-1]) for periods in named]
    count = _within_limit(span.count or MAX_YEARS)
    lasts = [periods[-1] for periods in named]
    if span.times.all != (When(),) or ledger.own.months == 12:
        return [years_to(last, count) for last in lasts]
    (year,) = readings(When(months=12), ledger.own, ledger.periods)
    if is_balance(measure.expression) and ledger.own.quarter != 4:
        return [[*years_to(year, count), ledger.own]]
    return [years_to(last, count) for last in (year, *lasts)]


def _between(first: Period, last: Period) -> list[Period]:
    count = _within_limit(last.year - first.year + 1)
    between = [moved_back(first, -12 * years) for years in range(1, count)]
    return [first, *(one for one in between if in_order(one)[:2] < in_order(last)[:2]), last]


def _quarters(span: Span, named: list[Period]) -> list[Period]:
    first, last = named[0], named[-1]
    count = span.count or USUAL_QUARTERS
    if len(named) > 1 or span.is_of_a_years_quarters:
        opening = 1 if any(w == When(first.year) for w in span.written) else first.quarter or 1
        count = 4 * (last.year - first.year) + (last.quarter or 4) - opening + 1
    if any(when == When(last.year) for when in span.written):
        count, last = count + 4 - (last.quarter or 4), Period(last.year, 4, 3)
    last = last._replace(months=3, end=None if last.quarter else last.end)
    return [moved_back(last, 3 * back) for back in reversed(range(_within_limit(count)))]


def _within_limit(count: int) -> int:
    if count > MAX_YEARS:
        raise DeclinedError("period", f"That is {count} periods, over the limit of {MAX_YEARS}.")
    return max(count, 1)
