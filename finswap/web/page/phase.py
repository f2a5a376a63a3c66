"""What a tab is doing. Each tab keeps one phase, and draws all its controls from it."""

from enum import StrEnum
from html import escape

BROKE_OFF = "The run broke off: the server was too busy, or it failed. Try again."


class Phase(StrEnum):
    IDLE = "idle"  # nothing has run, or the last run reached its end
    RUNNING = "running"
    STOPPED = "stopped"
    FAILED = "failed"


def ending_html(phase: Phase, problem: str = "") -> str:
    """Says why a run did not reach its end, if it did not."""
    if phase is Phase.FAILED:
        return f'<div class="notice failure" role="alert">{escape(problem or BROKE_OFF)}</div>'
    return '<div class="notice" role="status">Stopped.</div>' if phase is Phase.STOPPED else ""
