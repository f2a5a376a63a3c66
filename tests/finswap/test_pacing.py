import json
import pickle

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
