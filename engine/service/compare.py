"""One prompt to several entries, with one GPU call for each base."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

from engine.backend import Model
from engine.core.errors import RequestError
from engine.core.inputs import Message, Options, parse_messages, parse_options
from engine.core.request import Reply
from engine.service.exchange import Jobs, Step, render, seeded
from engine.service.service import UNUSABLE, Service


def compare(
    service: Service, messages: object, models: object = None, options: object = None
) -> Generator[list[Reply]]:
    """Yield the replies so far, in the order of `models`. All get the same settings and seed."""
    parsed = parse_messages(messages)
    chosen = seeded(parse_options(options)).model_copy(update={"require_adapter": True})
    models = default_pair(service) if models is None else models
    if not isinstance(models, list | tuple) or not 2 <= len(models) <= 4:
        raise RequestError("Choose a list of two to four models to compare.")
    entries = [service.catalog.find(model) for model in models]
    replies = [Reply(entry.id, activity="Waiting") for entry in entries]
    yield replies.copy()

    def each_base(ready: list[Model]) -> Generator[Step]:
        for base_id in dict.fromkeys(entry.base_id for entry in entries):
            family = {n: one for n, one in enumerate(ready) if one.entry.base_id == base_id}
            if not all(replies[n].finish_reason for n in family):  # as it may be, after a retry
                yield from service.run(_jobs(family, parsed, chosen))

    with closing(service.answer(models, chosen, each_base)) as steps:
        for number, reply in steps:
            if number is None:
                yield [replace(one, activity=reply.activity) for one in replies]
            else:
                replies[number] = reply
                yield replies.copy()


def default_pair(service: Service) -> list[str]:
    """An adapter and its own bare base, on the default base if that has one."""
    entries, default = service.catalog.entries.values(), service.default
    usable = [e for e in entries if e.adapter and service.state(e).name not in UNUSABLE]
    usable.sort(key=lambda entry: not default or entry.base_id != default.base_id)
    return [usable[0].id, usable[0].base_id] if usable else []


def _jobs(family: dict[int, Model], messages: Sequence[Message], options: Options) -> Jobs:
    adapted = [model for model in family.values() if model.entry.adapter]
    jobs = {}
    for number, model in family.items():
        job = render(model, messages, options)
        if model.entry.adapter:
            job = replace(job, contrast=True)
        elif len(adapted) == 1:  # beside its one adapter, the base is given that adapter's prompt
            fair = render(replace(adapted[0], entry=model.entry, adapter=None), messages, options)
            if fair.prompt != job.prompt:
                job = replace(fair, notices=(f"Given the prompt of {adapted[0].entry.id}.",))
        jobs[number] = job
    return jobs
