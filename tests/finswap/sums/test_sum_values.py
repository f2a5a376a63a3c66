"""From a message and a formula to a value. The oracles are month-by-month loops and floats."""

import random
import re

import pytest
from llguidance import LLTokenizer

from engine.core.grammar import compile_grammar
from engine.core.request import Reply
from finswap.sums.arithmetic import SumError
from finswap.sums.follow_up import last_sketch
from finswap.sums.grammar import grammar
from finswap.sums.message import sketch_of
from finswap.sums.results import sums_of
from finswap.sums.vetting import vetted

LOAN = "The payment on $300,000 at 6% over 30 years?"


def one(message, formula):
    (result,) = sums_of(formula, sketch_of(message))
    return result


def values(sketch):
    return [float(number.value) for number in sketch.numbers.values()]


@pytest.mark.parametrize(
    ("message", "text", "numbers"),
    [
        (LOAN, "the payment on $A at B% over C years?", [300_000, 0.06, 30]),
        ("20 grand at five and a half percent", "A at B%", [20_000, 0.055]),
        ("two hundred and fifty thousand dollars, 30-year", "$A, B-year", [250_000, 30]),
        ("half a million or twenty-five thousand", "A or B", [500_000, 25_000]),
        ("a million and a half", "A", [1_500_000]),
        ("two million five hundred thousand", "A", [2_500_000]),
        ("€250.000 at 3,5%", "$A at B%", [250_000, 0.035]),
        ("Rs 2,00,000 or 5 lakh or USD 1.2m", "$A or B or $C", [200_000, 500_000, 1_200_000]),
        ("$3M in 2019, $5M in FY2024", "$A in X, $B in fy Y", [3e6, 2019, 5e6, 2024]),
        ("2000 at 25bps", "A at B%", [2000, 0.0025]),
        ("Which one for my 401(k): $401k?", "which one for my 401(k): $A?", [401_000]),
        ("flows -1000, ($500), +300", "flows -A, ($B), +C", [1000, 500, 300]),
        ("irr -5000,1500,300.25", "irr -A, B, C", [5000, 1500, 300.25]),
        ("-100,40,70 or 1,200,300", "-A, B, C or D", [100, 40, 70, 1_200_300]),
        ("one point five million at three point one two five%", "A at B%", [1.5e6, 0.03125]),
        (
            "one thousand and fifty-five, two thousand and six years",
            "A, B and C years",
            [1055, 2000, 6],
        ),
        ("12x5 + 3", "A x B + C", [12, 5, 3]),
    ],
)
def test_numbers_leave_the_message_as_letters(message, text, numbers):
    sketch = sketch_of(message)
    assert (sketch.text, values(sketch)) == (text, numbers)


@pytest.mark.parametrize("message", ["What is a bond?", "1, " * 21, "5% of 20. " + "x" * 1000])
def test_a_message_with_no_numbers_or_too_many_has_no_sketch(message):
    assert sketch_of(message) is None


@pytest.mark.parametrize(
    ("message", "formula", "stated"),
    [
        (LOAN, "payment(A, B / 12, C * 12)", "Payment each month: $1,798.65"),
        (LOAN, "interest(A, B / 12, C * 12)", "Total interest: $347,514.57"),
        ("$2,160 at 0% for 24", "payment(A, B / 12, C)", "Payment each month: $90"),
        ("£1,000 at 5% for 10", "fv(A, B, C)", "Future value: £1,628.89"),
        ("CHF 1000 at 5% for 10", "pv(A, B, C)", "Present value: CHF 613.91"),
        ("100 in 2019, 200 in 2024", "cagr(A, B, Y - X)", "Compound annual growth: 14.87%"),
        ("from -$20 to $10", "growth(-A, B)", "Change: 150%"),
        ("$45 of $360", "percent(A / B)", "Result: 12.5%"),
        ("$45 over $360", "A / B", "Result: 0.125"),
        ("15% of $82", "B * A", "Result: $12.30"),
        ("12% monthly", "effective(A, 12)", "Effective annual rate: 12.68%"),
        ("double at 6%", "periods(1, 2, A)", "Number of periods: 11.9"),
        ("$100 $60 $60 at 10%", "npv(D, -A, B, C)", "Net present value: $4.13"),
        ("100, 60 for 2 at 10%", "npv(D, -A, repeat(B, C))", "Net present value: 4.132"),
        ("100, 121 in 2", "irr(-A, repeat(0, C - 1), B)", "Internal rate of return: 10%"),
        ("100, 110 in 1", "irr(-A, repeat(0, C - 1), B)", "Internal rate of return: 10%"),
        ("100, 50 for 2", "irr(-A, repeat(B, C))", "Internal rate of return: 0%"),
        ("100 to 121 in 2 months", "cagr(A, B, C)", "Compound growth each month: 10%"),
        ("1 and 3", "A / B * B - A", "Result: 0"),
        ("halve at -50%", "periods(2, 1, -A)", "Number of periods: 1"),
        ("$10 and €20", "A + B", "Result: 30"),
    ],
)
def test_a_result_is_named_and_has_its_unit(message, formula, stated):
    result = one(message, formula)
    assert f"{result.title}: {result.text}" == stated


