"""Files that cannot be read, or that would cost too much, are refused under their own names."""

import json

import pytest

from engine.core.errors import RequestError
from finswap.documents.read.reading import read_document
from finswap.tables import read_table
from tests.finswap.tables.files import NEWS, STORIES, archive, job, rewritten, saved, workbook

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
TYPES = {"[Content_Types].xml": "<Types/>"}
BAD = {
    "two.csv": ("first,second\nAcme is up,Acme is down\n", "candidates are: 'first', 'second'"),
    "empty.csv": ("", "holds no rows"),
    "header.csv": ("id,text\n", "holds no rows"),
    "quote.csv": ('text\n"never closed\nnext\n', "quote mark in row 2"),
    "comma.csv": ("id,text\n1,Fine as it is\n2,Acme rises, but warns\n", "Row 3 .* has 3 cells"),
    "shifted.csv": ("id,text,note\n1,Acme rises, but warns,\n", "Row 2 .* has 4 cells"),
    "bare.csv": ("1,Acme is up\n2,Beta is up, too\n3,Gamma is up\n", "Row 2 .* has 3 cells"),
    "tab.tsv": ("id\ttext\n1\tAcme\trises\n2\tBeta is up\n", "Row 2 .* has 3 cells"),
    "bad.jsonl": ('{"text": "a"}\n[1]\n', "Line 2"),
    "fake.xlsx": ("text", "not a readable XLSX"),
    "cut.XLSM": (archive(TYPES)[:60], "not a readable XLSX"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\0\0", "is not CSV"),
    "memo.docx": (archive(TYPES | {"word/document.xml": ""}), r"a Word document \(.docx\)"),
    "memo.xlsx": (archive(TYPES | {"word/document.xml": ""}), "a Word document"),
    "deck.pptx": (archive(TYPES | {"ppt/presentation.xml": ""}), "a PowerPoint"),
    "book.xlsb": (archive(TYPES | {"xl/workbook.bin": ""}), "a binary Excel workbook"),
    "book.ods": (archive({"content.xml": ""}), "an OpenDocument"),
    "book.xls": (OLE + "Workbook".encode("utf-16-le"), r"an old Excel workbook \(.xls\)"),
    "locked.xlsx": (OLE + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
    "export.xls": ("<html><table><tr><td>Acme</table>", "a web page"),
    "report.pdf": ("%PDF-1.4\nplain text only", "is a PDF"),
    "rows.zip": (archive({"a.csv": "text"}), "a ZIP archive"),
    "long.csv": ("text\n" + "x\n" * 50_001, "50,000 rows"),
    "large.txt": ("x" * 20_000_001, "20 MB"),
    "blank.txt": ("a" + "\n" * 1_200_000 + "b", "1,100,000 lines"),
    "wide.csv": ("text,id\na b,1" + "," * 100_000 + "x\n", "16,000 columns"),
    "padded.csv": ("text" + "," * 15_000 + "x\n" + "a b\n" * 400, "5,000,000 cells"),
    "keys.jsonl": (json.dumps(dict.fromkeys(map(str, range(201)), 1)), "200 different keys"),
    "packed.xlsx": (archive({"xl/big.xml": bytes(100_000_001)}), "unpacks"),
}
END = "</sheetData>"
FAR = '<row><c r="WAA1"><v>1</v></c></row>'
BAD_SHEETS = {  # what is replaced in a small sheet, by what, and how often
    "5,000,000 cells": (END, "<row>" + "<c><v>1</v></c>" * 101 + "</row>", 50_000),
    "5,000,000 cells. Split": (END, FAR, 400),
    "50,000 rows": (END, "<row><c><v>1</v></c></row>", 50_100),
    "cell out of place": ("</row>", "<c/>", 20_000),
    "nested too deeply": (END, "<a><v>1</v>", 1000),
    "document type": ("<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]>', 1),
    "D1:XFD1048576": (
        "<pageMargins",
        '<mergeCells><mergeCell ref="D1:XFD1048576"/></mergeCells>',
        1,
    ),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_name_and_its_cause(rig, tmp_path, name):
    data, cause = BAD[name]
    with pytest.raises(RequestError, match=cause) as refusal:
        job(rig, saved(tmp_path, name, data))
    assert f"'{name}'" in str(refusal.value)


@pytest.mark.parametrize("cause", BAD_SHEETS)
def test_a_small_workbook_that_would_cost_too_much_is_refused(tmp_path, cause):
    before, added, times = BAD_SHEETS[cause]
    path = rewritten(workbook(tmp_path / "a.xlsx", {"S": NEWS}), before, added * times + before)
    with pytest.raises(RequestError, match=cause):
        read_table(path)


def test_a_document_may_have_a_whole_sheet_merged(tmp_path):
    before, merged, _ = BAD_SHEETS["D1:XFD1048576"]
    path = rewritten(workbook(tmp_path / "a.xlsx", {"S": NEWS}), before, merged + before)
    document = read_document(path.name, path.read_bytes())
    assert STORIES[1] in document.text(range(len(document.pieces)))
