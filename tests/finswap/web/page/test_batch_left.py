"""A visitor leaves a batch that waits for a GPU, and `spaces` notices before Gradio does."""

import sys

import pytest
from playwright.sync_api import expect

from tests.apps import App, until
from tests.batcher import Batcher
from tests.standin import Policy

# Gradio looks for the visitor at each tick, and `spaces` at each of the scheduler's pings.
SLOW_TICKS = """
import runpy, spaces
from engine.core import pump
pump.TICK_SECONDS = 5
runpy.run_path("app.py", run_name="__main__")
"""


@pytest.fixture
def space(zoo, cache, tmp_path):
    settings = {"FINSWAP_CATALOG": zoo.catalog, "FINSWAP_CACHE": cache}
    with App(tmp_path, Policy(), [sys.executable, "-c", SLOW_TICKS], **settings) as app:
        yield app


def test_the_batch_is_stopped_and_no_worker_is_blamed(space, context, outcomes, held_leases):
    batcher = Batcher(context, space.url)
    batcher.paste("Acme soars\nAcme falls")
    batcher.run()
    expect(batcher.view).to_contain_text("Waiting for a GPU")
    batcher.page.goto("about:blank")
    until(lambda: outcomes() == ["no-slot"])
    batcher.page.goto(space.url)
    batcher.page.get_by_role("tab", name="Batch").click()
    expect(batcher.view).to_contain_text("Stopped.")
    assert "The GPU call failed" not in space.log.read_text()
    held_leases(1)
    batcher.run()
    batcher.await_end(2)
