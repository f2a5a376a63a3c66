import csv
import datetime
import json
import zipfile

import openpyxl
import pytest

from engine.core.errors import QuotaError, RequestError
from finswap.tables import read_table
from finswap.tables.delimited import inert
from finswap.tables.run import TableRun

HEADLINES = ["Café soars, again", "Two\nlines; one row", "Flat"]
CLEAN = 'id,headline\n1,"Café soars, again"\n2,"Two\nlines; one row"\n3,Flat\n'
SAVED = {
    "clean.csv": CLEAN.encode(),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "ansi.csv": CLEAN.encode("cp1252"),
    "crlf.csv": CLEAN.replace("\n", "\r\n").encode(),
    "spaced.csv": CLEAN.replace(",", ", ").replace(",  ", ", ").encode(),
    "pasted.csv": CLEAN.replace("é ", "e\u0301\xa0").encode(),
    "semi.csv": 'id;headline\n1,5;Café soars, again\n2;"Two\nlines; one row"\n3,0;Flat\n'.encode(),
    "tabs.tsv": 'id\theadline\n1\tCafé soars, again\n2\t"Two\nlines; one row"\n3\tFlat\n'.encode(),
    "title.csv": f"Weekly news,\n,\n{CLEAN}".encode(),
    "blank.csv": CLEAN.replace("\n3", "\n\n,\n3").encode(),
    "case.csv": CLEAN.replace("headline", " HeadLine ").encode(),
    "unusual.csv": CLEAN.replace("headline", "story").encode(),
    "lone.csv": 'headline\nCafé soars, again\n"Two\nlines; one row"\nFlat\n'.encode(),
    "rows.jsonl": "\r\n".join(json.dumps({"text": h}) for h in HEADLINES).encode("utf-8-sig"),
}


def saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return tmp_path / name


def job(rig, path, model="one/mood"):
    return TableRun(read_table(path), None, rig.library.catalog.find(model))


def finished(rig, path, model="one/mood"):
    list((run := job(rig, path, model)).steps(rig.service))
    return run.save(path.with_stem("out"))


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_like_a_clean_one_and_its_result_needs_no_second_run(rig, tmp_path, name):
    path = saved(tmp_path, name, SAVED[name])
    assert list(job(rig, path).inputs.values()) == HEADLINES
    again = job(rig, finished(rig, path))
    assert list(again.inputs.values()) == HEADLINES
    assert [a for a, _ in again.answers.values()] == [
        rig.ask("one/mood", h).text for h in HEADLINES
    ]


@pytest.mark.parametrize("name", ["plain.txt", "plain.csv"])
def test_a_list_with_no_header_loses_no_line(rig, tmp_path, name):
    again = job(rig, finished(rig, saved(tmp_path, name, "Acme soars on demand\n-Acme falls\n")))
    assert (list(again.inputs.values()), len(again.answers)) == (
        ["Acme soars on demand", "-Acme falls"],
        2,
    )


def test_cells_come_back_unchanged_but_for_formulas(rig, tmp_path):
    path = saved(tmp_path, "a.csv", "id;text;x;y;z\n007;=1+1;1,50;01/02/2024;-5\n8;;;;\n")
    data = finished(rig, path).read_bytes()
    _, first, second = csv.reader(data.decode("utf-8-sig").splitlines(), delimiter=";")
    assert data.startswith(b"\xef\xbb\xbf")
    assert first[:5] == ["007", "'=1+1", "1,50", "01/02/2024", "-5"]
    assert second[-1] == "The row is empty."
    assert (
        finished(rig, saved(tmp_path, "a.jsonl", '{"n": 1.50, "text": "x"}'))
        .read_text()
        .startswith('{"n": 1.50, ')
    )


def test_only_what_would_run_is_made_inert():
    assert all(inert(cell) == cell for cell in ("-5", "+1.5%", "-$1,200", "-1e-3", "-", "a=b"))
    assert all(inert(cell) == f"'{cell}" for cell in ("=A1", "@x", "-2+3", "+cmd", "\t=1"))


def test_a_workbook_keeps_its_types_and_other_sheets(rig, tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 2, 1)
    for row in (["Weekly news"], [], ["Id", "Day", "Headline", "Move"], ["007", day, "=1+1", -5]):
        book.active.append(row)
    book.create_sheet("Notes")["A1"] = "kept"
    book.save(tmp_path / "a.xlsx")
    result = openpyxl.load_workbook(out := finished(rig, tmp_path / "a.xlsx"))
    assert [cell.value for cell in result.active[4]][:4] == ["007", day, "=1+1", -5]
    assert (result.active["C4"].data_type, result["Notes"]["A1"].value) == ("s", "kept")
    assert len(job(rig, out).answers) == 1


@pytest.mark.parametrize("ending", ["stop", "quota"])
def test_finished_rows_are_kept_and_only_the_rest_are_run_again(rig, tmp_path, ending):
    path = saved(tmp_path, "a.csv", "text\n" + "".join(f"Row {n}\n" for n in range(70)))
    steps = (run := job(rig, path)).steps(rig.service)
    while len(run.answers) < 32:
        next(steps)
    if ending == "quota":
        with pytest.raises(QuotaError):
            steps.throw(QuotaError("spent"))
    steps.close()
    rig.requests.clear()
    whole = finished(rig, run.save(tmp_path / "part.csv")).read_bytes()
    assert sum(len(request.rows) for request in rig.requests) == 38
    assert whole.count(b",done") == 70
    assert job(rig, tmp_path / "out.csv", "one").answers == {}


BAD = {
    "two.csv": ("first,second\nAcme is up,Acme is down\n", "candidates are: 'first', 'second'"),
    "empty.csv": ("", "holds no rows"),
    "quote.csv": ('text\n"never closed\nnext\n', "quote mark in row 2"),
    "bad.jsonl": ('{"text": "a"}\n[1]\n', "Line 2"),
    "fake.xlsx": ("text", "not a readable XLSX"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\0\0", "is not CSV"),
    "long.csv": ("text\n" + "x\n" * 50_001, "50,000 rows"),
    "large.txt": ("x" * 20_000_001, "20 MB"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_cause(rig, tmp_path, name):
    with pytest.raises(RequestError, match=BAD[name][1]):
        job(rig, saved(tmp_path, name, BAD[name][0]))


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(
        tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("xl/big.xml", bytes(100_000_001))
    with pytest.raises(RequestError, match="unpacks"):
        read_table(tmp_path / "a.xlsx")
