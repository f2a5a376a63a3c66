import pytest

from engine.core.errors import GenerationError, QuotaError
from finswap.web.api.interrupted import Interrupted


def test_finished_rows_outlast_a_refusal_and_then_a_crash():
    interrupted = Interrupted()
    for failure in (QuotaError, GenerationError):
        with pytest.raises(failure, match="Again"), interrupted.resumed(1, list, "Again.") as done:
            done.append(failure)
            raise failure("No.")
    with interrupted.resumed(1, list, "") as done:
        assert done == [QuotaError, GenerationError]
