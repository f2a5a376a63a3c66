from collections import deque

import pytest

from finswap.documents.answer import ask
from finswap.documents.search import Index
from tests.reports import ANNUAL, report

SENTENCE = "The company had 1,200 employees."
LICENSING = "What was revenue from licensing?"


@pytest.mark.parametrize(
    ("sentence", "question", "is_read"),
    [
        ("Goodwill was $45 million at the end of the year.", "What was goodwill?", True),
        ("Goodwill was $45 million at the end of the year.", "What was goodwill in 2019?", False),
        ("Goodwill is tested each year.", "What was goodwill?", False),
        ("Revenue from licensing was $9 million.", LICENSING, True),
        ("Revenue from licensing increased $9 million.", LICENSING, False),
        (
            "Revenue was $9 million, once a strike ended and a license was renewed.",
            LICENSING,
            False,
        ),
        ("Revenue from shipping was $9 million.", LICENSING, False),
    ],
)
def test_a_figure_in_no_table_goes_to_a_model_only_if_a_sentence_has_it(
    rig, sentence, question, is_read
):
    rig.service.start(lambda entry: None)
    index = Index([report(sketch=ANNUAL.replace(SENTENCE, sentence))])
    answer = deque(ask(rig.service, index, question, None, {"max_new_tokens": 2}), maxlen=1)[0]
    assert (bool(rig.requests), answer.declined is None) == (is_read, is_read)
    if is_read:
        assert sentence in answer.passages[0].text
        assert "No table gave" in " ".join(answer.reply.notices)
