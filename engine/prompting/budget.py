"""Fits a conversation to a window: whole old turns go first, then the start of the last message."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.catalog import PromptFormat
from engine.core.errors import RequestError
from engine.core.inputs import Message, Options
from engine.core.request import Prompt
from engine.prompting.history import repair, system_prompt

Turns = tuple[Message, ...]
Size = Callable[[str | None, Turns], int]  # counts the tokens of a system prompt and turns
Excess = Callable[[Turns], int]  # by how many tokens turns overflow the window


@dataclass(frozen=True)
class Budget:
    format: PromptFormat
    total_tokens: int
    label_tokens: int  # of the longest label, or 0
    token_starts: Callable[[str], Sequence[int]]  # where each token of a text begins

    def fit(
        self, messages: Sequence[Message], options: Options, size: Size
    ) -> tuple[str | None, Turns, Prompt]:
        """The system prompt and the turns that fit, and a prompt that still lacks their tokens."""
        notices = []
        given = system_prompt(messages) if options.system is None else options.system
        if given and self.format.format == "raw":
            notices.append("This model takes a fixed prompt, so the system prompt was not used.")
        reply_tokens = self.label_tokens or min(options.max_new_tokens, self.total_tokens // 2)
        asked = options.max_new_tokens if "max_new_tokens" in options.model_fields_set else 0
        if reply_tokens < asked and not self.label_tokens:
            notices.append(f"The reply is capped at {reply_tokens} tokens, half of the window.")
        if options.grammar and options.stop:
            notices.append("The grammar says where the reply may end, so no stop string cuts it.")
        turns = tuple(repair(messages))
        if self.format.single_turn:
            last = max(n for n, message in enumerate(messages) if message.role == "user")
            turns = tuple(repair(messages[last:]))
        system = self.format.system if given is None else given
        room = self.total_tokens - reply_tokens
        turns, cut = self._shorten(turns, lambda kept: size(system, kept) - room, notices)
        stops = self.format.stop + options.stop
        prompt = Prompt((), reply_tokens, self.total_tokens, frozenset(), stops, cut=cut)
        return system, turns, replace(prompt, notices=tuple(notices))

    def _shorten(self, turns: Turns, excess: Excess, notices: list[str]) -> tuple[Turns, bool]:
        if excess(turns) <= 0:
            return turns, False
        starts = [n for n, turn in enumerate(turns) if turn.role == "user"]
        if dropped := bisect_left(starts[:-1], True, key=lambda n: excess(turns[n:]) <= 0):
            what = f"{dropped} oldest turns were" if dropped > 1 else "oldest turn was"
            notices.append(f"The {what} dropped to fit the {self.total_tokens}-token window.")
            turns = turns[starts[dropped] :]
            if excess(turns) <= 0:
                return turns, False
        if len(turns) > 1:
            raise RequestError(f"The tool results overflow the {self.total_tokens}-token window.")
        text = turns[0].content
        offsets = self.token_starts(text)
        kept = len(offsets)
        while (over := excess(turns)) > 0:
            kept -= over
            if kept < 1:
                raise RequestError(
                    "The system prompt and template fill the tokens that the prompt may use. "
                    "Shorten the system prompt, or ask for a shorter reply."
                )
            turns = (Message("user", text[offsets[-kept] :]),)
        notices.append(f"The message was cut to its last {kept} of {len(offsets)} tokens.")
        return turns, True
