import csv
import json

import pytest

from engine.core.errors import QuotaError
from finswap.tables import read_table
from finswap.tables.delimited import inert
from tests.finswap.tables.files import finished, job, saved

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
    assert second[8] == "The row is empty."
    assert (
        finished(rig, saved(tmp_path, "a.jsonl", '{"n": 1.50, "text": "x"}'))
        .read_text()
        .startswith('{"n": 1.50, ')
    )


def test_only_what_would_run_is_made_inert():
    assert all(inert(cell) == cell for cell in ("-5", "+1.5%", "-$1,200", "-1e-3", "-", "a=b"))
    assert all(inert(cell) == f"'{cell}" for cell in ("=A1", "@x", "-2+3", "+cmd", "\t=1"))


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


@pytest.mark.parametrize(
    ("name", "text", "inputs", "notice"),
    [
        (
            "a.tsv",
            'id\ttext\n1\t"Best ever\n2\tFlat\n3\tSized 27"\n4\tUp\n',
            4,
            "row 2 was taken as",
        ),
        ("a.tsv", 'text\tid\n"Best ever\t1\nSized 27"\t2\n', 2, "row 2 was taken as text"),
        ("a.csv", 'id,text\n1,"Best ever\n2,Flat\n3,Sized 27"\n', 1, "Row 2 has several lines"),
        ("a.csv", 'text\n"Best ever\nSized 27"\n', 1, "Row 2 has several lines"),
    ],
)
def test_stray_quote_marks_never_join_rows_silently(rig, tmp_path, name, text, inputs, notice):
    run = job(rig, path := saved(tmp_path, name, text))
    assert (len(run.inputs), notice in run.notices[0]) == (inputs, True)
    assert list(job(rig, finished(rig, path)).inputs.values()) == list(run.inputs.values())


@pytest.mark.parametrize("name", ["a.txt", "a", "a.dat", "a.XLS"])
@pytest.mark.parametrize(
    "text",
    [
        "id\theadline\n1\tAcme is up\n2\tBeta, too\n",
        "Weekly report\n\nRef\tBlurb\n1\tAcme is up\n2\tBeta, too\n",
        "1\tAcme is up\n2\tBeta, too\n",
        'id,headline\n1,Acme is up\n2,"Beta, too"\n',
        "id|text\n1|Acme is up\n2|Beta, too\n",
        "Acme is up\nBeta, too\n",
    ],
)
def test_a_text_file_is_a_table_if_it_looks_like_one(rig, tmp_path, name, text):
    path = saved(tmp_path, name, text)
    assert list(job(rig, path).inputs.values()) == ["Acme is up", "Beta, too"]
    assert len(job(rig, finished(rig, path)).answers) == 2


@pytest.mark.parametrize(
    "lines",
    [
        ["Acme is up, text says", "Beta is down, again"],
        ["\tAcme is up", "\tBeta is down"],
        ["Acme is up", "Beta\tis down", "Gamma is flat"],
        ["Acme is up", "text", "Gamma is flat"],
    ],
)
def test_a_list_of_lines_is_not_cut_into_cells(tmp_path, lines):
    inputs = read_table(saved(tmp_path, "a.txt", "\n".join(lines))).inputs(None)
    assert list(inputs.values()) == [line.strip() for line in lines]


def test_json_lines_keep_every_key_of_the_users_when_resumed(rig, tmp_path):
    start = '{"text":"Acme is up","finswap_reply":"","mine":{"finswap_reply": 1.50},'
    rest = '"finswap_probability":null,"finswap_model":"","finswap_status":"not run yet","z":[1]}'
    (line,) = finished(rig, saved(tmp_path, "a.jsonl", start + rest)).read_text().splitlines()
    record = json.loads(line)
    assert ',"mine":{"finswap_reply": 1.50},' in line
    assert (list(record), line.count("finswap_status")) == (list(json.loads(start + rest)), 1)
    assert (record["finswap_status"], record["z"]) == ("done", [1])


def test_a_far_empty_cell_does_not_widen_every_row(rig, tmp_path):
    text = "text,id\na b,1" + "," * 100_000 + "\n" + "a b,1\n" * 40
    assert finished(rig, saved(tmp_path, "a.csv", text)).stat().st_size < 4000
