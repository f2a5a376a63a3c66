"""One question on some documents: choose the passages, stream the reply, and check it."""

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from engine import Reply
from engine.catalog import Entry
from engine.errors import RequestError
from engine.inputs import Message, Options, checked_text, parse_options
from engine.prompts import Prompter
from engine.served import ServedPrompter
from engine.service import Service
from finswap.documents.document import Passage, by_document
from finswap.documents.figures import Calculation, Figure, check_figures
from finswap.documents.prompt import SYSTEM, user_turn
from finswap.documents.quotes import Quote, check_quotes, without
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
        return self.reply.to_dict() | {
            "passages": [
                {"file": p.document.name, "page": p.page, "text": p.text} for p in self.passages
            ],
            "quotes": [
                {
                    "text": quote.text,
                    "found": bool(quote.document),
                    "file": quote.document and quote.document.name,
                    "page": quote.page,
                }
                for quote in self.quotes
            ],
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
) -> Generator[Answer, None, None]:
    """Yield the answer so far. `question` comes from `checked_question`."""
    chosen = parse_options(options)
    unset = {name: value for name, value in DEFAULTS.items() if name not in chosen.model_fields_set}
    chosen = Options.model_construct(chosen.model_fields_set, **dict(chosen) | unset)
    entry = service.catalog.find(model) if model else None
    yield Answer(Reply(activity="Starting"), question)
    for progress in service.await_default() if entry is None else ():
        yield Answer(progress, question)
    entry = entry or service.default
    assert entry is not None
    if not can_answer(entry):
        able = ", ".join(e.id for e in service.catalog.entries.values() if can_answer(e))
        raise RequestError(f"'{entry.id}' cannot answer questions. Choose from: {able}.")
    if chosen.system is None and (entry.prompt.history or not entry.prompt.system):
        chosen = chosen.model_copy(update={"system": SYSTEM})  # a task adapter keeps its own
    for progress in service.prepared(entry, chosen):
        yield Answer(progress, question)
    passages = _choose(index, question, service.library.prepare(entry).wait().prompter, chosen)
    with closing(service.stream(_turn(index, passages, question), entry.id, chosen)) as replies:
        for reply in replies:
            yield Answer(replace(reply, notices=(*notices, *reply.notices)), question, passages)


def _turn(index: Index, passages: Sequence[Passage], question: str) -> str:
    """In reading order: a table keeps its shape, and a follow-up finds the prefix cached."""
    used = by_document(passages)
    return user_turn((d.text(used[d]) for d in index.documents if d in used), question)


def _choose(
    index: Index, question: str, prompter: Prompter | ServedPrompter, options: Options
) -> list[Passage]:
    def fits(passages: Sequence[Passage]) -> bool:
        turn = Message("user", _turn(index, passages, question))
        return not prompter.render([turn], options).cut

    ranked = index.search(question, 5 * PASSAGES)
    whole = sum(len(passage.text) for passage in ranked) <= WHOLE_CHARACTERS
    chosen: list[Passage] = []
    for passage in ranked if whole else ranked[:PASSAGES]:
        sizes = [passage] if chosen else _ever_smaller(passage, question)
        if fitting := next((size for size in sizes if fits([*chosen, size])), None):
            chosen.append(fitting)
    if not chosen:
        raise RequestError(
            f"No passage fits beside the question in this model's {prompter.total_tokens} tokens. "
            "Shorten the question, or lower max_new_tokens."
        )
    return chosen


def _ever_smaller(passage: Passage, question: str) -> list[Passage]:
    """The passage, then less and less of it around the piece that is most like the question."""
    asked, *pieces = terms([question, *(passage.document.pieces[n].text for n in passage.body)])
    best = max(range(len(pieces)), key=lambda n: len(set(asked) & set(pieces[n])))
    bodies = (passage.body[max(0, best - reach) : best + reach + 1] for reach in (2, 1, 0))
    return [passage, *(replace(passage, body=body) for body in bodies)]
