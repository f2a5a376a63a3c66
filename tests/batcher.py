"""The batch tab as a visitor works it."""

import re

from playwright.sync_api import expect

from tests.browser import Visitor

LONG = 180_000  # milliseconds, for thousands of rows on a busy machine


class Batcher(Visitor):
    def __init__(self, context, url, model="One · Mood"):
        super().__init__(context, url)
        self.view = self.page.locator("#batch-view")
        self.progress = self.view.locator(".done")
        self.page.get_by_role("tab", name="Batch").click()
        expect(self.page.locator("#batch-model input")).not_to_be_empty()
        self.choose(model, "#batch-model")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def paste(self, text):
        """`fill` types line by line, which takes Chromium a minute for some thousands."""
        enter = "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')); }"
        expect(box := self.page.locator("#lines textarea")).to_be_editable()
        box.evaluate(enter, text)

    def choose_file(self, name, content):
        buffer = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": buffer}
        self.page.locator("#table input[type=file]").set_input_files(file)

    def upload(self, name, content):
        self.choose_file(name, content)
        expect(self.page.locator("#column input")).to_be_visible()

    def run(self):
        self.button("Run").click()

    def reload(self):
        self.page.reload()
        self.page.get_by_role("tab", name="Batch").click()

    def finished(self):
        return int(self.progress.inner_text().split()[0].replace(",", ""))

    def await_second_lease(self):
        """Returns how many rows the first one finished."""
        waiting = re.compile(r"^[1-9].* rows Waiting for a GPU")
        expect(self.view.locator(".status")).to_have_text(waiting, timeout=LONG)
        return self.finished()

    def await_end(self, rows):
        expect(self.progress).to_have_text(f"{rows:,} of {rows:,} rows", timeout=LONG)
        expect(self.button("Run")).to_be_enabled()

    def download(self, button="Download the results"):
        """The file's name and text."""
        with self.page.expect_download() as download:
            self.button(button).click()
        file = download.value
        return file.suggested_filename, file.path().read_text(encoding="utf-8-sig")
