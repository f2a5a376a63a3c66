"""A figure is vouched for only with the right kind, sign, scale and currency."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finswap.documents.check.figures import check_figures
from finswap.documents.numbers import Style

FOUND, COMPUTED, UNSUPPORTED = "found", "computed", "unsupported"


def statuses(answer, passage):
    return {figure.text: figure.status for figure in check_figures(answer, [passage])[0]}


def supported(answer, passage):
    checked = statuses(answer, passage)
    assert checked
    return UNSUPPORTED not in checked.values()


@pytest.mark.parametrize(
    ("passage", "right", "wrong"),
    [
        ("Year ended December 31, 2024", "On 31 December 2024", "31%|$31 million|31|March 31"),
        ("Year ended December 31, 2024", "In 2024", "$2024|$2,024 million|2,024|2024%"),
        ("Year ended December\n31, 2024", "Dec. 31", "31 stores"),
        ("At 30 June 2025", "June 30th", "30|$30"),
        ("As of 12/31/2024", "12/31/2024", "12%|$31 million|31"),
        ("As of 2024-09-28", "2024-09-28", "28|9%"),
        ("As of 31.12.2024", "31.12.2024", "31.12|31|30.12.2024"),
        ("For 2023/24", "2023/24", "24|$24 million"),
        ("See Note 2", "See note 2", "$2 billion|2%|2|page 2"),
        ("See Notes 4, 7 and 12.", "Note 7", "4|$7 million|12%"),
        ("Item 7. Discussion, on page 47", "Item 7, page 47", "7%|$47 million|47"),
        ("Form 10-K under ASC 606 and IFRS 16", "Form 10-K, IFRS 16", "10%|$606 million|16"),
        ("COVID-19 hurt our 401(k) plan", "COVID-19", "19%|$401 million"),
        ("Revenue(1) | 910 | 870", "910", "$1 million|-1"),
        (" | Note | 2025\nSales | 3 | 910\nCosts | | 7", "Note 3: 910 and 7", "3|$3 million"),
        ("(in millions)\n52 weeks ended\nSales 9 8", "52 weeks", "$52 million|52%|$52"),
        ("3M had 1,840 employees.", "3M has 1,840", "$3 million|$1,840|1,840 million"),
        ("We sold 5 million shares.", "5 million shares", "$5 million"),
        ("Sales | 2010 | 1890", "$2,010", "2,011"),
        ("Senior notes 500\nPromissory note 50 40", "$500 and $50", "Note 50"),
    ],
)
def test_a_date_a_reference_or_a_count_is_no_amount(passage, right, wrong):
    assert supported(right, passage)
    assert [answer for answer in wrong.split("|") if supported(answer, passage)] == []


SHARES = """(In millions, except number of shares, which are in thousands, and per-share amounts)
Net sales | $9,100 | $8,700
Dividends declared ($0.50 per share) | (250) | (240)
Earnings per share:
Basic | $6.11 | $6.16
From discontinued operations | 0.12 | 0.10
Shares used in computing earnings per share:
Basic | 15,343 | 15,744
Number of employees | 164 | 161"""


@pytest.mark.parametrize(
    ("passage", "right", "wrong"),
    [
        ("$412.6 million", "US$412.6m|USD 412.6 million|412.6 million dollars", "€412.6 million"),
        ("$412.6 million", "$0.4126 billion|412.6", "A$412.6 million|412.6 million euros|$412.6"),
        ("£'000\nSales | 950 | 900", "£950,000|£950k|GBP 0.95m", "$950,000|£950 million|950%"),
        ("In millions of Canadian dollars\nSales | $95", "C$95 million|$95m", "US$95 million"),
        ("Sales | $95 | $90\nCosts | 61 | 60", "$61", "€61"),
        ("TEUR | 2025\nSales | 1 204", "€1.204 million|EUR 1,204 thousand", "€204 thousand|€1k"),
        ("(₹ in lakhs)\nSales | 1,250", "₹12.5 crore|Rs. 1,250 lakh|₹125 million", "₹1,250 crore"),
        ("CHF 1'204'999 was paid.", "CHF 1,204,999", "CHF 204|€1,204,999"),
        ("The fee was $500.", "$500", "$500 million|500%"),
        ("Sales of $440 to $455 million.", "$440 million|$440-455 million", "$440 billion"),
        ("The dividend was 27 cents.", "$0.27|27 cents", "$27"),
        (SHARES, "$6.11|$0.12|$9.1 billion|$250 million", "$6.11 million|$120,000|$0.50 million"),
        (SHARES, "15,343 thousand shares|164", "15,343 million shares|$15,343|164 million"),
        ("(in millions)\nA 5 4\n(in thousands)\nB 7 6", "$5 million|$7,000", "$7 million|$5,000"),
        (" | 2025 | % change\nSales | 31 | 12\nTax rate | 21 | 1", "12%|21%", "31%"),
    ],
)
def test_scale_and_currency_must_agree(passage, right, wrong):
    assert [answer for answer in right.split("|") if not supported(answer, passage)] == []
    assert [answer for answer in wrong.split("|") if supported(answer, passage)] == []


@pytest.mark.parametrize(
    ("passage", "right", "wrong"),
    [
        (
            "Net income -45",
            "A net loss of $45 million|Net income was -$45 million|It lost $45 million"
            "|A $45 million loss|Net income was negative $45 million|Net income was $(45) million",
            "Net income was $45 million|$45 million|+45|A profit of $45 million",
        ),
        ("Net income 45", "Net income fell to $45 million", "A loss of $45 million|-45|$(45)"),
        ("Net loss 45", "-$45|The net loss was $45|$45", "Net income was $45|+$45"),
        ("Net income (loss) | (45) | 30", "It lost 45|Income of 30", "Income of 45|A loss of 30"),
        ("Loss before income taxes | (45)", "The pre-tax loss was 45", "Pre-tax profit was 45"),
        ("Net income (45) (30)", "The loss was $45 in the year, compared with $30", "It was $30"),
        ("Purchases of equipment (1,577)", "Capex was $1,577|-1,577|$1,577", "+1,577"),
        ("Cost of sales | -248", "Cost of sales rose to 248", "A gain of 248"),
        ("Income tax | (12)", "Income tax was 12", "+12"),
        ("Other (income) expense | (12)", "Other income was 12", "+12"),
        ("Net cash used in investing (80)", "It used $80", "Investing provided $80"),
        ("Sales fell 10.1% in the year.", "-10.1%|A 10.1% decline|10.1%", "Up 10.1%|+10.1%"),
        ("Sales decreased $5 million, or 2%.", "Down by 2%", "Sales grew 2%|A rise of $5 million"),
        ("Change | (10.0)% | 2.5%", "It fell 10%|It rose 2.5%", "It rose 10%|It fell 2.5%"),
        ("The value is -10.08", "-10.08|It fell by 10.08", "10.08"),
        ("Europe ($5 million) led.", "$5 million", "$5 billion"),
    ],
)
def test_the_sign_must_agree_in_print_or_in_words(passage, right, wrong):
    assert [answer for answer in right.split("|") if not supported(answer, passage)] == []
    assert [answer for answer in wrong.split("|") if supported(answer, passage)] == []


SALES = "(in millions of dollars)\n | 2025 | 2024\nSales | 371.0 | 412.6"
FALL = "(371.0 - 412.6) / 412.6 * 100"


@pytest.mark.parametrize(
    ("answer", "figure", "status"),
    [
        (f"{FALL} = 10.1%", "10.1%", UNSUPPORTED),
        (f"{FALL} = -10.1%", "-10.1%", COMPUTED),
        (f"{FALL} = (10.1)%", "(10.1)%", COMPUTED),
        (f"{FALL} = 10.1% decrease", "10.1%", COMPUTED),
        (f"Calculation: {FALL}\nSales fell 10.1%.", "10.1%", COMPUTED),
        (f"Calculation: {FALL}\nSales rose 10.1%.", "10.1%", UNSUPPORTED),
        (f"Calculation: {FALL}\nAnswer: 10.1%", "10.1%", UNSUPPORTED),
        ("Sales fell 10.1%: (412.6 - 371.0) / 412.6", "10.1%", COMPUTED),
        ("412.6 - 371.0 = -41.6", "-41.6", UNSUPPORTED),
        ("412.6 - 371.0 = $41.6 million", "$41.6 million", COMPUTED),
        ("412.6 - 371.0 = $41,600,000", "$41,600,000", COMPUTED),
        ("412.6 + 371.0 = $0.78 billion", "$0.78 billion", COMPUTED),
        ("412.6 - 371.0 = $41.6 billion", "$41.6 billion", UNSUPPORTED),
        ("412.6 - 371.0 = €41.6 million", "€41.6 million", UNSUPPORTED),
        ("USD 412.6 million - USD 371 million = USD 41.6m", "USD 41.6m", COMPUTED),
        ("Calculation: 2024 - 371.0", "2024", UNSUPPORTED),
        ("Calculation: 371.0 / (2025 - 2024)", "2024", FOUND),
        ("Calculation: 371.0 - $5 million", "$5 million", UNSUPPORTED),
    ],
)
def test_a_result_has_the_sign_and_the_units_of_its_calculation(answer, figure, status):
    assert statuses(answer, SALES)[figure] == status


def test_a_table_without_units_may_borrow_them_only_from_another_passage():
    passages = ["Sales | 910 | 870", "(in thousands of euros)\nTax | 9 | 8"]
    figures, _ = check_figures("€910 thousand, €910 million or $910 thousand", passages)
    assert [figure.status for figure in figures] == [FOUND, UNSUPPORTED, UNSUPPORTED]


def test_a_documents_style_settles_what_its_passage_leaves_open():
    passage = "(in thousands)\nRevenue | 48.000"
    for style, found in ((Style.COMMA, "48 million"), (Style.POINT, "48 thousand")):
        figures, _ = check_figures("48 million, not 48 thousand", [passage], [style])
        assert [figure.text for figure in figures if figure.status == FOUND] == [found]


PARTS = ["1", "20", "000", "2024", "Note ", "May ", "loss ", "per share", "EUR", " million"]
TEXTS = st.lists(st.sampled_from([*PARTS, *" .,()-+*/$€%=|\n'"]), max_size=30).map("".join)


@given(TEXTS, TEXTS)
def test_every_figure_reported_is_in_the_answer(answer, passage):
    for figure in check_figures(answer, [passage])[0]:
        assert figure.text.replace("(", "") in answer.replace("(", "")
