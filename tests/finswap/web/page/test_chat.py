"""The chat tab in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.apps import generate, until
from tests.browser import Visitor
from tests.zoo import FIGURES


@pytest.fixture
def visitor(context, site):
    return Visitor(context, site.url)


def saved(visitor, kind):
    if not visitor.page.get_by_role("button", name=f"Export {kind}").is_visible():
        visitor.press("Conversations")
    with visitor.page.expect_download() as download:
        visitor.press(f"Export {kind}")
    return download.value.path().read_text()


def test_switching_model_keeps_the_conversation_and_each_reply_names_its_author(visitor):
    page = visitor.page
    expect(visitor.status).to_have_text("One · fp32 · base model")
    visitor.choose("One · Mood")
    expect(visitor.status).to_have_text("One · fp32 · finance adapter active")
    expect(page.locator("#card")).to_contain_text("Labels a headline.")
    visitor.press("Acme soars")
    visitor.settle(1)
    expect(visitor.answers.first).to_contain_text(re.compile("up|down|flat"))
    expect(page.locator("#chat .bars .track")).to_have_count(3)
    visitor.choose("One · pending")
    expect(visitor.status).to_contain_text("base model, adapter pending")
    visitor.say("Second")
    visitor.choose("Thinker")
    visitor.say("Third")
    authors = ["One · Mood", "One · base model, adapter pending", "Thinker"]
    expect(page.locator("#chat .author")).to_have_text(authors)
    expect(visitor.answers.last).to_have_text("Hold.")
    expect(page.get_by_text("Weigh it.")).to_be_hidden()
    expect(page.locator("#chat .receipt").last).to_contain_text("tokens/s")
    expect(page.get_by_text("not financial advice")).to_be_visible()


def test_a_reply_streams_and_stop_keeps_it_while_a_script_waits_its_turn(visitor, site, zoo):
    visitor.choose("Endless")
    visitor.press("Settings")
    visitor.page.get_by_label("number input for Reply length").fill("2048")
    visitor.send("Go")
    expect(visitor.answers).to_contain_text("tick tock tick")
    job = site.client().submit(
        "Hello", "one/b", {"temperature": 0, "max_new_tokens": 12}, api_name="/generate"
    )
    visitor.page.locator("#composer .stop-button").click()
    visitor.settle(1)
    expect(visitor.page.locator("#chat .receipt")).to_contain_text("stopped")
    expect(visitor.answers).to_contain_text("tick tock tick")
    assert job.result()["text"] == zoo.expected("one/b", "Hello", 12)
    visitor.choose("Thinker")
    visitor.say("Next")
    expect(visitor.answers.last).to_have_text("Hold.")


def test_figures_show_as_written_and_no_markup_acts(visitor, site):
    text = "".join(FIGURES)
    visitor.choose("Figures")
    visitor.say(text)
    assert visitor.questions.text_content() == text
    for written in (FIGURES[0].strip(), FIGURES[1].strip(), "![chart](/leak.png)", "\tif a < b:"):
        assert written in visitor.answers.text_content()
    expect(visitor.answers.locator("strong")).to_have_text("Bold")
    assert visitor.page.evaluate("window.hacked") is None
    assert not [url for url in visitor.requested if "leak" in url]
    visitor.press("Copy message")
    assert visitor.page.evaluate("navigator.clipboard.readText()") == text
    assert text in saved(visitor, "Markdown")


def test_the_page_sends_the_same_prompt_as_a_script(visitor, site):
    visitor.press("Settings")
    visitor.page.get_by_label("Concise").check()
    expect(visitor.page.get_by_label("System prompt").first).to_have_value("Be brief.")
    visitor.page.get_by_label("Seed").first.fill("0")
    visitor.page.get_by_label("number input for Reply length").fill("20")
    visitor.say("  a < b\n\t$5 & *c*")
    visitor.say("And then?")
    *turns, last = json.loads(saved(visitor, "JSON"))["turns"]
    assert turns[0]["text"] == "  a < b\n\t$5 & *c*"
    messages = [{"role": turn["role"], "content": turn["text"]} for turn in turns]
    reply = generate(site.client(), messages, "one", system="Be brief.", seed=0, max_new_tokens=20)
    assert (last["text"], last["receipt"]["prompt_tokens"]) == (
        reply["text"],
        reply["prompt_tokens"],
    )


def test_retry_edit_and_undo(visitor):
    visitor.choose("Figures")
    visitor.say("a < b & c")
    visitor.say("Second")
    visitor.choose("Thinker")
    visitor.press("Retry")
    expect(visitor.page.locator("#chat .author")).to_have_text(["Figures", "Thinker"])
    visitor.settle(2)
    visitor.press("Undo")
    expect(visitor.box).to_have_value("Second")
    visitor.settle(1)
    visitor.press("Edit")
    editor = visitor.page.locator("#chat textarea")
    expect(editor).to_have_value("a < b & c")
    editor.fill("x < y")
    visitor.page.locator("#chat").get_by_role("button", name="Submit").click()
    expect(visitor.answers).to_have_text(["Hold."])
    expect(visitor.questions).to_have_text(["x < y"])


def test_a_refusal_shows_its_cause_and_loses_nothing(visitor):
    visitor.send("   ")
    expect(visitor.page.get_by_text("The message is empty")).to_be_visible()
    visitor.choose("One · wrong")
    visitor.say("Keep me")
    expect(visitor.page.locator("#chat .failure")).to_contain_text("cannot be used")
    visitor.choose("Thinker")
    visitor.press("Retry")
    expect(visitor.answers).to_have_text(["Hold."])
    expect(visitor.questions).to_have_text(["Keep me"])


def test_conversations_survive_a_reload_and_a_restart(visitor, site):
    visitor.choose("Thinker")
    visitor.say("First chat")
    visitor.press("New chat")
    expect(visitor.answers).to_have_count(0)
    visitor.say("Second chat")
    visitor.page.goto("about:blank")  # left open, the page would race to reload itself
    site.restart()
    visitor.page.goto(site.url)
    expect(visitor.questions).to_have_text(["Second chat"])
    expect(visitor.status).to_contain_text("Thinker")
    visitor.press("Conversations")
    visitor.choose("First chat", "#saved")
    expect(visitor.questions).to_have_text(["First chat"])
    visitor.say("Still here")
    visitor.press("Clear")
    expect(visitor.answers).to_have_count(0)
    until(lambda: "First chat" not in visitor.page.evaluate("JSON.stringify(localStorage)"))
    assert "Second chat" in visitor.page.evaluate("JSON.stringify(localStorage)")


def test_two_tabs_on_one_conversation_lose_nothing(visitor, context, site):
    visitor.choose("Thinker")
    visitor.say("Shared")
    other = Visitor(context, site.url)
    other.settle(1)
    other.say("From the second tab")
    visitor.say("From the first tab")
    stored = visitor.page.evaluate("JSON.stringify(localStorage)")
    assert ("From the second tab" in stored, "From the first tab" in stored) == (True, True)


def test_a_phone_needs_no_sideways_scrolling(visitor):
    visitor.page.set_viewport_size({"width": 375, "height": 740})
    visitor.choose("Figures")
    visitor.say("x" * 200)
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(visitor.box).to_be_in_viewport()
