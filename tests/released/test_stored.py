"""Catalogs, conversations and result files, as the release stored them."""

import base64
import json

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from engine import read_catalog
from finswap import cli
from finswap.tables import read_table
from tests.browser import Visitor
from tests.released import STORED

COLUMNS = ["finswap_reply", "finswap_probability", "finswap_model", "finswap_status"]


def test_the_bundled_catalog_opens_whole():
    catalog = read_catalog(STORED / "bundled_catalog.yaml")
    sentiment = catalog.find("smol-360m/sentiment")
    assert catalog.defaults == ("qwen2.5-1.5b", "smol-360m/analyst")
    assert (len(catalog.entries), len(catalog.presets)) == (15, 3)
    assert sentiment.prompt.labels == ("positive", "negative", "neutral")
    assert [score.adapter for score in sentiment.scores] == [87.5, 85.8]


def test_every_key_of_catalog_version_1_keeps_its_meaning():
    catalog = read_catalog(STORED / "every_key.yaml")
    base, mood, far = map(catalog.find, ("local", "local/mood", "far"))
    assert (catalog.defaults, catalog.presets) == (("local/mood", "far"), {"Short": "Be brief."})
    assert (base.base.repo, base.base.revision) == ("owner/base", "v1.10")
    assert (base.base.subfolder, base.nf4_base.repo) == ("final", "owner/base-nf4")
    assert (base.title, base.description, base.license) == ("Base", "A base.", "MIT")
    assert (base.examples, base.prompt.system) == (("Hello",), "Soyez précis.")
    assert (mood.adapter.folder, mood.task, mood.max_total_tokens) == (
        STORED / "mood",
        "Moods",
        512,
    )
    assert (mood.prompt.format, mood.prompt.template) == ("raw", "Mood of {input}:")
    assert (mood.prompt.system, mood.prompt.history) == ("", False)
    assert (mood.prompt.labels, mood.prompt.stop) == (("Yes", "No"), ("END", "###"))
    assert mood.prompt.template_options == {"enable_thinking": False}
    (score,) = mood.scores
    assert (score.data, score.metric, score.adapter, score.base) == ("Made up", "F1", 80, 30)
    assert (score.rows, score.precision, score.by) == (10, "nf4", "finswap")
    assert (far.server.url, far.server.key_variable) == ("http://gpu-host:8000/v1", "FAR_KEY")
    assert far.served_as[0] == ("big",)


@pytest.mark.parametrize("kind", ["csv", "txt", "jsonl", "xlsx.base64"])
def test_a_result_file_keeps_its_finished_rows_and_gets_the_rest(zoo, cache, tmp_path, kind):
    data = (STORED / f"news-finswap.{kind}").read_bytes()
    file = tmp_path / f"news-finswap.{kind.removesuffix('.base64')}"
    file.write_bytes(base64.b64decode(data) if kind.endswith("base64") else data)
    before = read_table(file, "input" if kind == "txt" else None)
    # Run again, a finished row would get one of these labels in place of its own.
    keys = {"repo": str(zoo.root / "one-a"), "labels": ["new", "newer"]}
    bases = {"one": {"repo": str(zoo.root / "one"), "adapters": {"mood": keys}}}
    (catalog := tmp_path / "catalog.yaml").write_text(json.dumps({"bases": bases}))
    command = ["batch", "one/mood", str(file), "--catalog", str(catalog)]
    settings = {"FINSWAP_CACHE": str(cache), "FINSWAP_PRECISION": "fp32"}
    assert CliRunner().invoke(cli.app, command, env=settings).exit_code == 0
    after = read_table(file)
    *finished, last = after.rows.values()
    assert (after.header, after.header[-4:]) == (before.header, COLUMNS)
    assert finished == list(before.rows.values())[:2]
    assert [row[-5] for row in finished] == ["Café soars, again", "=Acme falls"]
    assert (last[-4].startswith("new"), last[-2:]) == (True, ["one/mood", "done"])


def test_conversations_in_a_browsers_storage_open_and_export_as_they_were(context, site):
    stored = json.loads((STORED / "local_storage.json").read_text())
    page = context.new_page()
    page.goto(f"{site.url}/health")
    page.evaluate("(stored) => Object.assign(localStorage, stored)", stored)
    visitor = Visitor(context, site.url)
    expect(visitor.status).to_contain_text("Thinker")
    expect(visitor.questions).to_have_text(["Buy or sell €5 < $6?"])
    expect(visitor.answers).to_have_text(["Hold."])
    visitor.press("Conversations")
    with visitor.page.expect_download() as download:
        visitor.press("Export JSON")
    exported = json.loads(download.value.path().read_text())
    assert exported == json.loads((STORED / "conversation.json").read_text())
    visitor.choose("Acme soars", "#saved")
    expect(visitor.questions).to_have_text(["Acme soars", "Keep me"])
    expect(visitor.page.locator("#chat .author")).to_have_text(["One · Mood", "One · wrong"])
    expect(visitor.page.locator("#chat .bars .track")).to_have_count(3)
    expect(visitor.page.locator("#chat .failure")).to_contain_text("cannot be used")
