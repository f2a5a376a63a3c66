"""The tab's Gradio events: an upload, and the two things that may run a model."""

import secrets
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from engine.core.errors import FinSwapError
from engine.service import Service
from finswap.web.events import BATCHING, QUIET, STREAMING, Json, refusals
from finswap.web.page.chat import Latest
from finswap.web.page.fresh_event import FreshEvents, Updates, with_fresh_tokens
from finswap.web.page.phase import Phase
from finswap.web.page.workbench.asking import Asking, Question, Turns, refused
from finswap.web.page.workbench.files import Locker, Visit
from finswap.web.page.workbench.grid import Grids, Order

# Gradio gives the component a listener for each name that is quoted here.
PORT = """
SCRIPT.connect({
  start: (request) => trigger("begin", request),
  halt: (request) => trigger("halt", request),
});
watch("value", () => SCRIPT.receive(props.value));
"""


class Port:
    """What a script starts and stops its runs with, and gets their updates from.

    As in chat, each request has a ticket, and a later one ends the run of an earlier one.
    """

    def __init__(self, script: str) -> None:
        self._script, self._latest = script, gr.State(Latest())
        on_load = PORT.replace("SCRIPT", script)
        self._port = gr.HTML(html_template="", js_on_load=on_load, visible="hidden")

    def serve(
        self, handler: Callable[..., Generator[Json]], inputs: list[Any], settings: dict[str, Any]
    ) -> None:
        """`handler(order, *inputs)` yields updates, and whatever `with_fresh_tokens` yields."""
        port = self._port

        def run(latest: Latest, request: gr.EventData, *values: Any) -> Generator[Updates]:
            latest.note(request.ticket)
            with closing(handler(request.order, *values)) as updates:
                for update in updates:
                    if latest.ticket != request.ticket:
                        return
                    yield update and {port: update | {"ticket": request.ticket}}  # or a pause

        def halt(latest: Latest, request: gr.EventData) -> None:
            latest.note(request.ticket)

        def on_start(*args: Any, **more: Any) -> Any:
            event = port.begin(*args, trigger_mode="multiple", **more)
            event.failure(None, js=f"() => {self._script}.fail()")
            return event

        port.halt(halt, self._latest, trigger_mode="multiple", **QUIET)
        FreshEvents([port], settings).start_on(on_start, run, [self._latest, *inputs])


def wire_uploads(uploads: gr.File, locker: Locker) -> None:
    """The box only takes files in, and is emptied at once. The list below it is the browser's."""
    secret = gr.Textbox(visible="hidden")
    taken = 'watch("value", () => documentFiles.receive(props.value));'
    port = gr.HTML(html_template="", js_on_load=taken, visible="hidden")

    def take(paths: list[str] | None, visitor: object) -> tuple[None, Json]:
        with refusals():
            visit = Visit.read({"visitor": visitor})
            names = [locker.add(visit.visitor, Path(path)).model_dump() for path in paths or ()]
        return None, {"added": names, "once": secrets.token_hex(8)}  # a new value, or none is seen

    with_secret = "(files) => [files, documentFiles.visitor()]"
    uploads.upload(
        take, [uploads, secret], [uploads, port], js=with_secret, trigger_mode="multiple", **QUIET
    )


def wire_questions(service: Service, locker: Locker, model: Any, with_base: Any) -> None:
    turns = Turns()

    def answer(order: object, chosen: str | None, both: bool) -> Generator[Json]:
        try:
            question = Question.read(order)
            asking = Asking(service, locker, turns, question)
        except FinSwapError as refusal:
            yield refused(refusal)
            return
        try:
            if not question.adds_base:
                yield from with_fresh_tokens(partial(asking.write, 0, chosen or None))
            if (both or question.adds_base) and (base := asking.bare_base()):
                yield from with_fresh_tokens(partial(asking.write, 1, base))
            yield asking.finished()
        except FinSwapError as error:
            yield asking.failed(error)

    Port("finswapDocuments").serve(answer, [model, with_base], STREAMING)


def wire_grid(grids: Grids, model: Any) -> None:
    def fill(sent: object, chosen: str | None) -> Generator[Json]:
        try:
            order = Order.read(sent)
            grid = grids.begin(order, chosen or None)
        except FinSwapError as refusal:
            yield refused(refusal)
            return
        try:
            work = partial(grids.work, order.visitor, grid)
            yield from with_fresh_tokens(work, lambda: grid.run.finished)
            yield grid.at_rest()
        except FinSwapError as error:
            yield grid.update(Phase.FAILED, str(error))

    Port("documentGrid").serve(fill, [model], BATCHING)
