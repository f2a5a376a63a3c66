"""Figures from real filings: `python -m benchmarks.figures FOLDER [PART ...]`.

The folder holds `filings/` (PDFs, EDGAR's HTML and `financebench.jsonl`), and `documents/NAME.pdf`
beside `NAME.questions.jsonl`. No model is named, so FinSwap chooses, as it does for a visitor.
"""

import argparse
import json
import tempfile
import time
from collections import Counter, defaultdict, deque
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean

from benchmarks.documents import rows_of
from benchmarks.figures import judging
from benchmarks.figures.answer_key import AnswerKey
from benchmarks.figures.cells import printed, score_cells
from benchmarks.figures.questions import cases
from benchmarks.figures.reading import html_reading_speed, reading_speed
from benchmarks.models import ROOT
from engine import InferenceEngine, read_catalog
from engine.platform.machine import Machine
from engine.platform.preload import hide_progress_bars
from finswap.documents.answer import ask
from finswap.documents.formulas.desk import desk_of
from finswap.documents.read.reading import read_document
from finswap.documents.search import Index

# How the file names start of a third of the companies. docs/figures.md says how unseen they are.
HELD_OUT = tuple("ACTIVISION AMCOR BOEING ba- COSTCO hubs- MICROSOFT unp- wfc-".split())
GROUPS = ("development", "held out")
TIMED_QUESTIONS, TIMED_PAGES = 12, 150


def group_of(path):
    return GROUPS[path.name.startswith(HELD_OUT)]


@cache
def index_of(path):
    return Index([read_document(path.name, path.read_bytes())])


@cache
def service_in(precision):
    machine = Machine.detect()
    machine = replace(machine, precision=precision or machine.precision)
    service = InferenceEngine(machine).service(read_catalog(args.catalog))
    service.start(lambda entry: None)  # or a question for the passages waits for a default model
    return service


def answer_to(question, path, model=None, precision=None):
    steps = ask(service_in(precision), index_of(path), question, model)
    return deque(steps, maxlen=1)[0]


@cache
def tagged_filings(group):
    """Those whose statements are in the file, with their answer keys."""
    paths = [path for path in sorted(args.folder.glob("filings/*.html")) if group_of(path) == group]
    keys = {path: AnswerKey(path.read_text("utf-8")) for path in paths}
    return {path: key for path, key in keys.items() if key.has_statements}


class Tally:
    def __init__(self):
        self._counts = defaultdict(Counter)

    def add(self, row, verdict, path, question, answer):
        self._counts[row][verdict] += 1
        formula = answer.results and answer.results[0].formula
        log(row, verdict, path.name, question, answer.reply.text, formula)

    def show(self):
        for row, counts in sorted(self._counts.items()):
            show(row, counts, ("right", "wrong", "declined"))


def log(*entry):
    if args.log:
        with args.log.open("a") as file:
            print(json.dumps(entry), file=file)


def show(row, counts, verdicts):
    shares = (f"{counts[v]:,} {v} ({counts[v] / counts.total():.1%})" for v in verdicts)
    print(f"  {row}, of {counts.total():,}: {', '.join(shares)}", flush=True)


def financebench():
    tally = Tally()
    for row in rows_of(args.folder / "filings/financebench.jsonl"):
        if row["kind"] == "figure":
            path = args.folder / "filings" / row["file"]
            answer = answer_to(row["input"], path)
            verdict = judging.by_published(row["answer"], answer)
            tally.add(group_of(path), verdict, path, row["input"], answer)
    tally.show()


def cells():
    for group in GROUPS:
        scores = [score_cells(path, args.scratch) for path in tagged_filings(group)]
        for form in ("html", "pdf"):
            counts = sum((score[form] for score in scores), Counter())
            show(f"{group}, {form}", counts, ("right", "wrong", "missed"))


