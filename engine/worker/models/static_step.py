"""A decode step of fixed shape over a cache of fixed size, captured as a CUDA graph on a GPU."""

import logging
from collections.abc import Callable

import torch

from engine.core.errors import brief
from engine.worker.models.lean import LeanModel

Step = Callable[[], torch.Tensor]
log = logging.getLogger(__name__)


class StaticStep:
    """One for each base. Every token reads the whole cache, so it is no larger than the window."""

    @torch.inference_mode()
    def __init__(self, model: LeanModel, total_tokens: int) -> None:
        self.cache = model.new_cache(total_tokens)
        self.in_use = False
        self.notices: tuple[str, ...] = ()
        self._inputs = torch.zeros(2, 1, dtype=torch.long, device=model.device)  # token, position
        self._slots = torch.arange(total_tokens, device=model.device)
        self._steps: dict[LeanModel, Step] = {}

    @torch.inference_mode()
    def acquire(self) -> torch.Tensor:
        self.in_use = True
        return self.cache.zero_()  # masking does not hide a NaN that an earlier reply left

    def __call__(self, model: LeanModel, token: int, position: int) -> torch.Tensor:
        self._inputs.copy_(torch.tensor([[token], [position]]))
        if model not in self._steps:
            self._steps[model] = self._checked(model)
        return self._steps[model]().clone()  # the next replay overwrites it

    def _checked(self, model: LeanModel) -> Step:
        def eager() -> torch.Tensor:
            token, position = self._inputs
            return model(token, position, position, self.cache, (self._slots <= position)[None])

        if not self.notices:
            try:
                expected, replay = eager(), capture(eager, model.device)
                if torch.equal(replay(), expected):
                    return replay
                cause = "a replay differed from the eager step"
            except Exception as error:  # whatever capture dislikes, the eager step still works
                cause = brief(error)
            self.notices = (f"Decoding without a CUDA graph: {cause}.",)
            log.warning(self.notices[0])
        return eager


def capture(step: Step, device: torch.device) -> Step:
    """Running `step` again is harmless: it writes the same values to the same slot."""
    if device.type != "cuda":
        return step
    warm_up = torch.cuda.Stream()
    warm_up.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(warm_up):
        step()
    torch.cuda.current_stream().wait_stream(warm_up)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        logits = step()

    def replay() -> torch.Tensor:
        graph.replay()
        return logits

    return replay
