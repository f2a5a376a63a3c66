"""The chat tab in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.apps import generate, until
from tests.browser import Chatter
from tests.zoo import FIGURES


@pytest.fixture
def visitor(context, site):
    return Chatter(context, site.url)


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
    visitor.start_endless()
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
    assert text in visitor.exported("Markdown")


def test_the_page_sends_the_same_prompt_as_a_script(visitor, site):
    visitor.unfold("Settings")
    visitor.page.get_by_label("Concise").check()
    expect(visitor.page.get_by_label("System prompt").first).to_have_value("Be brief.")
    visitor.page.get_by_label("Seed").first.fill("0")
    visitor.page.get_by_label("number input for Reply length").fill("20")
    visitor.say("  a < b\n\t$5 & *c*")
    visitor.say("And then?")
    *turns, last = json.loads(visitor.exported("JSON"))["turns"]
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
    visitor.reopen("First chat")
    expect(visitor.questions).to_have_text(["First chat"])
    visitor.say("Still here")
    visitor.press("Clear")
    expect(visitor.answers).to_have_count(0)
    until(lambda: "First chat" not in visitor.page.evaluate("JSON.stringify(localStorage)"))
    assert "Second chat" in visitor.page.evaluate("JSON.stringify(localStorage)")


def test_a_phone_needs_no_sideways_scrolling(visitor):
    visitor.page.set_viewport_size({"width": 375, "height": 740})
    visitor.choose("Figures")
    assert visitor.page.locator("#chat").bounding_box()["width"] > 340
    visitor.say("x" * 200)
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(visitor.box).to_be_in_viewport()


def test_a_phone_shows_all_of_an_edited_message_and_has_buttons_for_fingers(visitor):
    visitor.page.set_viewport_size({"width": 390, "height": 844})
    visitor.choose("Thinker")
    visitor.say("Buy")
    buttons = visitor.page.locator("#main button:visible")
    sizes = [button.bounding_box() for button in buttons.all()]
    assert min(min(size["width"], size["height"]) for size in sizes) >= 44
    visitor.press("Edit")
    visitor.editor.fill("Should a pensioner buy or sell this bond today? " * 5)
    assert visitor.editor.evaluate("box => box.scrollHeight <= box.clientHeight + 1")
    assert visitor.editor.bounding_box()["width"] > 260


def test_messages_and_buttons_have_names_that_can_be_read_out(visitor, release):
    page = visitor.page
    visitor.choose("Thinker")
    visitor.box.fill("a < b")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_test_id("bot")).to_have_attribute("aria-label", "Thinker: Hold.")
    expect(page.get_by_test_id("user")).to_have_attribute("aria-label", "You: a < b")
    visitor.start_endless()
    expect(visitor.stop).to_have_accessible_name("Stop")
    visitor.stop.click()
    page.get_by_role("tab", name="Documents").click()
    page.locator("#filings input[type=file]").set_input_files(release)
    expect(page.get_by_role("button", name="Add files").first).to_be_visible()


def test_the_numbers_bullets_and_signs_of_a_list_are_in_view(visitor, site):
    text = "100\n+ 5\n- 3\n\n1. Save\n2024. Invest\n\n* Cash\n* Bonds"
    turns = [{"role": "user", "text": "List"}, {"role": "assistant", "text": text}]
    visitor.page.evaluate(
        "turns => keptValues.set('open', savedChats.change(savedChats.blank(), turns).id)", turns
    )
    visitor.page.reload()
    expect(visitor.answers).to_contain_text("Bonds")
    lines = [line.strip() for line in visitor.answers.inner_text().splitlines() if line.strip()]
    assert lines == ["100", "+ 5", "- 3", "1. Save", "2024. Invest", "• Cash", "• Bonds"]
    edge = visitor.answers.bounding_box()["x"]
    markers = visitor.answers.locator(".marker").all()
    assert min(marker.bounding_box()["x"] for marker in markers) >= edge - 0.5


def test_markdown_says_how_likely_a_label_was_and_that_a_reply_was_stopped(visitor):
    visitor.choose("One · Mood")
    visitor.say("Acme soars")
    label, _, chance = visitor.page.locator("#chat .bars > span").all_inner_texts()[:3]
    visitor.start_endless()
    visitor.stop.click()
    visitor.settle(2)
    labelled, stopped = visitor.exported("Markdown").split("## Endless")
    assert f"> Probability: {label} {chance}, " in labelled
    assert ("was stopped" in labelled, "was stopped" in stopped) == (False, True)
