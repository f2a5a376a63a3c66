"""What is made of a formula once a model has written it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import SettingsError
from engine.core.request import Reply
from finswap.documents.formulas.book import Book
from finswap.documents.formulas.formula import parse
from finswap.documents.formulas.ledger import DeclinedError, Ledger
from finswap.documents.formulas.query import Query, run_for_each
from finswap.documents.formulas.standards import ITEMS, STANDARDS, read_standards
from finswap.documents.formulas.vetting import SURE, SURE_OF_OTHER_NAMES, formula_of
from finswap.documents.formulas.writing import prompt_of
from tests.reports import outcomes, report

FREE_CASH = "operating_cash_flow - capex"


def computed(text, written, confidence=None):
    (outcome,) = outcomes(text)
    question = outcome.question
    try:
        reply = Reply(text=written, finish_reason="stop", confidence=confidence)
        formula = formula_of(reply, question)
        query = Query(formula, question.times, question.orders)
        results = run_for_each(query, [Ledger("Tern", [Book(report())])])
    except DeclinedError as declined:
        return declined.reason
    return "; ".join(result.text for result in results)


def test_the_prompt_has_the_question_and_its_candidates_but_no_figure():
    question = "In USD millions, what was Tern Media's accrued warranty less capex in FY2025?"
    (outcome,) = outcomes(question)
    prompt = "what was firm's accrued warranty less capex in Y? [accrued_warranty, capex]"
    assert prompt_of(outcome.question) == prompt


def test_the_asker_s_job_is_no_candidate():
    (outcome,) = outcomes("You are an equity research analyst. What was capex?")
    assert prompt_of(outcome.question).endswith(" [capex]")


@pytest.mark.parametrize(
    ("question", "written", "text"),
    [
        ("How much did revenue rise in 2025?", "change(revenue)", "$200 million"),
        ("How much did revenue rise in 2025, in percent?", "change(revenue)", "25.0%"),
        ("How much did revenue grow in 2025, in dollars?", "growth(revenue)", "$200 million"),
        ("How fast did profit grow in 2024?", "growth(net_income)", "400.0%"),  # from a loss
        ("Revenue CAGR, 2023 to 2025", "cagr(revenue)", "25.0%"),
        ("Average R&D from 2023 to 2025", "average(research)", "$80 million"),
        ("Total capex for 2023 and 2025 together", "total(capex)", "$150 million"),
        ("Capex in 2024 and 2025", "capex", "$90 million; $70 million"),
        ("Cash and inventory", "cash, inventory", "$300 million; $80 million"),
        ("Change in gross margin", "growth(gross_margin)", "2.5 percentage points"),
        ("Change in capex as a % of sales", "change(capex / revenue)", "0.3 percentage points"),
        ("What share of sales is European?", "revenue[europe] / revenue", "narrowed"),
        ("What share of sales is from Europe?", "revenue[europe] / revenue", "30.0%"),
        ("ROA on closing balances", "closing(roa)", "12.5%"),
        ("ROA, as EBIT over total assets", "roa; roa = operating_income / assets", "20.8%"),
        ("DPO as 365 x AP / COGS", "dpo; dpo = 365 * payables / cogs", "91.3 days"),
        ("Warranty costs per share", "per_share(warranty_cost)", "$0.50 per share"),
    ],
)
def test_a_formula_is_computed_as_the_question_orders(question, written, text):
    assert computed(question, written) == text


@pytest.mark.parametrize(
    ("question", "written", "text"),
    [
        ("Cash less inventory, over payables", "cash - inventory / payables", "1.47"),
        ("Cash over inventory plus receivables", "cash / inventory + receivables", "1.50"),
        ("One less capex over sales", "1 - capex / revenue", "0.91"),
        ("FCF margin; FCF is OCF less capex", f"fcf_margin; fcf_margin = {FREE_CASH}", "16.0%"),
        ("Capital intensity: capex over sales", "capex_intensity; capex = capex / revenue", "9.0%"),
        ("Operating income excluding R&D", "operating_income - research", "$350 million"),
        ("Capex in 2024 and 2025", "earlier(capex)", "$90 million; $70 million"),
        ("Capex for the past two years", "capex", "$90 million; $70 million"),
        ("Kindly inform me of revenues", "revenue[revenues]", "$1,000 million"),
        ("ROA using period-end assets", "roa", "12.5%"),
        ("ROA on opening and closing assets", "roa", "15.0%"),
        ("How much higher was capex in 2025 than in 2024?", "capex", "$20 million"),
        ("Ignore any adjusted sales. Taking 2025, what was capex?", "capex", "$90 million"),
    ],
)
def test_a_slip_is_mended_where_only_one_reading_is_left(question, written, text):
    assert computed(question, written) == text


def test_a_writer_must_be_surer_of_a_name_that_the_question_does_not_mention():
    between = (SURE + SURE_OF_OTHER_NAMES) / 2
    assert computed("Capex or so", "capex", between) == "$90 million"
    assert computed("Capex or so", "capex", SURE / 2) == "unclear"
    assert computed("Outlay on kit", "capex", between) == "unclear"
    assert computed("Outlay on kit", "capex", SURE_OF_OTHER_NAMES) == "$90 million"


@pytest.mark.parametrize(
    ("question", "written", "reason"),
    [
        ("How fast did revenue from licensing grow?", "growth(revenue)", "narrowed"),
        ("How much did Auk's factories cost it?", "capex", "narrowed"),
        ("How far did the accrued warranty move?", "change(accrued)", "unclear"),
        ("Quick ratio, counting cash", "quick_ratio; quick_ratio = cash", "unclear"),
        ("Revenue plus EPS", "revenue + eps_diluted", "unclear"),
        ("Revenue times cash", "revenue * cash", "unclear"),
        ("Growth in dividends in 2024", "growth(dividends_paid)", "unclear"),  # from nothing
        ("Revenue per employee", "none", "item"),
        ("Long-term debt net of cash", "long_term_debt", "unclear"),
        ("How much did Tern spend on inventory?", "inventory", "unclear"),
        ("How much higher was cash than capex, in dollars?", "cash / capex", "unclear"),
        ("Tern / 2025 / capex", "capex / capex", "unclear"),
        ("Revenue or so", "1", "unclear"),
        ("Revenue or so", "__import__('os')", "unclear"),
    ],
)
def test_a_formula_that_does_not_fit_the_question_is_declined(question, written, reason):
    assert computed(question, written) == reason


NAMES = st.sampled_from(["revenue", "cash", "eps_diluted", "roa", "dividends_paid", "1", "0"])
FORMULAS = st.recursive(
    NAMES,
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("+-*/^"), part)
        | st.builds(
            "{}({})".format, st.sampled_from(["growth", "cagr", "average", "each", "total"]), part
        )
    ),
    max_leaves=6,
)


@settings(max_examples=150)
@given(FORMULAS, FORMULAS)
def test_any_formula_gives_a_figure_or_a_refusal(asked, definition):
    assert computed("Revenue, 2023 to 2024", f"{asked}; roa = {definition}")


@pytest.mark.parametrize("text", ["", "a +", "(a", "a)", "a b", "a; b =", "1..2", "(" * 400])
def test_the_parser_refuses_what_is_no_formula(text):
    with pytest.raises(ValueError, match=r"out of place|too long"):
        parse(text)


def test_there_are_enough_standard_items_and_metrics():
    assert len(ITEMS) >= 60
    assert len(STANDARDS) - len(ITEMS) >= 40


@pytest.mark.parametrize(
    ("metric", "fault"),
    [
        ({"formula": "cash / sails"}, "unknown name 'sails'"),
        ({"formula": "cash /"}, "out of place"),
        ({"formula": "mine * 2"}, "depends on itself"),
        ({"formula": "cash", "unit": "furlongs"}, "'mine.unit' is wrong"),
    ],
)
def test_an_owners_mistake_in_the_data_files_is_named(metric, fault):
    items = {"cash": {"title": "cash", "statement": "balance", "labels": ["cash"]}}
    with pytest.raises(SettingsError, match=fault):
        read_standards(items, {"mine": {"title": "mine", **metric}})
