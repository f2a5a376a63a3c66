import pytest

from tests.reports import ANNUAL, QUARTERLY, example, outcomes, report, texts

NOTE = """
    ---
    Note 10. {title}
    (in millions of dollars)
"""
NESTED = """
    | Year ended December 31, | <
    | {0} | {1}
    Comics | $ 300 | $ 310
    Novels | 280 | 190
    Total Books | 580 | 500
    Films | 450 | 320
    Corporate and other | 470 | 10
    Eliminations | (500) | (30)
    Total revenue | $ 1,000 | $ 800
"""
ACROSS = """
    | Books | Films | Eliminations | Total
    Year ended December 31, {0} | | | |
    Revenue | $ 620 | $ 400 | $ (20) | $ 1,000
    Operating income | 100 | 150 | 0 | 250
    Year ended December 31, {1} | | | |
    Revenue | $ 600 | $ 210 | $ (10) | $ 800
    Operating income | 120 | 80 | 0 | 200
"""


def with_note(title, table):
    return [report(sketch=ANNUAL + NOTE.format(title=title).rstrip() + table)]


def order(*questions, of=None):
    *_, outcome = outcomes(*questions, of=of or [example()])
    assert outcome.finding, outcome.declined
    assert outcome.finding.kind == "ranking"
    return [*outcome.finding.labels]


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("Which segment was largest?", "Garden Tools"),
        (
            "Hi! For my homework, name Brindlemoor's smallest division by sales.",
            "Parts and Repairs",
        ),
        ("Which segment was least profitable in 2025?", "Parts and Repairs"),  # not Corporate
        ("Which segment has the best operating margin?", "Parts and Repairs"),
        ("Which segment grew fastest in 2024?", "Parts and Repairs"),
        ("Which segment fell most?", "Workshop Tools"),
        ("Which region grew fastest?", "Asia Pacific"),
        ("Which geography added the most revenue in dollars?", "North America"),
        ("Which was larger, Europe or Asia Pacific?", "Europe"),
        ("Which year had the highest revenue?", "2025"),
        ("Which year between 2021 and 2023 had the lowest net income?", "2022"),
        ("In which year did revenue fall the most?", "2023"),
        ("What is the largest liability?", "Long-term debt"),  # not total current liabilities
        ("Which is larger, receivables or inventory?", "inventory"),
        (
            "Which of operating, investing and financing brought in the most cash?",
            "cash from operating activities",
        ),
        ("Which activity used the most cash?", "cash from financing activities"),
    ],
)
def test_the_winner_comes_first(question, first):
    assert order(question)[0] == first


def test_what_a_part_added_is_an_amount():
    assert order("Which region added the most revenue?")[0] == "North America"  # not the fastest


def test_a_ranking_of_years_follows_on_from_the_last_measure():
    assert order("Gross margin over the last five years", "Which year was worst?")[0] == "2022"
    assert order("Which year had the fastest revenue growth?", "And the slowest?")[0] == "2023"


def test_rows_under_consolidated_are_no_part_of_the_segment_before_them():
    table = """
    | Year ended December 31, | <
    | {0} | {1}
    Books | |
      Net sales | $ 600 | $ 500
      Operating income | 100 | 120
    Films | |
      Net sales | $ 400 | $ 300
      Operating income | 150 | 80
      Consolidated | |
        Net sales | $ 1,000 | $ 800
      Operating income | 250 | 200
"""
    files = with_note("Segment information", table)
    assert texts("What was Films operating income?", of=files) == ["$150 million"]


def test_a_ranking_holds_each_figure_with_its_fact():
    (outcome,) = outcomes("Which region fell most?", of=[example()])
    assert outcome.finding.text == (
        "None fell. North America had the lowest growth in revenue from 2024 to 2025: 8.5%, "
        "against 11.5% for Europe."
    )
    facts = outcome.results[0].to_dict()["facts"]
    assert [(fact["value"], fact["page"]) for fact in facts] == [(259_100_000, 4), (238_900_000, 4)]


def test_totals_subtotals_and_eliminations_never_compete():
    products = with_note("Revenue by product", NESTED)
    assert order("Which product was largest?", of=products) == ["Films", "Comics", "Novels"]
    segments = with_note("Revenue by segment", NESTED)
    assert order("Which segment was largest?", of=segments) == ["Books", "Films"]


def test_segments_may_stand_in_columns():
    files = with_note("Segment information", ACROSS)
    assert order("Which segment was largest?", of=files) == ["Books", "Films"]
    assert order("Which segment grew fastest?", of=files) == ["Films", "Books"]
    assert order("Which segment had the most operating income?", of=files) == ["Films", "Books"]


def test_a_table_that_does_not_add_up_or_is_of_another_kind_ranks_nothing():
    misread = with_note("Revenue by segment", NESTED.replace("Films | 450", "Films | 45"))
    assert texts("Which segment was largest?", of=misread) == [None]
    assert texts("Which segment was largest?", "Which product was largest?") == [None, None]
    assert order("Which region was largest?", of=[report()]) == ["United States", "Europe"]


