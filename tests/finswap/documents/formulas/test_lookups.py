import pytest

from tests.reports import ANNUAL, QUARTERLY, outcomes, report, texts


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What was revenue?", "$1,000 million"),
        ("Tern's FY24 sales", "$800 million"),
        ("What was revenue in 2023, in billions?", "$0.64 billion"),
        ("What was net income in 2025?", "$150 million"),  # the shareholders' part
        ("What was net income in 2023?", "-$40 million"),
        ("What was EPS in 2023?", "-$0.42 per share"),
        ("What was basic EPS last year?", "$1.26 per share"),
        ("How many diluted shares were there in 2025?", "100 million shares"),
        ("What was capex?", "$90 million"),
        ("What was interest expense in 2023?", "$200 million"),
        ("What was income tax expense in 2025?", "$60 million"),
        ("What was income tax expense in 2023?", "-$10 million"),
        ("What was investing cash flow?", "-$90 million"),
        ("What were receivables at December 31, 2024?", "$80 million"),
        ("What was the accrued warranty?", "$100 million"),
        ("What was cost of revenue?", "$600 million"),  # printed as two rows
        ("What was shareholders' equity?", "$540 million"),
        ("What were total liabilities?", "$600 million"),
        ("What was revenue in Europe in 2024?", "$200 million"),
        ("What was U.S. revenue?", "$700 million"),
        ("What was US revenue?", "$700 million"),
        ("What was the gross margin?", "40.0%"),
        ("What was the gross margin in millions?", "$400 million"),
        ("What was the effective tax rate in 2024, to two decimals?", "20.00%"),
        ("What was the current ratio?", "2.00"),
        ("What was ROA?", "15.0%"),
        ("What was DSO?", "36.5 days"),
        ("What was total debt?", "$350 million"),  # all of it long-term
        ("What was free cash flow?", "$160 million"),
        ("What was revenue growth in 2024?", "25.0%"),
        ("What were total curent assets?", "$500 million"),
        ("What were accounts recievable?", "$120 million"),
    ],
)
def test_a_plain_question_is_answered_from_the_tables(question, text):
    assert texts(question) == [text]


def test_a_result_holds_its_formula_and_each_fact_as_printed():
    (outcome,) = outcomes("What was the fixed asset turnover in 2025?")
    result = outcome.results[0].to_dict()
    assert result["formula"] == "revenue[2025] / mean(ppe[2024], ppe[2025])"
    assert (result["value"], result["unit"], result["text"]) == (1000 / 590, "ratio", "1.69")
    assert [(f["label"], f["value"], f["unit"], f["file"], f["page"]) for f in result["facts"]] == [
        ("Total revenue", 1_000_000_000, "USD", "tern-2025.html", 2),
        ("Property and equipment, net", 480_000_000, "USD", "tern-2025.html", 3),
        ("Property and equipment, net", 700_000_000, "USD", "tern-2025.html", 3),
    ]


@pytest.mark.parametrize(
    ("question", "reason", "words"),
    [
        ("What was revenue in 2019?", "period", "2023, 2024, 2025"),
        ("What was revenue in Q3 2025?", "period", "Q3 2025"),
        ("What is revenue next year?", "period", "fiscal 2026"),
        ("What was ROA in 2024?", "period", "total assets"),
        ("Revenue for the year ended June 30, 2024", "period", "the year ended June 30, 2024"),
        ("What was goodwill?", "item", "goodwill"),
        ("What was revenue from licensing?", "narrowed", "licensing"),
        ("What was capex on bicycles?", "narrowed", "bicycles"),
        ("What was adjusted operating income?", "narrowed", "adjusted"),
        ("What was non-GAAP EPS?", "narrowed", "nongaap"),
        ("What was Auk's revenue?", "narrowed", "Tern Media Inc."),
    ],
)
def test_what_is_absent_is_declined_with_the_reason(question, reason, words):
    (outcome,) = outcomes(question)
    assert (outcome.results, outcome.declined.reason) == ((), reason)
    assert words in str(outcome.declined)


def test_a_refusal_shows_the_nearest_rows():
    (outcome,) = outcomes("What were accrued liabilities?")
    assert "Accrued warranty" in [source.label for source in outcome.declined.nearest]


