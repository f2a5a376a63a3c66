"""One prompt to several entries, with one GPU call for each base."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from engine.catalog import Entry
from engine.errors import QuantizationError, RequestError
from engine.exchange import Job, seeded
from engine.inputs import Message, Options, parse_messages, parse_options
from engine.library import Prepared
from engine.request import Reply
from engine.service import Service


def compare(
    service: Service, messages: object, models: object = None, options: object = None
) -> Generator[list[Reply], None, None]:
    """Yield the replies so far, in the order of `models`. All get the same settings and seed."""
    parsed = parse_messages(messages)
    chosen = seeded(parse_options(options)).model_copy(update={"require_adapter": True})
    models = default_pair(service) if models is None else models
    if not isinstance(models, list | tuple) or not 2 <= len(models) <= 4:
        raise RequestError("Choose a list of two to four models to compare.")
    entries = [service.catalog.find(model) for model in models]
    replies = [Reply(entry.id, activity="Waiting") for entry in entries]
    yield replies.copy()
    with service.serving(entries):
        for entry in entries:  # every refusal comes before any GPU time
            for progress in service.prepared(entry, chosen):
                yield [replace(reply, activity=progress.activity) for reply in replies]
        for base_id in dict.fromkeys(entry.base_id for entry in entries):
            places = [n for n, entry in enumerate(entries) if entry.base_id == base_id]
            family = [entries[n] for n in places]
            with suppress(QuantizationError):  # now on record, so the next attempt is unquantized
                yield from _one_base(service, family, places, replies, parsed, chosen)
                continue
            yield from _one_base(service, family, places, replies, parsed, chosen)


def default_pair(service: Service) -> list[str]:
    """An adapter and its own bare base, on the default base if that has one."""
    entries, default = service.catalog.entries.values(), service.default
    usable = [e for e in entries if e.adapter and service.library.state(e).name not in UNUSABLE]
    usable.sort(key=lambda entry: not default or entry.base_id != default.base_id)
    return [usable[0].id, usable[0].base_id] if usable else []


UNUSABLE = ("pending", "unavailable")


def _one_base(
    service: Service,
    entries: list[Entry],
    places: list[int],
    replies: list[Reply],
    messages: Sequence[Message],
    options: Options,
) -> Generator[list[Reply], None, None]:
    ready: list[Prepared] = [service.library.prepare(entry).wait() for entry in entries]
    adapted = [n for n, entry in enumerate(entries) if entry.adapter]
    jobs = []
    for entry, own in zip(entries, ready, strict=True):
        job = Job.render(entry, own, messages, options)
        if entry.adapter:
            job = replace(job, row=replace(job.row, contrast=True))
        elif len(adapted) == 1:  # beside its one adapter, the base is given that adapter's prompt
            fair = Job.render(entry, replace(ready[adapted[0]], adapter=None), messages, options)
            if fair.row.prompt != job.row.prompt:
                notices = (*fair.receipt.notices, f"Given the prompt of {entries[adapted[0]].id}.")
                job = replace(fair, receipt=replace(fair.receipt, notices=notices))
        jobs.append(job)
    with closing(service.exchange(jobs)) as updates:
        for number, reply in updates:
            replies[places[number]] = reply
            yield replies.copy()
