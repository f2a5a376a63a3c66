"""A short chat beside each kind of heavy request: `python -m benchmarks.neighbours`.

The real app runs plainly, with tiny models or with `--real` ones. Another process sends one heavy
request again and again, while this one times chats and `/health`. Fails above five times the
chat's time alone.
"""

import argparse
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import openpyxl

from tests.apps import NO_TLS, ROOT, App, generate, until
from tests.zoo import Zoo

LINE = "Revenue rose by a tenth, while costs were flat across all regions. "
LIMIT, ROWS = 5, 50_000


def heavy_requests(folder, writer, labeller):
    """By name: the endpoint, its arguments, and how many are sent at once."""
    rows = [f"Acme's sales rose {n}%" for n in range(ROWS)]
    (folder / "rows.csv").write_text("\n".join(["text", *rows]))
    book = openpyxl.Workbook()
    for row in ["text", *rows]:
        book.active.append([row, 1, 2.5, "Note"])
    book.save(folder / "rows.xlsx")
    (folder / "long.txt").write_text("".join(f"Part {n}. {LINE * 8}\n\n" for n in range(5000)))
    turns = [{"role": role, "content": LINE * 29} for role in ("user", "assistant") * 999]
    long, brief = {"max_new_tokens": 16000}, {"max_new_tokens": 1}
    essays = [f"Write a long essay on company {n}." for n in range(32)]
    return {
        "a long reply": ("generate", [essays[0], writer, long], 1),
        "a 4 MB history": ("generate", [turns[:-1], writer, brief], 1),
        "a 1 MB message": ("generate", [LINE * 14_000, writer, brief], 1),
        "four long replies compared": ("compare", [essays[0], [writer] * 4, long], 1),
        "32 long rows": ("batch", [essays, writer, long], 1),
        "24 such batches": ("batch", [essays, writer, long], 24),
        "50,000 rows": ("batch", [rows, labeller, None], 1),
        "50,000 empty rows": ("batch", [[""] * ROWS, labeller, None], 1),
        "a CSV of 50,000 rows": ("batch_file", [folder / "rows.csv", labeller, None, None], 1),
        "an XLSX of 50,000 rows": ("batch_file", [folder / "rows.xlsx", labeller, None, None], 1),
        "a 3 MB document": ("ask", ["Why?", "", [folder / "long.txt"], writer, brief], 1),
    }


def send_for_ever(url, config, endpoint, arguments, at_once):
    os.nice(10)  # a real neighbour has a processor of its own
    http = httpx.Client(base_url=f"{url}/gradio_api", verify=NO_TLS, timeout=None)
    index = next(one["id"] for one in config["dependencies"] if one["api_name"] == endpoint)

    def uploaded(value):
        if isinstance(value, list) and isinstance(value[0], Path):
            return [uploaded(path) for path in value]
        if not isinstance(value, Path):
            return value
        (path,) = http.post("/upload", files={"files": (value.name, value.read_bytes())}).json()
        return {"path": path, "meta": {"_type": "gradio.FileData"}}

    def send(_):
        while True:
            caller = {"session_hash": os.urandom(8).hex()}
            data = [uploaded(value) for value in arguments]
            http.post("/queue/join", json=caller | {"fn_index": index, "data": data})
            said = http.get("/queue/data", params=caller).content
            if b'"success":false' in said:
                print(said[-500:], file=sys.stderr, flush=True)
                os._exit(1)

    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(send, range(at_once)))


def timings(call, seconds):
    times, end = [], time.monotonic() + seconds
    while (started := time.monotonic()) < end:
        call()
        times.append(time.monotonic() - started)
        time.sleep(0.2)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", action="store_true", help="SmolLM2-360M, from the catalog")
    parser.add_argument("--seconds", type=float, default=10, help="beside each request")
    parser.add_argument("--only", default="", help="the requests whose names hold this")
    args = parser.parse_args()
    worst_ratio = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.real:
            talker, writer, labeller = "smol-360m", "smol-360m", "smol-360m/sentiment"
            settings = {"FINSWAP_CATALOG": ROOT / "catalog.yaml"}
        else:
            talker, writer, labeller = "one", "endless", "one/mood"
            settings = {"FINSWAP_CATALOG": Zoo(folder).build().catalog, "FINSWAP_PRECISION": "fp32"}
        requests = heavy_requests(folder, writer, labeller)
        with App(folder, **settings) as app, httpx.Client(verify=NO_TLS, timeout=None) as http:
            client = app.client()

            def chat(model=talker):
                generate(client, "Tell me of bonds.", model, temperature=0, max_new_tokens=16)

            def health():
                return http.get(f"{app.url}/health").json()

            for model in (writer, labeller, talker):
                chat(model)
            print(f"In {health()['precision']}:\n")
            print("| Beside | Chat alone | Median | Slowest | Slowest `/health` |")
            print("|---|---|---|---|---|")
            for name in (name for name in requests if args.only in name):
                alone = statistics.median(timings(chat, args.seconds / 2))  # the host may drift
                neighbour = multiprocessing.get_context("fork").Process(
                    target=send_for_ever, args=(app.url, client.config, *requests[name])
                )
                neighbour.start()
                with ThreadPoolExecutor(1) as pool:
                    checks = pool.submit(timings, health, args.seconds)
                    ratios = [seconds / alone for seconds in timings(chat, args.seconds)]
                assert neighbour.is_alive(), f"{name} was refused"
                neighbour.kill()
                until(lambda: health()["queue"] == 0)
                chats = f"{alone:.2f} s | {statistics.median(ratios):.1f}x | {max(ratios):.1f}x"
                print(f"| {name} | {chats} | {max(checks.result()):.2f} s |", flush=True)
                worst_ratio = max(worst_ratio, *ratios)
    if worst_ratio > LIMIT:
        sys.exit(f"A chat took more than {LIMIT} times as long as alone.")


if __name__ == "__main__":
    main()
