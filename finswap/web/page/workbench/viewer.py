"""The evidence for one exhibit as HTML: a PDF's page, a table or a page's text, with its mark."""

import base64
from collections.abc import Sequence
from functools import partial
from html import escape

from finswap.documents.evidence.excerpt import Excerpt
from finswap.documents.evidence.picture import Mark, Picture
from finswap.documents.evidence.table import Line, Shown, Table
from finswap.documents.evidence.view import view_of
from finswap.web.events import Json
from finswap.web.page.workbench.files import Locker, Visit, shelf_name
from finswap.web.page.workbench.record import Cite
from finswap.web.page.workbench.source_text import text_html

UNMARKED = "The place could not be found on this page, so nothing is marked."
CUT = "This is too long to show whole. Only a part is here."


class Look(Visit):
    cite: Cite


def evidence(locker: Locker, look: Look) -> Json:
    name, data = locker.content(look.visitor, look.cite.file)
    place = look.cite.place
    view = view_of(name, data, place, partial(locker.shelf.layout, shelf_name(look.visitor)))
    match view.body:
        case Picture() as picture:
            html = _picture(picture, look.cite)
        case Table() as table:
            html = _table(table)
        case Excerpt() as excerpt:
            html = _text(excerpt)
    notes = [UNMARKED] if place.text and not view.is_marked else []
    notes += [CUT] if not isinstance(view.body, Picture) and view.body.is_cut else []
    return {"html": html, "pages": view.pages, "note": " ".join(notes)}


def _picture(picture: Picture, cite: Cite) -> str:
    source = f"data:image/webp;base64,{base64.b64encode(picture.webp).decode()}"
    size = f'width="{picture.width_pixels}" height="{picture.height_pixels}"'
    marked = f" The place is marked in: {cite.place.text}" if picture.marks else ""
    image = f'<img src="{source}" {size} alt="{escape(f"A picture of {cite.where}.{marked}")}">'
    marks = "".join(_mark(mark, is_cell=bool(cite.place.box)) for mark in picture.marks)
    shape = picture.width_pixels / picture.height_pixels
    frame = f'class="picture{" wide-page" if shape > 1 else ""}" style="--shape:{shape:.3f}"'
    words = f"<summary>The page’s text</summary>{_text(picture.words)}"
    return f'<div {frame}>{image}{marks}</div><details class="fold">{words}</details>'


def _mark(mark: Mark, is_cell: bool) -> str:
    """A cell also gets a band across the page, which leads the eye to its label."""
    down = f"top:{mark.top:.3%};height:{mark.height:.3%}"
    band = f'<i class="band" style="{down}"></i>' if is_cell else ""
    across = f"left:{mark.left:.3%};width:{mark.width:.3%}"
    return f'{band}<i class="place{" cell" if is_cell else ""}" style="{across};{down}"></i>'


def _text(excerpt: Excerpt) -> str:
    marks = [excerpt.mark] if excerpt.mark else []
    return f'<div class="page-text">{text_html(excerpt.text, marks) or "It has no text."}</div>'


def _table(table: Table) -> str:
    titles = "".join(f"<div>{escape(title)}</div>" for title in table.titles)
    head = "".join(f"<tr>{_headings(line.cells)}</tr>" for line in table.headings)
    body = "".join(map(_line, table.lines))
    grid = f'<table class="filed"><thead>{head}</thead><tbody>{body}</tbody></table>'
    return f'<div class="titles">{titles}</div>{grid}'


def _headings(cells: Sequence[Shown]) -> str:
    return "".join(
        _cell("th", cell, ' scope="col"') if cell.text else "<td></td>" for cell in cells
    )


def _line(line: Line) -> str:
    label, *cells = line.cells
    row = '<tr class="holds">' if any(cell.is_marked for cell in line.cells) else "<tr>"
    first = _cell("th", label, f' scope="row" style="--indent:{line.indent}"')
    return f"{row}{first}{''.join(_cell('td', cell) for cell in cells)}</tr>"


def _cell(tag: str, cell: Shown, attributes: str = "") -> str:
    text = f"<mark>{escape(cell.text)}</mark>" if cell.is_marked else escape(cell.text)
    span = f' colspan="{cell.span}"' if cell.span > 1 else ""
    words = ' class="words"' if len(cell.text) > 24 else ""
    return f"<{tag}{attributes}{span}{words}>{text}</{tag}>"
