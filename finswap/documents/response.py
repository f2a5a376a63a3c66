"""An answer to a question on documents, with the checks on what a model wrote."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

from engine.core.request import Reply
from finswap.documents.check.figures import Calculation, Figure, check_figures
from finswap.documents.check.quotes import Quote, check_quotes, without
from finswap.documents.document import Passage
from finswap.documents.formulas.desk import Turn
from finswap.documents.formulas.finding import Finding
from finswap.documents.formulas.ledger import Reason
from finswap.documents.formulas.result import Result
from finswap.documents.prose.summary import Coverage


@dataclass(frozen=True)
class Answer:
    reply: Reply
    question: str
    passages: Sequence[Passage] = ()  # best first; or the rows that a result came from
    results: Sequence[Result] = ()  # several for a list of items, periods or companies
    declined: Reason | Literal["unsupported"] | None = None  # the last is for prose
    turn: Turn | None = None  # to pass as `previous` with the next question
    finding: Finding | None = None  # what the results say together
    sentence: Quote | None = None  # the source's closest, if no quote of the model's was found
    coverage: Coverage | None = None  # how much a summary read

    @property
    def result(self) -> Result | None:
        """The first; but the latest of a trend or a comparison, which starts with the earliest."""
        if self.finding and self.finding.kind != "ranking":
            return max(self.results, key=lambda result: result.periods[-1][:2], default=None)
        return self.results[0] if self.results else None

    @property
    def is_generated(self) -> bool:
        """Whether a model wrote the text, which then needs checking."""
        return not (self.results or self.declined)

    @cached_property
    def quotes(self) -> list[Quote]:
        text = self.reply.text if self.is_generated else ""
        return check_quotes(text, self.passages, bool(self.reply.finish_reason))

    @cached_property
    def arithmetic(self) -> tuple[list[Figure], list[Calculation]]:
        """A found quote vouches for its own figures."""
        if not self.is_generated:
            figures = [Figure(r.text, "found" if r.is_lookup else "computed") for r in self.results]
            computed = [result for result in self.results if not result.is_lookup]
            return figures, [Calculation(r.working, float(r.value)) for r in computed]
        rest = without(self.reply.text, [quote for quote in self.quotes if quote.document])
        files = (re.escape(f"{passage.document.name}, page") for passage in self.passages)
        label = rf"(?m)^(?:{'|'.join({'Page', *files})})s? [\d-]+: "
        rest = re.sub(label, "", rest)  # FinSwap labels a summary's parts, so it is no claim
        texts = [passage.text for passage in self.passages]
        return check_figures(rest, texts, [passage.document.style for passage in self.passages])

    @property
    def short(self) -> str:
        """What the reply says besides its quotes."""
        rest = re.sub(r"(?m)^(?:Answer|Calculation):", "", without(self.reply.text, self.quotes))
        return " ".join((rest if re.search(r"\w", rest) else self.reply.text).split())

    def to_dict(self) -> dict[str, Any]:
        figures, calculations = self.arithmetic
        used = [{"file": p.document.name, "page": p.page, "text": p.text} for p in self.passages]
        sentence = self.sentence and self.sentence.to_dict()
        return self.reply.to_dict() | {
            "result": self.result.to_dict() if self.result else None,
            "results": [result.to_dict() for result in self.results],
            "finding": asdict(self.finding) if self.finding else None,
            "declined": self.declined,
            "sentence": sentence and {key: sentence[key] for key in ("text", "file", "page")},
            "coverage": asdict(self.coverage) if self.coverage else None,
            "passages": used,
            "quotes": [quote.to_dict() for quote in self.quotes],
            "figures": list(map(asdict, figures)),
            "calculations": list(map(asdict, calculations)),
        }
