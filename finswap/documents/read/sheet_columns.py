"""From a table's cells as a person placed them to labels in column 0 and headings over figures."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from finswap.documents.numbers import Style, is_nil, read_cell
from finswap.documents.read.html_table import Written, WrittenRow, aligned
from finswap.documents.units import MARKS

Line = Sequence[Written]  # a row's cells that have text, from left to right

YEAR = re.compile(r"(?:19|20)\d\d")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
PERIOD = re.compile(  # such as 2025, FY25, Q3 2025, 31 March 2025, Mar-25 or 31/03/2025
    rf"""(?ix) (?<![\w.,]) (?:
      \d\d?[./-]\d\d?[./-](?:\d\d){{1,2}} | \d{{4}}-\d\d-\d\d
    | (?:\d\d?(?:st|nd|rd|th)?[ -])? {MONTH} [ -] (?:\d\d?,?[ ])? (?:19|20)\d\d | {MONTH}-\d\d
    | (?:(?:Q[1-4]|H[12])[ ]?)? (?:(?:FY|fiscal)[ ]?'?(?:\d\d){{1,2}} | (?:19|20)\d\d)
      (?:[-–/](?:\d\d){{1,2}})? (?:[ ]?(?:Q[1-4]|H[12])|[ABEFP])?
    ) (?![\w%]|[.,]\d)"""
)
LENGTH = re.compile(r"(?i)\b(?:end(?:ed|ing)|as (?:of|at)|months|weeks|quarter|year to|YTD)\b")
_WORD = re.compile(r"[^\W\d_]{2}")
NO_VALUE = re.compile(r"(?i)n\.?/?[am]\.?|#[A-Z/0]+[!?]?")
_RAISED = re.compile(r"(?<=[^\s⁰¹²³⁴-⁹⁽⁾]) ?⁽?[⁰¹²³⁴-⁹]{1,2}⁾?$")
_MARK = re.compile(r"(?:[(\[]?(?:\d{1,2}|[a-z](?![a-z])|[*†‡§])[)\]]?,? ?){1,4}")
_SPACE_POINTS, _COLUMN_POINTS = 2.5, 10


def written(text: str, start: int, span: int = 1, indent_points: float = 0) -> Written | None:
    """None for an empty cell. Spaces before a label indent it."""
    marked = " ".join(text.replace("\u200b", "").split())
    indent_points += _SPACE_POINTS * (len(text) - len(text.lstrip()))
    if not marked:
        return None
    return Written(_RAISED.sub("", marked), marked, start, start + span, indent_points)


def is_footnote_mark(raised: str) -> bool:
    """Whether raised text is a mark such as `1`, `(a)` or `2,3`, and not the `st` of `1st`."""
    return bool(_MARK.fullmatch(raised.strip()))


def is_amount(text: str) -> bool:
    """A figure in either style, or a dash; but not a year, nor a heading such as `£000`."""
    if YEAR.fullmatch(text):
        return False
    number = read_cell(text, Style.POINT) or read_cell(text, Style.COMMA)
    if number:
        return bool(number.amount) or "000" not in text or "0.0" in text
    return is_nil(text)


def is_label(text: str) -> bool:
    if not _WORD.search(text) or text in MARKS or NO_VALUE.fullmatch(text):
        return False
    return not is_amount(text) and not PERIOD.fullmatch(text)


def in_columns(lines: Sequence[Line], heading_rows: int) -> list[Line]:
    head, body = lines[:heading_rows], lines[heading_rows:]
    labels, figures = _label_and_figure_columns(body)
    width = max(line[-1].stop for line in body)
    head = _spread([_over_figures(line, labels, width) for line in head])
    head = [_labelled(line, labels, figures, True) for line in head]
    body = list(_sectioned(body, labels, figures))
    return list(aligned([WrittenRow(list(line)) for line in [*head, *body]]))


def by_period(lines: Sequence[Line], heading_rows: int) -> Sequence[Line]:
    """Turns a table with a row to each period and a column to each item on its side."""
    if heading_rows != 1 or any(PERIOD.search(cell.text) for cell in lines[0]):
        return lines
    head, *body = lines
    if not all(line[0].start == 0 and PERIOD.fullmatch(line[0].text) for line in body):
        return lines
    turned = {cell.start: [cell._replace(start=0, stop=1)] for cell in head if cell.start}
    top = []
    for column, (period, *cells) in enumerate(body, 1):
        top.append(period._replace(start=column, stop=column + 1))
        for cell in cells:
            if cell.start in turned:
                turned[cell.start].append(cell._replace(start=column, stop=column + 1))
    return [top, *turned.values()]


def _label_and_figure_columns(body: Sequence[Line]) -> tuple[int, int]:
    """Labels are the most varied words before the figures: not a category, a unit or a code."""
    firsts = []
    for line in body:
        label = next((cell for cell in line if is_label(cell.text)), line[0])
        after = (cell.start for cell in line if cell.start > label.start and is_amount(cell.text))
        if not PERIOD.fullmatch(line[0].text):
            firsts += [first] if (first := next(after, None)) else []
        elif len(line) > 1:
            firsts.append(line[1].start)
    figures = min(firsts, default=min(line[0].start for line in body) + 1)
    texts = defaultdict(set)
    for line in body:
        for cell in line:
            if cell.start < figures and is_label(cell.text):
                texts[cell.start].add(cell.text)
    leftmost = min(line[0].start for line in body)
    return max(sorted(texts), key=lambda at: len(texts[at]), default=leftmost), figures


def _sectioned(body: Sequence[Line], labels: int, figures: int) -> Iterator[Line]:
    """A category to the left of the labels becomes a row of its own, above its items."""
    category = None
    for line in body:
        words = [cell for cell in line if cell.start <= labels and is_label(cell.text)]
        if len(words) > 1 and words[0].text != category:
            category = words[0].text
            yield _labelled(words[:1], labels, figures)
        yield _labelled(line, labels, figures)


def _labelled(line: Line, labels: int, figures: int, is_heading: bool = False) -> Line:
    """With its label in column 0. What stands left of a label, such as a code, is left out."""
    left = [cell for cell in line if cell.start <= labels]
    rest = list(line[len(left) :])
    is_indented = rest and rest[0].start < figures and is_label(rest[0].text)  # by a column
    if is_indented and not is_heading and not any(is_label(cell.text) for cell in left):
        left.append(rest.pop(0))
    if not left:
        return rest
    label = next((cell for cell in reversed(left) if is_label(cell.text)), left[-1])
    if is_heading:  # any of them may state the units
        text = " ".join(cell.text for cell in left)
        label = label._replace(text=text, marked=text)
    indent = label.indent_points + _COLUMN_POINTS * label.start
    return [label._replace(start=0, stop=1, indent_points=indent), *rest]


def _over_figures(line: Line, labels: int, width: int) -> Line:
    """A row of periods that was typed with no cell above the labels."""
    if line[0].start == labels and line[-1].stop == width - 1 and PERIOD.fullmatch(line[0].text):
        return [cell._replace(start=cell.start + 1, stop=cell.stop + 1) for cell in line]
    return line


def _spread(head: list[Line]) -> list[Line]:
    """CSV and Markdown lose merges, so a heading takes the empty cells to its right."""
    for number, line in enumerate(head[:-1]):
        below = head[number + 1]
        over = [cell for cell in line if cell.start >= _first_heading(below)]
        stops = [*(cell.start for cell in over[1:]), below[-1].stop]
        widths = {stop - cell.start for cell, stop in zip(over, stops, strict=False)}
        is_even = len(over) > 1 and len(widths) == 1
        if is_even or all(LENGTH.search(cell.text) or PERIOD.search(cell.text) for cell in over):
            wide = [
                c._replace(stop=max(c.stop, stop)) for c, stop in zip(over, stops, strict=False)
            ]
            head[number] = [*line[: len(line) - len(over)], *wide]
    return head


def _first_heading(line: Line) -> int:
    return next((cell.start for cell in line if cell.start), 1)
