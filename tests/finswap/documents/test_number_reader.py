"""Figures as they are printed around the world."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finswap.documents.numbers import (
    Style,
    find_numbers,
    is_nil,
    read_cell,
    stated_units,
    style_of,
)

POINT, COMMA = Style


@pytest.mark.parametrize(
    ("text", "style", "value", "currency"),
    [
        ("1,204,999.5", POINT, "1204999.5", None),
        ("1.204.999,5", COMMA, "1204999.5", None),
        ("1.204.999,5", POINT, "1204999.5", None),
        ("1\u202f204\xa0999", POINT, "1204999", None),
        ("CHF 1'204'999.50", POINT, "1204999.5", "CHF"),
        ("1.204", POINT, "1.204", None),
        ("1.204", COMMA, "1204", None),
        ("₹1,42,318 crore", POINT, "1423180000000", "INR"),
        ("Rs. 2.5 lakh crore", POINT, "2500000000000", "INR"),
        ("Rs 5 Cr", POINT, "50000000", "INR"),
        ("$ (0.27)", POINT, "-0.27", "USD"),
        ("(1,733", POINT, "-1733", None),
        ("−A$5.2bn", POINT, "-5200000000", "AUD"),
        ("– 45", POINT, "-45", None),
        ("1.204,5-", COMMA, "-1204.5", None),
        ("TEUR 984", COMMA, "984000", "EUR"),
        ("-4,8 Mio. €", COMMA, "-4800000", "EUR"),
        ("48 MSEK", POINT, "48000000", "SEK"),
        ("12.5p", POINT, "0.125", "GBP"),
    ],
)
def test_a_cell_is_read_exactly(text, style, value, currency):
    number = read_cell(text, style)
    assert (number.value, number.currency, number.percent) == (Decimal(value), currency, False)


@pytest.mark.parametrize("text", ["(10.0)%", "(10.0%)", "-10 %", "−10,0%", "-10 per cent"])
def test_a_percentage_keeps_its_sign(text):
    number = read_cell(text, POINT)
    assert (number.value, number.percent) == (-10, True)


@pytest.mark.parametrize(
    "text", ["", "-", "—", "Note 4", "1,2", "1)", "31.12.2024", "1,20,4", "2023-24", "9" * 29, "½"]
)
def test_anything_else_is_no_figure(text):
    assert read_cell(text, POINT) is None


def test_a_dash_is_nil():
    assert [is_nil(text) for text in ("—", "$ –", "Nil", "-5", "")] == [1, 1, 1, 0, 0]


def test_figures_are_found_in_prose_with_their_spans():
    text = "In Q3 sales (up 5%) were $5.2 billion, or 48 000 euros; 10-12%; a $(0.27) loss on 1.2.3"
    assert [(text[slice(*n.span)], n.value) for n in find_numbers(text, POINT)] == [
        ("5%", 5),
        ("$5.2 billion", 5_200_000_000),
        ("48 000 euros", 48_000),
        ("10", 10),
        ("12%", 12),
        ("$(0.27)", Decimal("-0.27")),
    ]


@pytest.mark.parametrize(
    ("texts", "style"),
    [
        (["48.000", "5.310,5"], COMMA),
        (["in EUR", "48.000"], COMMA),
        (["See 4.1", "48.000", "41.250", "7.300", "9.120"], COMMA),
        (["1.204"], POINT),
        (["4.125%", "5.250%", "3.375%", "$1.125", "€5"], POINT),
        (["Notes 7,12", "1,204", "3,100", "980.5"], POINT),
        (["1,42,318"], POINT),
        ([], POINT),
    ],
)
def test_a_documents_style_is_that_of_most_of_its_figures(texts, style):
    assert style_of(texts) is style


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("in thousands of euros", (10**3, "EUR", None)),
        ("£'000", (10**3, "GBP", None)),
        ("₹ crore", (10**7, "INR", None)),
        ("(Rs. in lakhs)", (10**5, "INR", None)),
        ("kEUR", (10**3, "EUR", None)),
        ("SEKm", (10**6, "SEK", None)),
        ("EUR 1,000", (10**3, "EUR", None)),
        ("$ millions, in Canadian dollars", (10**6, "CAD", None)),
        ("Millions, Except Per Share Amounts", (10**6, None, None)),
        ("(Dollars and shares in millions)", (10**6, "USD", None)),
        ("(in thousands, except share and per share data)", (10**3, None, 1)),
        ("(Shares in thousands; dollars in millions)", (10**6, "USD", 10**3)),
        ("A loan of $5 million", (None, "USD", None)),
        ("$ 1,000", (None, "USD", None)),
        ("Europe", (None, None, None)),
    ],
)
def test_a_heading_states_its_units(text, units):
    assert stated_units(text) == units


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from([",.", ".,", "\xa0,", "'."]))
def test_what_is_printed_is_read_back(value, marks):
    text = f"{value:,f}".translate(str.maketrans(",.", marks))
    style = style_of([text])
    assert style.value == marks[1]
    assert read_cell(text, style).value == value
    assert [number.value for number in find_numbers(f"It was {text}.", style)] == [value]
