"""Generated tables in every format: each row comes back once, with its own cells and label."""

import csv
import io
import json
import random
import re

import openpyxl
import pytest

from finswap.tables.columns import result_names
from finswap.tables.delimited import inert
from tests.finswap.tables.files import finished, job, saved, workbook

SEPARATORS = {"csv": ",", "semicolons.csv": ";", "tsv": "\t", "table.txt": "\t"}
FORMATS = [*SEPARATORS, "jsonl", "xlsx", "txt"]
OPENINGS = ["Acme", "Société", '"Best"', "=Beta", "-Gamma", "@desk", "<b>&"]
WORDS = 'rises falls, again; 27" 1,200 €5m text - on the week'.split()
OTHERS = {
    "id": ["007", "12", "3"],
    "change": ["-", "-5", "1,50", "", "n/a", "+1.5%"],
    "kind": ["text", "message", "_", "note", ""],
    "day": ["2025-01-02", "01/02/2024"],
}
UNSTORABLE = {"xlsx": "[\0-\b\v\f\x0e-\x1f]", "jsonl": "\ufffd"}
TITLES = [[], [["Weekly report"]], [["Q3"], ["Prepared by", "Ann"], []]]


def generated(dice, form):
    """A header, rows that differ from each other, and the place of the input."""
    names = [] if form == "txt" else dice.sample(list(OTHERS), dice.randint(1, 4))
    place = dice.randint(0, len(names))
    rows = []
    for number in range(dice.randint(1, 12)):
        words = [dice.choice(OPENINGS), *dice.choices(WORDS, k=dice.randint(2, 5)), f"no{number}"]
        text = " ".join(words).replace(" the ", " the " if form == "txt" else " the\n")
        row = [dice.choice(OTHERS[name]) for name in names]
        rows.append([*row[:place], text, *row[place:]])
    names.insert(place, "input" if form == "txt" else dice.choice(["text", "Headline", "Story"]))
    return names, rows, place


def written(dice, folder, form, names, rows):
    spaced = [one for row in rows for one in ([[], row] if dice.random() < 0.2 else [row])]
    if form == "txt":
        return saved(folder, "a.txt", "\n".join(map("".join, spaced)))
    if form == "jsonl":
        lines = (json.dumps(dict(zip(names, row, strict=True))) if row else "" for row in spaced)
        return saved(folder, "a.jsonl", "\n".join(lines))
    grid = [*dice.choice(TITLES), names, *spaced]
    if form == "xlsx":
        return workbook(folder / "a.xlsx", {"S": grid}, as_text)
    csv.writer(text := io.StringIO(), delimiter=SEPARATORS[form]).writerows(grid)
    return saved(folder, f"a.{form}", text.getvalue().encode(dice.choice(["utf-8", "utf-16"])))


def as_text(book):
    for row in book.active:
        for cell in row:
            cell.data_type = "s"


def read_back(path, form):
    """By a library, and not by the code under test. The header comes first."""
    if form == "jsonl":
        records = [json.loads(line) for line in path.read_text().split("\n") if line]
        return [list(records[0]), *(list(record.values()) for record in records)]
    if form == "xlsx":
        sheet = openpyxl.load_workbook(path).active
        assert all(cell.data_type != "f" for row in sheet for cell in row)
        grid = [[value or "" for value in row] for row in sheet.values]
    else:
        with path.open(encoding="utf-8-sig", newline="") as file:
            grid = list(csv.reader(file, delimiter=SEPARATORS.get(form, "\t")))
    return [row for row in grid if len(row) > 5 and row[-1]]


@pytest.mark.parametrize("form", FORMATS)
def test_each_row_comes_back_once_with_its_own_cells_and_its_own_label(rig, tmp_path, form):
    labels = set()
    for seed in range(12):
        dice = random.Random(f"{form} {seed}")
        names, rows, place = generated(dice, form)
        out = finished(rig, written(dice, tmp_path, form, names, rows), "one/a")
        header, *results = read_back(out, form)
        assert header == [*names, *result_names(1)], seed
        stored = str if form in ("jsonl", "xlsx") else inert
        for row, result in zip(rows, results, strict=True):
            reply = rig.ask("one/a", row[place], max_new_tokens=4).text
            reply = re.sub(UNSTORABLE.get(form, "\0"), "\ufffd", reply)
            assert result[: len(row) + 1] == list(map(stored, [*row, reply])), seed
            labels.add(reply)
        assert len(job(rig, out, "one/a").answers) == len(rows), seed
    assert len(labels) > 3, "the model has to tell the rows apart"
