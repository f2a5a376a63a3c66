"""Finds where each table begins and ends among a PDF's lines, and follows it over a page break."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low

from finswap.documents.read.pdf_columns import Column, find_columns, label_edge
from finswap.documents.read.pdf_heads import TABLE_GAP, are_labels, is_title, opening, split_head
from finswap.documents.read.pdf_lines import Line, drop
from finswap.documents.read.pdf_margins import Margins

ABOVE_LINES = 8
LABEL_LINES = 8  # between two rows of figures
RECENT_ROWS = 8  # that a doubtful row is compared with
ROW_GAP = 2.2  # in heights of the font. A row that is any further down is set apart
_CONTINUED = re.compile(r"(?i)\W*\bcont(?:inued|['’]?d)\b\W*")
_SEE_NOTES = re.compile(r"(?i)(?:see|the|refer to) (?:the )?(?:accompanying )?notes")


@dataclass
class Table:
    above: list[Line]
    head: list[Line]
    body: list[Line]
    columns: list[Column]


def find_tables(lines: list[Line], margins: Margins) -> list[Table]:
    tables: list[Table] = []
    done = 0
    for run in _runs(lines):
        body = lines[run.start : run.stop]
        _relabel(body)
        columns = find_columns(body)
        before = lines[max(done, run.start - 4 * ABOVE_LINES) : run.start]
        above, head, labels = opening(before, body, columns, margins)
        table = Table(above, head, labels + body, columns)
        if tables and _continues(tables[-1], table, margins):
            between = [] if head else [line for line in above if not margins.holds(line)]
            tables[-1].body += between + table.body
        elif head or sum(bool(line.figures) for line in body) > 1:
            table.above = _nearest(table, margins) or _shared_title(tables, table)
            tables.append(table)
        else:
            continue
        done = run.stop
    for table in tables:
        if table.body[0].page is not table.body[-1].page:
            table.columns = find_columns(table.body)
    return tables


def _runs(lines: Sequence[Line]) -> Iterator[range]:
    """Each stretch of one page from a row of figures to the last such row that belongs with it."""
    rows: list[int] = []
    for number, line in enumerate(lines):
        if not line.figures:
            continue
        recent = [lines[row] for row in rows[-RECENT_ROWS:]]
        is_near = rows and number - rows[-1] <= LABEL_LINES + 1
        if is_near and _goes_on(recent, lines[rows[-1] + 1 : number], line):
            rows.append(number)
        elif len(line.phrases) > 1:
            if rows:
                yield range(rows[0], rows[-1] + 1)
            rows = [number]
        else:
            line.figures = []  # such as a page's number
    if rows:
        yield range(rows[0], rows[-1] + 1)


def _goes_on(recent: list[Line], between: Sequence[Line], line: Line) -> bool:
    if line.page is not recent[-1].page:
        return False
    steps = zip([recent[-1], *between], [*between, line], strict=True)
    if not all(0 <= drop(upper, lower) < TABLE_GAP for upper, lower in steps):
        return False
    is_close = drop(recent[-1], line) < ROW_GAP
    may_be_folio = len(line.figures) == 1 and line.figures[0].text.isdigit() and not is_close
    is_doubtful = may_be_folio or len(line.phrases) == 1
    if not (between or is_doubtful):
        return True
    columns = find_columns(recent)
    is_beneath = is_close and line.left > label_edge(columns)
    if is_doubtful and not (is_beneath or _is_aligned(line, columns)):
        return False
    return _may_part_rows(between, columns)


def _may_part_rows(lines: Sequence[Line], columns: list[Column]) -> bool:
    titles = (line for line in lines if is_title(line) and len(line.text.split()) < 9)
    return are_labels(lines, columns) and all(line.text.endswith(":") for line in titles)


def _is_aligned(line: Line, columns: list[Column]) -> bool:
    return any(abs(line.figures[-1].right - column.right) < line.height for column in columns)


def _relabel(body: list[Line]) -> None:
    """A figure that stands among the labels is one, or the end of one: `5.1%` or `$(190)`."""
    rows = [line for line in body if line.figures]
    ends = [line.phrases[0].right for line in rows if line.phrases[0] is not line.figures[0]]
    if not ends:
        return
    edge = median_low(ends)
    for line in rows:
        if line.figures[0] is line.phrases[0] and line.left < edge:
            del line.figures[0]


def _nearest(table: Table, margins: Margins) -> list[Line]:
    """The lines above. Those overleaf count only if the page break may have cut the title off."""
    page = (table.head or table.body)[0].page
    above = [line for line in table.above if line.page is page or not margins.holds(line)]
    above = above[-ABOVE_LINES:]
    here = [line for line in above if line.page is page]
    return here if len(here) > 3 or any(map(is_title, here)) else above


def _shared_title(tables: list[Table], table: Table) -> list[Line]:
    """A table straight under another has that one's title and units."""
    is_next = tables and table.body[0].page.number - tables[-1].body[-1].page.number < 2
    return tables[-1].above if is_next else []


def _continues(table: Table, rest: Table, margins: Margins) -> bool:
    """Whether `rest` is the same table on the next page. If so, it is moved into line with it."""
    page = rest.body[-1].page
    if page.number != table.body[-1].page.number + 1:
        return False
    between = [line for line in rest.above if not margins.holds(line)]
    if rest.head:
        if not _is_repeat(table, rest, between):
            return False
    elif len(between) > LABEL_LINES or not _may_part_rows(between, table.columns):
        return False
    if all(_is_aligned(line, table.columns) for line in rest.body if line.figures):
        return len(rest.columns) <= len(table.columns) + (not rest.head)
    return _move(rest, table.columns)


def _is_repeat(table: Table, rest: Table, between: list[Line]) -> bool:
    """Whether `rest` has the same headings, and nothing new in its title or beside them."""
    old, new = ([split_head(line, t.columns) for line in t.head] for t in (table, rest))
    if [p.text for _, over in old for p in over] != [p.text for _, over in new for p in over]:
        return False
    known = {line.text for line in table.above} | {p.text for beside, _ in old for p in beside}
    said = {line.text for line in between} | {p.text for beside, _ in new for p in beside}
    fresh = {_CONTINUED.sub("", text) for text in said - known if not _SEE_NOTES.match(text)}
    return fresh <= known | {""}


def _move(rest: Table, columns: list[Column]) -> bool:
    """Facing pages have different margins. One of the two may have no column of notes."""
    pairs = list(zip(reversed(columns), reversed(rest.columns), strict=False))
    shifts = [ours.right - theirs.right for ours, theirs in pairs]
    spare = len(columns) + len(rest.columns) - 2 * len(pairs)
    if spare > (len(pairs) > 1) or max(shifts) - min(shifts) > rest.body[-1].height:
        return False
    for line in rest.body:
        for phrase in line.phrases:
            phrase.left += shifts[0]
            phrase.right += shifts[0]
    return True
