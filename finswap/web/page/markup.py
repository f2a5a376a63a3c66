"""Text to HTML for the page. Nothing in the text can act, and figures come out as they went in."""

import re
from collections.abc import Iterable
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_STARS = re.compile(r"\*+|_+")
_FIGURE = re.compile(r"[($€£]*\d")


def _literal_stars(state: StateInline, silent: bool) -> bool:
    """Only `**bold**` is emphasis: `2*3*4`, `2**3**4`, `5.2%*` and `_id_` are text."""
    if not (run := _STARS.match(state.src, state.pos, state.posMax)):
        return False
    around = state.src[run.start() - 1 : run.start()] + state.src[run.end() : run.end() + 1]
    if run[0] in ("**", "***") and not re.fullmatch(r"[\w)][\w(]", around):
        return False
    if not silent:
        state.pending += run[0]
    state.pos = run.end()
    return True


def _list_item(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """The marker is text: a browser would renumber items, and turn the sign of `- 3` to a dot."""
    item, first_line = tokens[index], tokens[index + 2].content
    is_bullet = item.markup == "*" and not _FIGURE.match(first_line)
    marker = "•" if is_bullet else item.info + item.markup
    value = f' value="{int(item.info)}"' if item.info else ""
    return f'<li{value}><div class="marker">{marker} </div>'


# No HTML, link, image, entity, escape, quote or strikethrough: each would act, or eat a character.
_MARKDOWN = MarkdownIt("zero", {"breaks": True})
_MARKDOWN.enable(["list", "heading", "fence", "table", "hr", "backticks", "emphasis", "newline"])
_MARKDOWN.inline.ruler.before("emphasis", "literal_stars", _literal_stars)
_MARKDOWN.add_render_rule("list_item_open", _list_item)


def plain(text: str) -> str:
    return f'<div class="plain">{escape(text)}</div>'


def formatted(text: str) -> str:
    """A model's Markdown; or plain text, where that would lose a digit, as a ragged table does."""
    rendered: str = _MARKDOWN.render(text)
    shown = iter(re.findall(r"\d", rendered))
    return rendered if all(digit in shown for digit in re.findall(r"\d", text)) else plain(text)


def bars(rows: Iterable[tuple[str, float, str]]) -> str:
    """Each row is a name, a share from 0 to 1, and the figure to print."""
    lines = ""
    for name, share, figure in rows:
        track = f'<span class="track"><i style="width:{share:.1%}"></i></span>'
        lines += f"<span>{escape(name)}</span>{track}<span>{escape(figure)}</span>"
    return f'<div class="bars">{lines}</div>'
