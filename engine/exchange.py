"""One trip to the GPU function: rendered rows go in, and their events are folded into replies."""

import secrets
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Self

from engine.catalog import Entry
from engine.errors import AdapterError, ModelError, QuantizationError
from engine.inputs import Message, Options
from engine.library import Library, Prepared
from engine.request import Event, Reply, Request, Row
from engine.text import split_reasoning
from engine.zerogpu import Run

DEADLINE_NOTICE = "The reply ran out of GPU time. Ask the model to continue, or try again."


def seeded(options: Options) -> Options:
    return (
        options.model_copy(update={"seed": secrets.randbits(31)})
        if options.seed is None
        else options
    )


@dataclass(frozen=True)
class Job:
    entry: Entry
    row: Row
    receipt: Reply

    @classmethod
    def render(
        cls, entry: Entry, ready: Prepared, messages: Sequence[Message], options: Options
    ) -> Self:
        base, adapter, seed = ready.base, ready.adapter, seeded(options).seed or 0
        prompt = ready.prompter.render(messages, options)
        receipt = Reply(
            model=entry.id,
            base=base.repo,
            adapter=adapter.repo if adapter else None,
            revisions={
                "base": base.revision or None,
                "adapter": (adapter and adapter.revision) or None,
            },
            server=base.server.maker if base.server else None,
            seed=seed,
            prompt_tokens=len(prompt.tokens),
            notices=ready.notices + prompt.notices,
        )
        return cls(entry, Row(base, adapter, prompt, options, seed), receipt)

    def reply(self, written: str, event: Event) -> Reply:
        reasoning, text = split_reasoning(written, self.row.prompt.opens_thought)
        first_token = event.first_token_seconds
        late = (DEADLINE_NOTICE,) if event.finish_reason == "deadline" else ()
        return replace(
            self.receipt,
            text=text,
            reasoning=reasoning,
            finish_reason=event.finish_reason,
            precision=event.precision,
            prompt_tokens=event.prompt_tokens or self.receipt.prompt_tokens,
            cached_tokens=event.cached_tokens,
            completion_tokens=event.completion_tokens,
            load_seconds=round(event.load_seconds, 4),
            first_token_seconds=first_token and round(first_token, 4),
            total_seconds=round(event.total_seconds, 4),
            notices=self.receipt.notices + event.notices + late,
            scores=event.scores,
            shifts=event.shifts,
            activity=event.activity,
        )


def exchange(
    library: Library, run: Run, jobs: Sequence[Job], batched: bool = False
) -> Generator[tuple[int, Reply], None, None]:
    """Yield a job's number and its reply so far, at every event."""
    written, unfinished, last = [""] * len(jobs), set(range(len(jobs))), None
    with closing(run(Request(tuple(job.row for job in jobs), batched=batched))) as events:
        for event in events:
            if not (event.failure or event.row in unfinished):
                event = replace(event, row=min(unfinished, default=0))  # a sign of life
            written[event.row] += event.text
            if event.finish_reason:
                unfinished.discard(event.row)
            if event.failure or not unfinished:
                last = last or event  # held back until the lock and the lease have been released
            else:
                yield event.row, jobs[event.row].reply(written[event.row], event)
    if last and isinstance(last.failure, QuantizationError | ModelError | AdapterError):
        library.record_failure(jobs[last.row].entry, last.failure)
    if last and last.failure:
        raise type(last.failure)(str(last.failure))
    if last:
        yield last.row, jobs[last.row].reply(written[last.row], last)
