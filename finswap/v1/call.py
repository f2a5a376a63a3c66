"""Runs one reply on a thread of its own, for as long as its HTTP client is there."""

import asyncio
import threading
from collections.abc import AsyncIterator, Generator
from contextlib import closing
from contextvars import copy_context
from typing import Any, cast

import gradio as gr
from gradio.context import LocalContext
from starlette.requests import ClientDisconnect, Request

from engine import Reply


class Call:
    def __init__(
        self, stream: Generator[Reply, None, None], request: Request, under_way: set["Call"]
    ) -> None:
        self._inbox: asyncio.Queue[Reply | Exception | None] = asyncio.Queue()
        self._loop, self._gone = asyncio.get_running_loop(), threading.Event()
        self._watcher = asyncio.create_task(self._watch(request))
        self._under_way = under_way
        under_way.add(self)
        # `spaces` finds the visitor to charge here, which only Gradio's own events fill in.
        context = copy_context()
        context.run(LocalContext.request.set, gr.Request(cast(Any, request)))
        threading.Thread(target=context.run, args=(self._pump, stream), daemon=True).start()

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

    def _pump(self, stream: Generator[Reply, None, None]) -> None:
        ending: Exception | None = None
        try:
            with closing(stream):
                for reply in stream:
                    if self._gone.is_set():
                        break
                    self._loop.call_soon_threadsafe(self._inbox.put_nowait, reply)
        except Exception as error:  # raised again for the caller, in `replies`
            ending = error
        self._under_way.discard(self)
        self._loop.call_soon_threadsafe(self._inbox.put_nowait, ending)
        self._loop.call_soon_threadsafe(self._watcher.cancel)
