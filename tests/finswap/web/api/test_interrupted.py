import pytest

from engine.core.errors import GenerationError, QuotaError
from finswap.web.api.interrupted import Interrupted


def test_finished_rows_outlast_a_refusal_and_then_a_crash():
    interrupted = Interrupted()

    def fail(failure):
        with interrupted.resumed("call", list, "Again.") as done:
            done.append(failure)
            raise failure("No.")

    for failure in (QuotaError, GenerationError):
        with pytest.raises(failure, match="Again"):
            fail(failure)
    with interrupted.resumed("call", list, "") as done:
        assert done == [QuotaError, GenerationError]