def test_the_working_shows_how_the_rate_and_the_term_were_taken():
    working = one(LOAN, "payment(A, B / 12, C * 12)").working
    assert working == "300,000 * (6% / 12) / (1 - (1 + 6% / 12)^-(30 * 12))"


@pytest.mark.parametrize("seed", range(20))
def test_loans_and_savings_agree_with_a_ledger_kept_month_by_month(seed):
    chance = random.Random(seed)
    amount, percent = chance.randint(1000, 10**6), chance.choice([0, 0.5, 4.25, 19])
    months = chance.randint(2, 400)
    paid, rate = chance.randint(1, months - 1), percent / 1200

    def value(formula):
        return float(one(f"${amount} at {percent}%, {months} and {paid}", formula).value)

    payment, owed, saved = value("payment(A, B / 12, C)"), [amount], 0
    for _ in range(months):
        owed.append(owed[-1] * (1 + rate) - payment)
        saved = saved * (1 + rate) + amount
    assert owed[-1] == pytest.approx(0, abs=1e-4)
    assert value("balance(A, B / 12, C, D)") == pytest.approx(owed[paid])
    assert value("savings(A, B / 12, C)") == pytest.approx(saved)
    assert value("annuity(A, B / 12, C)") == pytest.approx(saved / (1 + rate) ** months)
    assert value("deposit(A, B / 12, C)") == pytest.approx(amount * amount / saved)
    assert value("payoff(A, B / 12, payment(A, B / 12, C))") == pytest.approx(months)


@pytest.mark.parametrize("seed", range(10))
def test_equal_flows_are_worth_what_they_are_one_by_one_and_nothing_at_the_irr(seed):
    chance = random.Random(seed)
    outlay, level, last = (chance.randint(100, 900) for _ in range(3))
    message = f"${outlay}, ${level} for {(years := chance.randint(1, 30))}, ${last} at 7%"

    def worth(rate):
        flows = [-outlay, *[level] * years, last]
        return sum(flow / (1 + rate) ** year for year, flow in enumerate(flows))

    assert float(one(message, "npv(E, -A, repeat(B, C), D)").value) == pytest.approx(worth(0.07))
    rate = float(one(message, "irr(-A, repeat(B, C), D)").value) / 100
    assert worth(rate) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("seed", range(40))
def test_the_working_computes_to_the_value(seed):
    chance = random.Random(seed)

    def formula(depth):
        if depth == 0:
            return chance.choice(["A", "B", "-C", "B ^ 2", "(-A) ^ 2", "-A ^ 2", "2 ^ -B"])
        return f"({formula(depth - 1)} {chance.choice('+-*/')} {formula(chance.randrange(depth))})"

    try:
        result = one("3.5, 7% and 1,100", formula(3))
    except SumError as error:
        assert "zero" in str(error)  # noqa: PT017
        return
    python = re.sub(r"(\d+)%", r"(\1/100)", result.working).replace(",", "").replace("^", "**")
    assert eval(python) == pytest.approx(float(result.value))


