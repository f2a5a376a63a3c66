"""What a tab is doing. Each tab keeps one phase, and draws all its controls from it."""

from enum import StrEnum


class Phase(StrEnum):
    IDLE = "idle"  # nothing has run, or the last run reached its end
    RUNNING = "running"
    STOPPED = "stopped"
    FAILED = "failed"
