"""Many inputs to one entry: rendered, grouped by length, and sent as many to a call as fit."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

from engine.catalog import Entry
from engine.errors import GenerationError, QuantizationError, RequestError
from engine.exchange import Job, seeded
from engine.inputs import Options, checked_text, parse_messages, parse_options
from engine.library import Prepared
from engine.request import Reply
from engine.service import Service

MAX_ROWS = 50_000
# Off ZeroGPU a call holds the lock, so it is short enough for chat visitors to get their turn.
CALL_ROWS = {"cpu": 32, "cuda": 256, "zerogpu": 1024}
Step = tuple[int | None, Reply]


def batch(
    service: Service,
    inputs: object,
    model: object = None,
    options: object = None,
    bare: bool = False,
) -> Generator[Step, None, None]:
    """Yield each input's number and reply as it ends, and `None` with an activity meanwhile.

    An empty or over-long input gets a reply with an `error`. With `bare`, the base answers in the
    adapter's format.
    """
    if not isinstance(inputs, list | tuple) or not all(isinstance(text, str) for text in inputs):
        raise RequestError("The inputs must be a list of strings.")
    if not 0 < len(inputs) <= MAX_ROWS:
        raise RequestError(f"A batch takes 1 to {MAX_ROWS:,} rows, not {len(inputs):,}.")
    chosen = seeded(parse_options(options)).model_copy(update={"require_adapter": True})
    entry = None if model is None else service.catalog.find(model)
    yield None, Reply(activity="Starting")
    for progress in service.await_default() if entry is None else ():
        yield None, progress
    entry = entry or service.default
    assert entry is not None
    size = CALL_ROWS[service.library.machine.device]
    waiting = sorted(range(len(inputs)), key=lambda n: -len(inputs[n]))  # taken from the end
    with service.serving([entry]):
        while waiting:
            for progress in service.prepared(entry, chosen):
                yield None, progress
            ready = service.library.prepare(entry).wait()
            ready = replace(ready, adapter=None) if bare else ready
            jobs: dict[int, Job] = {}
            while waiting and len(jobs) < size:
                number = waiting.pop()
                try:
                    jobs[number] = _job(entry, ready, inputs[number], chosen)
                except RequestError as error:
                    yield number, Reply(entry.id, error=str(error), notices=(str(error),))
            if jobs:
                waiting += reversed((yield from _one_call(service, jobs)))


def _job(entry: Entry, ready: Prepared, text: str, options: Options) -> Job:
    if not checked_text(text, "The row").strip():
        raise RequestError("The row is empty.")
    job = Job.render(entry, ready, parse_messages(text), options)
    if job.row.prompt.cut:
        raise RequestError(
            f"The row is too long for the {job.row.prompt.window_tokens}-token window."
        )
    return job


def _one_call(service: Service, jobs: dict[int, Job]) -> Generator[Step, None, Sequence[int]]:
    """Returns the numbers of the rows that the call did not get to."""
    numbers, left = list(jobs), dict(jobs)
    try:
        with closing(service.exchange(list(jobs.values()), batched=True)) as updates:
            for index, reply in updates:
                if reply.finish_reason:
                    del left[numbers[index]]
                yield numbers[index] if reply.finish_reason else None, reply
    except QuantizationError:  # now on record, so the next call is unquantized
        return list(left)
    if len(left) == len(jobs):
        raise GenerationError("The GPU lease ended before any row did. Send the rest again.")
    return list(left)
