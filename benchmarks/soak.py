"""Soak the real app under the ZeroGPU stand-in: `python -m benchmarks.soak`.

Eight clients send mixed requests to tiny models, with cancels, bad input and one killed worker.
Fails on a wrong reply, a hang, or memory more than 10% above where it stood after warm-up.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from gradio_client.exceptions import AppError

from tests import tiny
from tests.apps import App, start_endless, until
from tests.standin import Policy
from tests.zoo import Zoo

MODELS = ["one", *(f"one/{kind}" for kind in tiny.KINDS), "two", "two/a"]
TEXTS = ["Hello", "Hello there", "A long prompt. " * 30]
GREEDY = {"temperature": 0, "max_new_tokens": 12}
CLIENTS, HANG_SECONDS = 8, 120


def one_request(app, client, zoo, action, model, text):
    if action in ("cancel", "kill"):
        job = start_endless(client)
        if action == "cancel":
            job.cancel()
            return "cancelled"
        os.kill(app.standin._slots[0].pid, signal.SIGKILL)
    elif action == "bad":
        job = client.submit(text, "one/wrong", api_name="/generate")
    else:
        job = client.submit(text, model, GREEDY, api_name="/generate")
    try:
        reply = job.result(HANG_SECONDS)
    except AppError as error:
        said = {"bad": "cannot be used", "kill": "worker stopped"}.get(action)
        return f"refused ({action})" if said and said in str(error) else f"WRONG: {error}"
    except TimeoutError:
        return "WRONG: hang"
    return "right" if reply["text"] == zoo.expected(model, text, 12) else "WRONG: text"


def run(app, clients, zoo, plan):
    def work(n):
        return [one_request(app, clients[n], zoo, *step) for step in plan[n::CLIENTS]]

    with ThreadPoolExecutor(CLIENTS) as pool:
        outcomes = Counter(o for outcomes in pool.map(work, range(CLIENTS)) for o in outcomes)
    until(lambda: clients[0].predict(api_name="/status")["queue"] == 0, HANG_SECONDS)
    for model in MODELS:  # so that each measurement finds every model loaded
        outcomes[one_request(app, clients[0], zoo, "ask", model, TEXTS[0])] += 1
    server = psutil.Process(app.process.pid)
    return outcomes, sum(p.memory_full_info().pss for p in (server, *server.children()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=500)
    parser.add_argument("--plain", action="store_true", help="without the stand-in or the kill")
    args = parser.parse_args()
    chance = random.Random(0)
    actions = chance.choices(["ask", "cancel", "bad"], [8, 1, 1], k=80 + args.requests)
    plan = [(action, chance.choice(MODELS), chance.choice(TEXTS)) for action in actions]
    if not args.plain:
        plan[80 + args.requests // 2] = ("kill", None, None)
    with tempfile.TemporaryDirectory() as scratch:
        zoo = Zoo(Path(scratch)).build()
        for model in MODELS:
            for text in TEXTS:
                zoo.expected(model, text, 12)
        policy = None if args.plain else Policy(queue_timeout=HANG_SECONDS)
        with App(zoo.root, policy, FINSWAP_CATALOG=zoo.catalog, FINSWAP_PRECISION="fp32") as app:
            clients = [app.client(f"client-{n}") for n in range(CLIENTS)]
            warm_up, before = run(app, clients, zoo, plan[:80])
            outcomes, after = run(app, clients, zoo, plan[80:])
    print(dict(outcomes))
    print(f"memory: {before / 1e6:.0f} MB after warm-up, {after / 1e6:.0f} MB at the end")
    if after > 1.1 * before or any(o.startswith("WRONG") for o in warm_up + outcomes):
        sys.exit("The soak failed.")


if __name__ == "__main__":
    main()
