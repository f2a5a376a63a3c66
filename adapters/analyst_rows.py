"""Write the analyst adapter's training rows from TAT-QA's training files.

Questions on one report extract share a context and a `group`, so that a training step reads the
context once. Each group also gets a question from another extract, to be declined, and a table
gets look-ups of single cells, made by rule, because TAT-QA's table questions are all calculations.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine import read_catalog
from engine.service.batch import batch
from engine.startup import open_service
from finswap.documents.prompt import DECLINE, SYSTEM, user_turn

Row = dict[str, Any]
BASE = "smol-360m"
PROSE_WORDS, TABLE_CHARACTERS = 210, 750  # longer contexts lose parts that no answer needs
NUMBER = re.compile(r"\d+(?:\.\d+)?")
YEAR = re.compile(r"\b20[012]\d\b")
LOOK_UPS = (
    "What was the {label} in {year}?",
    "What was {label} for {year}?",
    "How much was {label} in {year}?",
    "What did the company report as {label} for {year}?",
    "What was the {label} in {other}? And in {year}?",
)


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def words(text: str) -> set[str]:
    common = {"what", "which", "were", "does", "from", "between", "change", "percentage", "average"}
    return set(re.findall(r"[a-z]{4,}", text.lower())) - common


def quotes(row: Row) -> list[str]:
    """For a calculation, the fewest pieces of evidence that hold its operands, and at most two."""
    found = [item["quote"] for item in row["evidence"]]
    if row["task"] == "quote":
        return found
    wanted, asked = set(NUMBER.findall(row["answer"])), words(row["input"])
    chosen: list[str] = []

    def holds(quote: str) -> set[str]:
        return wanted & set(NUMBER.findall(quote.replace(",", "")))

    while found and len(chosen) < 2:
        best = max(found, key=lambda quote: (len(holds(quote)), len(asked & words(quote))))
        if not holds(best):
            break
        chosen.append(best)
        wanted -= holds(best) | {"100", "2", "3"}
    return chosen


def reply(cited: list[str], kind: str, answer: str) -> str:
    return "".join(f'"{quote.strip()}"\n' for quote in cited) + f"{kind}: {answer}"


def look_ups(table: list[str], chance: random.Random) -> list[tuple[str, str]]:
    cells = [[cell.strip() for cell in line.split("|")] for line in table]
    for top, heading in enumerate(cells[:3]):
        years = {i: y[0] for i, cell in enumerate(heading) if len(y := YEAR.findall(cell)) == 1}
        if 0 not in years and 1 < len(years) == len(set(years.values())):
            body = [row for row in cells[top + 1 :] if len(row) == len(heading)]
            break
    else:
        return []
    pairs = []
    for row in body:
        column, other = chance.sample(list(years), 2)
        label = re.sub(r"\(\d\)|[\d:*]+$", "", row[0]).strip().lower()
        if 5 < len(label) < 50 and not YEAR.search(label) and NUMBER.search(row[column]):
            form = chance.choice(LOOK_UPS)
            question = form.format(label=label, year=years[column], other=years[other])
            pairs.append((question, reply([table[cells.index(row)]], "Answer", row[column])))
    return pairs


def trimmed(parts: list[str], needed: set[int], excess: int, chance: random.Random) -> list[str]:
    spare = [index for index in range(len(parts)) if index not in needed]
    dropped = set()
    for index in chance.sample(spare, len(spare)):
        if excess > 0:
            dropped.add(index)
            excess -= len(parts[index])
    return [part for index, part in enumerate(parts) if index not in dropped]


def group(rows: list[Row], chance: random.Random) -> tuple[list[str], list[tuple[str, str]]]:
    """The passages of one extract, and its questions with their replies."""
    evidence = {row["context"][item["passage"]] for row in rows for item in row["evidence"]}
    table = max((row["context"][: row["meta"].get("table_rows", 0)] for row in rows), key=len)
    prose = list(dict.fromkeys(p for row in rows for p in row["context"] if p not in table))
    needed = {i for i, line in enumerate(table) if i < 3 or line in evidence}
    table = trimmed(table, needed, len("".join(table)) - TABLE_CHARACTERS, chance)
    needed = {i for i, paragraph in enumerate(prose) if paragraph in evidence}
    prose = trimmed(prose, needed, len("".join(prose)) - 6 * PROSE_WORDS, chance)
    kinds = {"quote": "Answer", "calc": "Calculation"}
    pairs = [(row["input"], reply(quotes(row), kinds[row["task"]], row["answer"])) for row in rows]
    cells = look_ups(table, chance)
    pairs += chance.sample(cells, min(1, len(cells)))
    if table:
        place = chance.choice([0, chance.randint(0, len(prose))])
        prose.insert(place, "\n".join(map(str.strip, table)))
    if chance.random() < 0.3:  # as in a PDF, where only spaces part the cells
        bars = re.compile(r"[ |]*\|[ |]*")
        prose = [re.sub(r"(?m)^ | $", "", bars.sub(" ", passage)) for passage in prose]
        pairs = [(q, re.sub(r'(?m)^" | "$', '"', bars.sub(" ", answer))) for q, answer in pairs]
    return prose, pairs


def foreign(rows: list[Row], passages: list[str], chance: random.Random) -> str:
    """Another extract's question that shares some words with these passages, but under half."""
    known = words(" ".join(passages))

    def shared(question: str) -> float:
        share = len(words(question) & known) / max(1, len(words(question)))
        return share if share < 0.5 and words(question) else -1

    return max((str(row["input"]) for row in chance.sample(rows, 4)), key=shared)


def conversation() -> list[Row]:
    """The base's own replies, where it finished them."""
    questions = Path(__file__).with_name("conversation.txt").read_text().splitlines()
    service = open_service(read_catalog("catalog.yaml"))
    replies = batch(service, questions, BASE, {"temperature": 0, "max_new_tokens": 160})
    return [
        {"input": questions[number], "answer": answer.text}
        for number, answer in replies
        if number is not None and answer.finish_reason == "stop"
    ]


def epoch(tasks: list[list[Row]], chats: list[Row], chance: random.Random) -> Iterator[list[Row]]:
    extracts = defaultdict(list)
    for rows in tasks:
        for row in rows:
            doc = row["meta"]["doc"]
            together = random.Random(doc).random() < 0.3  # a table amid prose, as in a filing
            extracts[doc, together or row["task"]].append(row)
    order = chance.sample(list(extracts.values()), len(extracts))
    chat_at = dict(zip(chance.sample(range(len(order)), len(chats)), chats, strict=True))
    for step, rows in enumerate(order):
        passages, pairs = group(rows, chance)
        if chance.random() < 0.7:
            others = [r for r in chance.choice(tasks) if r["meta"]["doc"] != rows[0]["meta"]["doc"]]
            pairs.append((foreign(others, passages, chance), DECLINE))
        made = [{"system": SYSTEM, "input": user_turn(passages, q), "answer": a} for q, a in pairs]
        yield made + ([chat_at[step]] if step in chat_at else [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="the quote and calc training files")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    groups = epoch([read_rows(file) for file in args.files], 2 * conversation(), random.Random(0))
    rows = [row | {"group": number} for number, rows in enumerate(groups) for row in rows]
    args.output.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
