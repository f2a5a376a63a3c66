import pytest

from finswap.evaluation.metrics import interval, label_scores, text_scores
from finswap.evaluation.scorecard import score
from tests.rig import sent


def test_the_metrics_match_sums_done_on_paper():
    scores = label_scores(list("aaab"), list("aabb"))
    assert (scores["accuracy"], scores["majority"]) == (0.75, 0.75)
    assert scores["macro_f1"] == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert scores["confusions"] == [{"truth": "a", "said": "b", "rows": 1}]
    assert interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    text = text_scores(["The $1,200 fee", "up -5"], ["1200 fee.", "up 5"])
    assert (text["exact_match"], text["token_f1"]) == (0.5, 0.75)


def test_the_base_is_told_the_labels(rig):
    score(rig.service, rig.library.catalog.find("one/mood"), [("x", "up")], bare=True)
    assert "Mood?\nAnswer with one of these labels: up, down, flat." in sent(rig)
