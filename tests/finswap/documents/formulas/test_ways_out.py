"""What becomes of a question when the writer's formula is no answer to it."""

import pytest

from engine.core.request import Reply
from finswap.documents.formulas.desk import Desk
from tests.reports import ANNUAL, report

STORES = """
    ---
    Same-store sales for the year were as follows:
    | {0} | {0} Adjusted
    Canada | (1.0)% | 7.4%
    Online | 12.5% | 13.0%
    Total Company | 0.3% | 3.5%
    ---
    Reconciliation of measures
    (in millions of dollars)
    | Year ended December 31, | <
    | {0} | {1}
    Operating income | $ 250 | $ 200
    Special items | 85 | 60
    Adjusted EBITDA | $ 335 | $ 260
"""


def answer(question, written, confidence=0.9):
    """The writer's slip is injected. None if the question is for the passages."""

    def write(_):
        yield Reply(text=written, finish_reason="stop", confidence=confidence)

    *_, outcome = Desk([report(sketch=ANNUAL + STORES)]).solve(question, None, write)
    if outcome.declined:
        return outcome.declined.reason
    return "; ".join(result.text for result in outcome.results) or None


@pytest.mark.parametrize(
    ("question", "written", "confidence"),
    [
        ("How large was the one-off charge before tax?", "income_tax", 0.9),
        ("How large was the one-off charge in 2024?", "research", 0.4),
        ("What are the major capital expenditures?", "capex", 0.9),
        ("Of all its loans, which one had the highest interest?", "interest_expense", 0.9),
        ("How did sales change, excluding the impact of currency?", "change(net_sales)", 0.9),
        ("What did Tern acquire in 2024?", "acquisitions", 0.9),
        ("Which brands drive revenue?", "revenue", 0.9),
        ("Is any customer over 10% of revenue?", "none", 0.9),
    ],
)
def test_a_formula_that_is_beside_the_point_gives_way_to_the_passages(
    question, written, confidence
):
    assert answer(question, written, confidence) is None


def test_a_figure_that_the_asker_is_after_is_given():
    assert answer("I'm after revenue, for a class.", "revenue") == "$1,000 million"


def test_a_figure_that_has_no_name_is_still_declined():
    assert answer("What was the renewal rate?", "none") == "item"


def test_an_unsure_writer_is_believed_only_where_the_question_plainly_asks_for_that_move():
    assert (
        answer("By how much did revenue grow, in dollars?", "growth(revenue)", 0.4)
        == "$200 million"
    )
    assert answer("By how much did revenue grow per share?", "change(revenue)", 0.4) == "unclear"
    assert answer("By how much did revenue grow?", "change(cogs)", 0.4) == "unclear"


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("How did online same-store sales change in 2025, before adjustment?", "12.5%"),
        ("What were adjusted same-store sales in Canada?", "7.4%"),
        ("What were same-store sales?", "0.3%"),
        ("What was adjusted non-GAAP EBITDA in 2024?", "$260 million"),
        ("How did adjusted non-GAAP EBITDA change?", "item"),
        ("What were same-store sales in Mexico?", "narrowed"),
        ("What were sales in Canada?", "narrowed"),
    ],
)
def test_a_row_is_found_by_its_tables_title(question, text):
    found = answer(question, "none")
    assert found == text or {found, text} == {"item", "narrowed"}
