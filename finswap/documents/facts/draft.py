"""A table before its figures are read: its blocks, its title, and the table that it continues."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from finswap.documents.cells import Grid
from finswap.documents.facts.blocks import Block, read_blocks
from finswap.documents.facts.captions import is_prose
from finswap.documents.facts.columns import Column, says_nothing
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.rows import Line, used_columns
from finswap.documents.facts.when import NEVER
from finswap.documents.numbers import Style

_LINES_ABOVE = 8
_LINE_CHARACTERS = 400
_TITLE_CHARACTERS = 300
_MARGIN = re.compile(  # what stands at the foot of one page and the head of the next
    r"""(?ix) \W* (?:page[ ])? (?:[a-z]-)? \d{0,3} \W* $ | (?:table[ ]of[ ]contents|index)\b
    | .{0,60} \b form[ ](?:10-[kq]|20-f) .{0,20} $
    | .{0,40} (?:accompanying|see|refer[ ]to) .{0,30} \bnotes\b .{0,110} $
    | .{0,90} integral[ ]part | .{0,40} (?:may|do)[ ]not[ ](?:add|sum)"""
)
_CARRIES_ON = re.compile(
    r"(?i)\W*(?:continued|cont'd|(?:assets|liabilities|equity)(?: and .{0,50})?)\W*$"
)
_SECTION = re.compile(r"(?!.*follow)[^.]{1,50}:")  # a heading among the rows: `Current assets:`
_NUMBERING = re.compile(r"(?m)^\(?(?:\d\d?|[ivx]{1,4}|[a-z])[.)] ")
_SENTENCE_END = re.compile(r"(?<=[a-z)\d]{2}\.) (?=[A-Z])")


@dataclass(eq=False)
class Draft:
    above: Sequence[str]  # the lines before it, less page margins
    blocks: list[Block]
    follows: "Draft | None" = None  # the table whose title and units it shares

    @cached_property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block.lines]

    @cached_property
    def columns(self) -> list[Column]:
        columns = (column for block in self.blocks for column in block.columns.values())
        return [column for column in columns if not column.is_reference]

    @cached_property
    def runs_down(self) -> bool:
        """Whether its rows are periods, and its columns the items."""
        labels = (read_when(line.label) for line in self.lines if line.figures)
        return all(when.year and not rest for when, rest in labels)

    @cached_property
    def items(self) -> str:
        """The names of what it lists, in lower case and one to a line."""
        names = [c.name for c in self.columns] if self.runs_down else [n.label for n in self.lines]
        return _NUMBERING.sub("", "\n".join(names).lower().replace("_", " "))

    @cached_property
    def captions(self) -> list[str]:
        """The headings between the last prose and the figures, or else the lead-in sentence."""
        headings: list[str] = []
        for number in reversed(range(len(self.above))):
            if is_prose(self.above[number]):
                if all(says_nothing(read_when(text)[1]) for text in headings):
                    headings += _lead_in(self.above[: number + 1])
                break
            headings.append(self.above[number])
        return [*reversed(headings), *self.blocks[0].corner]

    @cached_property
    def title(self) -> str:
        named = [text for text in self.captions if not says_nothing(read_when(text)[1])]
        title = " ".join(named)
        return (
            title[-_TITLE_CHARACTERS:].partition(" ")[2]
            if len(title) > _TITLE_CHARACTERS
            else title
        )


def read_drafts(grids: Sequence[Grid], style: Style, day_first: bool) -> Iterator[Draft]:
    before: Draft | None = None
    for grid in grids:
        blocks = read_blocks(grid, style, day_first)
        if not blocks:
            continue
        lines = [" ".join(line.split())[-_LINE_CHARACTERS:] for line in grid.above[-_LINES_ABOVE:]]
        draft = Draft([line for line in lines if not _MARGIN.match(line)], blocks)
        if before and _continues(draft, before):
            draft.follows = before.follows or before
            _borrow_columns(blocks[0], before.blocks[-1])
        before = draft
        yield draft


def _lead_in(above: Sequence[str]) -> list[str]:
    """The last sentence, and the heading over its paragraph if that is near; the last first."""
    start = len(above) - 1
    while start and len(above[start - 1].split()) > 10:
        start -= 1
    sentence = _SENTENCE_END.split(" ".join(above[start:]))[-1]
    has_heading = start and not is_prose(above[start - 1])
    return [sentence, above[start - 1]] if has_heading else [sentence]


def _continues(draft: Draft, before: Draft) -> bool:
    if draft.lines[0].row.page - before.lines[-1].row.page > 1:
        return False
    old = {*before.above, *(before.follows.above if before.follows else ())}
    block, last = draft.blocks[0], before.blocks[-1]
    for line in draft.above:
        if _is_unheaded(block) and _SECTION.fullmatch(line):
            continue
        if line not in old and not _CARRIES_ON.match(line) and not says_nothing(read_when(line)[1]):
            return False
    if _is_unheaded(block):
        return True
    return {(c.when, c.name) for c in block.columns.values() if c.when != NEVER or c.name} == {
        (c.when, c.name) for c in last.columns.values() if c.when != NEVER or c.name
    } or any(column.name for column in block.columns.values())


def _is_unheaded(block: Block) -> bool:
    """Whether its columns are headed by units at most, as `Cents` heads earnings per share."""
    is_dated = read_when(" ".join(block.corner))[0] != NEVER
    return not is_dated and all(c.when == NEVER and not c.name for c in block.columns.values())


def _borrow_columns(block: Block, last: Block) -> None:
    """The rest of a table, after a page break, may have no headings of its own."""
    if not _is_unheaded(block):
        return
    used = used_columns(block.lines)
    for old in (used_columns(last.lines), sorted(last.columns)):
        if len(old) == len(used):
            for at, was in zip(used, old, strict=True):
                own, column = block.columns[at], last.columns[was]
                if own.text:
                    column = column._replace(text=own.text, units=own.units)
                block.columns[at] = column
            block.header, block.corner = last.header + block.header, last.corner + block.corner
            return
