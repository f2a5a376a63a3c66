"""Headless Chromium, and the chat and documents tabs as a visitor works them."""

import json
import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.apps import until

expect.set_options(timeout=30_000)
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


def until_heard(page, condition):
    """Wait for what a listener or a route records. Playwright runs those only during a call."""
    until(lambda: page.evaluate("true") and condition())


@contextmanager
def to_the_streams_end(page):
    """Wait until the stream of events that the block opens is over.

    Gradio's client may abort it at its last message, and then `Response.finished` never returns.
    """
    ended = []
    for event in ("requestfinished", "requestfailed"):
        page.on(event, lambda request: ended.append(request))
    with page.expect_request("**/queue/data*") as stream:
        yield
    until_heard(page, lambda: stream.value in ended)


class Visitor:
    def __init__(self, context, url):
        self.page = page = context.new_page()
        self.requested = []
        page.on("request", lambda request: self.requested.append(request.url))
        page.goto(url)
        self.box = page.locator("#composer textarea")
        self.answers = page.locator("#chat .answer")
        self.questions = page.locator("#chat .user .plain")
        self.status = page.locator("#card .status")
        expect(self.status).to_contain_text("·")

    def choose(self, title, dropdown="#model"):
        self.page.locator(f"{dropdown} input").click()
        self.page.get_by_role("option", name=title).first.click()

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def say(self, text):
        count = self.answers.count()
        self.send(text)
        self.settle(count + 1)

    def settle(self, replies):
        expect(self.page.locator("#chat :is(.receipt, .failure)")).to_have_count(replies)
        expect(self.page.locator("#composer .submit-button")).to_be_visible()

    def press(self, name):
        self.page.get_by_role("button", name=name).last.click()


class Chatter(Visitor):
    """A visitor who uses all of the chat tab."""

    def __init__(self, context, url):
        super().__init__(context, url)
        self.note = self.page.locator("#chat-note")
        self.editor = self.page.locator("#chat textarea")
        self.stop = self.page.locator("#composer .stop-button")

    def unfold(self, panel):
        button = self.page.locator("#tools .label-wrap", has_text=panel)
        if "open" not in button.get_attribute("class").split():
            button.click()
            # A frame after it has drawn the fields, Gradio sets their values once more.
            expect(button.locator("..").locator("input").last).to_be_visible()
            self.page.evaluate(TWO_FRAMES)

    def setting(self, label):
        self.unfold("Settings")
        return self.page.locator("#tools").get_by_label(label).last

    def start_endless(self):
        """A reply that would go on for minutes. A field that had the focus would cap its length."""
        self.choose("Endless")
        lengthen = "field => { field.value = 30000; field.dispatchEvent(new Event('input')); }"
        self.setting("number input for Reply length").evaluate(lengthen)
        self.send("Go")
        expect(self.answers.last).to_contain_text("tick tock tick")

    def reopen(self, title):
        self.unfold("Conversations")
        self.choose(title, "#saved")

    def exported(self, kind):
        self.unfold("Conversations")
        with self.page.expect_download() as download:
            self.press(f"Export {kind}")
        return download.value.path().read_text()

    def stored(self):
        """The texts of the turns of each saved conversation."""
        items = self.page.evaluate("({ ...localStorage })").items()
        chats = [json.loads(chat) for key, chat in items if key.startswith("finswap.chat.")]
        return sorted([turn["text"] for turn in chat["turns"]] for chat in chats)

    def hold_requests(self):
        """A function that waits for the next request for a reply, and returns it held back."""
        held = []
        self.page.route("**/queue/join*", lambda route: held.append(route))

        def next_request():
            until_heard(self.page, lambda: held)
            return held.pop(0)

        return next_request


class Reader(Visitor):
    """A visitor on the documents tab."""

    def __init__(self, context, url, *files):
        super().__init__(context, url)
        self.question = self.page.locator("#question textarea")
        self.pasted = self.page.locator("#pasted textarea")
        self.files = self.page.locator("#shelf .files li")
        self.note = self.page.locator("#asking .note span")
        self.earlier = self.page.locator("#earlier > details > summary")
        self.evidence = self.page.locator("#evidence")
        self._open_tab()
        if files:
            self.upload(*files)

    def _open_tab(self):
        self.page.get_by_role("tab", name="Documents").click()
        expect(self.page.locator("#workbench[data-phase]")).to_be_visible()

    def reload(self):
        self.page.reload()
        expect(self.status).to_contain_text("·")
        self._open_tab()

    def upload(self, *files):
        self.page.locator("#filings input[type=file]").set_input_files(files)
        for file in files:
            expect(self.files.filter(has_text=file.name).first).to_be_visible()
        self.have_read()

    def have_read(self):
        expect(self.page.locator("#workbench.reading")).to_have_count(0)

    def try_example(self):
        self.press("Try a fictional report")
        expect(self.files).to_contain_text(["Brindlemoor"])

    def look(self, opener):
        """Open some evidence, and wait for it."""
        opener.click()
        expect(self.evidence).to_be_visible()
        expect(self.evidence.locator(".note")).not_to_have_text("Opening…")

    def downloaded(self, button, folder):
        with self.page.expect_download() as download:
            self.press(button)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def stored(self):
        """The thread's entries, the earliest first."""
        items = self.page.evaluate("({ ...localStorage })").items()
        entries = [json.loads(entry) for key, entry in items if key.startswith("finswap.answer.")]
        return sorted(entries, key=lambda entry: entry["asked_at"])

    def found(self, selector):
        return self.page.locator(f"#findings {selector}")

    def ask(self, text, replies=1):
        self.question.fill(text)
        self.page.locator("#question .submit-button").click()
        expect(self.question).to_be_empty()
        expect(self.found("h3").first).to_contain_text(text)
        expect(self.found(".receipt")).to_have_count(replies)
        expect(self.page.locator("#workbench")).not_to_have_attribute("data-phase", "running")
        expect(self.page.locator("#question .submit-button")).to_be_visible()
