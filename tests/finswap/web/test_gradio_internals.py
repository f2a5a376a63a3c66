"""These fail when Gradio renames something private that FinSwap leans on."""

import inspect

import gradio as gr
from gradio.context import LocalContext
from gradio.route_utils import CustomCORSMiddleware
from gradio.routes import App
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from finswap.web.gradio_internals import callers_context, own_server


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
