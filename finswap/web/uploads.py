"""Keeps uploads private. Gradio would hand one back to anybody who has its address."""

import os
import re
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from finswap.tables.saved import is_result

_FILE_ROUTE = re.compile(r"/gradio_api/file[=/](?P<path>.*)", re.DOTALL)


class OnlyResultsAreServed:
    """A result is known by its content, since an upload can have any name."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        asked = _FILE_ROUTE.search(scope.get("path", ""))
        if asked and not await run_in_threadpool(is_result, Path(os.path.abspath(asked["path"]))):
            await PlainTextResponse("Uploads cannot be downloaded.", 403)(scope, receive, send)
        else:
            await self._app(scope, receive, send)
