from dataclasses import replace

import pytest
from lxml import html

from finswap.documents.answer import ask
from finswap.documents.document import Document, Passage, Piece
from finswap.documents.shelf import Shelf
from finswap.web.page.figures import figures_html, rows_html


@pytest.fixture
def answer(rig, filings):
    index, _ = Shelf().open(None, None, filings[:1])
    *_, last = ask(rig.service, index, "What was revenue in 2025?")
    return last


def test_no_part_of_a_result_is_markup(rig, answer):
    tag, (result,) = "<img src=leak>", answer.results
    (source,) = result.sources
    fact, document = replace(source.fact, label=tag), replace(source.document, name=tag)
    texts = dict.fromkeys(("text", "formula", "subject", "when", "company", "aside"), tag)
    sources = (replace(source, fact=fact, document=document),)
    marked = replace(result, sources=sources, working=f"{tag} + 1", **texts)
    reply = replace(answer.reply, notices=(tag,))
    shown = figures_html(rig.service.catalog, replace(answer, reply=reply, results=[marked]))
    assert tag not in shown
    assert html.fromstring(shown).text_content().count(tag) == len(texts) + 4


def test_only_a_line_with_every_cell_is_set_in_columns(answer):
    text = "Income\n| Quarter | Half year\n| 2025 | 2024 | 2025\n<b> | 5 | 4 | 9\n<i> | 7"
    passage = Passage(Document("a.pdf", 1, [Piece(text, 1, "")]), 1, range(1))
    table = html.fromstring(rows_html(replace(answer, passages=[passage])))
    assert table.find_class("plain")[0].text == "Income"
    assert [[cell.text_content() for cell in row] for row in table.iter("tr")] == [
        ["", "Quarter | Half year"],
        ["", "2025", "2024", "2025"],
        ["<b>", "5", "4", "9"],
        ["<i> | 7"],
    ]
