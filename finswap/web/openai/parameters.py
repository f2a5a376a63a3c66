"""A chat completion's parameters as the engine's options. None that matters is ignored."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request

from engine.core.inputs import Options, parse_messages
from finswap.sums.chat import split_calculate
from finswap.web.openai.refusals import Refusal

MAX_BODY_BYTES = 8_000_000
_RENAMED = {"max_tokens": "max_new_tokens", "max_completion_tokens": "max_new_tokens"}
_NO_EFFECT = {"user", "metadata", "store", "service_tier", "safety_identifier", "prompt_cache_key"}
_ONLY: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "presence_penalty": (0,),
    "frequency_penalty": (0,),
    "logprobs": (False,),
    "top_logprobs": (0,),
    "logit_bias": ({},),
    "response_format": ({"type": "text"},),
    "modalities": (["text"],),
    "parallel_tool_calls": (True,),
    "tool_choice": ("auto", "none"),
    "stream": (True, False),
    "stream_options": ({}, {"include_usage": True}, {"include_usage": False}),
}


@dataclass(frozen=True)
class Parameters:
    model: object
    messages: object
    options: Options
    stream: bool
    usage_chunk: bool
    calculate: bool = False


async def read_parameters(request: Request) -> Parameters:
    data = bytearray()
    async for part in request.stream():
        data += part
        if len(data) > MAX_BODY_BYTES:
            raise Refusal(413, "The request is over the limit of 8 MB.", "request_too_large")
    try:
        given = {name: value for name, value in json.loads(data).items() if value is not None}
    except (ValueError, AttributeError, RecursionError):
        raise Refusal(400, "The body must be a JSON object.", "invalid_json") from None
    model, messages = given.pop("model", None), given.pop("messages", None)
    # An OpenAI client shows no notice, so here a pending adapter is refused unless it opts out.
    options: dict[str, Any] = {"require_adapter": True}
    for name, value in given.items():
        if (option := _RENAMED.get(name, name)) in (*Options.model_fields, "calculate"):
            options[option] = value
        elif name not in _NO_EFFECT and value not in _ONLY.get(name, ()):
            only = " or ".join(map(json.dumps, _ONLY.get(name, ())))
            problem = f"can only be {only}" if only else "is not supported"
            parameter = ascii(name)[1:-1][:80]
            raise Refusal(400, f"'{name:.80}' {problem}.", "unsupported_parameter", parameter)
    if given.get("tool_choice") == "none":
        options.pop("tools", None)
    for message in messages if isinstance(messages, list) else ():
        if isinstance(message, dict) and message.get("role") == "developer":
            message["role"] = "system"
    parse_messages(messages)  # so that a bad request does not start a download
    usage_chunk = given.get("stream_options", {}).get("include_usage", False)
    stream = given.get("stream", False)
    calculate, chosen = split_calculate(options)
    return Parameters(model, messages, chosen, stream, usage_chunk, calculate)
