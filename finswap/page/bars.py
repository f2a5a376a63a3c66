"""Horizontal bars, for label probabilities, label counts and scores."""

from collections.abc import Iterable
from html import escape


def bars(rows: Iterable[tuple[str, float, str]]) -> str:
    """Each row is a name, a share from 0 to 1, and the figure to print."""
    lines = "".join(
        f'<span>{escape(name)}</span><span class="track"><i style="width:{share:.1%}"></i></span>'
        f"<span>{escape(figure)}</span>"
        for name, share, figure in rows
    )
    return f'<div class="bars">{lines}</div>'
