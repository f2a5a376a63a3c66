"""Finds the tables among a PDF's lines: where each begins and ends, and its lines of headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from finswap.documents.read.pdf_columns import PERIOD, Column, find_columns
from finswap.documents.read.pdf_lines import Line, Phrase
from finswap.documents.read.pdf_margins import Margins

ABOVE_LINES, HEAD_LINES, LABEL_LINES = 8, 12, 8
RECENT_ROWS = 12  # that a new row is compared with
TABLE_GAP, HEAD_GAP = 6.0, 3.2  # from one line down to the next, in heights of the font
_TITLE = re.compile(
    r"(?i)statements? of|balance sheets?|(?:income|flows?) statements?|profit and loss account"
)
_NO_FIGURE = re.compile(r"(?i)\$|\*+|n[/.]?[am]\.?|x+")  # in place of one
_CONTINUED = re.compile(r"(?i)\W*\bcont(?:inued|['’]?d)\b\W*")


@dataclass
class Table:
    above: list[Line]
    head: list[Line]
    body: list[Line]
    columns: list[Column]


def find_tables(lines: Sequence[Line], margins: Margins) -> list[Table]:
    tables: list[Table] = []
    done = 0
    for run in _runs(lines):
        before, body = list(lines[done : run.start]), list(lines[run.start : run.stop])
        table = _with_head(before, body, margins)
        if tables and _continues(tables[-1], table, margins):
            tables[-1].body += [line for line in table.above if not margins.holds(line)][
                : 0 if table.head else None
            ]
            tables[-1].body += table.body
        elif table.head or sum(bool(line.figures) for line in body) > 1:
            table.above = _nearest(table) or (tables[-1].above if tables else [])
            tables.append(table)
        else:
            continue
        done = run.stop
    for table in tables:
        table.columns = find_columns(table.body)
    return tables


def _runs(lines: Sequence[Line]) -> Iterator[range]:
    """Each stretch of one page from a row of figures to the last such row that belongs with it."""
    rows: list[int] = []
    for number, line in enumerate(lines):
        if not line.figures:
            continue
        recent = [lines[row] for row in rows[-RECENT_ROWS:]]
        if rows and _goes_on(recent, lines[rows[-1] + 1 : number], line):
            rows.append(number)
        elif len(line.phrases) > 1:
            if rows:
                yield range(rows[0], rows[-1] + 1)
            rows = [number]
    if rows:
        yield range(rows[0], rows[-1] + 1)


def _goes_on(recent: list[Line], between: Sequence[Line], line: Line) -> bool:
    if line.page is not recent[-1].page or len(between) > LABEL_LINES:
        return False
    steps = zip([recent[-1], *between], [*between, line], strict=True)
    if any(not 0 <= _drop(upper, lower) < TABLE_GAP for upper, lower in steps):
        return False
    is_close = _drop(recent[-1], line) < 2.2
    may_be_folio = len(line.figures) == 1 and line.figures[0].text.isdigit() and not is_close
    if not between and len(line.phrases) > 1 and not may_be_folio:
        return True
    columns = find_columns(recent)
    is_doubtful = may_be_folio or len(line.phrases) == 1
    if (
        is_doubtful
        and not _is_aligned(line, columns)
        and not (is_close and line.left > _edge(columns))
    ):
        return False
    return _are_labels(between, columns) and not any(map(_is_title, between))


def _drop(upper: Line, lower: Line) -> float:
    return (upper.bottom - lower.bottom) / max(upper.height, lower.height, 1)


def _is_aligned(line: Line, columns: list[Column]) -> bool:
    return any(abs(line.figures[-1].right - column.right) < line.height for column in columns)


def _are_labels(lines: Sequence[Line], columns: list[Column]) -> bool:
    """Whether lines with no figures can be inside a table: they are not prose or new headings."""
    edge = _edge(columns)
    wide = [line for line in lines if line.left < edge and line.right > columns[-1].left]
    if len(wide) > 2 or any(line.text.endswith((".", "follows:", "following:")) for line in wide):
        return False
    headings = [
        p for line in lines for p in _headings(line, edge) if not _NO_FIGURE.fullmatch(p.text)
    ]
    return len(headings) < 2


def _is_title(line: Line) -> bool:
    text = line.text
    return bool(_TITLE.search(text)) and text[0].isupper() and len(text) < 80 and text[-1] != ":"


def _edge(columns: list[Column]) -> float:
    """Where the labels end. A heading may well be wider than the first column's figures."""
    if len(columns) == 1:
        return columns[0].left - 40
    return min(columns[0].left, 2 * columns[0].right - columns[1].right) - 10


