"""Every accepted upload gives a result that can be downloaded, and no upload can be."""

import json
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
from gradio_client import handle_file
from playwright.sync_api import expect

from finswap.tables import read_table
from tests.browser import Visitor
from tests.finswap.tables.files import NEWS, STORIES, saved, workbook

LINES = "\n".join(STORIES)
COMMAS, TABS = ("\n".join(map(separator.join, NEWS)) for separator in ",\t")
RECORDS = "\n".join(json.dumps({"text": story}) for story in STORIES)
UPLOADS = {
    **dict.fromkeys(["a.csv", "a.CSV", "Q3 (é).csv"], COMMAS),
    **dict.fromkeys(["a.tsv", "a.tab", "tabs.txt"], TABS),
    **dict.fromkeys(["a.jsonl", "a.ndjson", "a.json"], RECORDS),
    **dict.fromkeys(["a.txt", "a", "a.log", "news 1.2 final", "n" * 195 + ".txt"], LINES),
    **dict.fromkeys(["a.xlsx", "a.XLSX", "book"]),
}


def upload(folder, name):
    if UPLOADS[name] is None:
        return workbook(folder / name, {"News": NEWS})
    return saved(folder, name, UPLOADS[name])


def assert_labelled(path):
    table = read_table(path)
    assert list(table.inputs(None).values()) == STORIES, path.name
    assert all(
        status.startswith("done") for status in table.cells(table.added["finswap_status"]).values()
    )


def test_a_client_downloads_the_result_of_every_accepted_type(site, tmp_path):
    client = site.client()
    for name in UPLOADS:
        result = client.predict(
            handle_file(upload(tmp_path, name)), "one/mood", api_name="/batch_file"
        )
        assert_labelled(Path(result))
    assert_labelled(Path(client.predict(handle_file(result), "one/mood", api_name="/batch_file")))


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.xlsx", "a.txt", "a", "a.log"])
def test_a_browser_downloads_the_result(context, site, tmp_path, name):
    page = (visitor := Visitor(context, site.url)).page
    page.get_by_role("tab", name="Batch").click()
    visitor.choose("One · Mood", "#batch-model")
    page.locator("#table input[type=file]").set_input_files(upload(tmp_path, name))
    expect(page.locator("#column input")).to_be_visible()
    visitor.press("Run")
    expect(page.get_by_text("2 of 2 rows")).to_be_visible()
    with page.expect_download() as download:
        visitor.press("Download the results")
    assert download.value.suggested_filename.startswith("a-finswap")
    download.value.save_as(result := tmp_path / download.value.suggested_filename)
    assert_labelled(result)


@pytest.mark.parametrize("name", ["a.txt", "a", "a-finswap.csv", "a-finswap.txt"])
def test_an_upload_stays_private_whatever_its_name(site, name):
    api = f"{site.url}/gradio_api"
    (path,) = httpx.post(f"{api}/upload", files={"files": (name, b"A private line")}).json()
    for route in ("file=", "file/"):
        assert httpx.get(f"{api}/{route}{quote(path)}").status_code == 403
