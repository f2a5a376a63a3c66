"""An engine in the test's own process, and ways to watch it work."""

from collections import deque
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

from engine import InferenceEngine, read_catalog
from engine.platform.machine import Machine
from engine.platform.vocabulary import load_tokenizer
from engine.worker.sampling import Sampler
from tests import tiny

MODELS = ["one", *(f"one/{kind}" for kind in tiny.KINDS), "two", "two/a"]


class Rig:
    """An engine and its service in this process, with a record of what reached the GPU function."""

    def __init__(self, catalog, cache, **machine):
        self.machine = replace(Machine("cpu", "fp32", "fp32", 10**9, cache), **machine)
        self.engine = InferenceEngine(self.machine)
        self.service = self.engine.service(read_catalog(catalog), self._run)
        self.library = self.service.library
        self.requests = []

    def stream(self, model, messages="Hello", **options):
        return self.service.stream(
            messages, model, {"temperature": 0, "max_new_tokens": 12} | options
        )

    def ask(self, model, messages="Hello", **options):
        return deque(self.stream(model, messages, **options), maxlen=1)[0]

    def state(self, model):
        return self.library.state(self.library.catalog.find(model))

    def _run(self, request):
        self.requests.append(request)
        return self.engine.run(request)


@contextmanager
def sampled(fail_at=None):
    """Record the logits behind each token, and raise in place of token number `fail_at`."""
    seen, sample = [], Sampler.__call__

    def spy(self, logits, earlier):
        seen.append(logits.clone())
        if len(seen) == fail_at:
            raise RuntimeError("injected")
        return sample(self, logits, earlier)

    with patch.object(Sampler, "__call__", spy):
        yield seen


def loaded(rig):
    return list(rig.engine._loaded.values())[-1]


def read_some(replies, tokens):
    for reply in replies:
        if reply.completion_tokens >= tokens:
            return


def sent(rig):
    row = rig.requests[-1].rows[0]
    return load_tokenizer(row.base).decode(row.prompt.tokens)
