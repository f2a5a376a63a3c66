"""Runs a request on an OpenAI-compatible server, with no GPU function, lock or lease."""

import json
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from queue import Empty, SimpleQueue
from typing import Any

from engine.errors import FinSwapError, ServerError
from engine.request import Event, Request, Row
from engine.served import call
from engine.text import END_THINK, THINK

ROWS_AT_ONCE = 8
SERVED = "A server answered. It confirms the model's name, but no revision or precision."


def relay(request: Request) -> Generator[Event, None, None]:
    inbox: SimpleQueue[Event | None] = SimpleQueue()
    abandoned, left = threading.Event(), len(request.rows)

    def pump(number: int, row: Row) -> None:
        try:
            with closing(_events(row, Event(number))) as events:
                for event in takewhile(lambda _: not abandoned.is_set(), events):
                    inbox.put(event)
        except FinSwapError as failure:
            inbox.put(Event(number, failure=failure))
        finally:
            inbox.put(None)

    pool = ThreadPoolExecutor(ROWS_AT_ONCE)
    try:
        for number, row in enumerate(request.rows):
            pool.submit(pump, number, row)
        last = Event(activity="Waiting for the server")
        while left:
            try:
                event = inbox.get(timeout=0.2)
            except Empty:
                event = replace(last, text="")  # so that Stop is noticed
            if event is None:
                left -= 1
                continue
            yield event
            if event.failure:
                return
            last = Event(event.row) if event.finish_reason else event
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _events(row: Row, event: Event) -> Generator[Event, None, None]:
    assert row.base.server
    started, body, labels = time.monotonic(), _body(row), row.prompt.labels
    reason, written, thinking = None, "", False
    path = "/completions" if "prompt" in body else "/chat/completions"
    with call(row.base.server, path, body) as response:
        for chunk in _chunks(response.iter_bytes()):
            if (said := chunk.get("model")) != body["model"] and chunk["choices"]:
                raise ServerError(f"The server answered as {said!r:.80}, not '{body['model']}'.")
            choice = (chunk["choices"] or [{}])[0]
            delta, reason = choice.get("delta") or {}, choice.get("finish_reason") or reason
            thought = delta.get("reasoning") or delta.get("reasoning_content") or ""
            text = delta.get("content") or choice.get("text") or ""
            if thought:
                thought, thinking = THINK * (not thinking) + thought, True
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
    if reason not in ("stop", "length"):
        raise ServerError("The server cut the reply off. Try again.")
    notices = [SERVED, *["A server cannot show where the adapter mattered."] * row.contrast]
    if labels:
        plain = {label.casefold(): label for label in labels}
        label = plain.get(written.strip().casefold()) or plain.get(written.strip(" .\n").casefold())
        event = replace(event, text=label or written)
        notices.append("It gives no probabilities." if label else "Its reply is not a label.")
    yield replace(
        event, finish_reason="stop" if reason == "stop" else "length", notices=tuple(notices)
    )


def _chunks(stream: Iterator[bytes]) -> Iterator[dict[str, Any]]:
    """Split as bytes: `iter_lines` would also split at a U+2028 inside the text."""
    rest = b""
    for data in stream:
        *lines, rest = (rest + data).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and line[5:].strip() != b"[DONE]":
                if error := (chunk := json.loads(line[5:])).get("error"):
                    said = error.get("message") if isinstance(error, dict) else error
                    raise ServerError(f"The server failed midway: {str(said)[:300].rstrip('.')}.")
                yield chunk


def _body(row: Row) -> dict[str, Any]:
    options, prompt, maker = row.options, row.prompt, row.base.server and row.base.server.maker
    body = prompt.sent | {
        "model": (row.adapter or row.base).repo,
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_tokens": prompt.reply_tokens,
        "temperature": 0 if prompt.labels else options.temperature,
        "top_p": options.top_p,
        "seed": row.seed,
    }
    if prompt.stop_strings:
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
    return body
