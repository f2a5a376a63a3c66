"""What the tabs share, and the models tab, in real Chromium under the ZeroGPU stand-in."""

import re

import pytest
from lxml.html import fromstring
from playwright.sync_api import expect

from engine.catalog import Score
from finswap.web.page.models import cards_html
from finswap.web.page.scores import headline_html, scores_html

LISTS = {"Chat": "#model", "Documents": "#reader", "Compare": "#rivals", "Batch": "#batch-model"}
CANNOT_RUN = re.compile(r"\((unavailable|adapter pending)\)$")


def card(page, title):
    return page.locator("#models").get_by_role("article", name=title, exact=True)


@pytest.mark.parametrize("name", LISTS)
def test_entries_that_cannot_run_are_marked_and_last(tab, name):
    page = tab(name).page
    page.locator(f"{LISTS[name]} input").click()
    options = page.get_by_role("option")
    expect(options.last).to_contain_text("gone (unavailable)")
    expect(options.filter(has_text="One · pending")).to_contain_text("(adapter pending)")
    marks = [bool(CANNOT_RUN.search(text.strip())) for text in options.all_inner_texts()]
    assert marks == sorted(marks)


def test_a_card_has_a_description_and_one_score_in_plain_words(tab):
    page = tab("Models").page
    mood = card(page, "One · Mood")
    expect(mood).to_contain_text("Labels a headline.")
    expect(mood.locator(".score")).to_contain_text("80.0% of answers right")
    expect(mood.locator(".score")).to_contain_text("Measured with FinSwap")
    hearsay = mood.locator(".tested", has_text="99.0%")
    expect(hearsay).to_be_hidden()
    mood.get_by_text("All scores").click()
    expect(hearsay).to_be_visible()
    expect(hearsay).to_contain_text("not checked")
    headings = ["Chat", "Sorting text into labels", "Cannot run here"]
    expect(page.locator("#models h2")).to_have_text(headings)
    expect(card(page, "gone").locator(".mark")).to_have_text("unavailable")
    expect(card(page, "gone").get_by_role("button")).to_have_count(0)
    expect(card(page, "One").locator(".mark")).to_have_text("default")
    assert not re.search("fp32|listed", page.locator("#models").text_content())


def test_a_card_opens_its_model_in_chat_each_time_and_for_good(tab):
    page = (visitor := tab("Models")).page
    for title in ("One · Mood", "Two"):
        page.get_by_role("tab", name="Models").click()
        card(page, title).get_by_role("button", name="Open in Chat").click()
        expect(visitor.box).to_be_visible()
        expect(page.locator("#model input")).to_have_value(re.compile(rf"^{title} \("))
    page.reload()
    expect(page.locator("#model input")).to_have_value(re.compile(r"^Two \("))


def test_every_tab_is_in_sight_on_a_phone(tab):
    page = tab("Chat").page
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.get_by_role("tab")).to_have_text([*LISTS, "Models"])
    page.get_by_role("tab", name="Models").click()
    expect(card(page, "One")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_bare_catalog_gets_whole_cards_and_its_words_stay_text(rig_for, zoo):
    adapters = {"a": {"repo": zoo.root / "one-a", "title": "<i>A</i>", "task": "<u>Odd</u>"}}
    rig = rig_for({"mine": {"repo": zoo.root / "one", "adapters": adapters}})
    page = fromstring(cards_html(rig.service))
    assert page.xpath("//h2/text()") == ["<u>Odd</u>", "Chat"]
    assert page.xpath("//h3/text()") == ["<i>A</i>", "mine"]
    assert page.xpath("//button/@data-model") == ["mine/a", "mine"]
    assert not page.xpath("//p[not(node())] | //*[contains(@class, 'score')]")


def test_scores_are_told_without_jargon_and_a_measured_one_leads():
    reported = Score(data="Hearsay", adapter=99, metric="BLEU")
    measured = Score(data="Reports", adapter=51, metric="token F1", precision="nf4", by="finswap")
    assert "51.0%</b> overlap with the words" in headline_html([reported, measured])
    assert "not checked" in headline_html([reported])
    assert "BLEU" in headline_html([reported])
    assert not re.search("F1|nf4", scores_html([measured]))