def _headings(line: Line, edge: float) -> list[Phrase]:
    return [p for p in line.phrases if p.left > edge - (p.right - p.left) / 4]


def split_head(line: Line, columns: list[Column]) -> tuple[list[Phrase], list[Phrase]]:
    """What stands over the labels, and what stands over the figures."""
    count = len(line.phrases) - len(_headings(line, _edge(columns)))
    return line.phrases[:count], line.phrases[count:]


def _with_head(before: list[Line], body: list[Line], margins: Margins) -> Table:
    """Going up from the first row of figures, there are labels, then headings, then the title."""
    columns = find_columns(body)
    left = min(line.left for line in body)
    heads: list[int] = []
    lower = body[0]
    for number in reversed(range(len(before))[-HEAD_LINES - LABEL_LINES :]):
        line = before[number]
        is_overleaf = line.page is not lower.page
        if margins.holds(line) and not _headings(line, _edge(columns))[1:]:
            continue
        if not is_overleaf and not 0 <= _drop(line, lower) < (HEAD_GAP if heads else TABLE_GAP):
            break
        if heads and (_TITLE.search(line.text) or heads[-1] - number > 2):
            break
        if _is_heading(line, columns, left):
            heads.append(number)
        elif not _are_labels([line], columns) or (heads and line.right > columns[0].right):
            break
        lower = line
    if not heads:
        count = _leading_labels(before, body[0], columns)
        return Table(
            before[: len(before) - count], [], before[len(before) - count :] + body, columns
        )
    head = [
        before[n]
        for n in range(heads[-1], heads[0] + 1)
        if n in heads or not margins.holds(before[n])
    ]
    labels = [line for line in before[heads[0] + 1 :] if not margins.holds(line)]
    return Table(before[: heads[-1]], head, labels + body, columns)


def _is_heading(line: Line, columns: list[Column], left: float) -> bool:
    labels, headings = split_head(line, columns)
    if len(line.phrases) > 1 or labels:
        return bool(headings)
    # A title is centred on the whole table, and may well be over the figures.
    is_centred = abs(line.left + line.right - left - columns[-1].right) < 3 * line.height
    return not is_centred or bool(PERIOD.search(line.text))


def _leading_labels(before: list[Line], first: Line, columns: list[Column]) -> int:
    """How many of the lines before a table with no headings are its own, as `Assets:` is."""
    if not before or before[-1].page is not first.page:
        return 0
    last = before[-1]
    is_label = last.text.endswith(":") and len(last.text) < 40
    return int(last.right < columns[0].left and (is_label or first.text[:1].islower()))


def _nearest(table: Table) -> list[Line]:
    """The lines above. Those overleaf count only if the page break may have cut the title off."""
    page = (table.head or table.body)[0].page
    above = table.above[-ABOVE_LINES:]
    here = [line for line in above if line.page is page]
    return here if len(here) > 3 or any(_TITLE.search(line.text) for line in here) else above


def _continues(table: Table, rest: Table, margins: Margins) -> bool:
    """Whether `rest` is the same table on the next page. If so, it is moved into line with it."""
    page = rest.body[-1].page
    if page.number != table.body[-1].page.number + 1:
        return False
    between = [line for line in rest.above if not margins.holds(line)]
    if rest.head:
        if _head_words(rest) != _head_words(table):
            return False
        titles = {line.text.lower() for line in table.above} | {""}
        here = [line for line in between if line.page is page]
        if len(between) - len(here) > 2:
            return False
        if any(_CONTINUED.sub("", line.text.lower()) not in titles for line in here):
            return False
    elif (
        len(between) > LABEL_LINES
        or not _are_labels(between, table.columns)
        or any(map(_is_title, between))
    ):
        return False
    rows = [line for line in rest.body if line.figures]
    if all(_is_aligned(line, table.columns) for line in rows):
        return len(rest.columns) <= len(table.columns) or not rest.head
    return _move(rest, table.columns)


def _head_words(table: Table) -> list[str]:
    return [phrase.text for line in table.head for phrase in split_head(line, table.columns)[1]]


def _move(rest: Table, columns: list[Column]) -> bool:
    """Facing pages have different margins."""
    if len(rest.columns) != len(columns):
        return False
    shifts = [ours.right - theirs.right for ours, theirs in zip(columns, rest.columns, strict=True)]
    if max(shifts) - min(shifts) > rest.body[-1].height:
        return False
    for line in rest.body:
        for phrase in line.phrases:
            phrase.left += shifts[-1]
            phrase.right += shifts[-1]
    return True
