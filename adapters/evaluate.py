"""Score a catalog entry with labels on a JSON Lines file, through the app's own request path."""

import argparse
import json
from collections import Counter, deque
from dataclasses import replace
from pathlib import Path

from engine import InferenceEngine, read_catalog
from engine.library import Library
from engine.service import Service


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file", type=Path)
    parser.add_argument("--bare", action="store_true", help="the base, given the same prompt")
    args = parser.parse_args()
    catalog, engine = read_catalog("catalog.yaml"), InferenceEngine()
    if args.bare:
        catalog.entries[args.model] = replace(catalog.find(args.model), adapter=None)
    service = Service(Library(catalog, engine.machine), engine.run)
    pairs: Counter[tuple[str, str]] = Counter()
    for row in map(json.loads, args.file.read_bytes().splitlines()):
        reply = deque(service.stream(row["input"], args.model, {"require_adapter": True}), 1)[0]
        pairs[row["answer"], reply.text] += 1
    labels = {answer for answer, _ in pairs}
    f1 = [
        2 * pairs[label, label] / sum(n * pair.count(label) for pair, n in pairs.items())
        for label in labels
    ]
    accuracy = sum(pairs[label, label] for label in labels) / pairs.total()
    print(f"{pairs.total()} rows, {reply.precision}")
    print(f"accuracy {accuracy:.1%}, macro-F1 {sum(f1) / len(f1):.3f}")


if __name__ == "__main__":
    main()
