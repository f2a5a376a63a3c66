import json

import pytest
from gradio_client import handle_file
from typer.testing import CliRunner

from finswap import cli

MARGIN = "What was the gross margin in 2025?"
YEAR = "fiscal 2025 (ended December 31, 2025)"


@pytest.fixture
def ask(zoo, cache, monkeypatch):
    monkeypatch.setenv("FINSWAP_CACHE", str(cache))
    monkeypatch.setenv("FINSWAP_CATALOG", str(zoo.catalog))
    monkeypatch.setenv("FINSWAP_PRECISION", "fp32")

    def run(*arguments):
        ran = CliRunner().invoke(cli.app, ["ask", *map(str, arguments)], catch_exceptions=False)
        assert ran.exit_code == 0, ran.output
        return ran.stdout

    return run


def test_passages_are_read_by_the_named_model_or_the_first_default_that_works(ask, release):
    said = ask("Revenue?", release, "--model", "citer")
    assert 'in 2025" (release.pdf, page 2)\nNOT FOUND    "Revenue fell by half"\n' in said
    assert "* 100 = 11.2129" in said
    assert json.loads(ask("Revenue?", release, "--json"))["model"] == "one"


def test_a_figure_is_printed_with_its_working_and_needs_no_weights(
    ask, filings, tmp_path, monkeypatch
):
    monkeypatch.setenv("FINSWAP_CACHE", str(tmp_path / "cache"))
    assert ask(MARGIN, filings[0]).splitlines() == [
        f"40.0%: gross margin, {YEAR}, Tern Media Inc.",
        "",
        "formula      gross_profit[2025] / revenue[2025]",
        "           = $200 million / $500 million",
        f"fact         Gross profit, {YEAR}: $200 million (tern.html, page 2)",
        f"fact         Net sales, {YEAR}: $500 million (tern.html, page 2)",
        "",
        "No model ran.",
    ]
    assert not [*(tmp_path / "cache").rglob("*.*")]


def test_previous_makes_the_question_a_follow_up(ask, filings):
    said = ask("And a year earlier?", filings[0], "--previous", MARGIN)
    assert said.startswith("35.0%: gross margin, fiscal 2024")


def test_a_refusal_says_why_and_shows_the_nearest_rows(ask, filings):
    said = ask("What was revenue in 2019?", filings[0])
    assert said.startswith("No figure given. There is no revenue for fiscal 2019")
    assert "Net sales" in said.partition("Nearest rows (tern.html, page 2):")[2]
    assert "Tern Media Inc. or Auk Foods Inc.?" in ask(MARGIN, *filings)


def test_the_receipt_names_the_weights_that_wrote_the_formula(ask, filings, writer_catalog):
    question = "What is net income divided by cost of sales in 2025?"
    said = ask(question, filings[0], "--catalog", writer_catalog).splitlines()
    assert "formula      net_income[2025] / cogs[2025]" in said
    assert said[-1] == "scribe/formula wrote the formula: scribe + scribe-formula, fp32"
    assert "No model ran." not in said


def test_json_is_what_the_endpoint_returns(ask, filings, space):
    reply = space.client().predict(MARGIN, files=[handle_file(filings[0])], api_name="/ask")
    assert (json.loads(ask(MARGIN, filings[0], "--json")), reply["result"]["value"]) == (reply, 40)


def test_a_section_or_pages_limit_what_is_read(ask, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("# Ships\nThe fleet grew.\f# Trams\nThe fleet is old.\fIt is red.")
    said = ask("Is the fleet old?", notes, "--model", "figures", "--section", "trams")
    assert "source       Its closest sentence (notes.md, page 2): The fleet is old.\n" in said
    assert said.endswith("figures read: notes.md, page 2; notes.md, page 3\n")
    assert "Read all of page 1.\n" in ask("Summarise", notes, "--model", "citer", "--pages", "1")
    assert "do not mention “salary”" in ask("What is the fleet's salary?", notes)
