import pytest

from finswap.documents.read.reading import read_document
from finswap.documents.search import Index, whole_question
from tests import papers


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What was capex?", "Purchases of property and equipment were $22 million."),
        ("How big was the buyback in FY23?", "We repurchased 4 million shares in 2023."),
        ("How much went on R&D?", "Research and development cost $9 million."),
    ],
)
def test_shorthand_finds_the_filings_own_words(question, wanted):
    pages = [*papers.report(3), ["We repurchased 2 million shares in 2022."], [wanted]]
    (best,) = Index([read_document("a.pdf", papers.pdf(pages))]).search(question, 1)
    assert (best.page, best.text) == (5, wanted)


def test_only_a_follow_up_leans_on_the_question_before():
    assert whole_question("And in 2024?", "What was debt?") == "What was debt? And in 2024?"
    assert whole_question("What was cash?", "What was debt?") == "What was cash?"


@pytest.mark.parametrize(
    ("question", "leans"), [("Same for Asia", True), ("Same-store sales?", False)]
)
def test_same_leans_only_as_a_word_of_its_own(question, leans):
    assert whole_question(question, "What was debt?").startswith("What was debt?") == leans
