"""Where the time of an int8 pass goes, by the labels of the graph's operators."""

import json
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from benchmarks.models import Ours
from engine.platform import onnx_graph
from engine.worker.decoding import PREFILL_TOKENS

STEPS, PROMPT_TOKENS = 24, 1000
PART = PREFILL_TOKENS["cpu"]


def profile(setup, rounds):
    options = onnx_graph.session_options()
    options.enable_profiling, options.profile_file_prefix = True, str(setup.folder / "profile")
    with patch.object(onnx_graph, "session_options", lambda: options):
        ours = Ours(setup.catalog, precision="int8", speculation=False)
    tokens = setup.tokenizer.encode(setup.text(PROMPT_TOKENS))
    step, prompt = ours.sequence(STEPS), ours.sequence(PROMPT_TOKENS)
    parts = [tokens[start : start + PART] for start in range(0, len(tokens), PART)]
    for token in tokens[:STEPS]:
        step.feed([token])
    for part in parts:
        prompt.feed(part)
    trace = Path(ours.base._pass.session.end_profiling())
    passes = by_pass(json.loads(trace.read_text()))[-STEPS - len(parts) :]
    trace.unlink()
    decoding, reading = sum(passes[:STEPS], Counter()), sum(passes[STEPS:], Counter())
    print(f"\n| Operators | A decode step | A {PROMPT_TOKENS:,}-token prompt |\n|---|---|---|")
    for label, _ in decoding.most_common():
        shares = (f"{spent[label] / spent.total():.0%}" for spent in (decoding, reading))
        print(f"| {label} | {' | '.join(shares)} |")


def by_pass(events):
    """The microseconds under each label. A pass's own event comes after those of its operators."""
    passes = [Counter()]
    for event in events:
        if event["cat"] == "Node":
            passes[-1][event["name"].partition("#")[0]] += event["dur"]
        elif event["name"] == "model_run":
            passes.append(Counter())
    return passes[:-1]
