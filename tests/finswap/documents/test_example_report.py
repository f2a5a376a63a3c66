from importlib.resources import files

import pytest

from docs.example.report import pdf
from finswap.documents.read.reading import read_document
from tests.reports import texts

DATA = files("finswap.documents").joinpath("example.pdf").read_bytes()


@pytest.fixture(scope="module")
def example():
    return read_document("example.pdf", DATA)


def test_the_committed_file_reads_as_the_scripts_output_does(example):
    made = read_document("example.pdf", pdf())
    assert (made.pieces, made.filing) == (example.pieces, example.filing)
    assert DATA.isascii()


def test_its_three_statements_add_up_and_agree_with_each_other(example):
    facts = example.filing.facts
    assert {fact.table.statement for fact in facts} == {"income", "balance", "cash_flow", None}
    assert not any(fact.doubted for fact in facts)

    def values(label):
        return [fact.value for fact in facts if fact.label == label]

    assert values("Total assets") == values("Total liabilities and shareholders' equity") != []
    closing = values("Cash and cash equivalents at end of year")
    assert closing[:2] == values("Cash and cash equivalents")
    assert closing[1:] == values("Cash and cash equivalents at beginning of year")[:2]
    assert values("Total revenue") == values("Revenue")[:3] * 2
    assert values("Total operating income") == values("Operating income")[:3]


def test_its_prose_says_that_it_is_fictional_and_states_the_tables_figures(example):
    prose = " ".join(piece.text for piece in example.pieces if piece.page == 1)
    assert "fictional" in prose
    for asked in ("revenue growth", "gross margin", "gross margin in 2024", "net income", "OCF"):
        assert texts(f"What was {asked}?", of=[example])[0] in prose
