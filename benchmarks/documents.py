"""Search, answers and reading speed: `python -m benchmarks.documents FOLDER [PART ...]`.

The folder holds `data/tatqa_*.jsonl`, and `documents/NAME.pdf` beside `NAME.questions.jsonl`.
"""

import argparse
import json
import math
import re
import time
from collections import deque
from pathlib import Path
from statistics import fmean

import pypdfium2

from benchmarks.models import ROOT, medians
from engine import read_catalog
from engine.service.batch import batch
from engine.startup import open_service
from finswap.documents.answer import PASSAGES, ask
from finswap.documents.read.reading import read_document
from finswap.documents.search import Index
from finswap.evaluation.metrics import text_scores
from tests import papers

DECLINES = re.compile(
    r"(?i)(?:not|n't) (?:\w+ )?(?:say|mention|provide|specif|state|contain|hold|includ|given|find)"
    r"|no (?:information|mention)|cannot (?:be )?(?:answer|determin)"
)
# None is in the training rows. A reply is on the point if it matches.
CONVERSATION = {
    "What is a bond?": "debt|loan|lend|borrow",
    "What is the difference between a stock and a bond?": "owner",
    "Explain free cash flow in two sentences.": "expens|expenditure",
    "Why do bond prices fall when interest rates rise?": "attractive|yield|higher|new bond",
    "What is diversification?": "spread|different|various",
    "What is an ETF?": "exchange.traded",
    "What does APR mean?": "annual percentage",
    "What is market capitalization?": "shares|total value",
    "How do I start an emergency fund?": "sav",
    "What is a recession?": "declin|downturn|slow|contract",
    "What is a stock split?": "shares",
    "What is a mutual fund?": "pool",
    "What is insider trading?": "non-?public|confidential|not (?:publicly )?available",
    "What is a budget deficit?": "spend|exceed",
    "What is collateral?": "secur|pledge|guarantee",
    "Good morning! Can you help me with a money question?": "help|assist|of course|sure",
}


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def index_of(*texts):
    return Index([read_document("extract", text.encode()) for text in texts])


def pasted(row):
    table = row["meta"].get("table_rows", 0)
    return "\n\n".join(["\n".join(row["context"][:table]), *row["context"][table:]])


def show(measure, outcomes):
    print(f"  {measure}: {sum(outcomes)} of {len(outcomes)}, {fmean(outcomes):.1%}", flush=True)


def search(args):
    def found(index, row, by_page):
        passages = index.search(row["input"], PASSAGES)
        pages, texts = {p.page for p in passages}, [" ".join(p.text.split()) for p in passages]
        return all(
            item["page"] in pages
            if by_page
            else any(" ".join(item["quote"].split())[:120] in text for text in texts)
            for item in row["evidence"]
        )

    for file in sorted(args.folder.glob("documents/*.pdf")):
        index = Index([read_document(file.name, file.read_bytes())])
        rows = [row for row in rows_of(file.with_suffix(".questions.jsonl")) if row["evidence"]]
        show(f"{file.name}, evidence page", [found(index, row, True) for row in rows])
        show(f"{file.name}, evidence text", [found(index, row, False) for row in rows])
    rows = rows_of(args.folder / f"data/tatqa_quote.{args.split}.jsonl")
    index = index_of(*dict.fromkeys(map(pasted, rows)))
    show("TAT-QA pooled, evidence text", [found(index, row, False) for row in rows])


def reading(args):
    for count in (30, 300):
        data = papers.pdf(papers.report(count))

        def timed(work):
            started = time.process_time()
            work()
            return time.process_time() - started

        def extract(data=data):
            return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]

        took = medians(
            5,
            ours=lambda _, data=data: timed(lambda: Index([read_document("a.pdf", data)])),
            bare=lambda _: timed(extract),
        )
        ours, bare = took["ours"], took["bare"]
        print(f"  {count} pages: {ours:.2f} s; extraction alone {bare:.2f} s; {ours / bare:.1f}x")


def for_each_model(measure):
    def run(args):
        service = open_service(read_catalog(args.catalog))
        for model in args.models:
            print(f" {model}, {service.library.machine.precision}")

            def answer(text, question, model=model):
                steps = ask(service, index_of(text), question, model, {"require_adapter": True})
                last = deque(steps, maxlen=1)[0]
                if args.log:
                    with args.log.open("a") as log:
                        print(json.dumps([model, question, last.reply.text]), file=log)
                return last

            measure(args, service, model, answer)

    return run


def task_rows(args, task):
    """Sorted by extract after the cut, so that the prefix cache saves reading one twice."""
    rows = rows_of(args.folder / f"data/tatqa_{task}.{args.split}.jsonl")[: args.rows]
    return sorted(rows, key=lambda row: (row["meta"]["doc"], pasted(row)))


@for_each_model
def quotes(args, service, model, answer):
    rows, own, swapped = task_rows(args, "quote"), [], []
    for number, row in enumerate(rows):
        own.append(answer(pasted(row), row["input"]))
        swapped.append(answer(pasted(row), rows[number - len(rows) // 2]["input"]))
    cited = [any(q.document and len(q.text.split()) > 2 for q in a.quotes) for a in own]
    show("A found quote", cited)
    scores = text_scores([row["answer"] for row in rows], [a.short for a in own])
    print(f"  Token F1: {100 * scores['token_f1']:.1f}")
    for measure, answers in (("Unanswerable", swapped), ("Answerable", own)):
        show(
            f"{measure}, declined",
            [
                bool(DECLINES.search(a.short)) and not any(q.document for q in a.quotes)
                for a in answers
            ],
        )


@for_each_model
def sums(args, service, model, answer):
    def right(row):
        """The value of the last calculation, or else the last figure in the reply."""
        given = answer(pasted(row), row["input"])
        values = [c.value for c in given.arithmetic[1] if c.value is not None]
        values = values or re.findall(r"-?\d+(?:\.\d+)?", re.sub("[$,]", "", given.short))
        wanted = row["meta"]["value"]
        return bool(values) and math.isclose(float(values[-1]), wanted, rel_tol=1e-3, abs_tol=0.01)

    show("Right value", [right(row) for row in task_rows(args, "calc")])


@for_each_model
def conversation(args, service, model, answer):
    steps = batch(service, [*CONVERSATION], model, {"temperature": 0, "max_new_tokens": 80})
    replies = {[*CONVERSATION][n]: reply.text for n, reply in steps if n is not None}
    if args.log:
        with args.log.open("a") as log:
            print(*(json.dumps([model, *pair]) for pair in replies.items()), sep="\n", file=log)
    show("On the point", [bool(re.search(CONVERSATION[q], a, re.I)) for q, a in replies.items()])
    strays = re.compile(r'(?m)^"|^Answer:|^Calculation:|document does not say')
    show(
        "In the manner of an answer on documents",
        [bool(strays.search(a)) for a in replies.values()],
    )


PARTS = {
    "search": search,
    "reading": reading,
    "quotes": quotes,
    "sums": sums,
    "conversation": conversation,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}. Default: all")
    parser.add_argument("--models", nargs="+", default=["smol-360m/analyst", "smol-360m"])
    parser.add_argument("--rows", type=int, help="use only the first so many")
    parser.add_argument("--split", choices=["test", "train"], default="test", help="tune on train")
    parser.add_argument("--catalog", type=Path, default=ROOT / "catalog.yaml")
    parser.add_argument("--log", type=Path, help="append every reply here")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    for part in args.parts or PARTS:
        print(part)
        PARTS[part](args)
