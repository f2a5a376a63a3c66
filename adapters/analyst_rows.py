"""Write the analyst adapter's training rows, with the passages that the app itself would send.

TAT-QA's training extracts are pooled into documents, some with a made-up report among them. The
app reads each one and searches it for one question. Other questions then share those passages, and
a `group`, so that a training step reads them once. A question whose evidence is not among the
passages is to be declined, and some documents have the evidence taken out for that purpose.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from adapters.analyst_reports import Item, report
from engine import read_catalog
from engine.service import Service
from engine.service.batch import batch
from engine.startup import open_service
from finswap.documents.answer import Reading, inquire, plan
from finswap.documents.check.quotes import check_quotes
from finswap.documents.prompt import DECLINE, SYSTEM
from finswap.documents.read.reading import read_document
from finswap.documents.search import Index

Row = dict[str, Any]
BASE = "smol-360m"
STEPS = {"quote": 120, "near miss": 50, "calc": 45, "report": 165}  # by the question searched for
FOREIGN_LIKENESS = 0.6
POOLED_EXTRACTS, ANSWERED, DECLINED = 12, 4, 2  # the last two are the most questions in a step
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


def look_ups(table: list[str], chance: random.Random) -> list[tuple[str, str, str]]:
    """Questions on single cells, with the row and the cell. TAT-QA has only calculations."""
    cells = [[cell.strip() for cell in line.split("|")] for line in table]
    for top, heading in enumerate(cells[:3]):
        years = {i: y[0] for i, cell in enumerate(heading) if len(y := YEAR.findall(cell)) == 1}
        if 0 not in years and 1 < len(years) == len(set(years.values())):
            body = [row for row in cells[top + 1 :] if len(row) == len(heading)]
            break
    else:
        return []
    found = []
    for row in body:
        column, other = chance.sample(list(years), 2)
        label = re.sub(r"\(\d\)|[\d:*]+$", "", row[0]).strip().lower()
        if 5 < len(label) < 50 and not YEAR.search(label) and NUMBER.search(row[column]):
            form = chance.choice(LOOK_UPS)
            question = form.format(label=label, year=years[column], other=years[other])
            found.append((question, table[cells.index(row)], row[column]))
    return found


def extract(rows: list[Row], chance: random.Random) -> tuple[str, list[Item]]:
    """The text of one extract, and its questions."""
    table = max((row["context"][: row["meta"].get("table_rows", 0)] for row in rows), key=len)
    prose = list(dict.fromkeys(p for row in rows for p in row["context"] if p not in table))
    kinds, topic = {"quote": "Answer", "calc": "Calculation"}, rows[0]["meta"]["doc"]
    items = [
        Item(row["input"], tuple(quotes(row)), f"{kinds[row['task']]}: {row['answer']}", topic)
        for row in rows
    ]
    cells = look_ups(table, chance)
    for question, line, cell in chance.sample(cells, min(1, len(cells))):
        items.append(Item(question, (line,), f"Answer: {cell}", topic))
    prose.insert(chance.choice([0, chance.randint(0, len(prose))]), "\n".join(table))
    text = "\n\n".join(filter(None, prose))
    if chance.random() < 0.6:  # as in a PDF, where only spaces part the cells
        bars = re.compile(r"[ |]*\|[ |]*")
        text = bars.sub(" ", text)
        items = [i._replace(quotes=tuple(bars.sub(" ", q) for q in i.quotes)) for i in items]
    return text, items


def searched(service: Service, texts: list[str], question: str, chance: random.Random) -> Reading:
    """As for a named model, which is sent even a weak match. One in eight is two files."""
    texts = chance.sample(texts, len(texts))
    cut = len(texts) // 2 if chance.random() < 1 / 8 else 0
    files = {"annual-report.txt": texts[:cut], f"notes-{chance.randint(1, 9)}.txt": texts[cut:]}
    index = Index([read_document(n, "\f".join(t).encode()) for n, t in files.items() if t])
    asked = replace(inquire(index, "?"), text=question, searched=question)
    reading = plan(service, asked, None, named=True)
    assert isinstance(reading, Reading)
    return reading


def target(item: Item, reading: Reading) -> str | None:
    """The reply to learn, or None where the passages may or may not hold the answer."""
    if item.answer is None:
        return DECLINE
    cited = "".join(f'"{" ".join(quote.split())}"\n' for quote in item.quotes)
    found = [bool(quote.document) for quote in check_quotes(cited, reading.passages)]
    if found and all(found):
        return cited + item.answer
    said = item.answer.partition(": ")[2].lower()
    context = reading.message(reading.passages).rpartition("Question:")[0].lower()
    parts = NUMBER.findall(said.replace(",", "")) or words(said)
    held = sum(part in context.replace(",", "") for part in parts)
    return None if any(found) or 2 * held >= len(parts) else DECLINE


def step(reading: Reading, first: Item, others: list[Item], chance: random.Random) -> list[Row]:
    """Of the questions to decline, those that look most like the passages are chosen."""
    known = words(" ".join(passage.text for passage in reading.passages))

    def likeness(item: Item) -> float:
        return len(words(item.question) & known) / max(1, len(words(item.question)))

    def may_fit(item: Item) -> bool:
        """These passages may well answer another company's question in their own way."""
        return bool(item.answer) and item.topic != first.topic and likeness(item) > FOREIGN_LIKENESS

    replies = {item: target(item, reading) for item in (first, *chance.sample(others, len(others)))}
    answered = [item for item, reply in replies.items() if reply not in (None, DECLINE)]
    answered.sort(key=lambda item: item.topic != first.topic)
    sums = [item for item in answered if item != first and "Calculation" in str(item.answer)]
    answered = [item for item in answered if item not in sums[1:]][:ANSWERED]
    declined = [item for item, reply in replies.items() if reply == DECLINE and not may_fit(item)]
    declined.sort(key=lambda item: (item != first, chance.random() / 2 - likeness(item)))
    return [
        {
            "system": SYSTEM,
            "input": replace(reading, question=item.question).message(reading.passages),
            "answer": replies[item],
        }
        for item in answered + declined[: DECLINED if len(answered) > 2 else 1]
    ]


