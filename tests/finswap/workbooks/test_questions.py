"""The file of questions, as people save it."""

import pytest
from openpyxl import Workbook

from engine.core.errors import RequestError
from finswap.documents import answer
from finswap.workbooks.questions import MAX_QUESTION_CHARACTERS, parse_questions, read_questions

ASKED = ["What was revenue, in € millions?", "Who is the “founder”?", "2023 capex"]
TEXT = "\n".join(ASKED)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode("utf-16"),
        TEXT.replace(" ", "\xa0").encode("cp1252"),
        f'Question,\n"{ASKED[0]}",\n{ASKED[1]},\n,\n{ASKED[2]},\n'.encode(),
        f"# For the board\n1. {ASKED[0]}\n2) {ASKED[1]}\n---\n  - {ASKED[2]}\t".encode(),
    ],
)
def test_however_it_was_saved_it_gives_the_same_questions(tmp_path, data):
    (tmp_path / "q.txt").write_bytes(data)
    assert read_questions(tmp_path / "q.txt") == ASKED


def test_a_table_gives_its_column_of_questions(tmp_path):
    workbook = Workbook()
    for row in [["For the board"], [], ["Owner", "Question"], *(["Wren", one] for one in ASKED)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "q.xlsx")
    (tmp_path / "bare.csv").write_text(TEXT, "utf-8")
    assert read_questions(tmp_path / "q.xlsx") == read_questions(tmp_path / "bare.csv") == ASKED


@pytest.mark.parametrize(
    ("data", "refusal"),
    [
        (b" \n\n", "no question"),
        (b"%PDF-1.7", "The questions come first"),
        (b"<html><body>Sales", "not plain text"),
        (b"Why?\n" * 101, "101 questions, over the limit of 100"),
        (b"Why?\n" + b"a" * 2001, "line 2 is over 2,000 characters"),
        (None, "cannot be read"),
    ],
)
def test_what_is_no_list_of_questions_is_refused(tmp_path, data, refusal):
    if data:
        (tmp_path / "q.txt").write_bytes(data)
    with pytest.raises(RequestError, match=refusal):
        read_questions(tmp_path / "q.txt")


def test_a_script_may_send_a_list():
    assert parse_questions(["Why\nnot?", "# of stores"]) == ["Why not?", "# of stores"]
    with pytest.raises(RequestError, match="must be a string"):
        parse_questions([3])
    assert MAX_QUESTION_CHARACTERS == answer.MAX_QUESTION_CHARACTERS
