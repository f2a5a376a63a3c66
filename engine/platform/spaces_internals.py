"""Every private name of `spaces` that FinSwap uses. A test fails when one of them is renamed."""

import sys
from collections.abc import Callable


def queue_exit() -> Callable[[], None]:
    """A function that takes the present request out of ZeroGPU's queue, with nothing charged."""
    # `spaces` loads this module only on ZeroGPU. It waits for a GPU while the event is alive.
    event = getattr(sys.modules.get("spaces.zero.gradio"), "get_event", lambda: None)()

    def leave() -> None:
        if event:
            event.alive = False

    return leave
