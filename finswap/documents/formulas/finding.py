"""What several figures say when they are set side by side."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """The figures are the answer's results: the earliest first, or in a ranking the winner."""

    kind: Literal["trend", "comparison", "ranking"]
    text: str  # such as "Yes. The quick ratio rose from 0.67 in fiscal 2022 to 0.69 in 2023."
    labels: tuple[str, ...] = ()  # for each result: its period, or what it is of