@pytest.mark.parametrize(
    ("message", "formula", "reason"),
    [
        ("5 and 0", "A / B", "divides by zero"),
        ("999 and 999999999", "A ^ B", "no value"),
        ("99 and 99", "A ^ B", "too large"),
        ("-5 to 9 in 3", "cagr(-A, B, C)", "no value"),
        (LOAN, "payment(B, A, C)", "amount is a percentage"),
        (LOAN, "payment(A, C, B)", "rate is not a percentage"),
        (LOAN, "fv(C, B, A)", "not a length of time"),
        ("$5,000 at 24%, paying $90", "payoff(A, B / 12, C)", "does not cover the interest"),
        ("-100 to -50 in 3", "cagr(-A, -B, C)", "negative amount"),
        ("100 to 50 at 3%", "periods(A, B, C)", "never leads"),
        ("$900 at 5% for 10, after 20", "balance(A, B, C, D)", "has ended"),
        ("$100 at -150% for 3", "fv(A, -B, C)", "more than everything"),
        ("100, 230, 132", "irr(-A, B, -C)", "more than one"),
        ("100, 230", "irr(A, B)", "no rate"),
        ("1 and 2", "__import__('os')", "not in the language"),
        ("1 and 2", "A +", "not finished"),
    ],
)
def test_a_sum_with_no_sound_value_says_why(message, formula, reason):
    with pytest.raises(SumError, match=reason):
        one(message, formula)


def test_a_follow_up_changes_the_number_of_its_own_kind():
    sketch = last_sketch([LOAN, "And over 15 years?", "what about 5.5%", "ok, 250k"])
    assert (sketch.text, values(sketch)) == (sketch_of(LOAN).text, [250_000, 0.055, 15])
    assert sums_of("A * B", sketch)[0].text == "$13,750"


def test_a_follow_up_may_pick_its_number_by_the_period():
    first = "$9,000 now and $500 per month, at 6% for 5 years"
    sketch = last_sketch([first, "And $600 a month?", "At 7% a year?"])
    assert values(sketch) == [9000, 600, 0.07, 5]


def test_a_power_of_a_power_is_bracketed_as_a_spreadsheet_needs():
    assert one("5, 3 and 4", "A ^ B ^ 2").working == "5^(3^2)"


@pytest.mark.parametrize(
    "later",
    [
        ["What if I pay $200 extra?"],
        ["And 60 months?"],
        ["Thanks", "And at 5%?"],
        ["5 + 3"],
        ["What about 15?"],
        ["What about $2,000 a month?"],
        ["And at 1% a month?"],
        ["And at -5%?"],
    ],
)
def test_any_other_message_stands_alone(later):
    assert last_sketch([LOAN, *later]) == sketch_of(later[-1])


@pytest.mark.parametrize(
    ("message", "formula", "is_allowed"),
    [
        (LOAN, "payment(A, B / 12, C * 12); interest(A, B / 12, C * 12)", True),
        (LOAN, "payment(C, B / 12, A)", False),
        (LOAN, "payment(A, C, B)", False),
        (LOAN, "A * 0.06", False),
        ("The payment on $300,000 over 30 years?", "payment(A, 0, B * 12)", False),
        ("A 3 bedroom flat, 425k at 6% for 15 years", "payment(A, C / 12, D * 12)", False),
        ("From 5 users to 9000 in 3 years", "cagr(A, B, C)", True),
        ("irr of -100, 50 year 1, 70 year 2", "irr(-A, B, D)", True),
        ("500 month for 5 years at 0.04", "savings(A, C / 12, B * 12)", True),
        ("irr of -90000, 0, 120000", "irr(-A, B, C)", True),
    ],
)
def test_the_grammar_keeps_a_number_to_the_places_that_suit_it(message, formula, is_allowed):
    matcher = compile_grammar(grammar(sketch_of(message)), LLTokenizer("byte"))
    assert (matcher.consume_tokens(list(formula.encode())) and matcher.is_accepting()) == is_allowed


@pytest.mark.parametrize(
    ("message", "written", "reason"),
    [
        (LOAN, {"text": "A * B", "confidence": 0.4}, "not sure"),
        (LOAN, {"text": "A * B", "finish_reason": "length"}, "not finished"),
        (LOAN, {"text": "A"}, "calculates nothing"),
        ("$5 at 4% for 9 years, continuously", {"text": "fv(A, B, C)"}, "continuously"),
        ("$90 a year forever, at 6%", {"text": "annuity(A, B, 1)"}, "no end"),
        ("900 saves 100 for 12 years. IRR?", {"text": "irr(-B, repeat(B, C))"}, "an amount"),
        (f"{LOAN} I am 41", {"text": "payment(A, B / 12, C * 12)", "confidence": 0.65}, "not sure"),
        ("9 cheques of $70, from 1 year on, at 5%", {"text": "annuity(B, D, C)"}, "only one"),
        ("5% of R85 000", {"text": "B * A"}, "could not be read"),
        ("IRR of -600, -150, 900", {"text": "irr(-A, C)"}, "an amount"),
        ("Pay $5, nothing in year 1, $9 in year 2. IRR?", {"text": "irr(-A, C)"}, "the years"),
        ("Pay $5, get $9 after 4 years. NPV at 3%?", {"text": "pv(B, D, C)"}, "an amount"),
        *(
            (f"5% of {number}", {"text": "B * A"}, "could not be read")
            for number in ("1e6", "$2T", "fifty k", "6¾", "6 1/8%", "three point oh five")
        ),
        ("npv of -10,500,3,200 at 9% over 2 years", {"text": "A * B"}, "could not be read"),
        ("Pay $5, get $9 after 4 years. IRR?", {"text": "irr(-A, B)"}, "leaves out"),
    ],
)
def test_a_formula_that_does_not_fit_its_message_is_not_computed(message, written, reason):
    with pytest.raises(SumError, match=reason):
        vetted(Reply(**{"finish_reason": "stop"} | written), sketch_of(message))


