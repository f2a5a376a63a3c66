"""A Space whose catalog names an entry that writes formulas, through the client and the page."""

import pytest
from gradio_client import handle_file
from playwright.sync_api import expect

from tests.apps import App, generate
from tests.browser import Reader
from tests.standin import Policy

pytestmark = pytest.mark.slow
QUESTION = "What is net income divided by cost of sales in 2025?"


@pytest.fixture(scope="module")
def writer_space(writer_catalog, cache, tmp_path_factory):
    settings = {"FINSWAP_CATALOG": writer_catalog, "FINSWAP_CACHE": cache}
    folder = tmp_path_factory.mktemp("app")
    with App(folder, Policy(grace=60), FINSWAP_PRECISION="fp32", **settings) as app:
        yield app


def test_the_entry_writes_a_formula_under_the_grammar_in_one_lease(writer_space, filings):
    unbound = generate(writer_space.client(), "Go", "scribe/formula", temperature=0)
    assert unbound["text"] == "net_income / cogs * 999"
    client, files = writer_space.client("wren"), [handle_file(filings[0])]
    reply = client.predict(QUESTION, files=files, api_name="/ask")
    result = reply["result"]
    assert (result["formula"], result["value"]) == ("net_income[2025] / cogs[2025]", 0.4)
    receipt = [reply[key] for key in ("model", "base", "adapter", "precision", "notices")]
    assert receipt == ["scribe/formula", "scribe", "scribe-formula", "fp32", []]
    reply = client.predict("And in 2024?", files=files, previous=QUESTION, api_name="/ask")
    assert (reply["result"]["value"], reply["model"]) == (pytest.approx(80 / 260), None)
    assert len(writer_space.leases("wren")) == 1


def test_the_pages_receipt_names_the_entry(context, writer_space, filings):
    reader = Reader(context, writer_space.url, filings[0])
    reader.ask(QUESTION)
    expect(reader.found(".figure")).to_have_text("0.40 ratio")
    expect(reader.found(".working")).to_have_text("= $120 million / $300 million")
    expect(reader.found(".receipt")).to_contain_text("Formula writer wrote the formula · fp32")
