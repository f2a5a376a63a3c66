"""Carries a tab's run on in a fresh browser event when its ZeroGPU token has expired.

A token comes with each request of the browser, and lasts about 170 seconds. A run that waits for
staging, or chains leases, outlives it. Its handler is then paused, its event ends, and the browser
starts another event, in which the same handler goes on where it was.

    def send(text):                                 # a generator of {component: update}
        def write():                                # called again after each expiry
            for reply in service.stream(text):
                yield {view: reply.text}
        try:
            yield from with_fresh_tokens(write)
        except FinSwapError as error:
            yield {view: str(error)}

    runs = FreshEvents([view])
    runs.start_on(box.submit, send, [box])
    runs.stop_on(box.stop, lambda phase: {view: phase.value}, [])

A handler draws its own last state. `.then` is no place for that, because a pause sets it off too.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from itertools import chain
from typing import Any
from uuid import uuid4

import gradio as gr

from engine.core.errors import TokenExpiredError
from finswap.web.events import QUIET, STREAMING
from finswap.web.page.phase import Phase

Updates = dict[Any, Any]  # by component
Listener = Callable[..., Any]  # such as `button.click`
MAX_EXPIRIES = 3  # in a row, with no progress between them
PAUSED_SECONDS = 3600  # how long a paused run waits for a browser that may have gone
_PAUSE: Updates = {}


def with_fresh_tokens(
    work: Callable[[], Generator[Updates]], progress: Callable[[], object] = lambda: None
) -> Generator[Updates]:
    """Do `work`, and whenever the token expires, call it again in a fresh event.

    `work` should leave out what it has finished, and `progress` tells how much that is. A handler
    of `FreshEvents.start_on` must pass on all that this yields, unchanged.
    """
    expiries = 0
    while True:
        before = progress()
        try:
            yield from work()
            return
        except TokenExpiredError:
            expiries = expiries + 1 if progress() == before else 0
            if expiries == MAX_EXPIRIES:
                raise
        yield _PAUSE


@dataclass
class _Visitor:
    run: Generator[Updates] | None = None  # a run ends as soon as it is no longer this one
    paused: bool = False
    pressed_stop: bool = False  # Gradio then reports the cancelled event as a failure


class FreshEvents:
    """The listeners of one tab's runs. A visitor has one run in the tab at a time."""

    def __init__(self, outputs: Sequence[Any], settings: dict[str, Any] = STREAMING) -> None:
        self._visitor = gr.State(_Visitor(), time_to_live=PAUSED_SECONDS)
        self._paused = gr.State()  # each new value sets off a fresh event
        self._outputs = list(outputs)
        self._settings: dict[str, Any] = settings | {
            "outputs": [*outputs, self._visitor, self._paused]
        }
        # "always_last" lets a fresh event that pauses in its turn set off the next one.
        fresh = self._paused.change(
            self._go_on, self._visitor, trigger_mode="always_last", **self._settings
        )
        self._events = [fresh]

    def start_on(
        self,
        listener: Listener,
        handler: Callable[..., Generator[Updates]],
        inputs: Sequence[Any],
        **settings: Any,
    ) -> None:
        """The handler's first update ends any earlier run. With no update, it changes nothing."""

        @wraps(handler)
        def start(visitor: _Visitor, *values: Any) -> Generator[Updates]:
            run = handler(*values)
            if (first := next(run, None)) is None:
                yield gr.skip()  # Gradio empties the outputs of a generator that yields nothing
                return
            visitor.run, visitor.paused, visitor.pressed_stop = run, False, False
            yield from self._follow(visitor, run, first)

        # Gradio reads the signature, to pass the request or the event's data where it is asked for.
        own = Parameter("_visitor", Parameter.POSITIONAL_OR_KEYWORD)
        vars(start)["__signature__"] = Signature([own, *signature(handler).parameters.values()])
        self._events.append(listener(start, [self._visitor, *inputs], **self._settings | settings))

    def stop_on(
        self, listener: Listener, cut_short: Callable[..., Updates], inputs: Sequence[Any]
    ) -> None:
        """Call this after every `start_on`.

        `cut_short(phase, *inputs)` draws the tab when the handler cannot: after Stop, and after an
        event that raised or found no room in the queue. There may be no run at all by then.
        """

        def stop(visitor: _Visitor, *values: Any) -> Updates:
            visitor.run, visitor.pressed_stop = None, True  # which ends a paused run too
            return cut_short(Phase.STOPPED, *values)

        def fail(visitor: _Visitor, *values: Any) -> Any:
            was_cancelled, visitor.pressed_stop = visitor.pressed_stop, False
            another_is_running = visitor.run and not visitor.paused
            if was_cancelled or another_is_running:
                return gr.skip()
            visitor.run = None
            return cut_short(Phase.FAILED, *values)

        settings = QUIET | {"inputs": [self._visitor, *inputs], "outputs": self._outputs}
        listener(stop, cancels=self._events, **settings)
        for event in self._events:
            event.failure(fail, **settings)

    def _go_on(self, visitor: _Visitor) -> Generator[Updates]:
        run, paused, visitor.paused = visitor.run, visitor.paused, False
        if run and paused:
            yield from self._follow(visitor, run, gr.skip())
        else:
            yield gr.skip()

    def _follow(
        self, visitor: _Visitor, run: Generator[Updates], first: Updates
    ) -> Generator[Updates]:
        """Pass on the run's updates, until it ends, pauses or is no longer wanted."""
        pausing = False
        try:
            for update in chain([first], run):
                if visitor.run is not run:
                    yield gr.skip()
                    return
                if update is _PAUSE:
                    pausing = visitor.paused = True
                    yield {self._visitor: visitor, self._paused: uuid4().hex}
                    return
                yield update
        finally:
            if not pausing:
                run.close()
                if visitor.run is run:
                    visitor.run = None
