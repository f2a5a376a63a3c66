"""The measures on a CPU. Each prints rows of one table."""

import itertools
import json
import shutil
import subprocess
import sys
import threading
import time
import timeit
from contextlib import suppress

import psutil
import torch

from benchmarks.models import ESSAY, ROOT, Ours, Stock, medians, report, seconds
from engine.service.batch import batch as run_batch
from tests.apps import App, generate

QUOTE = "Repeat this text exactly, word for word.\n\n"
SENTIMENT, SENTIMENT_FOLDER = "smol-360m/sentiment", ROOT / "adapters/smol-360m-sentiment"
# Each headline starts differently, as real ones do, so that the batch has little to share.
FIRMS = ["".join(letters) for letters in itertools.product("ABCDE", "FGHJK", "LMNPRSTV")]
EVENTS = [
    "beats earnings estimates and raises its full-year guidance on strong demand",
    "shares slide after the company cuts its dividend",
    "to hold its annual meeting on Tuesday",
    "downgraded to sell as margins narrow and debt climbs for a third quarter",
    "names a new finance chief",
]


def reply(setup, rounds):
    stock = Stock(setup.base, setup.adapter)
    stock.ask("Hi", 2)
    with App(setup.folder, FINSWAP_CATALOG=setup.catalog, FINSWAP_PREFIX_CACHE_MB=0) as app:
        client = app.client()
        generate(client, "Hi", "b/r16", max_new_tokens=2)

        def ours():
            answer = generate(client, ESSAY, "b/r16", max_new_tokens=128, temperature=0)
            assert answer["completion_tokens"] == 128

        took = medians(
            rounds, ours=lambda _: seconds(ours), stock=lambda _: seconds(stock.ask, ESSAY, 128)
        )
    report(
        "128-token reply through gradio_client",
        took["ours"],
        took["stock"],
        "s",
        "stock, with no server",
    )


def llama_cpp(setup):
    """A measure of llama.cpp's decoding, or None where it or the `gguf` package is missing."""
    weights = setup.catalog.with_suffix(".q8.gguf")
    if not weights.exists() and shutil.which("llama-quantize"):
        halves = weights.with_suffix(".f16")
        with suppress(subprocess.CalledProcessError):
            for command in (
                [sys.executable, ROOT / "benchmarks/to_gguf.py", setup.base, halves],
                ["llama-quantize", halves, weights, "Q8_0"],
            ):
                subprocess.run(command, check=True, capture_output=True)
    if not (weights.exists() and shutil.which("llama-bench")):
        return None
    options = f"-t {torch.get_num_threads()} -p 0 -n 64 -r 1 -o json".split()
    command = ["llama-bench", "-m", weights, *options]
    return lambda _: json.loads(subprocess.run(command, capture_output=True).stdout)[0]["avg_ts"]


def decode(setup, rounds):
    ours, stock = Ours(setup.catalog, speculation=False), Stock(setup.base, setup.adapter)
    floats = torch.ones(100_000_000)
    measures = {
        "ours": lambda _: ours.decode_rate(ESSAY, 64),
        "stock": lambda _: 16 / (seconds(stock.ask, "Hi", 17) - seconds(stock.ask, "Hi", 1)),
        "bandwidth": lambda _: floats.nbytes / min(timeit.repeat(floats.sum, number=1)) / 1e9,
    }
    if peer := llama_cpp(setup):
        measures["peer"] = peer
    rate = medians(rounds, **measures)
    report("Decode, no speculation", rate["ours"], rate["stock"], "tokens/s", "stock")
    if peer:
        report("Decode, no speculation", rate["ours"], rate["peer"], "tokens/s", "llama.cpp Q8_0")
    held, embeddings = ours.base.memory_bytes, ours.base._bare.get_input_embeddings().weight
    read = held - embeddings.nbytes * (ours.base.precision == "int8")
    report("Weights read", rate["ours"] * read / 1e9, rate["bandwidth"], "GB/s", "a plain sum")
    fp32 = sum(weight.nbytes for weight in stock.model.parameters())
    report("Memory for the weights", held / 1e6, fp32 / 1e6, "MB", "stock")

    def switch(_):
        ours.ask("Hi", 1, "b")
        return 1000 * ours.ask("Hi", 1).load_seconds

    report(
        "Switching adapter",
        medians(rounds, ms=switch)["ms"],
        1000 / rate["ours"],
        "ms",
        "a decode step",
    )


