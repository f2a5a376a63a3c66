"""Renders messages in an entry's format and fits them to its token budget."""

import json
import threading
from bisect import bisect_left
from collections.abc import Sequence

from jinja2 import TemplateError

from engine.catalog import Entry
from engine.errors import ModelError, RequestError, brief
from engine.history import repair, system_prompt
from engine.inputs import Message, Options
from engine.request import Prompt, StagedAdapter, StagedBase
from engine.text import THINK
from engine.vocabulary import chat_template, end_tokens, load_tokenizer

_ENCODING = threading.RLock()  # encoding sets flags on a tokenizer that entries share


class Prompter:
    def __init__(
        self, entry: Entry, base: StagedBase, adapter: StagedAdapter | None, context: int | None
    ) -> None:
        self.total_tokens = min(entry.max_total_tokens, context or entry.max_total_tokens)
        self._format, self._tokenizer = entry.prompt, load_tokenizer(base)
        self._raw = entry.prompt.format == "raw"
        template = _as_jinja(entry.prompt.template) if self._raw else chat_template(base, adapter)
        if template is None:
            raise ModelError(
                f"'{entry.id}' has no chat template. "
                "Give it 'format: raw' and a 'template' in the catalog."
            )
        self._template = template
        self._end_tokens = end_tokens(base, adapter)
        with _ENCODING:
            bos = self._tokenizer.bos_token_id
            self._bos = [bos] if self._tokenizer.encode("a")[0] == bos and self._raw else []
            self._takes_system = self._shows_system_role()
            self._labels = {label: self.answer_tokens(label) for label in entry.prompt.labels}
            try:
                self._encode(entry.prompt.system, [Message("user", "Hello")])
            except (TemplateError, TypeError) as error:
                raise ModelError(f"The template of '{entry.id}' fails ({brief(error)}).") from None

    def render(self, messages: Sequence[Message], options: Options) -> Prompt:
        notices = []
        given = system_prompt(messages) if options.system is None else options.system
        if given and self._raw:
            notices.append("This model takes a fixed prompt, so the system prompt was not used.")
        reply_tokens = min(options.max_new_tokens, self.total_tokens // 2)
        if self._labels:
            reply_tokens = max(map(len, self._labels.values()))
        elif reply_tokens < options.max_new_tokens and "max_new_tokens" in options.model_fields_set:
            notices.append(f"The reply is capped at {reply_tokens} tokens, half of the window.")
        turns = repair(messages[-1:] if self._format.single_turn else messages)
        system = self._format.system if given is None else given
        with _ENCODING:
            try:
                tokens, cut = self._fit(system, turns, self.total_tokens - reply_tokens, notices)
            except TemplateError as error:
                raise RequestError(f"The chat template refused this ({brief(error)}).") from None
        stops = self._format.stop + options.stop
        added = self._tokenizer.get_added_vocab()  # control tokens never show in the text
        return Prompt(
            tokens=tuple(tokens),
            reply_tokens=reply_tokens,
            window_tokens=self.total_tokens,
            stop_tokens=self._end_tokens | {added[stop] for stop in stops if stop in added},
            stop_strings=stops,
            labels=self._labels,
            opens_thought=not self._labels and self._ends_in_think(tokens, turns[-1]),
            cut=cut,
            notices=tuple(notices),
        )

    def answer_tokens(self, answer: str) -> tuple[int, ...]:
        """A label or a training answer, as the model would write it after this prompt."""
        spaced = self._raw and not self._format.template[-1].isspace()
        with _ENCODING:
            return tuple(self._tokenizer.encode(" " * spaced + answer, add_special_tokens=False))

    def _fit(
        self, system: str | None, turns: list[Message], room: int, notices: list[str]
    ) -> tuple[list[int], bool]:
        if len(tokens := self._encode(system, turns)) <= room:
            return tokens, False
        starts = range(0, len(turns) - 1, 2)  # of the earlier exchanges
        dropped = bisect_left(
            starts, True, key=lambda n: len(self._encode(system, turns[n:])) <= room
        )
        if dropped:
            what = f"{dropped} oldest turns were" if dropped > 1 else "oldest turn was"
            notices.append(f"The {what} dropped to fit the {self.total_tokens}-token window.")
            if len(tokens := self._encode(system, turns[2 * dropped :])) <= room:
                return tokens, False
        text = turns[-1].content
        spans = self._tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )["offset_mapping"]
        kept = len(spans)
        while len(tokens) > room:
            if (kept := kept - (len(tokens) - room)) < 1:
                raise RequestError(
                    f"The system prompt and template fill the {room} tokens that the prompt may "
                    "use. Shorten the system prompt, or ask for a shorter reply."
                )
            tokens = self._encode(system, [Message("user", text[spans[-kept][0] :])])
        notices.append(f"The message was cut to its last {kept} of {len(spans)} tokens.")
        return tokens, True

    def _encode(self, system: str | None, turns: Sequence[Message]) -> list[int]:
        chat = [{"role": turn.role, "content": turn.content} for turn in turns]
        if not self._raw:
            for turn in chat[::2]:
                turn["content"] = self._format.template.replace("{input}", turn["content"])
            if system and self._takes_system:
                chat.insert(0, {"role": "system", "content": system})
            elif system:
                chat[0]["content"] = f"{system}\n\n{chat[0]['content']}"
        tokens: list[int] = self._apply(chat)
        return tokens if tokens[:1] == self._bos else self._bos + tokens

    def _apply(self, chat: list[dict[str, str]]) -> list[int]:
        encoding = self._tokenizer.apply_chat_template(
            chat,
            chat_template=self._template,
            add_generation_prompt=True,
            sanitize_control_tokens=True,  # a user's `<|im_end|>` stays text
            tokenizer_kwargs={"verbose": False},
            **self._format.template_options,
        )
        return list(encoding["input_ids"])

    def _shows_system_role(self) -> bool:
        """Some templates refuse the role, and some drop it without a word."""
        user = {"role": "user", "content": "Hello"}
        try:
            one, other = (self._apply([{"role": "system", "content": s}, user]) for s in "ab")
        except (TemplateError, TypeError):
            return False
        return one != other

    def _ends_in_think(self, tokens: list[int], last: Message) -> bool:
        tail: str = self._tokenizer.decode(tokens[-12:])
        return tail.rstrip().endswith(THINK) and not last.content.rstrip().endswith(THINK)


def _as_jinja(template: str) -> str:
    """A raw template as a chat template, so that it gets the same care for control tokens."""
    literals = [json.dumps(part, ensure_ascii=False) for part in template.split("{input}")]
    return "{{ " + " }}{{ messages[-1].content }}{{ ".join(literals) + " }}"
