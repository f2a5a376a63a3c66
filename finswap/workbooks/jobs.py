"""Sends many jobs, each with a prompt and options of its own, as many to a lease as fit."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from engine.backend import Job, Model
from engine.core.errors import GenerationError, RequestError
from engine.core.inputs import Options
from engine.service import Service
from engine.service.batch import CALL_ROWS
from engine.service.exchange import Step, refused
from engine.service.service import Admit

Render = Callable[[Model], Job[Model]]  # may raise `RequestError`, which costs only its own job


def run_jobs(
    service: Service,
    model: str | None,
    options: Options,
    renders: Sequence[Render],
    admit: Admit | None = None,
) -> Generator[Step]:
    """Yield each job's number and reply as it ends, and `None` with an activity meanwhile."""
    waiting = dict(enumerate(renders))
    size = CALL_ROWS[service.library.machine.device]

    def one_call(models: list[Model]) -> Generator[Step, None, bool]:
        jobs: dict[int, Job[Model]] = {}
        for number, render in [*waiting.items()][:size]:
            try:
                jobs[number] = render(models[0])
            except RequestError as error:
                del waiting[number]
                yield number, refused(models[0], str(error))
        if jobs:
            yield from send(jobs)
        return bool(waiting)

    def send(jobs: dict[int, Job[Model]]) -> Generator[Step]:
        """A job that the end of the lease cuts short goes again in the next."""
        with closing(service.run(jobs, batched=True)) as steps:
            for number, reply in steps:
                if number is not None and (
                    reply.error or reply.finish_reason in ("stop", "length")
                ):
                    del waiting[number]
                    yield number, reply
                else:
                    yield None, reply
        if jobs.keys() <= waiting.keys():
            raise GenerationError("The GPU lease ended before any answer did. Run the rest again.")

    return service.answer([model], options, one_call, admit)
