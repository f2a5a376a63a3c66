import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finswap.documents.formulas.when import When, read_times
from tests.reports import texts


@pytest.mark.parametrize(
    ("text", "whens"),
    [
        ("FY2019", [When(2019)]),
        ("fy '19", [When(2019)]),
        ("2023/24", [When(2024)]),
        ("2021-23", [When(2021), When(2023)]),
        ("FY2017 - FY2019", [When(2017), When(2019)]),
        ("3Q24", [When(2024, 3, 3)]),
        ("Q2 of FY2024", [When(2024, 2, 3)]),
        ("the third quarter of fiscal 2023", [When(2023, 3, 3)]),
        ("H1 2025", [When(2025, 2, 6)]),
        ("the 36 weeks ended May 7, 2023", [When(2023, None, 9, 5, 7)]),
        ("31 March 2025", [When(2025, month=3, day=31)]),
        ("31.03.2025", [When(2025, month=3, day=31)]),
        ("Q2 2025 against 2024", [When(2024, 2, 3), When(2025, 2, 3)]),
        ("2024, year over year", [When(2024, back_months=12), When(2024)]),
        ("two years ago", [When(back_months=24)]),
        ("$2,024 million, or 20.24%", []),
        ("what may it be", []),
    ],
)
def test_periods_are_found_however_they_are_written(text, whens):
    assert [*read_times(text)[0].whens] == whens


PIECES = """revenue ROA cash and in of Q2 H2 0 13 months weeks ended February 30, 2025 2025-00-00
    99/99/2024 2024 last year next quarter ago growth Europe Tern 's ? ( ) " % millions
    ß İ""".split()


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7), min_size=2, max_size=2))
def test_no_question_or_follow_up_raises(questions):
    assert len(texts("What was revenue?", *map(" ".join, questions))) == 3