@pytest.mark.parametrize(
    ("message", "written", "value"),
    [
        (LOAN, "payment(A, B / 12, C)", 1798.6516),
        (LOAN, "payment(A, B, C * 12)", 1798.6516),
        ("$300,000 at 6% over 30 years, paid yearly", "payment(A, B, C)", 21794.673),
        ("$300,000 at 0.5% a month, 360 months", "payment(A, B, C)", 1798.6516),
        ("$50k down on $350k, 6%, 30 years", "payment(A - B, C / 12, D * 12)", 1798.6516),
        ("$900 at 6% for 60 months", "fv(A, B / 12, C * 12)", 900 * 1.005**60),
        ("$900 at 6% compounded yearly for 60 months", "fv(A, B, C)", 900 * 1.06**5),
        ("$900 at 6% compounded monthly for 5 years", "fv(A, B, C)", 900 * 1.005**60),
        ("$900 at 6%, 5 years, compounded yearly or weekly", "fv(A, B / 2, C)", 900 * 1.03**10),
        ("$900 at 1% per month for 2 years", "fv(A, B / 12, C * 12)", 900 * 1.01**24),
        ("$900 at 6% for 2 decades", "fv(A, B, C)", 900 * 1.06**20),
        ("10/mo for 1 year at 12%", "savings(A, C, B)", sum(10 * 1.01**n for n in range(12))),
        ("$10 at the start of each year, 2 years, 10%", "savings(A, C, B)", 11 + 12.1),
        ("$10 at the start of each year, 2 years, 10%", "savings(A, C, B) * (1 + C)", 11 + 12.1),
        ("$10 a month for 2 months at 12%", "fv(A, C / 12, B)", 10 + 10.1),
        ("$10 every 6 months for 1 year at 10%", "fv(A, D / 2, C * 2)", 10 + 10.5),
        ("Rent is $10 a month, and rises 10% for 2 years", "fv(A, B, C)", 12.1),
        ("A note repays $121 in 2 years. Its worth at 10%?", "annuity(A, C, B)", 100),
        ("$100 in 2022, $121 back in 2024. IRR?", "irr(-A, repeat(0, Y - X), B)", 10),
        ("IRR of (100), (110), 242", "irr(-A, B, C)", 10),
        ("NPV at 10% of -100, -110, 242", "npv(A, -B, C, D)", 0),
        ("$10 on the first day of every year, 2 years, 10%", "savings(A, C, B)", 11 + 12.1),
        ("100 to 121 in 24 months, annualised", "cagr(A, B, C)", 10),
        ("100 to 121 in 2 months, each month", "cagr(A, B, C)", 10),
        ("2024: 121. 2022: 100. CAGR?", "cagr(A, B, Y - X)", 10),
        ("Pay $90, get $101 for 1 month. NPV at 12%", "npv(D, -A, repeat(B, C))", 10),
    ],
)
def test_the_rate_and_the_term_follow_the_words_of_the_message(message, written, value):
    (result,) = vetted(Reply(text=written, finish_reason="stop"), sketch_of(message))
    assert float(result.value) == pytest.approx(value)


def test_one_function_of_all_the_numbers_needs_less_confidence():
    written = Reply(text="payment(A, B / 12, C * 12)", finish_reason="stop", confidence=0.55)
    assert vetted(written, sketch_of(LOAN))[0].text == "$1,798.65"


def test_a_term_may_go_unused_if_it_counts_the_flows():
    written = Reply(text="irr(-A, B, C)", finish_reason="stop")
    assert vetted(written, sketch_of("Pay $100, get $0 and $121 over 2 years"))[0].text == "10%"
