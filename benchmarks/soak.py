"""Soak the real app under the ZeroGPU stand-in: `python -m benchmarks.soak`.

Eight clients send mixed requests to tiny models: chats, new sessions, batches and documents, with
cancels, bad input, expired tokens and one killed worker. Fails on a wrong reply, a hang, or memory
more than 10% above where it stood after warm-up.
"""

import argparse
import csv
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx
import psutil
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from tests import tiny
from tests.apps import NO_TLS, App, start_endless, until
from tests.standin import Policy
from tests.zoo import Zoo

MODELS = ["one", *(f"one/{kind}" for kind in tiny.KINDS), "two", "two/a"]
TEXTS = ["Hello", "Hello there", "A long prompt. " * 30]
GREEDY = {"temperature": 0, "max_new_tokens": 12}
CLIENTS, HANG_SECONDS, WARM_UP, PARTS = 8, 120, 200, 4
# Each is a method of `Visitor`, with its share of a hundred requests.
MIX = {"generate": 40, "new_session": 20, "v1": 10, "batch": 5, "batch_file": 4, "document": 4}
MIX |= {"cancel": 6, "bad": 6, "expired": 5}
STATEMENT = """# Income statement (in millions of dollars)

| | 2025 | 2024 |
|---|---|---|
| Revenue | {revenue} | 90 |
| Net income | 12 | 9 |
"""


class Visitor:
    """Each action returns whether the app did the right thing."""

    serial = count(100)

    def __init__(self, app, zoo, name):
        self.app, self.zoo, self.client = app, zoo, app.client(name)
        headers = {"x-ip-token": name}
        self.http = httpx.Client(
            base_url=app.url, headers=headers, verify=NO_TLS, timeout=HANG_SECONDS
        )

    def outcome(self, action, model, text):
        try:
            return action if getattr(self, action)(model, text) else f"WRONG: {action}"
        except (AppError, AssertionError, CancelledError, TimeoutError, httpx.HTTPError) as error:
            return f"WRONG: {action} ({type(error).__name__}: {error})"

    def generate(self, model, text):
        return self._call("/generate", text, model, GREEDY)["text"] == self._right(model, text)

    def new_session(self, model, text):
        kind, data = self._over_http("chat", [None, text, model, "", 0, 0.9, 12, None])
        return (kind, data[0]) == ("complete", self._right(model, text))

    def v1(self, model, text):
        asked = {"model": model, "messages": text, "temperature": 0, "max_tokens": 12}
        reply = self.http.post("/v1/chat/completions", json=asked).raise_for_status().json()
        return reply["receipt"]["text"] == self._right(model, text)

    def batch(self, model, _):
        replies = self._call("/batch", TEXTS, model, GREEDY)
        return [reply["text"] for reply in replies] == [self._right(model, t) for t in TEXTS]

    def batch_file(self, model, _):
        path = self.zoo.root / f"rows-{next(self.serial)}.csv"
        path.write_text("\n".join(["id,text", *(f"{path.stem},{text}" for text in TEXTS[:2])]))
        result = self._call("/batch_file", handle_file(path), model, None, GREEDY)
        with open(result, encoding="utf-8-sig", newline="") as file:
            rows = [
                (r["id"], r["finswap_model"], r["finswap_status"]) for r in csv.DictReader(file)
            ]
        return [(name, ran, status[:4]) for name, ran, status in rows] == [
            (path.stem, model, "done")
        ] * 2

    def document(self, *_):
        revenue = next(self.serial)
        answer = self._call("/ask", "What was revenue in 2025?", STATEMENT.format(revenue=revenue))
        return answer["result"] and answer["result"]["value"] == revenue * 1e6

    def cancel(self, *_):
        start_endless(self.client).cancel()
        return True  # `run` checks that the app lets go of it

    def bad(self, _, text):
        return self._is_refused(self.client.submit(text, "one/wrong", api_name="/generate"), "used")

    def expired(self, model, text):
        long_ago = {"x-arrived": str(time.time() - 3600)}
        kind, data = self._over_http("batch", [[text], model, GREEDY], long_ago)
        return kind == "error" and "token expired" in data["error"]

    def kill(self, *_):
        job = start_endless(self.client)
        os.kill(self.app.standin._slots[0].pid, signal.SIGKILL)
        return self._is_refused(job, "worker stopped")

    def _right(self, model, text):
        return self.zoo.expected(model, text, 12)

    def _call(self, endpoint, *arguments):
        return self.client.submit(*arguments, api_name=endpoint).result(HANG_SECONDS)

    def _over_http(self, endpoint, data, headers=None):
        """Each such call is a new session. Returns its last event's kind and data."""
        url = f"/gradio_api/call/{endpoint}"
        event = self.http.post(url, json={"data": data}, headers=headers).json()["event_id"]
        *_, kind, sent = self.http.get(f"{url}/{event}").text.strip().split("\n")
        return kind.removeprefix("event: "), json.loads(sent.removeprefix("data: "))

    def _is_refused(self, job, words):
        try:
            job.result(HANG_SECONDS)
        except AppError as error:
            return words in str(error)
        return False


def run(app, visitors, plan):
    def work(n):
        return [visitors[n].outcome(*step) for step in plan[n::CLIENTS]]

    with ThreadPoolExecutor(CLIENTS) as pool:
        outcomes = Counter(o for outcomes in pool.map(work, range(CLIENTS)) for o in outcomes)
    until(lambda: visitors[0].http.get("/health").json()["queue"] == 0, HANG_SECONDS)
    for model in MODELS:  # so that each measurement finds every model loaded
        assert visitors[0].generate(model, TEXTS[0])
    server = psutil.Process(app.process.pid)
    return outcomes, sum(p.memory_full_info().pss for p in (server, *server.children()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--plain", action="store_true", help="with no stand-in, expiry or kill")
    args = parser.parse_args()
    chance, mix = random.Random(0), MIX | ({"expired": 0} if args.plain else {})
    actions = chance.choices(list(mix), list(mix.values()), k=WARM_UP + args.requests)
    plan = [(action, chance.choice(MODELS), chance.choice(TEXTS)) for action in actions]
    if not args.plain:
        plan[WARM_UP] = ("kill", None, None)
    with tempfile.TemporaryDirectory() as scratch:
        zoo = Zoo(Path(scratch)).build()
        for model in MODELS:
            for text in TEXTS:
                zoo.expected(model, text, 12)
        policy = None if args.plain else Policy(queue_timeout=HANG_SECONDS, token_seconds=170)
        with App(zoo.root, policy, FINSWAP_CATALOG=zoo.catalog, FINSWAP_PRECISION="fp32") as app:
            visitors = [Visitor(app, zoo, f"client-{n}") for n in range(CLIENTS)]
            warm_up, before = run(app, visitors, plan[:WARM_UP])
            print(f"after warm-up: {before / 1e6:.0f} MB", flush=True)
            outcomes = Counter()
            for part in range(PARTS):
                more, after = run(app, visitors, plan[WARM_UP + part :: PARTS])
                outcomes += more
                print(f"after {outcomes.total():,} requests: {after / 1e6:.0f} MB", flush=True)
                print(dict(outcomes), flush=True)
    if wrong := [outcome for outcome in warm_up + outcomes if outcome.startswith("WRONG")]:
        sys.exit(f"The soak failed: {wrong}")
    if after > 1.1 * before:
        sys.exit("The soak failed: memory grew.")


if __name__ == "__main__":
    main()
