"""Markdown and plain text, with the tables in it: set out by bars, by tabs or by spaces."""

import html
import re
from collections.abc import Iterator, Sequence

from finswap.documents.cells import Content
from finswap.documents.read.sheet_cells import Line, is_amount, written
from finswap.documents.read.sheet_tables import Part, split_tables
from finswap.documents.read.text_spaced import MAX_LINE_CHARACTERS, is_between_rows, spaced_parts
from finswap.documents.read.writer import Writer

MAX_GAP_LINES = 4  # of section names and blanks, between two rows of one table
_BAR = re.compile(r"(?<!\\)[|│║]")
_RULE = re.compile(r"[\s|:+─-╿]*(?:[-=_─═]{2}[-=_\s|:+─-╿]*|\|[-:\s|]*)")
_MARKUP = re.compile(
    r"""(?x) <sup>[^<]{0,12}</sup> | \[\^\w{1,12}\]    # a footnote's mark
    | </?(?:b|i|u|em|strong)> | \*\*|__|` | ^\s*[*_](?=\S) | (?<=\S)[*_]\s*$ | \\(?=[^\w\s])"""
)


def text_content(text: str) -> Content:
    writer = Writer()
    for number, page in enumerate(text.rstrip(" \r\n\f").split("\f")):
        if number:
            writer.break_page()
        write_text(writer, page)
    return writer.content()


def write_text(writer: Writer, text: str) -> None:
    """What is no table of figures is written as it stands."""
    lines = text.splitlines()
    done = 0
    for start, stop in _divided_blocks(lines):
        parts = list(split_tables(_cells(lines[start:stop])))
        if any(part.is_table for part in parts):
            _write(writer, spaced_parts(lines[done:start]))
            _write(writer, iter(parts))
            done = stop
    _write(writer, spaced_parts(lines[done:]))


def _write(writer: Writer, parts: Iterator[str | Part]) -> None:
    for part in parts:
        if isinstance(part, str):
            writer.prose(part)
        else:
            writer.write(part)


def _divider(line: str) -> str | None:
    if _BAR.search(line):
        return "|"
    return "\t" if "\t" in line.lstrip() or (line[:1] == "\t" and len(line) < 60) else None


def _divided_blocks(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each run of lines with bars, or with tabs that keep to their columns."""
    blocks: list[tuple[str, int, int]] = []
    for number, line in enumerate(lines):
        if not (divider := _divider(line)):
            continue
        last, start, stop = blocks[-1] if blocks else ("", 0, 0)
        is_near = divider == last and number - stop <= MAX_GAP_LINES
        if is_near and all(map(is_between_rows, lines[stop:number])):
            blocks[-1] = (divider, start, number + 1)
        else:
            blocks.append((divider, number, number + 1))
    for divider, start, stop in blocks:
        if stop - start > 1 and (divider == "|" or _tabs_are_columns(lines[start:stop])):
            yield start, stop


def _tabs_are_columns(lines: Sequence[str]) -> bool:
    """A spreadsheet puts one tab between cells, and a typist as many as it takes."""
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines if "\t" in line]
    if len({len(row) for row in rows}) == 1:
        return True
    used = {at for row in rows for at, cell in enumerate(row) if is_amount(cell)}
    headed = [{at for at, cell in enumerate(row) if cell} for row in rows[:MAX_GAP_LINES]]
    widest = max(sum(map(is_amount, row)) for row in rows)
    return len(used) <= widest and all(
        max(row, default=0) <= max(used, default=0) for row in headed
    )


def _cells(lines: Sequence[str]) -> list[Line]:
    rows: list[Line] = []
    is_fenced = all(line.lstrip()[:1] in "|│║" for line in lines if _BAR.search(line))
    for line in lines:
        if len(line) < MAX_LINE_CHARACTERS and _RULE.fullmatch(line):
            continue
        if _BAR.search(line):
            texts = [_plain(text) for text in _BAR.split(line)[1 if is_fenced else 0 :]]
        else:
            texts = line.split("\t")
        rows.append(list(filter(None, (written(text, at) for at, text in enumerate(texts)))))
    return rows


def _plain(cell: str) -> str:
    """Padding is no indent, but `&nbsp;` is."""
    return html.unescape(_MARKUP.sub("", re.sub(r"<br ?/?>", "\n", cell.strip(" "))))
