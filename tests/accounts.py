"""Builds HTML accounts from a sketch, and reads them.

A line with bars is a table's row, where `<` widens the cell before it and leading spaces indent
the label. `---` is a page break. Any other line is a paragraph.
"""

from html import escape
from itertools import groupby
from textwrap import dedent

from finswap.documents.facts.filing import read_filing
from finswap.documents.read.html import html_content


def html(sketch):
    parts = []
    for is_table, lines in groupby(dedent(sketch).splitlines(), lambda line: "|" in line):
        if is_table:
            parts += ["<table>", *map(_row, lines), "</table>"]
        else:
            parts += map(_paragraph, lines)
    return f"<html><body>{''.join(parts)}</body></html>"


def filing(sketch):
    return read_filing(html_content(html(sketch)))


def row(filing, label, heading=None):
    return [f for f in filing.facts if f.label == label and heading in (None, *f.headings)]


def periods(facts):
    """Each as its year, quarter, length in months, and end."""
    return [(*fact.period[:3], fact.period.end and str(fact.period.end)) for fact in facts]


def amounts(facts):
    return [(float(fact.value), fact.unit) for fact in facts]


def _paragraph(line):
    return '<hr style="page-break-after:always">' if line == "---" else f"<p>{escape(line)}</p>"


def _row(line):
    cells = []
    for text in line.split("|"):
        if text.strip() == "<":
            cells[-1][1] += 1
        else:
            cells.append([text.strip(), 1])
    indent = 5 * (len(line) - len(line.lstrip()))
    tags = (f'<td colspan="{span}">{escape(text)}</td>' for text, span in cells)
    return f"<tr>{''.join(tags)}</tr>".replace("<td", f'<td style="padding-left:{indent}pt"', 1)
