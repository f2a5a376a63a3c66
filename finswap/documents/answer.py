"""One question on some documents: a figure from their tables, or else a checked reply."""

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

from engine.core.errors import RequestError
from engine.core.inputs import Options, checked_text, parse_options
from engine.core.request import Reply
from engine.service import Service
from finswap.documents.check.figures import Calculation, Figure, check_figures
from finswap.documents.check.quotes import Quote, check_quotes, without
from finswap.documents.document import Passage
from finswap.documents.formulas import writing
from finswap.documents.formulas.desk import Outcome, Turn, desk_of
from finswap.documents.formulas.finding import Finding
from finswap.documents.formulas.ledger import Reason
from finswap.documents.formulas.result import Result
from finswap.documents.formulas.rows import as_passages
from finswap.documents.formulas.sentences import last_resort
from finswap.documents.passages import (
    DEFAULTS,
    PASSAGES,
    WHOLE_CHARACTERS,
    can_answer,
    read_passages,
)
from finswap.documents.search import Index, whole_question

__all__ = [
    "DEFAULTS", "PASSAGES", "WHOLE_CHARACTERS", "Answer", "ask", "can_answer", "checked_question",
]  # fmt: skip

MAX_QUESTION_CHARACTERS = 2000
NO_MODEL = "No model ran."
FROM_SENTENCES = "No table gave this figure, so a model read the text. Check it against the quote."
ONLY_FORMULAS = "This model only writes formulas. Name no model, or one that reads passages."


@dataclass(frozen=True)
class Answer:
    reply: Reply
    question: str
    passages: Sequence[Passage] = ()  # best first; or the rows that a result came from
    results: Sequence[Result] = ()  # several for a list of items, periods or companies
    declined: Reason | None = None
    turn: Turn | None = None  # to pass as `previous` with the next question
    finding: Finding | None = None  # what the results say together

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
        return self.reply.to_dict() | {
            "result": self.results[0].to_dict() if self.results else None,
            "results": [result.to_dict() for result in self.results],
            "finding": asdict(self.finding) if self.finding else None,
            "declined": self.declined,
            "passages": used,
            "quotes": [quote.to_dict() for quote in self.quotes],
            "figures": list(map(asdict, figures)),
            "calculations": list(map(asdict, calculations)),
        }


def checked_question(question: object, previous: object = None) -> str:
    """With `previous`, a follow-up is joined to it as text. `ask` has a `previous` of its own."""
    asked = checked_text("" if question is None else question, "The question").strip()
    if not asked:
        raise RequestError("The question is empty.")
    if len(asked) > MAX_QUESTION_CHARACTERS:
        raise RequestError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters.")
    return whole_question(asked, _checked_previous(previous))


def _checked_previous(previous: object) -> str:
    return checked_text(previous or "", "The previous question")[-MAX_QUESTION_CHARACTERS:].strip()


def ask(
    service: Service,
    index: Index,
    question: str,
    model: object = None,
    options: object = None,
    notices: Sequence[str] = (),
    previous: Turn | str | None = None,
) -> Generator[Answer]:
    """Yield the answer so far. `question` comes from `checked_question`."""
    chosen, desk = parse_options(options), desk_of(index)
    named = service.catalog.find(model).id if model else None
    if not isinstance(previous, Turn):
        previous = desk.recall(_checked_previous(previous))
    with closing(_answers(service, index, question, named, chosen, previous)) as answers:
        for answer in answers:
            if answer.reply.finish_reason and answer.turn:
                desk.remember(question, answer.turn)
            reply = replace(answer.reply, notices=(*notices, *answer.reply.notices))
            yield replace(answer, reply=reply)


def _answers(
    service: Service,
    index: Index,
    question: str,
    model: str | None,
    options: Options,
    previous: Turn | None,
) -> Generator[Answer]:
    desk, writer = desk_of(index), service.catalog.formulas
    whole = whole_question(
        question, previous.question[-MAX_QUESTION_CHARACTERS:] if previous else None
    )
    turn = Turn(whole)
    stating: list[Passage] = []
    notices: tuple[str, ...] = ()
    reads_passages = model is None or can_answer(service.catalog.find(model))
    if model is None or (model == writer and not reads_passages):
        write = partial(writing.write, service, writer, options) if writer else None
        with closing(desk.solve(question, previous, write, always_write=bool(model))) as steps:
            for step in steps:
                if isinstance(step, Reply):
                    yield Answer(step, question)
        assert isinstance(step, Outcome)
        outcome, stating = last_resort(index, step)
        if outcome.results or outcome.declined or not reads_passages:
            yield _from_tables(question, outcome)
            return
        turn, documents = replace(outcome.turn, question=whole), outcome.documents
        if outcome.receipt:
            notices = (f"{outcome.receipt.model} ran first, and no formula gave the answer.",)
        if stating:
            notices += (FROM_SENTENCES,)
    else:
        documents = desk.named(question) or desk.named(whole) or index.documents
    ranked = [*dict.fromkeys([*stating, *index.search(whole, 5 * PASSAGES, documents)])]
    with closing(read_passages(service, index, whole, ranked, model, options)) as replies:
        for reply, passages in replies:
            reply = replace(reply, notices=(*notices, *reply.notices))
            yield Answer(reply, whole, passages, turn=turn)


def _from_tables(question: str, outcome: Outcome) -> Answer:
    """The receipt is that of the model that wrote the formula, or says that none ran."""
    results, declined = outcome.results, outcome.declined
    receipt = outcome.receipt or Reply(notices=(NO_MODEL,))
    reason: Reason | None = None
    if results:
        lines = [f"{result.text}: {result.caption}" for result in results]
        text = "\n".join([outcome.finding.text, *lines] if outcome.finding else lines)
        sources = [source for result in results for source in result.sources]
    elif declined:
        text, sources, reason = str(declined), declined.nearest, declined.reason
    else:
        text, sources, reason = ONLY_FORMULAS, [], "unclear"
    reply = replace(receipt, text=text, finish_reason="stop", activity=None)
    rows = as_passages(sources)
    return Answer(reply, question, rows, results, reason, outcome.turn, outcome.finding)
