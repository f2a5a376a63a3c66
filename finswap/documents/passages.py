"""Has a model answer from passages: chooses those that fit its window, and streams its reply."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

from engine.backend import Model
from engine.catalog import Entry
from engine.core.errors import RequestError
from engine.core.inputs import Message, Options, parse_messages
from engine.core.request import Reply
from engine.service import Service
from engine.service.exchange import Step, render
from finswap.documents.document import Passage, by_document
from finswap.documents.prompt import SYSTEM, user_turn
from finswap.documents.search import Index, terms

PASSAGES = 5
WHOLE_CHARACTERS = 2500  # documents this short are sent whole
DEFAULTS = {"temperature": 0.0, "max_new_tokens": 256}


def can_answer(entry: Entry) -> bool:
    return entry.prompt.format == "chat" and not entry.prompt.labels


def read_passages(
    service: Service,
    index: Index,
    question: str,
    ranked: Sequence[Passage],
    model: object,
    options: Options,
) -> Generator[tuple[Reply, tuple[Passage, ...]]]:
    """Yield the reply so far, with the best of the `ranked` passages, which it was sent."""
    unset = {
        name: value for name, value in DEFAULTS.items() if name not in options.model_fields_set
    }
    chosen = Options.model_construct(options.model_fields_set, **dict(options) | unset)
    passages: list[Passage] = []

    def admit(entry: Entry) -> None:
        if not can_answer(entry):
            able = ", ".join(e.id for e in service.catalog.entries.values() if can_answer(e))
            raise RequestError(f"'{entry.id}' cannot answer questions. Choose from: {able}.")

    def work(models: list[Model]) -> Generator[Step]:
        reader, own = models[0], models[0].entry.prompt
        keeps_own = chosen.system is not None or (own.system and not own.history)  # a task adapter
        instructed = chosen if keeps_own else chosen.model_copy(update={"system": SYSTEM})
        passages[:] = _choose(index, question, ranked, reader, instructed)
        messages = parse_messages(_turn(index, passages, question))
        return service.run({0: render(reader, messages, instructed)})

    with closing(service.answer([model], chosen, work, admit)) as steps:
        for _, reply in steps:
            yield reply, tuple(passages)


def _turn(index: Index, passages: Sequence[Passage], question: str) -> str:
    """In reading order: a table keeps its shape, and a follow-up finds the prefix cached."""
    used = by_document(passages)
    return user_turn((d.text(used[d]) for d in index.documents if d in used), question)


def _choose(
    index: Index, question: str, ranked: Sequence[Passage], model: Model, options: Options
) -> list[Passage]:
    def fits(passages: Sequence[Passage]) -> bool:
        turn = Message("user", _turn(index, passages, question))
        return not model.render([turn], options).cut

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
