"""Trends and comparisons, on the bundled example and on made-up reports."""

import pytest

from engine.core.request import Reply
from finswap.documents.answer import Answer
from tests.reports import ANNUAL, QUARTERLY, example, outcomes, report, texts


def found(*questions, of=None):
    *_, outcome = outcomes(*questions, of=of or [example()])
    assert outcome.finding, outcome.declined
    return outcome.finding, [result.text for result in outcome.results]


def verdict(question, of=None):
    word = found(question, of=of)[0].text.partition(".")[0]
    return word if word in ("Yes", "No") else None


@pytest.mark.parametrize(
    "question",
    [
        "Gross margin over the last five years",
        "How has gross margin trended?",
        "Chart the gross margin from FY2021 to FY2025, please.",
        "What has happened to gross margin since 2021?",
        "You are a buy-side analyst. Give me a 5-year history of gross margin. Be brief.",
    ],
)
def test_a_trend_gives_each_year_from_the_statement_and_the_five_year_table(question):
    finding, figures = found(question)
    assert (finding.kind, finding.labels) == ("trend", ("2021", "2022", "2023", "2024", "2025"))
    assert figures == ["36.3%", "34.9%", "36.4%", "37.9%", "39.7%"]
    assert finding.text == (
        "Gross margin rose by 3.4 points, from 36.3% in fiscal 2021 to 39.7% in fiscal 2025. "
        "It fell in 2022."
    )


def test_a_trend_says_which_years_the_files_lack_and_then_gives_no_yes():
    finding, figures = found("Did capex rise over the last five years?")
    assert figures == ["$15.2 million", "$18 million", "$22.5 million"]
    assert finding.text.startswith("Capital expenditure rose")
    assert finding.text.endswith("no comparable figure for 2021 or 2022.")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Did the quick ratio improve?", "Yes"),
        ("Is liquidity getting worse?", "No"),
        ("Did debt to equity improve?", "Yes"),  # it fell
        ("Did DSO improve?", "Yes"),  # on closing balances
        ("Has debt gone up since 2024?", "No"),
        ("Did revenue fall between 2023 and 2022?", "Yes"),
        ("Did margins improve, 2023 vs 2024?", "Yes"),
        ("Was revenue higher in 2022 than in 2023?", "Yes"),
        ("Was revenue higher in 2023 than in 2022?", "No"),
        ("Does 2024 revenue exceed 2025 revenue?", "No"),
        ("Is revenue above its 2022 level?", "Yes"),
        ("Did revenue grow every year?", "No"),
        ("Did revenue grow in each of the last two years?", "Yes"),
        ("Did revenue grow in each of the last three years?", "No"),  # it fell in the first
        ("Did revenue fall in any year?", "Yes"),
        ("Did net income fall in any of the last three years?", "No"),
        ("Was free cash flow positive in each of the last three years?", "Yes"),
        ("Was free cash flow negative in any year?", "No"),
        ("Did revenue grow by more than 10%?", "Yes"),
        ("Did revenue grow by more than 12%?", "No"),
        ("Did revenue fall by more than 2% in 2023?", "Yes"),
        ("Did revenue grow more in 2025 than in 2022?", "No"),
        ("Is revenue growth slowing?", "No"),
        ("Is working capital positive, based on FY2025 data?", "Yes"),
        ("Is free cash flow negative?", "No"),
        ("Did it make a loss in 2022?", "No"),
        ("Is the current ratio above 2?", "Yes"),
        ("Is debt under $70 million?", "No"),
        ("Are margins stable?", "No"),
        ("Has the tax rate been steady?", "Yes"),
        ("Is gross margin consistent (moving no more than 2% a year)?", "Yes"),
        ("Did Workshop Tools grow?", "No"),
        ("Did revenue grow last year?", "Yes"),  # in both years that may be meant
        ("Did debt fall last year?", "Yes"),
        ("Did operating cash flow cover capex?", "Yes"),
        ("Were dividends covered by free cash flow?", "Yes"),
        ("Is cash greater than total debt?", "No"),
        ("Did Europe grow faster than North America?", "Yes"),
        ("As a lender, I need to know if interest coverage got worse. Answer yes or no.", "No"),
        ("Did ROA improve? If that isn't a useful measure here, say so and explain why.", "Yes"),
        # The figures are given, and do not settle these.
        ("Did the tax rate improve?", None),
        ("Did the quick ratio improve or decline?", None),
        ("How does the tax rate compare with last year's?", None),
        ("Is the company's debt high?", None),
        ("Is it capital-intensive?", None),
        ("Did gross margin improve by more than 5 points?", None),
        ("Did revenue grow by more than $100 million?", None),
        ("Is revenue above 400?", None),
        ("Did Workshop Tools grow last year?", None),
        ("Was revenue higher in 2022?", None),
        ("Were margins stable in any year?", None),
    ],
)
def test_a_yes_or_no_is_given_only_where_the_figures_settle_it(question, answer):
    assert verdict(question) == answer


def test_a_comparison_gives_both_figures_or_the_change_that_was_asked_for():
    finding, figures = found("Did the quick ratio improve?")
    assert (finding.kind, figures) == ("comparison", ["1.19", "1.32"])
    assert found("Did revenue grow, and by how much?")[1] == ["$41.6 million"]


def test_the_one_result_of_an_answer_is_the_latest_figure_or_the_winner():
    asked = "Gross margin over five years", "Did the quick ratio improve?", "Which year was worst?"
    answers = [
        Answer(Reply(), "", results=one.results, finding=one.finding)
        for one in outcomes(*asked, of=[example()])
    ]
    assert [one.to_dict()["result"]["text"] for one in answers] == ["39.7%", "1.32", "1.19"]