def prompts(setup, rounds):
    ours, stock = Ours(setup.catalog), Stock(setup.base, setup.adapter)
    chats = [[{"role": "user", "content": setup.text(970, 50 * n)}] for n in range(rounds)]

    def follow_up(n):
        text = ours.ask(chats[n], 8).text
        chats[n] += [
            {"role": "assistant", "content": text},
            {"role": "user", "content": "Why is that?"},
        ]
        return seconds(ours.ask, chats[n], 1)

    took = medians(
        rounds,
        new=lambda n: seconds(ours.ask, chats[n], 1),
        stock_new=lambda n: seconds(stock.ask, chats[n], 1),
        again=follow_up,
        stock_again=lambda n: seconds(stock.ask, chats[n], 1),
    )
    report("First token of a new 1,000-token prompt", took["new"], took["stock_new"], "s", "stock")
    report("First token of a follow-up to it", took["again"], took["stock_again"], "s", "stock")


def quoting(setup, rounds):
    ours, plain = Ours(setup.catalog), Ours(setup.catalog, speculation=False)
    for name, prompt in (("quotes its prompt", QUOTE + setup.text(120)), ("does not", ESSAY)):
        rate = medians(
            rounds,
            ours=lambda _, prompt=prompt: ours.decode_rate(prompt, 96),
            plain=lambda _, prompt=prompt: plain.decode_rate(prompt, 96),
        )
        report(f"A reply that {name}", rate["ours"], rate["plain"], "tokens/s", "no speculation")


def batch(setup, rounds):
    ours, stock = Ours(ROOT / "catalog.yaml", model=SENTIMENT), Stock(setup.base, SENTIMENT_FOLDER)
    headlines = [f"{firm} {event}" for firm, event in zip(FIRMS, itertools.cycle(EVENTS))]
    said = {}

    def together():
        steps = run_batch(ours.service, headlines, SENTIMENT)
        said["together"] = {n: reply.text for n, reply in steps if n is not None}

    def loop():
        for headline in headlines:
            stock.ask(headline, 1)

    took = medians(rounds, ours=lambda _: seconds(together), stock=lambda _: seconds(loop))
    report(f"{len(headlines)} headlines", took["ours"], took["stock"], "s", "a stock loop")
    same = sum(
        ours.ask(h, 1, SENTIMENT).text == said["together"][n] for n, h in enumerate(headlines)
    )
    report("Labels as one at a time", same, len(headlines), "rows", "all")


def quality(setup, rounds):
    ours, stock = Ours(setup.catalog), Stock(setup.base, setup.adapter)
    tokens = setup.tokenizer.encode(setup.text(1024))
    sequence = ours.sequence(len(tokens))
    with torch.inference_mode():
        both = sequence.feed(tokens, len(tokens)), stock.model(torch.tensor([tokens])).logits[0]
        losses = [torch.nn.functional.cross_entropy(x[:-1], torch.tensor(tokens[1:])) for x in both]
    report("Perplexity on 1,024 tokens", *(loss.exp().item() for loss in losses), "", "stock")


def start(setup, rounds):
    def until_a_reply(**settings):
        started = time.perf_counter()
        with App(setup.folder, FINSWAP_CATALOG=setup.catalog, **settings) as app:
            generate(app.client(), "Hi", "b/r16", max_new_tokens=1)
            return time.perf_counter() - started

    until_a_reply()  # which stages the weights
    took = medians(
        rounds,
        ours=lambda _: until_a_reply(),
        fp32=lambda _: until_a_reply(FINSWAP_PRECISION="fp32"),
    )
    report("A warm start, until the first reply", took["ours"], took["fp32"], "s", "in fp32")


def growth(setup, rounds):
    ours, process = Ours(setup.catalog, prefix_cache_bytes=0, speculation=False), psutil.Process()
    floor, seen = process.memory_info().rss, {}
    for tokens in (400, 4000):
        done, peak = threading.Event(), [0]

        def watch(done=done, peak=peak):
            while not done.wait(0.05):
                peak[0] = max(peak[0], process.memory_info().rss)

        threading.Thread(target=watch).start()
        answer = ours.ask(f"{setup.text(tokens - 50)}\n\n{ESSAY}", 24)
        done.set()
        first, total = answer.first_token_seconds, answer.total_seconds
        seen[tokens] = first, (answer.completion_tokens - 1) / (total - first), peak[0] / 1e6
    names = (
        ("First token", "s"),
        ("Decode", "tokens/s"),
        (f"Peak memory (idle: {floor / 1e6:.0f})", "MB"),
    )
    for (name, unit), long, short in zip(names, seen[4000], seen[400], strict=True):
        report(f"{name}, 4,000-token prompt", long, short, unit, "a 400-token prompt")
