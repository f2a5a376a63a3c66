import pytest

from engine.core.errors import RequestError
from finswap.documents.answer import inquire
from finswap.documents.read.reading import read_document
from finswap.documents.search import Index
from finswap.documents.sections import sections_of
from tests.reports import report
from tests.rig import sent

RISKS = "“Item 1A. Risk Factors” (pages 3-4)"


def outline(document):
    return [(s.title, s.pages[0], s.pages[-1]) for s in sections_of(document)]


def test_sections_nest_and_neither_the_contents_nor_a_reference_is_one(annual):
    assert outline(annual) == [
        ("Item 1. Business", 2, 2),
        ("Executive Officers", 2, 2),
        ("Item 1A. Risk Factors", 3, 4),
        ("Weather", 4, 4),
        ("Item 7. Management's Discussion and Analysis", 5, 6),
        ("Note 1. Debt", 6, 6),
        ("Note 2. Leases", 6, 6),
    ]


def test_markdown_has_its_own_levels():
    text = "# Report\nHello.\f## Sales\nUp.\f### Asia\nFlat.\f## Costs\nDown."
    wanted = [("Report", 1, 4), ("Sales", 2, 3), ("Asia", 3, 3), ("Costs", 4, 4)]
    assert outline(read_document("a.md", text.encode())) == wanted


def test_an_item_does_not_run_on_from_an_unfinished_line():
    text = (
        "Jane Doe, who is also President and Chief Executive of Auk Foods\nItem 2. Properties\nNo."
    )
    assert outline(read_document("a.txt", text.encode()))[-1] == ("Item 2. Properties", 1, 1)


def test_a_title_counts_for_every_passage_under_it(index):
    best = index.search("Which supplier is a risk factor?", 30)
    under = [passage for passage, score in index.scored("risk factors") if score]
    assert (best[0].page, {3, 4} <= {passage.page for passage in under}) == (3, True)


@pytest.mark.parametrize(
    ("question", "text", "name"),
    [
        ("On pages 3-4, who is the supplier?", "who is the supplier?", "pages 3-4"),
        ("Who is the supplier (p. 2 and 5 to 9)?", "Who is the supplier?", "pages 2, 5-6"),
        ("Who is the supplier between pages 2 and 3?", "Who is the supplier?", "pages 2-3"),
        ("What do the risk factors say of paper?", "What does it say of paper?", RISKS),
        ("Who is the supplier in Item 1A?", "Who is the supplier?", RISKS),
        ("Who is owed, per the debt note?", "Who is owed?", "“Note 1. Debt” (page 6)"),
        ("In the weather section, what closes?", "what closes?", "“Weather” (page 4)"),
        ("What was the change in debt?", None, ""),
        ("What is in the weather section of the paper?", None, ""),
        ("Is Item 9 on the menu?", None, ""),
    ],
)
def test_a_questions_own_words_limit_it(index, question, text, name):
    asked = inquire(index, question)
    assert (asked.text, asked.scope.name, asked.is_summary) == (text or question, name, False)


@pytest.mark.parametrize(
    ("limits", "pages"),
    [
        ({"section": "risk factors"}, {3, 4}),
        ({"section": "MD&A"}, {5, 6}),
        ({"pages": "2, 6"}, {2, 6}),
        ({"pages": 3}, {3}),
        ({"section": "Item 7", "pages": "1-5"}, {5}),
    ],
)
def test_only_what_lies_within_is_sent(answer_to, index, rig, limits, pages):
    answer = answer_to(index, "Who is the supplier?", **limits)
    assert {passage.page for passage in answer.passages} == pages
    assert ("supplier of ink" in sent(rig)) == (2 in pages)
    assert answer.reply.notices[0].startswith("Limited to")


@pytest.mark.parametrize(
    ("question", "limits", "said"),
    [
        ("Who?", {"pages": "7"}, "no page 7. Pages count from 1, up to 6"),
        ("Who is on page 0?", {}, "no page 0"),
        ("Who?", {"pages": "4-2"}, "backwards"),
        ("Who?", {"pages": "ten"}, "such as 3, 10-14"),
        ("Who?", {"pages": [1]}, "The pages"),
        ("Who?", {"section": "x" * 999}, "200 characters"),
        ("Who?", {"section": "zeppelins"}, "There are: Item 1. Business; Item 1A"),
        ("Summarise Item 9", {}, "No section is called 'Item 9'"),
        ("Who?", {"section": "Item 1A", "pages": "6"}, "no text on page 6 of"),
    ],
)
def test_a_bad_limit_is_refused_before_any_model(answer_to, index, rig, question, limits, said):
    with pytest.raises(RequestError, match=said):
        answer_to(index, question, **limits)
    assert not rig.requests


def test_a_follow_up_keeps_the_limit(answer_to, index):
    first = answer_to(index, "Who is the supplier on page 3?")
    second = answer_to(index, "Why is that?", previous=first.turn)
    assert {passage.page for passage in second.passages} == {3}


def test_a_figure_comes_from_the_tables_only_if_it_lies_within(answer_to):
    index = Index([report()])
    assert answer_to(index, "What was revenue on page 2?").results[0].value == 1_000_000_000
    outside = answer_to(index, "What was revenue?", pages="1")
    assert (outside.results, {passage.page for passage in outside.passages}) == ((), {1})
    absent = answer_to(index, "What was revenue in 2019?", pages="1")
    assert (absent.declined, absent.passages) == ("period", [])


@pytest.mark.parametrize("name", ["Note 2. Debt", "1. Debt"])
def test_a_notes_words_find_it_in_a_file_that_numbers_it_otherwise(index_of, name):
    index = index_of(
        a="Note 1. Leases\nWe rent.\nNote 2. Debt\nWe owe.",
        b="Note 1. Debt\nWe owe too.\nNote 2. Equity\nWe own.",
    )
    found = inquire(index, "Who is owed?", name).scope.sections.values()
    assert [section.title for (section,) in found] == ["Note 2. Debt", "Note 1. Debt"]
