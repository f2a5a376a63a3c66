"""Every private name of Gradio that FinSwap uses. A test fails when one of them is renamed."""

from collections.abc import Callable
from contextvars import Context, copy_context
from typing import Any, cast

import gradio as gr
from gradio.context import LocalContext
from gradio.route_utils import CustomCORSMiddleware
from gradio.routes import App, ORJSONResponse
from starlette.requests import Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp


def own_server(routes: list[BaseRoute], wrap: Callable[[ASGIApp], ASGIApp]) -> dict[str, Any]:
    """Arguments for `launch()` that add `routes`, and put `wrap` in front of everything."""

    class Site(App):
        def build_middleware_stack(self) -> ASGIApp:
            """Gradio puts its own CORS outermost, and off localhost that admits every origin."""
            cors: Any = CustomCORSMiddleware
            self.user_middleware = [one for one in self.user_middleware if one.cls is not cors]
            return wrap(super().build_middleware_stack())

    return {"_app": Site(routes=routes, default_response_class=ORJSONResponse)}


def callers_context(request: Request) -> Context:
    """`spaces` finds the visitor to charge in a variable that only Gradio's own events set."""
    context = copy_context()
    context.run(LocalContext.request.set, gr.Request(cast(Any, request)))
    return context
