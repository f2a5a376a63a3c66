import os

import pytest

from engine.core.lock import FairLock


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_lock_held_at_a_fork_is_free_in_the_child():
    lock = FairLock()
    with lock.ticket():
        if (child := os.fork()) == 0:
            with lock.ticket() as turn:
                os._exit(0 if turn.is_set() else 1)
    assert os.waitpid(child, 0)[1] == 0
