"""From a document's pages and grids to its facts."""

from collections.abc import Sequence

from finswap.documents.cells import Content
from finswap.documents.facts.cover import Cover, read_cover
from finswap.documents.facts.draft import read_drafts
from finswap.documents.facts.fact import Fact, Filing, Period
from finswap.documents.facts.fiscal import Calendar
from finswap.documents.facts.scales import table_units
from finswap.documents.facts.statements import primary_statements
from finswap.documents.facts.sums import checked
from finswap.documents.facts.table import Setting, table_facts
from finswap.documents.facts.year_end import learn_calendar
from finswap.documents.numbers import Style, style_of


def read_filing(content: Content) -> Filing:
    cover = read_cover(content)
    cells = (cell.text for grid in content.grids for row in grid.rows for cell in row.cells)
    style = style_of(["\n".join(cells)])
    day_first = style is Style.COMMA or not any("$" in page for page in content.pages)
    drafts = list(read_drafts(content.grids, style, day_first))
    statements = primary_statements(drafts, cover.is_periodic)
    calendar = learn_calendar(content.pages, cover, drafts, statements)
    units = table_units(content.pages, drafts, statements)
    period = _covered(cover, calendar)
    is_interim = cover.form == "10-Q" or cover.quarter in (1, 2, 3)
    setting = Setting(calendar, None if is_interim else 12, period.year if period else None)
    facts = checked(
        [
            fact
            for number, draft in enumerate(drafts, 1)
            for fact in table_facts(draft, number, statements.get(draft), units[draft], setting)
        ]
    )
    return Filing(cover.company, cover.tickers, cover.form, period or _latest(facts, cover), facts)


def _covered(cover: Cover, calendar: Calendar) -> Period | None:
    return calendar.ending(cover.end, 12 if cover.is_annual else 3) if cover.end else None


def _latest(facts: Sequence[Fact], cover: Cover) -> Period | None:
    """The last period that the statements report: a release's quarter, or else the longest."""
    plain = [fact for fact in facts if not fact.column]
    periods = {fact.period for fact in plain if fact.table.statement} or {f.period for f in plain}

    def lateness(period: Period) -> tuple[int, ...]:
        day = period.end.toordinal() if period.end else 0
        is_quarter = period.months == 3 and (bool(cover.quarter) or period.quarter != 4)
        return period.year, day, period.quarter or 0, is_quarter, period.months

    return max(periods, key=lateness, default=None)