@pytest.mark.parametrize(
    "question",
    [
        "Why did revenue rise?",
        "What was the cost of equity?",
        "What were assets under management?",
        "What was ROA on closing balances?",
        "What was revenue per employee?",
        "What was internet expense?",
        "What were dividends paid, not per share?",
        "How much cash did Tern generate?",
        "What was total capex for the past three years?",
    ],
)
def test_a_question_that_says_more_is_not_taken_for_a_lookup(question):
    assert texts(question) == [None]


def test_a_quarter_is_not_its_year_to_date():
    quarterly = [report(sketch=QUARTERLY)]
    answers = {
        "What was revenue?": "$300 thousand",
        "What was revenue in Q2 2024?": "$240 thousand",
        "What was revenue in the first half of 2025?": "$580 thousand",
        "What was revenue for the six months ended June 30, 2024?": "$470 thousand",
        "What was revenue at June 30, 2025?": "ambiguous",
        "What was revenue in 2025?": "period",
    }
    assert {question: texts(question, of=quarterly)[0] for question in answers} == answers


def test_a_follow_up_edits_the_last_formula():
    answers = {
        "What was R&D in 2025?": "$100 million",
        "And a year earlier?": "$80 million",
        "And net earnings?": "$120 million",
        "As a share of revenue?": "15.0%",
        "And capex?": "8.8%",
        "What about 2025?": "9.0%",
        "How did that change?": "0.3 percentage points",
        "What was revenue?": "$1,000 million",
        "Last year?": "$800 million",
        "And in Europe?": "$200 million",
        "And licensing revenue?": "narrowed",
        "Why was that?": None,
    }
    assert texts(*answers) == [*answers.values()]


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("What was revenue in 2023?", "Compared to 2025?", "$360 million"),
        ("What was revenue in 2025?", "Compared to 2023?", "$360 million"),
        ("What was revenue growth?", "And operating income in 2024?", "33.3%"),
        ("What was operating income?", "And Europe?", "narrowed"),  # it has only revenue
        ("What was operating income?", "And excluding R&D?", "$350 million"),
        ("What was operating income?", "Less capex?", "$160 million"),
        ("What was revenue?", "And Auk?", "narrowed"),
        ("What was revenue?", "And inventory policy?", None),
        ("What was revenue?", "And what do they say about revenue recognition?", None),
        ("What was revenue?", "Now show me revenue and net income", None),
    ],
)
def test_a_follow_up_means_what_a_person_would(first, second, text):
    assert texts(first, second)[1] == text


def test_the_annual_figure_is_the_last_whole_year_s_beside_a_later_quarter():
    both = [report(year=2024), report(sketch=QUARTERLY)]
    assert texts("What was annual revenue?", of=both) == ["$1,000 million"]


def test_a_loss_over_a_deficit_is_no_return():
    sketch = """
        Income statement
        | 2025 | 2024
        Revenue | 100 | 90
        Net loss | (20) | (10)
        ---
        Balance sheet
        | 2025 | 2024
        Total assets | 50 | 40
        Total shareholders' deficit | (60) | (40)
    """
    assert texts("What was ROE?", "What was ROA?", of=[report(sketch=sketch)]) == [
        "unclear",
        "-44.4%",
    ]


def test_each_company_has_its_own_figures_and_an_open_question_is_asked_back():
    both = [report(), report("Auk Foods Inc.", sketch=QUARTERLY)]
    assert texts("What was revenue?", "Auk Foods", of=both) == ["company", "$300 thousand"]
    assert texts("What was Auk's net income?", of=both) == ["$75 thousand"]
    assert texts("What was Tern's revenue?", "And Auk?", of=both) == ["$1,000 million", "period"]


def test_two_years_of_filings_are_used_together():
    years = [report(), report(year=2022)]
    (outcome,) = outcomes("What was revenue growth from 2020 to 2025?", of=years)
    assert outcome.results[0].text == "56.3%"
    files = {source.document.name for source in outcome.results[0].sources}
    assert files == {"tern-2022.html", "tern-2025.html"}