def test_a_claim_about_the_winner_is_checked():
    asked = "Is Europe the largest region?", "Is Asia Pacific the fastest-growing region?"
    answers = [outcome.finding.text[:3] for outcome in outcomes(*asked, of=[example()])]
    assert answers == ["No.", "Yes"]
    asked = "Did any segment shrink?", "Did all segments grow?", "Did all regions grow?"
    answers = [outcome.finding.text[:3] for outcome in outcomes(*asked, of=[example()])]
    assert answers == ["Yes", "No.", "Yes"]


def test_companies_are_ranked_and_compared_in_the_order_named():
    files = [example(), report()]
    tern, brindlemoor = "Tern Media Inc.", "Brindlemoor Tools Inc."
    assert order("Which company has the higher margin?", of=files) == [tern, brindlemoor]
    assert order("Which company has the better debt to equity?", of=files) == [brindlemoor, tern]
    asked = "Is Tern's revenue higher than Brindlemoor's?", "Is Brindlemoor's EPS below Tern's?"
    assert [one.finding.text[:3] for one in outcomes(*asked, of=files)] == ["Yes", "No."]
    (outcome,) = outcomes("I like Brindlemoor. Did Tern's sales outpace Brindlemoor's?", of=files)
    assert outcome.finding.text.startswith("Yes. Tern")
    assert texts("Compared with Tern, is Brindlemoor's revenue higher?", of=files) == [None]
    assert texts("Which segment was largest?", of=files) == ["company"]


def test_amounts_are_not_ranked_across_currencies_or_lengths_of_period():
    euros = report("Skua Foods Inc.", sketch=ANNUAL.replace("$", "€").replace("dollars", "euros"))
    quarter = report("Skua Foods Inc.", sketch=QUARTERLY)
    question = "Which company had more revenue?"
    assert texts(question, of=[report(), euros]) == ["unclear"]
    assert texts(question, of=[report(), quarter]) == ["period"]


def test_a_follow_up_ranks_the_same_parts():
    asked = "Which segment was largest?", "And the smallest?", "And in 2023?"
    *_, outcome = outcomes(*asked, of=[example()])
    assert outcome.results[0].text == "$44.5 million"


@pytest.mark.parametrize(
    "question",
    [
        "Who is the largest customer?",
        "What are the main products?",
        "Which segment has the most employees?",
        "Which segment grew fastest, excluding acquisitions?",
        "Why was Garden Tools the largest segment?",
    ],
)
def test_other_superlatives_are_left_to_a_model(question):
    assert texts(question, of=[example()]) == [None]


DOWN_TO_NET_INCOME = """
    | Year ended December 31, | <
    | {0} | {1}
    Revenue: | |
      Books | $ 500 | $ 400
      Films | 300 | 250
      Games U.S. | 200 | 150
    Total revenue | $ 1,000 | $ 800
    Operating income (loss): | |
      Books | $ 400 | $ 300
      Films | (110) | (70)
      Games U.S. | (40) | (30)
    Operating income | 250 | 200
    Interest expense | (10) | (20)
    Income before income taxes | 240 | 180
    Income taxes | (60) | (36)
    Net income | $ 180 | $ 144
"""


def test_to_lose_the_most_is_to_have_the_lowest_profit():
    losses = ANNUAL.replace("| $ 150 | $ 120 |", "| $ (150) | $ (120) |")
    files = [report(sketch=losses.replace("(30) | (24)", "(330) | (264)"))]
    assert order("In which year did it lose the most?", of=files) == ["2025", "2024", "2023"]
    assert order("In which year did it lose the least?", of=files)[0] == "2023"
    files = with_note("Segment information", DOWN_TO_NET_INCOME)
    assert order("Which segment lost the most?", of=files)[0] == "Films"
    assert order("Which segment earned the most?", of=files)[0] == "Books"
    assert texts("Which segment lost the most in sales?", of=files) == [None]


def test_the_rows_of_operating_income_are_not_taken_for_net_income():
    files = with_note("Segment information", DOWN_TO_NET_INCOME)
    assert texts("Which segment had the highest net income?", of=files) == [None]


def test_what_was_spent_is_not_ranked_by_revenue():
    asked = "Which segment spent the most?", "In which year did it pay the most?"
    assert texts(*asked, of=[example()]) == [None, None]


def test_a_name_that_ends_in_a_stop_gets_no_second_one():
    files = with_note("Segment information", DOWN_TO_NET_INCOME)
    (outcome,) = outcomes("Which segment had the highest operating income?", of=files)
    assert outcome.finding.text.endswith("against -$40 million for Games U.S.")


def test_the_top_few_are_ranked_but_neither_summed_nor_claimed():
    ranking = order("Which region was largest?")
    assert order("Top 3 regions by revenue") == ranking
    assert order("What are Brindlemoor's top two regions?") == ranking
    asked = "Is Europe among the top 2 regions?", "What share do the top 2 regions account for?"
    assert texts(*asked, of=[example()]) == [None, None]
