"""Learns when a filer's year ends, and what the filer calls it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from finswap.documents.facts.captions import dating
from finswap.documents.facts.cover import Cover
from finswap.documents.facts.draft import Draft
from finswap.documents.facts.fact import Statement
from finswap.documents.facts.fiscal import DRIFT, Calendar, shifted
from finswap.documents.facts.headings import dates_in, read_when
from finswap.documents.facts.when import NEVER, When

_LAST_MONTH_NAMED_EARLY = 6  # a year that ends later is always named for its end
_LAST_MONTH_OF_RETAIL = 3
_FRONT_CHARACTERS = 3000
_NAMED = re.compile(
    r"(?:iscal(?: [Yy]ear)?|FY|uarter(?: of)?|ull[- ][Yy]ear) ?(20\d\d|\d\d\b)(?![/-]\d)"
)
_DEFINED = re.compile(  # `fiscal 2024, which ended February 1, 2025`, or the other way round
    r"""(?ix) fiscal[ ](?:year[ ])?(?P<name>20\d\d) [^.;\d]{0,40}?
      (?:5[23][- ]weeks?[^.;\d]{0,20})?
      \bend(?:ed|s|ing)[ ](?:on[ ])? (?P<date>[a-z]{3,9}\.?[ ]\d\d?,[ ]20\d\d)
    | (?P<date_first>[a-z]{3,9}\.?[ ]\d\d?,[ ]20\d\d)
      [ ]\(["“]?fiscal[ ](?:year[ ])?(?P<its>20\d\d)"""
)
_YEAR_ENDED = re.compile(r"(?i)\byear end(?:ed|ing)\s(.{6,24})")


def learn_calendar(
    pages: Sequence[str],
    cover: Cover,
    drafts: Sequence[Draft],
    statements: Mapping[Draft, Statement],
) -> Calendar:
    main = list(statements) or drafts
    whens = [when for draft in main for when in _whens(draft) if when.end]
    others = [end for draft in main for end in _balance_dates(draft) if end.day != 1]
    whens = whens or [When(end.year, end.month, end.day, 0) for end in others]
    year_end = next(_year_ends(pages, cover, whens), None)
    ends = [when.end for when in whens if when.day and when.end]
    others += [end for draft in statements for end in dates_in(dating(draft.captions))]
    others += [c.when.end for draft in drafts for c in draft.columns if c.when.day and c.when.end]
    ends += [end for end in others if end.day != 1]  # which is as likely to begin a period
    own_end = cover.end or max((when.end for when in whens if when.end), default=None)
    lag = _lag(pages, cover, drafts, Calendar(year_end), own_end or year_end) if year_end else 0
    return Calendar(year_end, lag, [cover.end, *ends] if cover.end else ends)


def _whens(draft: Draft) -> Iterator[When]:
    outer = read_when(" ".join(draft.blocks[0].corner))[0]
    titled = read_when(dating(draft.captions))[0]
    if titled.months and not titled.several and all(c.when == NEVER for c in draft.columns):
        yield titled
    for column in draft.columns:
        if column.when.year and not column.when.several:
            when = column.when.over(outer)
            yield when.over(titled) if when.month or when.year == titled.year else when


def _balance_dates(draft: Draft) -> Iterator[date]:
    for line in draft.lines:
        if line.label.lower().startswith(("balance", "at ", "as at", "as of")):
            yield from dates_in(line.label)


def _year_ends(pages: Sequence[str], cover: Cover, whens: Sequence[When]) -> Iterator[date]:
    """Guesses, the surest first."""
    dated = [(when.end, when) for when in whens if when.end]
    latest = cover.end or max((end for end, _ in dated), default=None)
    if cover.end and cover.is_annual:
        yield cover.end
    balances = sorted({end for end, when in dated if not when.months and when.day}, reverse=True)
    if latest:
        earlier = [end for end in balances if 45 < (latest - end).days < 320]
        if len(earlier) > 1:
            earlier = [end for end in earlier if (end - DRIFT).month == 12]
        estimates = [
            end + timedelta(weeks=52 - when.weeks) if when.weeks else shifted(end, 12 - when.months)
            for end, when in dated
            if end == latest and when.months in (6, 9)
        ]
        if cover.quarter:
            estimates.append(shifted(latest, 12 - 3 * cover.quarter))
        for estimate in estimates:  # the last year's end, where it is printed, is exact
            yield next((e for e in balances if abs((estimate - e).days - 365) < 35), estimate)
        if cover.form == "10-Q":
            yield from earlier
    yield from sorted((end for end, when in dated if when.months == 12), reverse=True)
    for stated in _YEAR_ENDED.finditer(" ".join(page[:_FRONT_CHARACTERS] for page in pages[:3])):
        yield from dates_in(stated[1])
    if latest and (len(balances) == 2 or any(when.months == 3 for when in whens)):
        yield from earlier
    if latest and cover.form != "10-Q" and len({(end - DRIFT).month for end, _ in dated}) == 1:
        yield latest


def _lag(
    pages: Sequence[str], cover: Cover, drafts: Sequence[Draft], plain: Calendar, end: date | None
) -> int:
    if not end or not plain.year_end or (plain.year_end - DRIFT).month > _LAST_MONTH_NAMED_EARLY:
        # A year that ends in the first days of January is, by a few, named for that January.
        is_named_late = end and cover.fiscal_year == plain.ending(end, 0).year + 1
        return -1 if is_named_late and end and end.month == 1 else 0
    year = plain.ending(end, 0).year
    if cover.fiscal_year in (year, year - 1):
        return year - cover.fiscal_year
    texts = [
        " ".join(page.split())
        for page in pages
        if "iscal" in page or "uarter" in page or "FY" in page
    ]
    votes: Counter[int] = Counter()
    for text in texts:
        for found in _DEFINED.finditer(text) if "iscal" in text else ():
            for day in dates_in(found["date"] or found["date_first"]):
                votes[plain.ending(day, 0).year - int(found["name"] or found["its"])] += 1
    if votes[0] != votes[1]:
        return int(votes[1] > votes[0])
    if (plain.year_end - DRIFT).month > _LAST_MONTH_OF_RETAIL:
        return 0
    # A filer that names this year for the one before speaks of the next name only in its outlook.
    names = Counter(int(name) % 100 for text in texts for name in _NAMED.findall(text))
    for draft in drafts:
        bare = [c.when.year for c in draft.columns if c.when.year and not c.name]
        if bare and max(bare) <= year and not any(c.when.month for c in draft.columns):
            names[max(bare) % 100] += 3
    return int(names[year % 100] < names[(year - 1) % 100] / 2)
