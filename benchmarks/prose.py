"""Questions in prose, with no model named: `python -m benchmarks.prose FOLDER [PART ...]`.

The folder holds `filings/` with `financebench.jsonl`, and `documents/NAME.pdf` beside
`NAME.questions.jsonl`. The questions in `prose_questions.jsonl` are model-written, on those files.
"""

import argparse
import json
import math
import re
import time
from collections import Counter, deque
from contextlib import closing
from functools import cache
from pathlib import Path
from statistics import median

from benchmarks.documents import rows_of, show
from benchmarks.models import ROOT
from engine import read_catalog
from engine.platform.cores import thread_count
from engine.startup import open_service
from finswap.documents.answer import PASSAGES, ask
from finswap.documents.numbers import find_numbers
from finswap.documents.prose.ranking import plainly, rank
from finswap.documents.prose.reranker import reranker_of
from finswap.documents.prose.scope import Scope
from finswap.documents.prose.support import plain_sentences
from finswap.documents.read.reading import read_document
from finswap.documents.search import Index, terms

WRITTEN = Path(__file__).with_name("prose_questions.jsonl")


@cache
def index_of(folder, name):
    (file,) = folder.glob(f"*/{name}")
    return Index([read_document(name, file.read_bytes())])


def prose_rows(args):
    rows = rows_of(args.folder / "filings/financebench.jsonl")
    return [row for row in rows if row["kind"] == "prose"]


def final(args, service, file, question):
    return deque(ask(service, index_of(args.folder, file), question), maxlen=1)[0]


def until_passages(args, service, file, question):
    """The model that would read them is stopped before it has."""
    with closing(ask(service, index_of(args.folder, file), question)) as answers:
        return next(a for a in answers if a.passages or a.reply.finish_reason)


def log(args, verdict, question, answer):
    if args.log:
        pages = [passage.page for passage in answer.passages]
        with args.log.open("a") as file:
            print(
                json.dumps([verdict, question, answer.declined, pages, answer.reply.text]),
                file=file,
            )


def evidence(args, service):
    found = []
    for row in prose_rows(args):
        answer = until_passages(args, service, row["file"], row["input"])
        pages = {source.fact.page for result in answer.results for source in result.sources}
        pages |= {passage.page for passage in answer.passages[:PASSAGES]}
        found.append(not pages.isdisjoint(row["pages"]))
        log(args, [found[-1], row["pages"]], row["input"], answer)
    show("FinanceBench, an evidence page among the facts or first five passages", found)
    found, refused = [], {True: [], False: []}
    for row in rows_of(WRITTEN):
        answer = until_passages(args, service, row["file"], row["input"])
        refused[bool(row["evidence"])].append(bool(answer.declined))
        if row["evidence"]:
            texts = (" ".join(passage.text.split()) for passage in answer.passages[:PASSAGES])
            found.append(any(re.search(row["evidence"], text) for text in texts))
        log(args, found[-1] if row["evidence"] else None, row["input"], answer)
    show("Model-written, the evidence in the first five passages", found)
    show("Model-written and answerable, declined before a model reads", refused[True])
    show("Model-written and unanswerable, declined before a model reads", refused[False])


def is_right(answer, wanted):
    """The result's value; or what a model wrote besides its quotes has the figure or the words."""
    numbers = [] if re.search(r"[a-z]{3} \d", wanted) else [*find_numbers(wanted)]
    values = [float(result.value) for result in answer.results[:1]]
    if numbers and values:
        return math.isclose(values[0], float(numbers[0].value), rel_tol=0.005)
    if numbers:
        digits = re.search(r"[\d,.]*\d", wanted)[0]
        return bool(re.search(rf"(?<![\d,.]){re.escape(digits)}(?![,.]?\d)", answer.short))
    needed, said = map(set, terms([wanted, answer.short]))
    return len(needed & said) >= 0.75 * len(needed)


def releases(args, service):
    for file in sorted(args.folder.glob("documents/*.pdf")):
        verdicts = Counter()
        for row in rows_of(file.with_suffix(".questions.jsonl")):
            answer = final(args, service, file.name, row["input"])
            if answer.declined:
                verdict = "declined" if row["answer"] else "rightly declined"
            else:
                verdict = "right" if row["answer"] and is_right(answer, row["answer"]) else "wrong"
            verdicts[verdict] += 1
            log(args, verdict, row["input"], answer)
        print(f"  {file.name}: {dict(verdicts)}")


def answers(args, service):
    """On whole filings. A rule cannot judge these answers, so it looks at what they quote."""
    verdicts = {True: Counter(), False: Counter()}
    for row in rows_of(WRITTEN):
        answer = final(args, service, row["file"], row["input"])
        texts = [quote.text for quote in answer.quotes if quote.document]
        texts += [passage.text for passage in answer.passages if answer.results]
        if answer.declined:
            verdict = "declined"
            if answer.sentence and re.search(row["evidence"] or "$^", answer.sentence.text):
                verdict = "declined, with the evidence as the closest sentence"
        elif row["evidence"] and re.search(row["evidence"], " ".join(texts)):
            verdict = "quotes the evidence"
        else:
            verdict = "quotes something else" if texts else "has no found quote"
        verdicts[bool(row["evidence"])][verdict] += 1
        log(args, verdict, row["input"], answer)
    print(f"  Answerable: {dict(verdicts[True])}\n  Unanswerable: {dict(verdicts[False])}")


def speed(args, service):
    reranker, seconds = reranker_of(service.catalog.reranker), []
    for row in prose_rows(args):
        index = index_of(args.folder, row["file"])
        started = time.perf_counter()
        question = plainly(row["input"], index.documents)
        ranking = rank(index, question, index.documents, Scope(), reranker)
        plain_sentences(question, ranking.passages, reranker)
        seconds.append(time.perf_counter() - started)
    took = f"median {median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    print(f"  Search and reranking on {thread_count()} threads: {took}")


PARTS = {"evidence": evidence, "releases": releases, "answers": answers, "speed": speed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}. Default: all")
    parser.add_argument("--catalog", type=Path, default=ROOT / "catalog.yaml")
    parser.add_argument("--no-reranker", action="store_true")
    parser.add_argument("--log", type=Path, help="append every answer here")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    catalog = read_catalog(args.catalog)
    if args.no_reranker:
        catalog.reranker = None
    service = open_service(catalog)
    service.start(lambda entry: service.load(entry, place=lambda model: None))
    for part in args.parts or PARTS:
        print(part)
        PARTS[part](args, service)


if __name__ == "__main__":
    main()
