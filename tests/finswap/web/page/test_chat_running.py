"""An impatient visitor, a lost server and an expired token, while a reply is being written."""

import httpx
import pytest
from playwright.sync_api import expect

from finswap.web.page.fresh_event import MAX_EXPIRIES
from tests.apps import NO_TLS, until
from tests.browser import Chatter
from tests.standin import Policy


@pytest.fixture
def visitor(context, site):
    return Chatter(context, site.url)


def await_rest(app):
    until(lambda: httpx.get(f"{app.url}/health", verify=NO_TLS).json()["queue"] == 0)


def test_the_bin_stops_a_reply_and_deletes_it_and_that_can_be_undone(visitor, site):
    visitor.start_endless()
    visitor.press("Clear")
    await_rest(site)
    visitor.settle(0)
    expect(visitor.questions).to_have_count(0)
    assert visitor.stored() == []
    visitor.page.reload()
    visitor.press("Undo delete")
    expect(visitor.page.locator("#chat .receipt")).to_contain_text("stopped")
    assert [turns[0] for turns in visitor.stored()] == ["Go"]


def test_only_stop_and_the_bin_act_on_a_running_reply(visitor, site):
    visitor.start_endless()
    for name in ("Retry", "Undo", "Edit", "New chat"):
        expect(visitor.page.get_by_role("button", name=name, exact=True)).to_be_disabled()
    visitor.send("Next")
    expect(visitor.note).to_contain_text("A reply is being written")
    visitor.stop.click()
    visitor.settle(1)
    expect(visitor.note).not_to_contain_text("A reply is being written")
    expect(visitor.box).to_have_value("Next")
    expect(visitor.questions).to_have_text(["Go"])
    expect(visitor.page.get_by_role("button", name="Retry")).to_be_enabled()
    await_rest(site)


def test_a_reply_goes_on_behind_another_tab_and_ends_with_a_reload(visitor, site):
    visitor.start_endless()
    visitor.page.get_by_role("tab", name="Batch").click()
    expect(visitor.box).to_be_hidden()
    written = visitor.stored()
    until(lambda: visitor.stored() != written)
    visitor.page.reload()
    expect(visitor.page.locator("#chat .receipt")).to_contain_text("stopped")
    visitor.settle(1)
    await_rest(site)


def test_a_double_press_asks_once_and_what_is_typed_meanwhile_stays(visitor):
    visitor.choose("Thinker")
    next_request = visitor.hold_requests()
    visitor.send("Once")
    visitor.box.press("Enter")
    visitor.box.press_sequentially("Twice")
    next_request().continue_()
    visitor.settle(1)
    expect(visitor.box).to_have_value("Twice")
    visitor.page.get_by_role("button", name="Send").dblclick(delay=50)
    next_request().continue_()
    visitor.settle(2)
    assert visitor.stored() == [["Once", "Hold.", "Twice", "Hold."]]
    visitor.page.get_by_role("button", name="Undo").dblclick(delay=50)
    visitor.settle(1)
    assert visitor.stored() == [["Once", "Hold."]]


def test_an_example_is_asked_once_and_leaves_the_draft(visitor):
    visitor.choose("One · Mood")
    visitor.box.fill("My draft")
    next_request = visitor.hold_requests()
    visitor.press("Acme soars")
    visitor.press("Acme soars")
    next_request().continue_()
    visitor.settle(1)
    expect(visitor.questions).to_have_text(["Acme soars"])
    expect(visitor.box).to_have_value("My draft")


def test_stop_works_before_the_server_has_heard_of_the_message(visitor):
    visitor.choose("Endless")
    next_request = visitor.hold_requests()
    visitor.send("Go")
    late = next_request()
    visitor.stop.click()
    visitor.settle(0)
    expect(visitor.box).to_have_value("Go")
    visitor.choose("Thinker")
    visitor.send("Instead")
    next_request().continue_()
    late.continue_()
    visitor.settle(1)
    assert visitor.stored() == [["Instead", "Hold."]]


def test_a_full_queue_keeps_the_message_and_frees_the_controls(visitor):
    next_request = visitor.hold_requests()
    visitor.send("Keep me")
    next_request().fulfill(status=503, json={"detail": "Queue is full."})
    expect(visitor.note).to_contain_text("could not answer")
    visitor.settle(0)
    expect(visitor.box).to_have_value("Keep me")


def test_losing_the_server_keeps_the_reply_so_far_and_the_draft(visitor, site):
    visitor.start_endless()
    site.process.kill()
    expect(visitor.page.get_by_text("Connection to the server was lost")).to_be_visible()
    visitor.send("Typed meanwhile")
    with visitor.page.expect_event("load", timeout=600_000):
        site.restart()
    expect(visitor.page.locator("#chat .receipt")).to_contain_text("stopped")
    expect(visitor.answers).to_contain_text("tick tock tick")
    expect(visitor.box).to_have_value("Typed meanwhile")
    visitor.settle(1)


@pytest.fixture
def late_visitor(context, space, monkeypatch, outcomes):
    """A visitor whose tokens have all expired by the time that they are used."""
    visitor = Chatter(context, space.url)
    visitor.choose("Thinker")
    monkeypatch.setattr(space.standin, "policy", Policy(grace=60, token_seconds=0))
    visitor.outcomes = outcomes
    return visitor


def test_a_reply_goes_on_by_itself_after_its_token_has_expired(late_visitor, space):
    next_request = late_visitor.hold_requests()
    late_visitor.send("Wait for me")
    next_request().continue_()
    fresh = next_request()
    assert late_visitor.outcomes() == ["token-expired"]
    expect(late_visitor.stop).to_be_visible()
    space.standin.policy = Policy(grace=60)
    fresh.continue_()
    late_visitor.settle(1)
    expect(late_visitor.page.locator(".failure, .toast-body")).to_have_count(0)
    assert late_visitor.stored() == [["Wait for me", "Hold."]]


def test_stop_works_between_an_expired_token_and_the_next(late_visitor, space):
    next_request = late_visitor.hold_requests()
    late_visitor.send("Never mind")
    next_request().continue_()
    fresh = next_request()
    late_visitor.stop.click()
    expect(late_visitor.page.locator("#chat .receipt")).to_contain_text("stopped")
    space.standin.policy = Policy(grace=60)
    fresh.continue_()
    late_visitor.send("Now")
    next_request().continue_()
    late_visitor.settle(2)
    assert late_visitor.stored() == [["Never mind", "", "Now", "Hold."]]
    until(lambda: len(late_visitor.outcomes()) == 2)


def test_tokens_that_keep_expiring_end_in_the_error(late_visitor):
    late_visitor.say("Too late")
    expect(late_visitor.page.locator("#chat .failure")).to_contain_text("expired")
    assert late_visitor.outcomes() == ["token-expired"] * MAX_EXPIRIES
    assert late_visitor.stored() == [["Too late", ""]]
