"""Every private name of Gradio that FinSwap uses. A test fails when one of them is renamed."""

import sys
from collections import ChainMap
from collections.abc import Callable, Iterable
from contextvars import Context, copy_context
from copy import copy
from datetime import datetime, timedelta
from typing import Any, cast

import gradio as gr
from gradio import routes as routes_module
from gradio.context import LocalContext
from gradio.route_utils import CustomCORSMiddleware
from gradio.routes import App, ORJSONResponse
from gradio.state_holder import SessionState, StateHolder
from gradio.utils import LRUCache
from starlette.requests import Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp

CLOSED_SESSION_SECONDS = 3600
QUEUE_POLL_SECONDS, PROGRESS_POLL_SECONDS = 0.02, 0.1


def own_server(routes: list[BaseRoute], wrap: Callable[[ASGIApp], ASGIApp]) -> dict[str, Any]:
    """Arguments for `launch()` that add `routes`, and put `wrap` in front of everything."""

    class Site(App):
        def build_middleware_stack(self) -> ASGIApp:
            """Gradio puts its own CORS outermost, and off localhost that admits every origin."""
            cors: Any = CustomCORSMiddleware
            self.user_middleware = [one for one in self.user_middleware if one.cls is not cors]
            return wrap(super().build_middleware_stack())

    site = Site(routes=routes, default_response_class=ORJSONResponse)
    site.state_holder = _Sessions()  # type: ignore[no-untyped-call]
    return {"_app": site}


def callers_context(request: Request) -> Context:
    """`spaces` reads two variables that only Gradio's own events set.

    One names the visitor to charge. The other leads to our port: without it, a forked worker keeps
    the server's connections open, and a client that uses one again waits for ever.
    """
    context = copy_context()
    context.run(LocalContext.request.set, gr.Request(cast(Any, request)))
    if isinstance(site := request.scope.get("app"), App):  # on Modal, `/v1` runs without Gradio
        context.run(LocalContext.blocks.set, site.blocks)
    return context


def called_from_page() -> bool:
    headers = getattr(LocalContext.request.get(None), "headers", {})
    return bool(headers.get("x-gradio-user") == "app")


def _present_event() -> Any:
    """None outside an event of the queue, and once that is cancelled."""
    blocks, event_id = LocalContext.blocks.get(None), LocalContext.event_id.get(None)
    running = (event for job in blocks._queue.active_jobs for event in job or ()) if blocks else ()
    return next((event for event in running if event._id == event_id), None)


def written_ahead(records: Iterable[object]) -> Any:
    """A list of dataclasses, already as JSON where the caller's route can take that.

    Gradio would search, compare, copy and write them in its event loop, and meanwhile serve nobody.
    """
    event = _present_event()
    if not event or event.data.simple_format:
        return list(records)
    writer = vars(routes_module)["meteorjson"]
    return writer.Fragment(b"[%b]" % b",".join(map(writer.dumps, records)))


def caller_watch() -> Callable[[], bool]:
    """A function that says whether the present event's caller has cancelled it or gone away.

    Gradio itself stops a handler only when that yields, and each yield sends a whole update.
    """
    is_queued = bool(LocalContext.blocks.get(None) and LocalContext.event_id.get(None))
    return lambda: is_queued and not getattr(_present_event(), "alive", False)


def limit_waiting(blocks: gr.Blocks, concurrency_id: str, limit: int, refusal: str) -> None:
    """Gradio has one limit for all its queues, which the events of one of them could use up."""
    queue: Any = blocks._queue
    push = queue.push

    async def push_if_room(body: Any, request: Request, username: str | None) -> Any:
        handler = blocks.fns.get(body.fn_index)
        if handler and handler.concurrency_id == concurrency_id:
            pool = queue.event_queue_per_concurrency_id.get(concurrency_id)
            if pool and len(pool.queue) >= limit:
                return False, refusal, "queue_full"
        return await push(body, request, username)

    queue.push = push_if_room


def allow_shorter_calls(blocks: gr.Blocks) -> None:
    """Over plain HTTP Gradio wants every argument, so a new one would break existing programs."""
    queue: Any = blocks._queue
    push = queue.push

    async def push_padded(body: Any, request: Request, username: str | None) -> Any:
        if handler := blocks.fns.get(body.fn_index):
            body.data += [None] * (len(handler.inputs) - len(body.data))
        return await push(body, request, username)

    queue.push = push_padded


class _Mailboxes(LRUCache[str, Any]):
    """Each session's unsent messages. The one that goes is the one unused for longest."""

    def __init__(self, max_size: int, event_ids: dict[str, set[str]]) -> None:
        super().__init__(max_size)
        self._event_ids = event_ids

    def __getitem__(self, session: str) -> Any:
        self.move_to_end(session)
        return super().__getitem__(session)

    def __setitem__(self, session: str, messages: Any) -> None:
        super().__setitem__(session, messages)
        for gone in self._event_ids.keys() - self.keys():  # which Gradio would keep for ever
            del self._event_ids[gone]


def keep_active_sessions(blocks: gr.Blocks) -> None:
    """Gradio drops a session's messages once 2,000 newer ones have begun, even in mid-reply."""
    queue = blocks._queue
    queue.pending_messages_per_session = _Mailboxes(
        queue.pending_messages_per_session.max_size, queue.pending_event_ids_session
    )


def keep_no_statistics(blocks: gr.Blocks) -> None:
    """After each event, Gradio would build a table of the last 10,000 for a dashboard."""
    blocks._queue.ANALYTICS_MAX_EVENTS = 1
    blocks._queue.ANAYLTICS_CACHE_FREQUENCY = sys.maxsize


def poll_less_often(blocks: gr.Blocks) -> None:
    """Gradio looks at its queue 1,000 times a second, and each look stalls a model's threads."""
    queue = blocks._queue
    queue.sleep_when_free = max(queue.sleep_when_free, QUEUE_POLL_SECONDS)  # longer on Windows
    queue.progress_update_sleep_when_free = PROGRESS_POLL_SECONDS


class _Forgetful(dict[int, Any]):
    """Takes the place of a session's copy of every component's settings and latest value."""

    def __setitem__(self, key: int, value: Any) -> None:
        pass


class _Session(SessionState):
    """Shares the app's components until it changes one. Only deep links need Gradio's copies."""

    def __init__(self, blocks: gr.Blocks) -> None:
        config: Any = copy(blocks.default_config)
        config.blocks = ChainMap({}, blocks.default_config.blocks)
        config.fns = blocks.default_config.fns
        self.blocks_config, self.config_values = config, _Forgetful()
        self.state_data, self._state_ttl = {}, {}
        self.is_closed, self.STATE_TTL_WHEN_CLOSED = False, CLOSED_SESSION_SECONDS

    def _update_value_in_config(self, key: int, value: Any) -> None:
        pass


class _Sessions(StateHolder):
    def __getitem__(self, session_id: str) -> SessionState:
        if session_id not in self.session_data:
            self.session_data[session_id] = _Session(self.blocks)
        return super().__getitem__(session_id)

    def delete_all_expired_state(self) -> None:
        """Gradio empties a closed session after an hour, but keeps it until 10,000 more come."""
        super().delete_all_expired_state()  # type: ignore[no-untyped-call]
        stale = datetime.now() - timedelta(seconds=CLOSED_SESSION_SECONDS)
        for session_id, session in list(self.session_data.items()):
            if session.is_closed and self.time_last_used[session_id] < stale:
                del self.session_data[session_id], self.time_last_used[session_id]
