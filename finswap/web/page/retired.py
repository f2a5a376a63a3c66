"""Released names of the documents tab that it no longer uses, since the browser has its thread."""

from dataclasses import dataclass

from finswap.documents.formulas.desk import Turn

EARLIER = 10


@dataclass(frozen=True)
class Asked:
    question: str
    heading: str
    html: str
    turn: Turn | None


History = list[Asked]
