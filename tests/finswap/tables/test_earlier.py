"""A result file that is run again: with the same model, another one, or on other text."""

import json

import pytest

from engine.core.request import Reply
from finswap.tables import read_table, run
from finswap.tables.columns import RESULTS, result_names
from tests.finswap.tables.files import finished, job, rewritten, saved, workbook

ROWS = [
    ["id", "text", "Summary"],
    ["1", "Acme is up", "A good day"],
    ["2", "=Beta is down", "A bad day"],
]


@pytest.fixture(params=["csv", "jsonl", "xlsx"])
def file(request, tmp_path):
    if request.param == "xlsx":
        return workbook(tmp_path / "a.xlsx", {"S": [[c.lstrip("=") for c in row] for row in ROWS]})
    if request.param == "csv":
        return saved(tmp_path, "a.csv", "\n".join(map(",".join, ROWS)))
    lines = [json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]]
    return saved(tmp_path, "a.jsonl", "\n".join(lines))


def edited(path, old, new):
    if path.suffix == ".xlsx":
        return rewritten(path, old, new)
    return saved(path.parent, path.name, path.read_bytes().replace(old.encode(), new.encode()))


def test_a_second_model_keeps_the_first_ones_results(rig, file):
    first = read_table(out := finished(rig, file))
    assert job(rig, out, "one/a").notices[-1] == (
        "The earlier results of 'one/mood' on 'text' are kept. "
        "This run's replies are in 'finswap_reply_2'."
    )
    both = read_table(finished(rig, out, "one/a"))
    assert both.header == [*ROWS[0], *result_names(1), *result_names(2)]
    assert [row[:8] for row in both.rows.values()] == list(first.rows.values())
    assert [row[10] for row in both.rows.values()] == ["one/a", "one/a"]


@pytest.mark.parametrize("model", ["one/mood", "one/a"])
def test_either_model_resumes_and_runs_only_the_edited_row(rig, file, model):
    out = edited(finished(rig, finished(rig, file), "one/a"), "Acme is up", "Acme is flat")
    again = job(rig, out, model)
    assert [again.inputs[n] for n in again.inputs if n not in again.answers] == ["Acme is flat"]
    assert "1 row has other text than before, and is run again." in again.notices
    header = read_table(out).header
    after = job(rig, finished(rig, out, model), model)
    assert (after.table.header, len(after.answers)) == (header, 2)


def test_another_column_is_run_anew_and_is_remembered(rig, file):
    out = finished(rig, file)
    assert job(rig, out, column="summary").answers == {}
    again = job(rig, finished(rig, out, column="summary"))
    assert (again.column, len(again.answers)) == ("Summary", 2)
    assert len(job(rig, out, column="text").answers) == 2


def test_a_renamed_column_keeps_its_results(rig, tmp_path):
    out = finished(rig, saved(tmp_path, "a.csv", "id,text\n1,Acme is up\n2,'=Beta is down\n"))
    assert len(job(rig, edited(out, "id,text", "id,story")).answers) == 2


def test_results_without_stamps_are_resumed_with_a_notice_and_kept_from_another_model(
    rig, tmp_path
):
    text = f"text,{','.join(RESULTS)}\nAcme is up,old,1.0,one/mood,done\nBeta,,,,not run yet\n"
    again = job(rig, path := saved(tmp_path, "a.csv", text))
    assert (again.answers, "does not record" in again.notices[0]) == ({1: ("old", "done")}, True)
    both = read_table(finished(rig, path, "one/a"))
    assert both.header == ["text", *RESULTS, *result_names(2)]
    assert both.rows[1][1] == "old"


def test_replies_whose_other_columns_were_deleted_are_kept(rig, tmp_path):
    table = read_table(finished(rig, saved(tmp_path, "a.csv", "text,finswap_reply\nAcme,old\n")))
    assert (table.header[2:], table.rows[1][1]) == (list(result_names(2)), "old")


def test_a_row_with_an_error_says_so_and_is_run_again(rig, file, monkeypatch):
    def refuse_the_first(_, texts, model, options):
        yield 0, Reply(model, error="The server refused it.", finish_reason="stop")
        yield 1, Reply(model, text="up", finish_reason="stop")

    first = job(rig, file)
    with monkeypatch.context() as patch:
        patch.setattr(run, "batch", refuse_the_first)
        list(first.steps(rig.service))
    out = first.save()
    assert [row[6] for row in read_table(out).rows.values()] == ["The server refused it.", "done"]
    for again in (first, job(rig, out)):
        rig.requests.clear()
        list(again.steps(rig.service))
        assert [len(request.rows) for request in rig.requests] == [1]
        assert [status for _, status in again.answers.values()] == ["done", "done"]


@pytest.mark.parametrize(
    ("cells", "warns"),
    [
        (["007", "008"], True),
        (["INV-0042", "9f86d081"], True),
        (["$1 200.50", "-3%"], True),
        (["2 Jan 2025", "2025-01-03 09:30"], True),
        (["ACME", "BETA"], True),
        (["Acme is up 5%", "12"], False),
        (["bankruptcy", "Merger"], False),
        (["当社の売上高は2024年に増加しました"], False),
    ],
)
def test_a_column_of_ids_or_numbers_gets_a_warning(rig, tmp_path, cells, warns):
    notices = job(rig, saved(tmp_path, "a.csv", "\n".join(["text", *cells]))).notices
    assert any("ids or numbers" in notice for notice in notices) == warns
