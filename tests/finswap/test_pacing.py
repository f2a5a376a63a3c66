import json
import pickle
from itertools import pairwise
from unittest.mock import patch

import pytest
from gradio.utils import diff

from engine.core.errors import GenerationError
from finswap import pacing
from finswap.web.page.conversation import Turn
from finswap.web.page.transcript import message


def test_what_crosses_each_boundary_does_not_grow_with_the_reply(rig):
    replies = [reply for reply in rig.stream("endless", max_new_tokens=600) if reply.text][:-1]
    events = list(rig.engine.run(rig.requests[0]))
    assert len(pickle.dumps(events[-2])) < len(pickle.dumps(events[10])) + 20
    for view in (
        lambda r: r.to_dict(),
        lambda r: message(Turn(role="assistant", text=r.text), 1, True),
    ):
        assert len(json.dumps(diff(view(replies[-2]), view(replies[-1])))) < 300


def test_a_quick_stream_is_thinned_but_keeps_its_last_item_even_before_an_error(monkeypatch):
    def count(fails):
        yield from range(1000)
        if fails:
            raise GenerationError("injected")

    monkeypatch.setattr(pacing, "MIN_INTERVAL_SECONDS", 600)
    monkeypatch.setattr(pacing, "MAX_INTERVAL_SECONDS", 600)
    assert list(pacing.paced(count(False))) == [0, 999]
    seen = []
    with pytest.raises(GenerationError):
        seen.extend(pacing.paced(count(True)))
    assert seen == [0, 999]


@pytest.mark.parametrize(("rows_a_second", "most"), [(1, 40), (0, 1)])
def test_an_hour_long_batch_sends_few_copies_of_its_work(rows_a_second, most):
    def counts():
        for second in range(3600):
            clock.monotonic.return_value = second
            yield second * rows_a_second

    with patch.object(pacing, "time") as clock:
        clock.monotonic.return_value = 0
        sent_at = list(pacing.checkpoints(counts(), clock.monotonic, lambda: False))
    assert (len(sent_at) <= most, sent_at[-1]) == (True, 3599)
    assert all(later <= 1.25 * earlier + 2 for earlier, later in pairwise(sent_at))