def steps(service: Service, rows: list[Row], chance: random.Random) -> Iterator[list[Row]]:
    by_extract = defaultdict(list)
    for row in rows:
        by_extract[row["meta"]["doc"]].append(row)
    tasks = {task: [row for row in rows if row["task"] == task] for task in ("quote", "calc")}
    kinds = [kind for kind, count in STEPS.items() for _ in range(count)]
    for kind in chance.sample(kinds, len(kinds)):
        pooled = chance.sample([*by_extract], POOLED_EXTRACTS)
        if kind == "report":
            texts, items = report(chance)
            stated = [item for item in items if item.quotes]  # crowded sentences are the hardest
            (first,) = chance.choices(
                stated, [1 + len(NUMBER.findall(i.quotes[0])) for i in stated]
            )
            texts += [extract(by_extract[name], chance)[0] for name in pooled[:2]]
        else:
            row = tasks["calc" if kind == "calc" else "quote"].pop()
            text, items = extract(by_extract[row["meta"]["doc"]], chance)
            first = next(item for item in items if item.question == row["input"])
            for quote in first.quotes if kind == "near miss" else ():
                text = text.replace(quote, "")
            others = (name for name in pooled if name != first.topic)
            extracts = [extract(by_extract[name], chance) for name in others]
            texts = [text, *(other for other, _ in extracts)]
            items += [item for _, own in extracts for item in own if "Answer" in str(item.answer)]
        reading = searched(service, texts, first.question, chance)
        yield step(reading, first, [item for item in items if item != first], chance)


def conversation(service: Service) -> list[Row]:
    """The base's own replies, where it finished them."""
    questions = Path(__file__).with_name("conversation.txt").read_text().splitlines()
    replies = batch(service, questions, BASE, {"temperature": 0, "max_new_tokens": 160})
    return [
        {"input": questions[number], "answer": answer.text}
        for number, answer in replies
        if number is not None and answer.finish_reason == "stop"
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="the quote and calc training files")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    service, chance = open_service(read_catalog("catalog.yaml")), random.Random(0)
    groups = [*steps(service, [row for file in args.files for row in read_rows(file)], chance)]
    chats = conversation(service)
    for group, chat in zip(chance.sample(groups, len(chats)), chats, strict=True):
        group.append(chat)
    rows = [row | {"group": number} for number, rows in enumerate(groups) for row in rows]
    args.output.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
