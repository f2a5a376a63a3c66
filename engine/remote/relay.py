"""The HTTP side of a served entry: runs jobs on its server, with no GPU function, lock or lease."""

import json
import os
import re
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import httpx2

from engine.backend import Job
from engine.catalog import Server
from engine.core.errors import FinSwapError, QuotaError, RequestError, ServerError
from engine.core.pump import merged
from engine.core.reasoning import END_THINK, THINK
from engine.core.request import Event
from engine.core.settings import read_settings
from engine.remote.conformance import Conformance

ROWS_AT_ONCE = 8
BAD_REQUEST = (400, 413, 422)
SERVED = "A server answered. It confirms the model's name, but no revision or precision."
NO_CONTRAST = "A server cannot show where the adapter mattered."
CHECKED = "A server may ignore a grammar, so its reply was checked against the grammar here."


def relay(
    server: Server, maker: str, jobs: Sequence[Job[Any]], batched: bool = False
) -> Generator[Event]:
    def answer(number: int) -> Generator[Event]:
        try:
            yield from _events(server, maker, jobs[number], Event(number))
        except FinSwapError as failure:
            if batched and isinstance(failure, RequestError):  # the other rows may be fine
                yield Event(number, refusal=str(failure))
            else:
                yield Event(number, failure=failure)

    last = Event(activity="Waiting for the server")
    with closing(merged(map(answer, range(len(jobs))), ROWS_AT_ONCE)) as events:
        for arrived in events:
            event = arrived or replace(last, text="")
            yield event
            if event.failure:
                return
            last = Event(event.row) if event.finish_reason or event.refusal else event


def _events(server: Server, maker: str, job: Job[Any], event: Event) -> Generator[Event]:
    started, body, labels = time.monotonic(), _body(job, maker), job.prompt.labels
    reason, written, thinking = None, "", False
    conformance = Conformance(job.options.grammar) if job.options.grammar else None
    path = "/completions" if "prompt" in body else "/chat/completions"
    with call(server, path, body) as response:
        for chunk in _chunks(response):
            if (said := chunk.get("model")) != body["model"] and chunk["choices"]:
                raise ServerError(f"The server answered as {said!r:.80}, not '{body['model']}'.")
            choice = (chunk["choices"] or [{}])[0]
            delta, reason = choice.get("delta") or {}, choice.get("finish_reason") or reason
            thought = delta.get("reasoning") or delta.get("reasoning_content") or ""
            text = delta.get("content") or choice.get("text") or ""
            if conformance:
                conformance.add(text)
                thought = ""  # the reply holds nothing but the grammar's text
            if thought and not thinking:
                thought, thinking = THINK + thought, True
            if text and thinking:
                text, thinking = END_THINK + text, False
            written += thought + text
            if usage := chunk.get("usage"):
                cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
                counts = {name: usage[name] for name in ("prompt_tokens", "completion_tokens")}
                event = replace(event, cached_tokens=cached or 0, **counts)
            seconds = time.monotonic() - started
            first = event.first_token_seconds or (seconds if written else None)
            event = replace(event, first_token_seconds=first, total_seconds=seconds)
            yield replace(event, text="" if labels else thought + text)
    if reason == "content_filter":
        raise RequestError("The server's content filter refused the request.")
    if reason not in ("stop", "length"):
        raise ServerError("The server cut the reply off. Try again.")
    notices = [SERVED, NO_CONTRAST] if job.contrast else [SERVED]
    if conformance:
        if reason == "stop":
            conformance.finish()
        notices.append(CHECKED)
    if labels:
        plain = {label.casefold(): label for label in labels}
        label = plain.get(written.strip().casefold()) or plain.get(written.strip(" .\n").casefold())
        event = replace(event, text=label or written)
        notices.append("It gives no probabilities." if label else "Its reply is not a label.")
    yield replace(event, finish_reason=reason, notices=tuple(notices))


def _chunks(response: httpx2.Response) -> Iterator[dict[str, Any]]:
    response.headers["content-type"] = "text/event-stream"  # not every server says so
    for sent in httpx2.EventSource(response):
        if sent.data.strip() not in ("", "[DONE]"):
            chunk = json.loads(sent.data)
            if error := chunk.get("error"):
                error = error if isinstance(error, dict) else {"message": error}
                said = str(error.get("message"))[:300].rstrip(".")
                if error.get("code") in BAD_REQUEST:  # sent after a 200, as vLLM may
                    raise RequestError(f"The server refused the request: {said}.")
                raise ServerError(f"The server failed midway: {said}.")
            yield chunk


def _body(job: Job[Any], maker: str) -> dict[str, Any]:
    options, prompt = job.options, job.prompt
    body = prompt.sent | {"stream": True, "stream_options": {"include_usage": True}}
    body |= {"max_tokens": prompt.reply_tokens, "top_p": options.top_p, "seed": job.seed}
    body["temperature"] = 0 if prompt.labels else options.temperature
    if prompt.stop_strings and not options.grammar:
        body["stop"] = prompt.stop_strings
    for name in ("top_k", "repetition_penalty"):  # not OpenAI's, so a strange server may refuse
        if maker in ("vllm", "llamacpp", "finswap") or name in options.model_fields_set:
            body[name] = getattr(options, name)
    if maker == "llamacpp":
        body["repeat_penalty"] = body.pop("repetition_penalty")
    if prompt.labels and maker == "llamacpp":
        body["grammar"] = f"root ::= {' | '.join(map(json.dumps, prompt.labels))}"
    elif prompt.labels and maker == "vllm":
        body["structured_outputs"] = {"choice": list(prompt.labels)}
    if options.grammar and maker == "finswap":
        body["grammar"] = options.grammar
    elif options.grammar:  # vLLM's field; llama.cpp's `grammar` takes another syntax
        body["structured_outputs"] = {"grammar": options.grammar}
    return body


@contextmanager
def call(server: Server, path: str, body: object = None) -> Iterator[httpx2.Response]:
    """A response that succeeded. No sentence names the address, since visitors read them."""
    key = os.environ.get(server.key_variable, "").strip()
    seconds = read_settings().server_timeout_seconds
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
        advice = f"Set {server.key_variable}."
        return ServerError(f"The server refused the key (HTTP {status}). {advice}")
    if status == 429:
        return QuotaError("The server is busy (HTTP 429). Try again in a moment.")
    found = re.search(r'"message": ?("(?:[^"\\]|\\.)*")', body)
    said = f": {json.loads(found[1])[:300].rstrip('.')}" if found else ""
    if status in BAD_REQUEST:
        return RequestError(f"The server refused the request (HTTP {status}){said}.")
    return ServerError(f"The server failed (HTTP {status}){said}.")
