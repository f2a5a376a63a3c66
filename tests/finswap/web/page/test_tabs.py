"""The compare, batch and models tabs, in real Chromium under the ZeroGPU stand-in."""

import pytest
from playwright.sync_api import expect

from tests.browser import Visitor


@pytest.fixture
def tab(context, space):
    def visit(name):
        visitor = Visitor(context, space.url)
        visitor.page.get_by_role("tab", name=name).click()
        return visitor

    return visit


def downloaded(visitor):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_text("Download the results").click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_the_default_pair_is_compared_in_one_lease_and_shaded(tab, space):
    page, before = tab("Compare").page, len(space.standin.rows)
    expect(page.locator("#rivals")).to_contain_text("One · a")
    page.locator("#compare-prompt textarea").fill("Hello")
    page.locator("#compare-prompt .submit-button").click()
    expect(page.locator("#columns .receipt")).to_have_count(2)
    expect(page.locator("#columns .author")).to_have_text(["One · a", "One"])
    expect(page.locator("#columns .shifts")).to_contain_text("Where the adapter mattered")
    assert len(space.standin.rows) == before + 1


def test_an_uploaded_table_is_labelled_charted_and_downloaded(tab, tmp_path):
    (tmp_path / "a.csv").write_text(
        "id;first;second\n007;<b>Acme</b> soars;Not this\n8;Acme falls;Nor this\n"
    )
    page = (visitor := tab("Batch")).page
    expect(page.locator("#batch-model input")).to_have_value("One · a")
    visitor.choose("One · Mood", "#batch-model")
    page.locator("#table input[type=file]").set_input_files(tmp_path / "a.csv")
    visitor.choose("first", "#column")
    visitor.press("Run")
    expect(page.locator("#batch-view .done")).to_have_text("2 of 2 rows")
    expect(page.locator("#batch-view")).to_contain_text("<b>Acme</b> soars")
    expect(page.locator("#batch-view .track").first).to_be_visible()
    assert downloaded(visitor).count(";one/mood;done") == 2


def test_after_stop_the_finished_rows_can_be_downloaded(tab):
    page = (visitor := tab("Batch")).page
    expect(page.locator("#batch-model input")).to_have_value("One · a")
    page.locator("#lines textarea").fill("\n".join(f"Line {n}" for n in range(1500)))
    visitor.press("Run")
    expect(page.locator("#batch-view td").first).to_be_visible()
    visitor.press("Stop")
    text = downloaded(visitor)
    assert ("\tdone" in text, "not run yet" in text) == (True, True)


def test_measured_scores_are_kept_apart_from_reported_ones(tab):
    page = tab("Models").page
    expect(page.locator("#models .by-finswap")).to_contain_text("80.0%")
    expect(page.locator("#models .by-finswap")).not_to_contain_text("99.0%")
    expect(page.locator("#models .by-author")).to_contain_text("99.0%")
    expect(page.locator("#models table")).to_contain_text("one/pending")
