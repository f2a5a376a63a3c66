"""From a table's cells as a person placed them to labels in column 0 and headings over figures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import contains

from finswap.documents.numbers import stated_units
from finswap.documents.read.html_table import WrittenRow, aligned
from finswap.documents.read.sheet_cells import LENGTH, NOTES, PERIOD, Line, is_amount, is_label
from finswap.documents.units import MARKS

_COLUMN_POINTS = 10  # how far a label is indented by starting a column later


def in_columns(lines: Sequence[Line], heading_rows: int) -> list[Line]:
    head, body = lines[:heading_rows], lines[heading_rows:]
    labels, figures = _label_and_figure_columns(body)
    width = max(line[-1].stop for line in body)
    head = _spread([_over_figures(line, labels, width) for line in head], body, labels)
    head = [_labelled(line, labels, figures, True) for line in head]
    body = list(_sectioned(body, labels, figures))
    return list(aligned([WrittenRow(list(line)) for line in [*head, *body]]))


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
        yield _with_units(_labelled(line, labels, figures), figures)


def _with_units(line: Line, figures: int) -> Line:
    """A unit in a column of its own joins its label, as in `Revenue (EUR m)`."""
    if len(line) < 3 or line[0].start or line[1].start >= figures or line[1].text in MARKS:
        return line
    label, unit, *rest = line
    if unit.text != "%" and not (len(unit.text) < 30 and stated_units(unit.text).scale):
        return line
    text = f"{label.text} ({unit.text})"
    return [label._replace(text=text, marked=text), *rest]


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


def _spread(head: list[Line], body: Sequence[Line], labels: int) -> list[Line]:
    """CSV and Markdown lose merges, so a heading takes the empty cells beside it."""
    for number, line in enumerate(head):
        over = [cell for cell in line if cell.start > labels and not NOTES.fullmatch(cell.text)]
        if not over or any(cell.stop > cell.start + 1 for cell in over):
            continue
        if number + 1 < len(head):
            below = [
                c for c in head[number + 1] if c.start > labels and not NOTES.fullmatch(c.text)
            ]
            spans = _spans(over, below[0].start, below[-1].stop) if below else {}
        else:
            spans = _spans(over, labels + 1, max(row[-1].stop for row in body))
            # Accounts put a year's items in one column and its totals in the next, never both.
            if not _one_figure_to_each(spans, body):
                continue
        head[number] = [
            cell._replace(start=span.start, stop=span.stop)
            if (span := spans.get(cell.start))
            else cell
            for cell in line
        ]
    return head


def _spans(headings: Line, start: int, stop: int) -> dict[int, range]:
    """The columns of each heading, by its own. Evenly spaced, it may stand over any of them."""
    starts = [cell.start for cell in headings]
    gaps = {right - left for left, right in pairwise(starts)}
    if len(gaps) == 1:
        gap = gaps.pop()
        spans = [
            range(end - gap, end) for end in range(stop - gap * (len(starts) - 1), stop + 1, gap)
        ]
        if spans[0].start >= start and all(map(contains, spans, starts)):
            return dict(zip(starts, spans, strict=True))
    if len(starts) == 1 and LENGTH.search(headings[0].text) and start <= starts[0] < stop:
        return {starts[0]: range(start, stop)}
    is_dated = all(LENGTH.search(cell.text) or PERIOD.search(cell.text) for cell in headings)
    if is_dated and starts[0] == start:
        return {left: range(left, right) for left, right in pairwise([*starts, stop])}
    return {}


def _one_figure_to_each(spans: dict[int, range], body: Sequence[Line]) -> bool:
    if len(spans) < 2 or any(len(span) != 2 for span in spans.values()):
        return False
    heading_of = {column: start for start, span in spans.items() for column in span}
    rows = ([heading_of[cell.start] for cell in line if cell.start in heading_of] for line in body)
    return all(len(row) == len(set(row)) for row in rows)
