"""Nothing that a visitor typed, set or was told in the chat is lost."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser import Chatter
from tests.released import STORED


@pytest.fixture
def visitor(context, site):
    visitor = Chatter(context, site.url)
    visitor.choose("Thinker")
    return visitor


@pytest.mark.parametrize("leave", ["another", "New chat", "Clear", "Undo"])
def test_an_edit_box_closes_when_its_message_leaves_the_page(visitor, leave):
    visitor.say("First chat")
    visitor.press("New chat")
    visitor.settle(0)
    visitor.say("Second chat")
    visitor.press("Edit")
    visitor.editor.fill("Overwritten")
    if leave != "another":
        visitor.press(leave)
        visitor.settle(0)
    visitor.reopen("First chat")
    expect(visitor.questions).to_have_text(["First chat"])
    expect(visitor.editor).to_have_count(0)
    assert ["First chat", "Hold."] in visitor.stored()


def test_enter_in_the_empty_box_does_nothing(visitor):
    visitor.say("First")
    visitor.box.press("Enter")
    expect(visitor.note).to_have_text("", use_inner_text=True)
    visitor.say("Second")
    expect(visitor.page.locator(".toast-body, #main .error")).to_have_count(0)
    assert len([url for url in visitor.requested if "queue/join" in url]) == 2


@pytest.mark.parametrize(
    ("label", "value", "words"),
    [
        ("Seed", "abc", "Seed must be"),
        ("number input for Reply length", "1.5", "Reply length must"),
    ],
)
def test_a_wrong_setting_is_refused_in_its_own_words_and_costs_nothing(
    visitor, label, value, words
):
    visitor.say("First")
    visitor.setting(label).fill(value)
    visitor.press("Retry")
    expect(visitor.note).to_contain_text(words)
    visitor.send("Second")
    visitor.settle(1)
    expect(visitor.box).to_have_value("Second")
    visitor.press("Edit")
    visitor.editor.fill("Edited")
    visitor.press("Submit")
    visitor.settle(1)
    expect(visitor.editor).to_have_value("Edited")
    assert visitor.stored() == [["First", "Hold."]]
    visitor.setting(label).fill("1")
    visitor.press("Submit")
    expect(visitor.questions).to_have_text(["Edited"])
    expect(visitor.note).not_to_contain_text(words)


def test_a_retry_that_fails_leaves_the_reply(visitor):
    visitor.say("First")
    visitor.choose("One · wrong")
    visitor.press("Retry")
    expect(visitor.note).to_contain_text("cannot be used")
    expect(visitor.answers).to_have_text(["Hold."])
    assert visitor.stored() == [["First", "Hold."]]


def test_an_edited_message_is_never_read_as_html(visitor):
    visitor.say("First")
    visitor.press("Edit")
    visitor.editor.fill("<img src='/leak.png'>")
    visitor.press("Submit")
    expect(visitor.questions).to_have_text(["<img src='/leak.png'>"])
    assert not [url for url in visitor.requested if "leak" in url]


@pytest.mark.parametrize("offline", [False, True])
def test_the_draft_and_the_settings_outlive_a_reload(visitor, context, offline):
    values = {"System prompt": "Mine", "number input for Temperature": "0", "Seed": "7"}
    visitor.unfold("Settings")
    if offline:
        context.set_offline(True)
        expect(visitor.page.get_by_text("Connection to the server was lost")).to_be_visible()
    for label, value in values.items():
        visitor.setting(label).fill(value)
    visitor.box.fill("Half a thought")
    with visitor.page.expect_event("load"):
        context.set_offline(False) if offline else visitor.page.reload()
    expect(visitor.box).to_have_value("Half a thought")
    visitor.choose("One · Mood")
    visitor.box.press("Enter")  # with Settings still folded
    visitor.settle(1)
    assert '"seed": 7' in visitor.exported("JSON")
    for label, value in values.items():
        expect(visitor.setting(label)).to_have_value(value)
    visitor.page.reload()
    visitor.settle(1)
    expect(visitor.box).to_have_value("")


def test_undo_puts_the_message_before_the_draft(visitor):
    visitor.say("First")
    visitor.box.fill("My draft")
    visitor.press("Undo")
    expect(visitor.box).to_have_value("First\n\nMy draft")


def test_a_style_is_added_to_your_own_prompt_and_taken_off_again(visitor):
    prompt = visitor.setting("System prompt")
    prompt.fill("Answer in euros.")
    visitor.setting("Concise").check()
    expect(prompt).to_have_value("Answer in euros.\n\nBe brief.")
    visitor.page.reload()
    expect(visitor.setting("Concise")).to_be_checked()
    visitor.page.get_by_role("radio", name="Model's own").check()
    expect(prompt).to_have_value("Answer in euros.")


def test_saved_conversations_are_listed_with_the_time_of_their_last_change(visitor):
    visitor.page.clock.set_fixed_time("2031-03-04T12:00:00")
    for _ in range(2):
        visitor.say("Same words")
        visitor.press("New chat")
        visitor.settle(0)
    visitor.page.clock.set_fixed_time("2032-05-06T12:00:00")
    visitor.reopen("(2)")
    visitor.settle(1)
    visitor.page.locator("#saved input").click()
    listed = ["Same words · Mar 4, 2031"] * 2
    expect(visitor.page.get_by_role("option")).to_contain_text(listed)


def test_two_tabs_on_one_conversation_each_keep_their_own(visitor, context, site):
    visitor.say("Shared")
    other = Chatter(context, site.url)
    other.settle(1)
    other.say("From the second tab")
    visitor.say("From the first tab")
    other.say("And more")
    asked = [turns[::2] for turns in visitor.stored()]
    assert asked == [
        ["Shared", "From the first tab"],
        ["Shared", "From the second tab", "And more"],
    ]
    visitor.box.fill("First draft")
    other.box.fill("Second draft")
    visitor.page.reload()
    expect(visitor.questions).to_have_text(["Shared", "From the first tab"])
    expect(visitor.box).to_have_value("First draft")


def test_a_damaged_conversation_does_not_hide_the_others(visitor):
    visitor.say("Sound")
    visitor.page.evaluate("localStorage.setItem('finswap.chat.damaged', '{')")
    visitor.press("New chat")
    visitor.reopen("Sound")
    expect(visitor.answers).to_have_text(["Hold."])


def test_a_conversation_that_an_earlier_release_held_only_as_the_open_one_is_saved(context, site):
    left_open = json.loads((STORED / "local_storage.json").read_text())["finswap.open"]
    page = context.new_page()
    page.goto(f"{site.url}/health")
    page.evaluate("(chat) => localStorage.setItem('finswap.open', chat)", left_open)
    visitor = Chatter(context, site.url)
    expect(visitor.answers).to_have_text(["Hold."])
    assert visitor.stored() == [["Buy or sell €5 < $6?", "Hold."]]
