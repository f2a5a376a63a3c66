"""Two replies, of which the second's prompt depends on the first. On one base they share a lease.

Nothing can be sent to the GPU function once it has started. So the second job takes along a
function that renders its prompt, which the worker calls when the first has ended.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from engine.backend import Job, Model
from engine.core.inputs import Message, Options
from engine.core.request import Event, Prompt, Reply
from engine.service.exchange import Step
from engine.service.local import LocalModel
from engine.service.service import Service

# The second job's messages, given the first's text, finish reason and confidence. It is called in
# both processes, so it must be picklable, quick, and give the same each time.
Follow = Callable[[Reply], Sequence[Message]]


def chain(
    service: Service, first: Job[Model], second: Job[Model], follow: Follow
) -> Generator[Step]:
    """The steps of job 0, then those of job 1, whose own prompt only sizes the lease."""
    is_local = isinstance(first.model, LocalModel) and isinstance(second.model, LocalModel)
    if is_local and first.model.entry.base_id == second.model.entry.base_id:
        revise = partial(_prompt, second.model, second.options, follow)
        yield from service.run({0: first, 1: replace(second, revise=revise)})
        return
    with closing(service.run({0: first})) as steps:
        for number, reply in steps:
            yield number, reply
    prompt = second.model.render(follow(reply), second.options)
    yield from service.run({1: replace(second, prompt=prompt)})


def _prompt(model: Model, options: Options, follow: Follow, text: str, last: Event) -> Prompt:
    confidence = last.confidence and round(last.confidence, 4)  # as in its receipt
    first = Reply(text=text, finish_reason=last.finish_reason, confidence=confidence)
    return model.render(follow(first), options)
