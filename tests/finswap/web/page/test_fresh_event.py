"""A run that outlives its token, on a page of its own whose expiries the test decides."""

import threading

import gradio as gr
import pytest
from gradio.context import LocalContext
from playwright.sync_api import expect

from engine.core.errors import TokenExpiredError
from finswap.web.page.fresh_event import MAX_EXPIRIES, FreshEvents, with_fresh_tokens
from tests.apps import free_port, until
from tests.browser import to_the_streams_end, until_heard


class Counting:
    """Follows a script, in which `.` is a step of progress, `x` an expiry and `!` a bug."""

    def __init__(self):
        self.events, self.closed = [], threading.Event()
        with gr.Blocks() as self.blocks:
            script = gr.Textbox(submit_btn="Go", stop_btn="Stop", elem_id="script")
            self.view = gr.HTML(elem_id="view")
            runs = FreshEvents([self.view])
            runs.start_on(script.submit, self.count, [script])
            runs.stop_on(script.stop, lambda phase, was: f"{was}: {phase}", [self.view])

    def count(self, request: gr.Request, script: str):
        assert request.session_hash
        steps, done = list(script), []

        def work():
            self.events.append(LocalContext.event_id.get())
            yield {self.view: f"Waiting at {len(done)}"}
            while steps:
                if (step := steps.pop(0)) == "x":
                    raise TokenExpiredError("Expired")
                assert step == "."
                done.append(step)

        try:
            if script:
                yield from with_fresh_tokens(work, lambda: len(done))
                yield {self.view: f"Done {len(done)}"}
        except TokenExpiredError as error:
            yield {self.view: str(error)}
        finally:
            self.closed.set()


@pytest.fixture
def counting(context):
    counting, port = Counting(), free_port()
    counting.blocks.launch(server_port=port, prevent_thread_lock=True, quiet=True, ssr_mode=False)
    counting.page = page = context.new_page()
    page.goto(f"http://127.0.0.1:{port}")
    yield counting
    page.close()
    counting.blocks.close(verbose=False)


def go(page, script):
    page.locator("#script textarea").fill(script)
    page.get_by_role("button", name="Go", exact=True).click()


def test_a_run_goes_on_in_a_new_event_after_each_expiry(counting):
    go(counting.page, "x.x.x.x.xx.")
    expect(counting.page.locator("#view")).to_have_text("Done 5")
    assert len(set(counting.events)) == 7
    expect(counting.page.locator(".toast-body")).to_have_count(0)


def test_expiries_with_no_progress_end_in_the_error(counting):
    go(counting.page, "x" * 20)
    expect(counting.page.locator("#view")).to_have_text("Expired")
    assert len(counting.events) == MAX_EXPIRIES


def test_a_bug_is_drawn_as_a_failure(counting):
    go(counting.page, ".x!")
    expect(counting.page.locator("#view")).to_have_text("Waiting at 1: failed")


def test_a_handler_with_no_update_changes_nothing(counting):
    go(counting.page, "..")
    expect(counting.page.locator("#view")).to_have_text("Done 2")
    with to_the_streams_end(counting.page):
        go(counting.page, "")
    counting.page.get_by_role("button", name="Stop").click()
    expect(counting.page.locator("#view")).to_have_text("Done 2: stopped")


def test_stop_works_between_two_events(counting):
    page, joins = counting.page, []

    def hold_the_second(route):
        joins.append(route)
        if len(joins) != 2:
            route.continue_()

    page.route("**/queue/join*", hold_the_second)
    go(page, ".x.")
    until_heard(page, lambda: len(joins) == 2)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#view")).to_have_text("Waiting at 0: stopped")
    until(counting.closed.is_set)
    joins[1].continue_()
    go(page, "...")
    expect(page.locator("#view")).to_have_text("Done 3")
    assert len(counting.events) == 2
