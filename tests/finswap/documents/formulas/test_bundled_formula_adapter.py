from collections import deque
from itertools import islice

import pytest

from adapters.formula_rows import FOLDER, Rows
from benchmarks.figures.questions import wordings
from finswap.documents.answer import ask
from finswap.documents.formulas.words import words_of
from finswap.documents.search import Index
from tests.reports import report


@pytest.mark.hub
@pytest.mark.slow
def test_it_writes_formulas_and_takes_its_ways_out(bundled):
    index = Index([report()])
    answers = {
        "By what percent did R&D grow from 2024 to 2025?": "25.0%",
        "In percentage terms, how did the bottom line move between 2024 and 2025?": "25.0%",
        "What share of operating cash flow went on dividends?": "24.0%",
        "How much did Tern spend on new equipment in 2024?": "$70 million",
        "What was ROA? Define it as operating income over average total assets.": "25.0%",
        "What was revenue per store?": None,
    }
    for question, text in answers.items():
        answer = deque(ask(bundled.service, index, question), maxlen=1)[0]
        assert answer.reply.model == "smol-360m/formula"
        assert (answer.results[0].text if answer.results else None) == text, question


def test_its_rows_are_the_same_for_a_seed():
    rows = [*islice(Rows(0), 40)]
    assert rows == [*islice(Rows(0), 40)] != [*islice(Rows(1), 40)]


def test_no_wording_that_scores_it_is_among_those_that_trained_it():
    lines = [line for path in FOLDER.glob("*.txt") for line in path.read_text("utf-8").splitlines()]
    trained = {words_of(line.partition(" => ")[0]) for line in lines}
    scored = {words_of(row["text"]) for name in ("test", "test_absent") for row in wordings(name)}
    assert len(scored) > 200
    assert len(trained & scored) == 0
