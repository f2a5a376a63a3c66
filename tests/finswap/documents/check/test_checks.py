"""Quotes, figures and calculations in an answer."""

import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finswap.documents.check.arithmetic import evaluate
from finswap.documents.check.figures import check_figures
from finswap.documents.check.quotes import check_quotes
from finswap.documents.document import split
from finswap.documents.read.reading import read_document

TEXT = (
    "The company’s ﬁrst “Acme” store cost $1,298 million, and margins moved -10.0% in the\f"
    "year to May 2025. Debt was 52.60 billion."
)
PASSAGES = list(split(read_document("a", TEXT.encode())))
WORDS = TEXT.split()


def found(answer, passages=PASSAGES):
    return [(quote.text, quote.page) for quote in check_quotes(answer, passages)]


@pytest.mark.parametrize(
    ("quote", "page"),
    [
        ('The company\'s first "Acme"  store', 1),
        ("moved -10.0% in the year to May 2025.", 1),
        ("year to May 2025. Debt was", 2),
        ("the company’s first", None),
        ("298 million", None),
        ("10.0% in the year", None),
        ("Debt was 52", None),
        ("Debt was 52.", None),
        ("Debt was 52.6", None),
        ("argins moved", None),
        ("The company’s ... store", None),
    ],
)
def test_a_quote_may_differ_only_in_space_ligatures_and_marks(quote, page):
    assert found(f'"{quote}"\nAnswer: yes') == [(quote, page)]


def test_quotes_are_found_however_they_are_set_off():
    answer = (
        'It says “Debt was” and "sales fell".\n"May 2025" or "June"\n> margins moved\n"store co'
    )
    assert found(answer) == [
        ("Debt was", 2),
        ("sales fell", None),
        ("May 2025", 2),
        ("June", None),
        ("margins moved", 1),
        ("store co", None),
    ]


def test_a_quote_cannot_join_a_heading_to_a_distant_row():
    text = "Item | 2025\n" + "".join(f"Item number {n} | {n},000\n" for n in range(1, 99))
    last = list(split(read_document("a", text.encode())))[-1]
    heading, row, *_ = last.text.split("\n")
    assert found(f'"{row}"\n"{heading} {row}"', [last]) == [(row, 1), (f"{heading} {row}", None)]


@given(st.data())
def test_no_mutated_quote_is_found(data):
    start = data.draw(st.integers(0, len(WORDS) - 3))
    words = WORDS[start : start + data.draw(st.integers(3, 12))]
    quote = " ".join(words)
    assert check_quotes(f'"{quote}"', PASSAGES)[0].document
    at = data.draw(st.sampled_from([m.start() for m in re.finditer(r"\w", quote)]))
    other = data.draw(st.sampled_from(["", "7", "q", quote[at] * 2, f" not {quote[at]}"]))
    mutated = quote[:at] + other + quote[at + 1 :]
    if f" {mutated.strip()} " not in f" {' '.join(WORDS)} " and (other or 0 < at < len(quote) - 3):
        assert not any(q.document for q in check_quotes(f'"{mutated}"', PASSAGES))


TABLE = "(in millions)\nFees 1,044 984\nChange (10.0)% 2.5%\nSales were $52.60 billion in 2023."


@pytest.mark.parametrize(
    ("figure", "status"),
    [
        *(
            (figure, "found")
            for figure in "1,044|1044|$1.044 billion|$1,044 million|(10.0)%|-10%|10 percent|$52.6bn"
            "|52,600 million|2023|USD 984".split("|")
        ),
        *(
            (figure, "unsupported")
            for figure in "1,045|$1,044 billion|104|$1.0 billion|-2.5%|$2.5 million|$52.60 million"
            "|52.6%|-984|44".split("|")
        ),
    ],
)
def test_each_figure_is_checked(figure, status):
    (checked,), calculations = check_figures(f"1. In Q3 it was {figure}.", [TABLE])
    assert (checked.text, checked.status, calculations) == (figure, status, [])


@pytest.mark.parametrize(
    ("answer", "value", "statuses"),
    [
        ("Calculation: (1044 - 984) / 984 * 100", 6.0976, ["found", "found"]),
        ("So $1,044 − $984 = $60.", 60, ["found", "found", "computed"]),
        ("So 1,044-984=70.", 60, ["found", "found", "unsupported"]),
        ("So 1,044 + 984 = 984", 2028, ["found", "found", "unsupported"]),
        ("It grew 6.1% (1044 / 984 - 1).", 0.061, ["computed", "found", "found"]),
        ("Calculation: 1044 - 900", 144, ["found", "unsupported"]),
        ("$1.044 billion - $984 million = $60 million", 6e7, ["found", "found", "computed"]),
        ("Calculation: 984 / (1044 - 1044)", None, ["found", "found"]),
    ],
)
def test_arithmetic_is_computed_and_its_operands_checked(answer, value, statuses):
    figures, (calculation,) = check_figures(answer, [TABLE])
    assert calculation.value == (value and pytest.approx(value, rel=1e-3))
    assert [figure.status for figure in figures] == statuses


def test_dates_and_ranges_are_not_sums():
    assert check_figures("On 5/7/2023, in 2022-2023 and 2021 - 2022, by 10-15%.", [])[1] == []


def test_the_evaluator_is_exact():
    assert evaluate("-(0.1 + 0.2) / 3 * 007") == Fraction(-7, 10)


@pytest.mark.parametrize(
    "expression",
    ["9**9**9", "7//2", "__import__('os')", "1e9", "2(3)", "()", "1 2", "1+" * 200 + "1", "9" * 21],
)
def test_the_evaluator_takes_only_small_plain_arithmetic(expression):
    with pytest.raises(ValueError, match=r"not plain arithmetic|too long"):
        evaluate(expression)


@given(st.text(" 0123456789.,()+-*/$%=x\"“”'\nm", max_size=60))
def test_no_answer_breaks_the_checks(answer):
    figures, _ = check_figures(answer, [""])
    assert all(figure.status != "found" for figure in figures)
    assert all(quote.text in answer for quote in check_quotes(answer, PASSAGES))