def test_filings_that_disagree_are_not_chosen_between_unless_one_is_named():
    years = [report(), report(year=2024)]
    assert texts("What was revenue in 2024?", of=years) == ["ambiguous"]
    assert texts("What was revenue in 2024 in tern-2025.html?", of=years) == ["$800 million"]


def test_a_figure_that_breaks_its_statements_sums_is_not_given():
    misprinted = ANNUAL.replace("Total assets | $ 1,200", "Total assets | $ 1,290")
    assert texts("What were total assets?", of=[report(sketch=misprinted)]) == ["ambiguous"]


def test_an_item_that_is_printed_in_parts_is_their_sum():
    parts = "Raw materials | 50 | 30\n    Work in process and finished goods | 30 | 10"
    sketch = ANNUAL.replace("Inventories | 80 | 40", parts)
    assert texts("What was inventory?", of=[report(sketch=sketch)]) == ["$80 million"]


def test_equity_is_the_parent_s_where_the_total_is_also_called_shareholders_equity():
    sketch = ANNUAL.replace("Total equity", "Total shareholders' equity")
    sketch = sketch.replace("Common stock", "Total Tern shareholders' equity")
    asked = "What was shareholders' equity?", "What was total equity?"
    assert texts(*asked, of=[report(sketch=sketch)]) == ["$540 million", "$600 million"]


def test_an_earlier_balance_comes_from_the_column_of_the_equity_statement_that_agrees():
    changes = """
    ---
    Consolidated statements of changes in equity
    (in millions of dollars)
    | Common stock | Noncontrolling interests | Total
    Balance at December 31, 2023 | 240 | 20 | 260
    Balance at December 31, 2024 | 360 | 40 | 400
    Balance at December 31, 2025 | 540 | 60 | 600
    """
    asked = "What was total equity in 2023?", "What was ROE in 2024?"
    assert texts(*asked, of=[report(sketch=ANNUAL + changes)]) == ["$260 million", "40.0%"]


def test_net_income_is_before_preferred_dividends():
    common = (
        "Net income attributable to common shareholders | 140 | 110 | (50)\n    Earnings (loss)"
    )
    sketch = ANNUAL.replace("Earnings (loss)", common)
    assert texts("What was net income?", of=[report(sketch=sketch)]) == ["$150 million"]


def test_restricted_cash_is_not_taken_for_an_earlier_cash_balance():
    financing = "Net cash used in financing activities | (60) | (30) | 0"
    closing = "Cash, cash equivalents and restricted cash at end of year | 300 | 200 | 130"
    files = [report(sketch=ANNUAL.replace(financing, f"{financing}\n    {closing}"))]
    assert texts("What was cash and cash equivalents in 2023?", of=files) == ["period"]


def test_an_earlier_cash_balance_comes_from_the_cash_flow_statement():
    financing = "Net cash used in financing activities | (60) | (30) | 0"
    closing = "Cash and cash equivalents at end of year | 300 | 200 | 100"
    sketch = ANNUAL.replace(financing, f"{financing}\n    {closing}")
    assert texts("What was cash in 2023?", of=[report(sketch=sketch)]) == ["$100 million"]


def test_sales_are_all_revenue_where_a_row_of_that_name_is_one_kind_of_it():
    kinds = "Services | 900 | 750 | 600\n    Sales | 100 | 50 | 40\n    Total revenue | $ 1,000"
    sketch = ANNUAL.replace("Total revenue | $ 1,000", kinds, 1)
    assert texts("What were sales?", of=[report(sketch=sketch)]) == ["$1,000 million"]


def test_two_companies_are_given_in_one_scale():
    small = report("Auk Foods Inc.", sketch=ANNUAL.replace("millions", "thousands"))
    said = texts("Auk, Tern revenue", of=[report(), small])
    assert said == ["$1,000 million; $1 million"]


def test_same_store_sales_are_no_follow_up():
    asked = "What was net income?", "Same-store sales growth?"
    assert [outcome.turn.question for outcome in outcomes(*asked)] == [*asked]
    assert texts("What was net income in 2024?", "Same for revenue")[1] == "$800 million"
