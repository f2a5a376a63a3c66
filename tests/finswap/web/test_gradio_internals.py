"""These fail when Gradio renames something private that FinSwap leans on."""

import asyncio
import inspect
import tracemalloc
from datetime import timedelta

import gradio as gr
import pytest
from gradio.context import LocalContext
from gradio.queueing import Event
from gradio.route_utils import CustomCORSMiddleware
from gradio.routes import App
from gradio.server_messages import HeartbeatMessage
from gradio.state_holder import SessionState
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from engine.core.errors import RequestError
from finswap.web.events import refusals
from finswap.web.gradio_internals import (
    callers_context,
    keep_no_statistics,
    own_server,
    poll_less_often,
)
from finswap.web.server import build_app


def test_launch_takes_our_server_and_gradios_cors_is_left_out_of_it():
    wrapped = []
    route = Route("/ours", lambda request: PlainTextResponse("here"))
    ((name, site),) = own_server([route], lambda app: wrapped.append(app) or app).items()
    assert name in inspect.signature(gr.Blocks.launch).parameters
    App.create_app(gr.Blocks(), app=site)
    assert CustomCORSMiddleware in [one.cls for one in site.user_middleware]
    response = TestClient(site).get("/ours", headers={"Origin": "https://other.example"})
    assert (response.text, len(wrapped)) == ("here", 1)
    assert "access-control-allow-origin" not in response.headers


def test_the_caller_is_put_where_spaces_looks_for_it():
    request = Request({"type": "http", "headers": [(b"x-ip-token", b"ann")]})
    assert callers_context(request)[LocalContext.request].headers["x-ip-token"] == "ann"
    assert LocalContext.request.get(None) is None


@pytest.fixture
def sessions(rig):
    (site,) = own_server([], lambda app: app).values()
    site.state_holder.set_blocks(build_app(rig.service))
    return site.state_holder


def test_a_session_takes_little_memory_and_keeps_no_copy_of_what_was_sent(sessions):
    box = next(key for key, one in sessions.blocks.blocks.items() if isinstance(one, gr.Textbox))
    tracemalloc.start()
    for n in range(100):
        sessions[str(n)]._update_value_in_config(box, str(n) * 100_000)
    held_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held_bytes < 100 * 5000
    assert set(vars(sessions["0"])) == set(vars(SessionState(sessions.blocks)))


def test_a_session_changes_only_its_own_components_and_goes_an_hour_after_it_closes(sessions):
    key = next(iter(sessions.blocks.blocks))
    sessions["ann"][key] = own = gr.HTML(render=False)
    assert sessions["ann"][key] is own
    assert sessions["bob"][key] is sessions.blocks.blocks[key] is not own
    sessions["ann"].is_closed = sessions["cat"].is_closed = True
    for name in ("ann", "bob"):
        sessions.time_last_used[name] -= timedelta(minutes=61)
    sessions.delete_all_expired_state()
    assert set(sessions.session_data) == {"bob", "cat"}


@pytest.mark.parametrize("adjust", [keep_no_statistics, poll_less_often])
def test_the_queue_has_the_settings_that_are_changed(adjust):
    names = set(vars((blocks := gr.Blocks().queue())._queue))
    adjust(blocks)
    assert set(vars(blocks._queue)) == names  # so it set what Gradio reads


def test_the_app_polls_its_queue_seldom(rig):
    queue = build_app(rig.service)._queue
    assert queue.sleep_when_free >= 0.02
    assert queue.progress_update_sleep_when_free >= 0.1


@pytest.mark.parametrize(("caller", "shown"), [("app", "&lt;b&gt;P&amp;L"), ("api", "<b>P&L")])
def test_a_refusal_is_text_in_a_toast_and_unchanged_for_a_script(caller, shown):
    def refuse():
        with refusals():
            raise RequestError("<b>P&L")

    request = Request({"type": "http", "headers": [(b"x-gradio-user", caller.encode())]})
    with pytest.raises(gr.Error) as error:
        callers_context(request).run(refuse)
    assert error.value.message == shown


def test_a_session_in_mid_reply_outlasts_idle_newer_ones_which_leave_nothing_behind(rig):
    queue = build_app(rig.service)._queue
    messages, event_ids = queue.pending_messages_per_session, queue.pending_event_ids_session
    for n in range(messages.max_size):
        messages[str(n)], event_ids[str(n)] = asyncio.Queue(), set()
    queue.send_message(Event("0", queue.blocks.fns[0], None, None), HeartbeatMessage())
    messages["new"], event_ids["new"] = asyncio.Queue(), set()
    assert (messages["0"].qsize(), "1" in messages) == (1, False)
    assert set(event_ids) == set(messages)
