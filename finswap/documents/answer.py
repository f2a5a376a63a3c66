"""One question on some documents: choose the passages, stream the reply, and check it."""

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from engine.backend import Model
from engine.catalog import Entry
from engine.core.errors import RequestError
from engine.core.inputs import Message, Options, checked_text, parse_messages, parse_options
from engine.core.request import Reply
from engine.service import Service
from engine.service.exchange import Step, render
from finswap.documents.check.figures import Calculation, Figure, check_figures
from finswap.documents.check.quotes import Quote, check_quotes, without
from finswap.documents.document import Passage, by_document
from finswap.documents.prompt import SYSTEM, user_turn
from finswap.documents.search import Index, terms, whole_question

PASSAGES = 5
WHOLE_CHARACTERS = 2500  # documents this short are sent whole
MAX_QUESTION_CHARACTERS = 2000
DEFAULTS = {"temperature": 0.0, "max_new_tokens": 256}


@dataclass(frozen=True)
class Answer:
    reply: Reply
    question: str
    passages: Sequence[Passage] = ()  # best first

    @cached_property
    def quotes(self) -> list[Quote]:
        return check_quotes(self.reply.text, self.passages, bool(self.reply.finish_reason))

    @cached_property
    def arithmetic(self) -> tuple[list[Figure], list[Calculation]]:
        """A found quote vouches for its own figures."""
        rest = without(self.reply.text, [quote for quote in self.quotes if quote.document])
        return check_figures(rest, [passage.text for passage in self.passages])

    @property
    def short(self) -> str:
        """What the reply says besides its quotes."""
        rest = re.sub(r"(?m)^(?:Answer|Calculation):", "", without(self.reply.text, self.quotes))
        return " ".join((rest if re.search(r"\w", rest) else self.reply.text).split())

    def to_dict(self) -> dict[str, Any]:
        figures, calculations = self.arithmetic
        used = [{"file": p.document.name, "page": p.page, "text": p.text} for p in self.passages]
        return self.reply.to_dict() | {
            "passages": used,
            "quotes": [quote.to_dict() for quote in self.quotes],
            "figures": list(map(asdict, figures)),
            "calculations": list(map(asdict, calculations)),
        }


def can_answer(entry: Entry) -> bool:
    return entry.prompt.format == "chat" and not entry.prompt.labels


def checked_question(question: object, previous: object = None) -> str:
    asked = checked_text("" if question is None else question, "The question").strip()
    if not asked:
        raise RequestError("The question is empty.")
    if len(asked) > MAX_QUESTION_CHARACTERS:
        raise RequestError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters.")
    earlier = checked_text(previous or "", "The previous question")[-MAX_QUESTION_CHARACTERS:]
    return whole_question(asked, earlier.strip())


def ask(
    service: Service,
    index: Index,
    question: str,
    model: object = None,
    options: object = None,
    notices: Sequence[str] = (),
) -> Generator[Answer]:
    """Yield the answer so far. `question` comes from `checked_question`."""
    chosen = parse_options(options)
    unset = {name: value for name, value in DEFAULTS.items() if name not in chosen.model_fields_set}
    chosen = Options.model_construct(chosen.model_fields_set, **dict(chosen) | unset)
    passages: list[Passage] = []

    def admit(entry: Entry) -> None:
        if not can_answer(entry):
            able = ", ".join(e.id for e in service.catalog.entries.values() if can_answer(e))
            raise RequestError(f"'{entry.id}' cannot answer questions. Choose from: {able}.")

    def work(models: list[Model]) -> Generator[Step]:
        reader, own = models[0], models[0].entry.prompt
        keeps_own = chosen.system is not None or (own.system and not own.history)  # a task adapter
        instructed = chosen if keeps_own else chosen.model_copy(update={"system": SYSTEM})
        passages[:] = _choose(index, question, reader, instructed)
        messages = parse_messages(_turn(index, passages, question))
        return service.run({0: render(reader, messages, instructed)})

    with closing(service.answer([model or None], chosen, work, admit)) as steps:
        for _, reply in steps:
            reply = replace(reply, notices=(*notices, *reply.notices))
            yield Answer(reply, question, tuple(passages))


def _turn(index: Index, passages: Sequence[Passage], question: str) -> str:
    """In reading order: a table keeps its shape, and a follow-up finds the prefix cached."""
    used = by_document(passages)
    return user_turn((d.text(used[d]) for d in index.documents if d in used), question)


def _choose(index: Index, question: str, model: Model, options: Options) -> list[Passage]:
    def fits(passages: Sequence[Passage]) -> bool:
        turn = Message("user", _turn(index, passages, question))
        return not model.render([turn], options).cut

    ranked = index.search(question, 5 * PASSAGES)
    whole = sum(len(passage.text) for passage in ranked) <= WHOLE_CHARACTERS
    chosen: list[Passage] = []
    for passage in ranked if whole else ranked[:PASSAGES]:
        sizes = [passage] if chosen else _ever_smaller(passage, question)
        if fitting := next((size for size in sizes if fits([*chosen, size])), None):
            chosen.append(fitting)
    if not chosen:
        raise RequestError(
            f"No passage fits beside the question in this model's {model.window_tokens} tokens. "
            "Shorten the question, or lower max_new_tokens."
        )
    return chosen


def _ever_smaller(passage: Passage, question: str) -> list[Passage]:
    """The passage, then less and less of it around the piece that is most like the question."""
    asked, *pieces = terms([question, *(passage.document.pieces[n].text for n in passage.body)])
    best = max(range(len(pieces)), key=lambda n: len(set(asked) & set(pieces[n])))
    bodies = (passage.body[max(0, best - reach) : best + reach + 1] for reach in (2, 1, 0))
    return [passage, *(replace(passage, body=body) for body in bodies)]
