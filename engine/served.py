"""An entry whose base has a `server`: finding it among that server's models, and its prompts."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from engine.budget import Budget, Turns
from engine.catalog import Entry
from engine.errors import FinSwapError, QuotaError, RequestError, ServerError, SourceError
from engine.inputs import Message, Options
from engine.machine import number_setting
from engine.request import Prompt, Server, StagedAdapter, StagedBase

CHARACTERS_A_TOKEN = 3  # a guess, since the tokenizer is the server's; prose has about 4
LABEL_TOKENS = 48
# The server would read these in a user's text as control tokens.
_CONTROL = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


@contextmanager
def call(server: Server, path: str, body: object = None) -> Iterator[httpx2.Response]:
    """A response that succeeded. No sentence names the address, since visitors read them."""
    key = os.environ.get(server.key_variable, "").strip()
    seconds = number_setting("FINSWAP_SERVER_TIMEOUT_SECONDS", 60)
    response = None
    try:
        with httpx2.stream(
            "GET" if body is None else "POST",
            server.url + path,
            json=body,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(seconds, connect=min(seconds, 5)),
        ) as response:
            if not response.is_success:
                said = response.read().decode(errors="replace")
                raise _refusal(server, response.status_code, said.replace(key or "\0", "..."))
            yield response
    except httpx2.TimeoutException:
        raise ServerError(f"The server timed out after {seconds:g} s. Try again.") from None
    except httpx2.HTTPError:
        what = "cannot be reached" if response is None else "cut the reply off"
        raise ServerError(f"The server {what}. Try again.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ServerError("The server's answer is not in OpenAI's format.") from None


def _refusal(server: Server, status: int, body: str) -> FinSwapError:
    if status in (401, 403):
        return ServerError(
            f"The server refused the key (HTTP {status}). Set {server.key_variable}."
        )
    if status == 429:
        return QuotaError("The server is busy (HTTP 429). Try again in a moment.")
    found = re.search(r'"message": ?("(?:[^"\\]|\\.)*")', body)
    said = f": {json.loads(found[1])[:300].rstrip('.')}" if found else ""
    if status in (400, 413, 422):
        return RequestError(f"The server refused the request (HTTP {status}){said}.")
    return ServerError(f"The server failed (HTTP {status}){said}.")


def locate(entry: Entry) -> tuple[StagedBase, StagedAdapter | None, str | None]:
    """The base and the adapter under the server's names for them; or why the adapter is pending."""
    assert entry.server
    with call(entry.server, "/models") as response:
        listed = {model["id"]: model for model in json.loads(response.read())["data"]}
    base, adapter = (next((n for n in names if n in listed), None) for names in entry.served_as)
    if base is None:
        raise SourceError(
            f"The server does not list '{entry.served_as[0][0]}'. Set 'served_as' to one of its "
            f"models: {', '.join(listed):.300}."
        )
    if adapter and (listed[adapter].get("parent") or base) not in entry.served_as[0]:
        adapter = None  # another base's adapter of the same name
    maker = str(listed[base].get("owned_by") or "unknown")
    served = StagedBase(
        base, "", Path(), "", "", 0, Server(entry.server.url, entry.server.key_variable, maker)
    )
    if adapter or not entry.adapter:
        return served, StagedAdapter(adapter, "", Path()) if adapter else None, None
    return served, None, f"The server does not list '{entry.served_as[1][0]}'."


class ServedPrompter:
    """The entry's format, less the chat template, which the server applies."""

    def __init__(self, entry: Entry) -> None:
        self.total_tokens, self._format = entry.max_total_tokens, entry.prompt
        label_tokens = LABEL_TOKENS if entry.prompt.labels else 0
        self._budget = Budget(entry.prompt, self.total_tokens, label_tokens, _token_starts)

    def render(self, messages: Sequence[Message], options: Options) -> Prompt:
        if options.tools:
            raise RequestError("This model is on another server, and takes no tools through here.")

        def size(system: str | None, turns: Turns) -> int:
            return sum(6 + len(_token_starts(m["content"])) for m in self._chat(system, turns))

        fitted = self._budget.fit(messages, options, size)
        chat = self._chat(fitted.system, fitted.turns)
        sent: dict[str, Any] = {"messages": chat}
        if self._format.format == "raw":
            sent = {"prompt": chat[-1]["content"]}
        elif self._format.template_options:
            sent["chat_template_kwargs"] = self._format.template_options
        return Prompt(
            tokens=(),
            reply_tokens=fitted.reply_tokens,
            window_tokens=self.total_tokens,
            stop_tokens=frozenset(),
            stop_strings=self._format.stop + options.stop,
            labels=dict.fromkeys(self._format.labels, ()),
            cut=fitted.cut,
            notices=fitted.notices,
            sent=sent,
        )

    def _chat(self, system: str | None, turns: Turns) -> list[dict[str, str]]:
        chat = []
        for turn in (Message("system", system), *turns) if system else turns:
            if turn.role == "tool" or turn.tool_calls:
                raise RequestError("This model is on another server, and takes no tool messages.")
            text = _CONTROL.sub("\\g<0>\u200b", turn.content)
            text = self._format.template.replace("{input}", text) if turn.role == "user" else text
            chat.append({"role": turn.role, "content": text})
        return chat


def _token_starts(text: str) -> range:
    return range(0, len(text), CHARACTERS_A_TOKEN)
