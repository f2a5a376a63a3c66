"""Runs one reply on a thread of its own, for as long as its HTTP client is there."""

import asyncio
import threading
from collections.abc import AsyncIterator, Generator

from starlette.requests import ClientDisconnect, Request

from engine.core.pump import pump
from engine.core.request import Reply
from finswap.web.gradio_internals import callers_context


class Call:
    def __init__(self, stream: Generator[Reply], request: Request, under_way: set["Call"]) -> None:
        self._inbox: asyncio.Queue[Reply | Exception | None] = asyncio.Queue()
        self._loop, self._gone = asyncio.get_running_loop(), threading.Event()
        self._watcher = asyncio.create_task(self._watch(request))
        self._under_way = under_way
        under_way.add(self)
        callers_context(request).run(pump, stream, self._deliver, self._gone)

    async def replies(self) -> AsyncIterator[Reply]:
        while item := await self._inbox.get():
            if isinstance(item, Exception):
                raise item
            yield item

    async def _watch(self, request: Request) -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        self._gone.set()
        self._inbox.put_nowait(ClientDisconnect())

    def _deliver(self, item: Reply | Exception | None) -> None:
        """Runs on the reply's thread."""
        if not isinstance(item, Reply):
            self._under_way.discard(self)
            self._loop.call_soon_threadsafe(self._watcher.cancel)
        self._loop.call_soon_threadsafe(self._inbox.put_nowait, item)
