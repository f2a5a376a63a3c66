"""The plain HTTP routes: `/health`, and OpenAI's `/v1`. May import `engine`, but not `page`."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from engine.catalog import Entry
from engine.core.errors import FinSwapError
from engine.core.request import Reply
from engine.service import Service
from engine.service.service import UNUSABLE
from finswap.sums.chat import calculating
from finswap.web.openai.call import Call
from finswap.web.openai.completion import Completion
from finswap.web.openai.parameters import Parameters, read_parameters
from finswap.web.openai.refusals import Refusal, as_refusal

MAX_CALLS = 64
GRACE_SECONDS = 2  # an adapter is often staged within this, and then needs no 503


def routes(service: Service, max_calls: int = MAX_CALLS) -> list[BaseRoute]:
    calls: set[Call] = set()

    async def health(_: Request) -> Response:
        return JSONResponse(service.status())

    async def models(_: Request) -> Response:
        ids = [model["id"] for model in service.models() if model["state"] not in UNUSABLE]
        data = [{"id": one, "object": "model", "created": 0, "owned_by": "finswap"} for one in ids]
        return JSONResponse({"object": "list", "data": data})

    async def completions(request: Request) -> Response:
        try:
            asked = await read_parameters(request)
            entry = await _ready(service, asked.model)
            if len(calls) >= max_calls:
                raise Refusal(429, "The queue is full. Try again in a moment.", "queue_full")
            stream = calculating if asked.calculate else Service.stream
            call = Call(stream(service, asked.messages, entry.id, asked.options), request, calls)
            return await _respond(call.replies(), asked)
        except FinSwapError as error:
            return as_refusal(error).response()
        except ClientDisconnect:
            return Response(status_code=499)

    async def unknown(_: Request) -> Response:
        known = "GET /v1/models and POST /v1/chat/completions"
        return Refusal(404, f"There is no such route, only {known}.", "not_found").response()

    return [
        Route("/health", health),
        Route("/v1/models", models),
        Route("/v1/chat/completions", completions, methods=["POST"]),
        Route("/v1/{rest:path}", unknown, methods=["GET", "POST", "PUT", "DELETE"]),
    ]


async def _ready(service: Service, model: object) -> Entry:
    try:
        named = None if model is None else service.entry(model)
    except FinSwapError as error:
        raise Refusal(404, str(error), "model_not_found", "model") from None
    for _ in range(20 * GRACE_SECONDS):
        entry = named or service.default
        if entry and (named or service.started) and service.prepare(entry):
            return entry
        await asyncio.sleep(0.05)
    progress = entry and service.state(entry).detail
    raise Refusal(503, f"The model is still loading. {progress or ''}".strip(), "model_loading")


async def _respond(replies: AsyncIterator[Reply], asked: Parameters) -> Response:
    """No header goes out before the first text, so that a refusal still has its status."""
    completion = Completion(asked)
    async for reply in replies:
        if reply.finish_reason or (asked.stream and (reply.text or reply.reasoning)):
            break
    if not asked.stream:
        return JSONResponse(completion.whole(reply))

    async def events() -> AsyncIterator[str]:
        def lines(latest: Reply) -> str:
            return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in completion.chunks(latest))

        with suppress(ClientDisconnect):
            try:
                yield lines(reply)
                async for later in replies:
                    yield lines(later)
            except FinSwapError as error:
                yield f"data: {json.dumps(as_refusal(error).body)}\n\n"
            yield "data: [DONE]\n\n"

    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(events(), media_type="text/event-stream", headers=headers)