def test_a_move_across_missing_years_is_not_put_down_to_the_last_of_them():
    finding, _ = found("Revenue over the last nine years", of=[report(year=2019), report()])
    assert finding.labels == ("2017", "2018", "2019", "2023", "2024", "2025")
    assert " It fell from 2019 to 2023. " in finding.text  # and not "in 2023"


def test_the_quarters_of_a_year_are_missed_from_its_first():
    finding, _ = found("Revenue by quarter in 2025", of=[report(sketch=QUARTERLY)])
    assert finding.text.endswith("no comparable figure for Q1 2025, Q3 2025 or Q4 2025.")


def test_a_loss_grows_as_income_falls():
    losses = ANNUAL.replace("| $ 150 | $ 120 |", "| $ (150) | $ (120) |").replace(
        "(30) | (24)", "(330) | (264)"
    )
    files = [report(sketch=losses)]
    assert verdict("Did the net loss widen?", files) == "Yes"
    assert verdict("Did net income improve?", files) == "No"
    assert verdict("Did net income grow?", files) is None
    assert verdict("Did the net loss widen?", [report()]) is None


def test_a_cost_in_brackets_is_not_said_to_have_fallen():
    files = [report(sketch=ANNUAL.replace("50 | 20 | 30", "(50) | (20) | (30)"))]
    finding, _ = found("Did warranty costs fall?", of=files)
    assert finding.text.startswith("Warranty costs went from -$20 million")


def test_a_quarter_is_compared_with_a_quarter():
    files = [report(sketch=QUARTERLY)]
    assert found("Did revenue grow?", of=files)[0].labels == ("Q2 2024", "Q2 2025")
    assert found("Is revenue up year to date?", of=files)[1] == ["$470 thousand", "$580 thousand"]
    assert texts("Has revenue grown since 2024?", of=files) == ["period"]


def test_restated_figures_are_not_compared_with_those_first_reported():
    files = [report(year=2023), report()]
    assert texts("Has revenue grown since 2021?", of=files) == ["ambiguous"]
    assert found("Revenue over five years", of=files)[0].labels == ("2023", "2024", "2025")


def test_figures_per_share_are_not_compared_across_a_gap_that_may_hold_a_split():
    files = [report(year=2019), report()]
    assert verdict("Has revenue grown since 2018?", files) == "Yes"
    assert texts("Has EPS grown since 2018?", of=files) == ["ambiguous"]


def test_debt_is_not_understated_by_a_five_year_table_that_has_only_part_of_it():
    history = """
    ---
    Selected financial data
    (in millions of dollars)
    | December 31, | < | <
    | {0} | {1} | {2}
    Total assets | $ 1,200 | $ 800 | $ 700
    Long-term debt | 350 | 240 | 200
"""
    files = [report(sketch=ANNUAL.replace("Accrued warranty", "Short-term debt") + history)]
    asked = "What was long-term debt in 2023?", "What was total debt in 2023?"
    assert texts(*asked, of=files) == ["$200 million", "period"]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Has debt gone up since 2021?", "period"),
        ("Did revenue grow in 2015?", "period"),
        ("Revenue over the last 40 years", "period"),
        ("Did Nike's revenue grow?", "narrowed"),
        ("Did adjusted operating income rise?", "narrowed"),
        ("Did it cut its dividend?", "item"),  # which is per share
    ],
)
def test_what_the_files_lack_is_declined(question, reason):
    assert texts(question, of=[example()]) == [reason]


@pytest.mark.parametrize(
    "question",
    [
        "Why did gross margin improve?",
        "Did gross margin improve? What drove it?",
        "Did revenue not grow?",
        "Was there no growth in revenue?",
        "Did licensing revenue grow?",
        "Did revenue grow, excluding currency effects?",
        "Did revenue grow? Use adjusted figures.",
        "Did revenue grow? Only the cloud business.",
        "Did debt rise? Include leases.",
        "Did the quick ratio improve? Define it as cash over current liabilities.",
        "Will margins improve?",
        "Did capex reduce free cash flow?",
        "Did inventory costs rise?",
        "Did EPS beat?",
        "Did revenue grow in both 2023 and 2024?",
        "Was revenue higher in 2025 than in any prior year?",
        "Did it earn more per diluted share?",
        "Did it earn more interest?",
        "Did it pay more tax?",
        "Did the debt terms change?",
        "Did it change how it recognizes revenue?",
        "Did the number of acquisitions rise?",
        "Did revenue and net income grow faster?",
        "Compared with Europe, is Asia Pacific larger?",
        "Did revenue fall less than in 2023?",
        "Was revenue in 2022 higher than it is now?",
        "How much did revenue grow?",
        "Compare revenue in 2024 and 2025. Give the gap.",
        "Calculate the increase (decrease) in revenue from 2024 to 2025.",
        "Total free cash flow for 2023 through 2025",
        "What was total revenue over the last three years?",
        "Average gross margin over the last three years",
    ],
)
def test_any_other_question_is_left_to_a_model(question):
    assert texts(question, of=[example()]) == [None]


def test_follow_ups_lead_into_a_finding_and_out_of_it():
    assert found("What was gross margin in 2022?", "Did it improve?")[1] == ["36.3%", "34.9%"]
    assert found("What was EPS?", "And over the last two years?")[0].labels == ("2024", "2025")
    assert found("Did revenue grow?", "And total debt?")[0].text.startswith("No. Total debt fell")
    assert texts("Net income trend", "And in 2022?", of=[example()])[1] == "$19.6 million"
