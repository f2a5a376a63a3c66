"""Gives each period a column, in a table that lists its periods down the rows."""

import re
from collections.abc import Sequence

from finswap.documents.read.html_table import Written
from finswap.documents.read.sheet_cells import PERIOD, Line, is_amount

MAX_PERIODS = 200  # more are a ledger's dates, and not a statement's periods
_PERIOD_HEADING = re.compile(
    r"(?i)(?:(?:fiscal|financial)[ _])?(?:year|period|quarter|fy)(?:[ _]end\w*)?"
)


def by_period(lines: Sequence[Line], heading_rows: int) -> Sequence[Line]:
    """`Year, Sales, Tax` has a row to each period, and `Item, Year, Value` to each figure."""
    if heading_rows != 1 or any(PERIOD.search(cell.text) for cell in lines[0]):
        return lines
    head, *body = ({cell.start: cell for cell in line} for line in lines)
    at = next((at for at, cell in head.items() if _PERIOD_HEADING.fullmatch(cell.text)), 0)
    if not all(at in row and PERIOD.fullmatch(row[at].text) for row in body):
        return lines
    periods = {row[at].text: row[at] for row in body}
    columns = {text: column for column, text in enumerate(periods, 1)}
    filled = {start for row in body for start, cell in row.items() if is_amount(cell.text)}
    items = [start for start in head if start in filled and start != at]
    labels = {row[0].text if 0 in row else "" for row in body} if at else set()
    is_listing = len(labels) > 1
    if len(periods) > MAX_PERIODS or (is_listing and (len(items) != 1 or "" in labels)):
        return lines
    turned: dict[str, dict[int, Written]] = {}
    for row in body:
        column = columns[row[at].text]
        for item in (item for item in items if item in row):
            label = row[0] if is_listing else head[item]
            cells = turned.setdefault(label.text, {0: _moved(label, 0)})
            if column in cells:  # something else tells the two apart, such as a segment
                return lines
            cells[column] = _moved(row[item], column)
    top = [_moved(periods[text], column) for text, column in columns.items()]
    if is_listing:  # the heading of the values may state their units
        top.insert(0, _moved(head[items[0]], 0))
    return [top, *([cells[column] for column in sorted(cells)] for cells in turned.values())]


def _moved(cell: Written, column: int) -> Written:
    return cell._replace(start=column, stop=column + 1, indent_points=0)
