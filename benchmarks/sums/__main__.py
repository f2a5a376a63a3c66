"""Sums in chat: `python -m benchmarks.sums`. It asks as `/generate` does with `calculate`."""

import argparse
import json
import math
from collections import Counter, deque
from pathlib import Path

from benchmarks.models import ROOT
from engine import read_catalog
from engine.startup import open_service
from finswap.sums.chat import stream

FOLDER = Path(__file__).with_name("wordings")


def wordings(name):
    lines = (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def verdict(row, reply):
    """The sum that was asked for has to be the first."""
    if not reply.calculations:
        return "no sum"
    value = reply.calculations[0].value
    is_right = "value" in row and math.isclose(value, row["value"], rel_tol=1e-4, abs_tol=1e-6)
    return "right" if is_right else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordings", choices=["test", "development"], default="test")
    parser.add_argument("--catalog", type=Path, default=ROOT / "catalog.yaml")
    parser.add_argument("--model", default="smol-360m/analyst")
    parser.add_argument("--log", type=Path, help="write every reply here")
    args = parser.parse_args()
    service, logged = open_service(read_catalog(args.catalog)), []
    for name in (args.wordings, f"{args.wordings}_none"):
        counts = Counter()
        for row in wordings(name):
            options = {"calculate": True, "temperature": 0, "max_new_tokens": 1}
            reply = deque(stream(service, row["input"], args.model, options), maxlen=1)[0]
            counts[verdict(row, reply)] += 1
            logged.append(row | {"verdict": verdict(row, reply), "reply": reply.to_dict()})
        print(f"{name}, in {reply.precision}: {dict(counts.most_common())}", flush=True)
    if args.log:
        args.log.write_text("".join(f"{json.dumps(row)}\n" for row in logged), encoding="utf-8")


if __name__ == "__main__":
    main()
