"""The compare tab's state: one prompt, and how far each model has got with it."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Self

from engine.core.errors import RequestError
from engine.core.inputs import parse_messages, parse_options
from engine.core.request import Reply
from engine.service import Service
from engine.service.compare import compare
from engine.service.exchange import seeded
from finswap.web.page.phase import Phase


@dataclass
class Comparison:
    phase: Phase = Phase.IDLE
    prompt: str = ""
    options: dict[str, object] = field(default_factory=dict)
    replies: dict[str, Reply] = field(default_factory=dict)  # by model, from left to right
    problem: str = ""

    @classmethod
    def begin(
        cls, service: Service, prompt: str, models: list[str] | None, options: dict[str, object]
    ) -> Self:
        """Refuses what is plainly wrong, before it can take the place of the last comparison."""
        parse_messages(prompt or "")
        entries = {model: service.catalog.find(model) for model in models or ()}
        if not 2 <= len(entries) <= 4:
            raise RequestError("Choose two to four models to compare.")
        # The seed is drawn here, so that replies written under different tokens still share it.
        options = options | {"seed": seeded(parse_options(options)).seed}
        if any(entry.prompt.single_turn for entry in entries.values()):
            options["system"] = None  # as in the chat, a task adapter keeps its own
        replies = {model: Reply(model, activity="Waiting") for model in entries}
        return cls(Phase.RUNNING, prompt, options, replies)

    @property
    def unfinished(self) -> list[str]:
        return [model for model, reply in self.replies.items() if not reply.finish_reason]

    def steps(self, service: Service) -> Generator[None]:
        """Write the replies that are not finished."""
        wanted = self.unfinished
        # `compare` takes no model alone. It goes in order, so the finished are never reached.
        models = wanted + [model for model in self.replies if model not in wanted]
        with closing(compare(service, self.prompt, models, self.options)) as steps:
            for replies in steps:
                self.replies |= dict(zip(wanted, replies, strict=False))
                yield
                if not self.unfinished:
                    return

    def end(self, phase: Phase, problem: str = "") -> None:
        if self.phase is Phase.RUNNING:
            self.phase, self.problem = phase, problem
