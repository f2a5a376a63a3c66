from collections import deque
from itertools import islice

import pytest

from adapters.sum_rows import FOLDER, Rows
from benchmarks.sums.__main__ import wordings
from finswap.sums.chat import stream
from finswap.sums.message import sketch_of


@pytest.mark.hub
@pytest.mark.slow
def test_the_bundled_writer_computes_sums_and_leaves_other_messages_alone(bundled):
    answers = {
        "What is the payment on $300,000 at 6% over 30 years?": [1798.65],
        "What's the IRR of -1000, 600, 600?": [13.07],
        "I have a $300,000 mortgage at 6%. Is it hard to switch lenders?": [],
    }
    for message, values in answers.items():
        options = {"calculate": True, "max_new_tokens": 1}
        reply = deque(stream(bundled.service, message, "smol-360m/analyst", options), maxlen=1)[0]
        assert [round(one.value, 2) for one in reply.calculations] == values, message


def test_its_rows_are_the_same_for_a_seed():
    rows = [*islice(Rows(0), 300)]
    assert rows == [*islice(Rows(0), 300)] != [*islice(Rows(1), 300)]


def test_the_scored_messages_are_not_those_that_trained_it():
    """Once their numbers are letters, a few of the shortest cannot help but agree."""
    lines = [line for path in FOLDER.glob("*.txt") for line in path.read_text("utf-8").splitlines()]
    trained = {line.partition(" => ")[0] for line in lines}
    sketches = [sketch_of(row["input"]) for row in wordings("test") + wordings("test_none")]
    assert len(sketches) == 200
    assert sum(bool(sketch and sketch.text in trained) for sketch in sketches) <= 3