def ask_wordings(wordings, groups=GROUPS, precision=None):
    """Each wording is asked once in each group, of HTML and PDF in turn."""
    tally = Tally()
    for group in groups:
        for number, (path, case) in enumerate(cases(wordings, tagged_filings(group))):
            path = printed(path, args.scratch) if number % 2 else path
            answer = answer_to(case.text, path, precision=precision)
            row = f"{group}, {precision or path.suffix[1:]}"
            tally.add(row, judging.by_tags(case, answer), path, case.text, answer)
    tally.show()


def questions():
    ask_wordings(args.wordings)


def absent():
    ask_wordings(f"{args.wordings}_absent")


def verdicts():
    """Each wording on each tagged filing that can answer it. No model runs."""
    for group in GROUPS:
        counts = Counter()
        for path, key in tagged_filings(group).items():
            desk = desk_of(index_of(path))
            for _, case in cases("yes_or_no", {path: key}):
                *_, outcome = desk.solve(case.text, None, write=None)
                counts[verdict := judging.by_sign(case, outcome.finding)] += 1
                log(group, verdict, path.name, case.text, outcome.finding and outcome.finding.text)
        show(group, counts, ("right", "wrong", "declined"))


def release():
    tally = Tally()
    for path in sorted(args.folder.glob("documents/*.pdf")):
        for row in rows_of(path.with_suffix(".questions.jsonl")):
            if (kind := row["meta"]["kind"]) != "text":
                answer = answer_to(row["input"], path)
                verdict = judging.by_published(row["answer"], answer)
                name = "absent" if kind == "absent" else "tables and calculations"
                tally.add(f"{path.name}, {name}", verdict, path, row["input"], answer)
    tally.show()


def precisions():
    for precision in ("fp32", "nf4"):
        ask_wordings(args.wordings, GROUPS[:1], precision)


def speed():
    """Against the same questions put to the model that reads passages, in turns."""
    seconds = defaultdict(list)
    for path, case in [*cases(args.wordings, tagged_filings(GROUPS[0]))][::TIMED_QUESTIONS]:
        answer_to("What was revenue?", path)  # the filing is open
        for model in (None, args.reader):
            started = time.perf_counter()
            answer = answer_to(case.text, path, model)
            kind = "passages" if model else "formula" if answer.reply.model else "no model"
            seconds[kind].append(time.perf_counter() - started - answer.reply.load_seconds)
    for kind, times in seconds.items():
        share = fmean(times) / fmean(seconds["passages"])
        print(f"  {kind}, mean of {len(times)}: {fmean(times):.2f} s, {share:.3f} of passages")


def reading():
    for names, time_it in (("*10K.pdf", reading_speed), ("*10-k*.html", html_reading_speed)):
        paths = [p for p in args.folder.glob(f"filings/{names}") if group_of(p) == GROUPS[0]]
        path = min(paths, key=lambda path: abs(index_of(path).documents[0].pages - TIMED_PAGES))
        speeds = (f"{name} {value:.4g}" for name, value in time_it(path, args.scratch).items())
        print(f"  {path.name}: {', '.join(speeds)}", flush=True)


PARTS = [financebench, cells, questions, absent, verdicts, release, precisions, speed, reading]
names = [part.__name__ for part in PARTS]
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(names)}. Default: all")
parser.add_argument("--wordings", choices=["test", "development"], default="test")
parser.add_argument("--reader", default="smol-360m/analyst", help="to compare speed with")
parser.add_argument("--catalog", type=Path, default=ROOT / "catalog.yaml")
parser.add_argument("--scratch", type=Path, help="keeps printed filings between runs")
parser.add_argument("--log", type=Path, help="append every answer here")
args = parser.parse_args()
if unknown := set(args.parts) - set(names):
    parser.error(f"unknown part: {', '.join(unknown)}")
hide_progress_bars()
print(f"Precision: {Machine.detect().precision}")
with tempfile.TemporaryDirectory() as temporary:
    args.scratch = args.scratch or Path(temporary)
    for name in args.parts or names:
        print(name, flush=True)
        PARTS[names.index(name)]()
