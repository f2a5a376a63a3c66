"""Keeps uploads private. Gradio would hand one back to anybody who has its address."""

import re

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from finswap.tables.run import RESULT_MARK

_FILE_ROUTE = re.compile(r"/gradio_api/file[=/]")
_RESULT = re.compile(rf"{RESULT_MARK}\.(?:csv|tsv|tab|xlsx|jsonl|ndjson|json)$", re.IGNORECASE)


class OnlyResultsAreServed:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if _FILE_ROUTE.search(path) and not _RESULT.search(path):
            await PlainTextResponse("Uploads cannot be downloaded.", 403)(scope, receive, send)
        else:
            await self._app(scope, receive, send)
