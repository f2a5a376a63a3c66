"""A workbook gets its results, and loses nothing. openpyxl checks what was written."""

import datetime
import re

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from engine.core.errors import RequestError
from finswap.tables import read_table
from finswap.tables.columns import RESULTS, result_names
from tests.finswap.tables.files import (
    NEWS,
    SHEET,
    STORIES,
    archive,
    finished,
    job,
    parts_of,
    rewritten,
    saved,
    workbook,
)

COVER = [["Read me: the data is on the next sheet"], ["Made by the research desk"]]
LONE = [[story] for story in STORIES]


@pytest.fixture
def news(tmp_path):
    return workbook(tmp_path / "a.xlsx", {"News": NEWS})


def values(path, title="News", **how):
    book = openpyxl.load_workbook(path, **how)
    return [list(row) for row in book[title].iter_rows(values_only=True)]


def add_chart(book, place):
    chart = BarChart()
    chart.add_data(Reference(book["News"], 1, 2, 1, 3))
    place.add_chart(chart)


def test_formulas_keep_their_text_and_values_and_other_parts_their_bytes(rig, tmp_path):
    def decorate(book):
        sheet = book["News"]
        sheet["A2"].comment = Comment("Checked", "Ann")
        sheet.add_table(Table(displayName="Stories", ref="A1:B3"))
        book.defined_names["First"] = DefinedName("First", attr_text="News!$B$2")
        add_chart(book, sheet)

    rows = [[*row, *more] for row, more in zip(NEWS, ["XY", (71, 72), (73, 74)], strict=True)]
    path = workbook(tmp_path / "a.xlsx", {"News": rows, "Sums": [[75]]}, decorate)
    rewritten(path, "<v>71</v>", '<f t="shared" ref="C2:C3" si="0">LEN(B2)</f><v>24</v>')
    rewritten(path, "<v>73</v>", '<f t="shared" si="0"/><v>22</v>')
    rewritten(path, "<v>72</v>", '<f t="array" ref="D2:D3">C2:C3+50</f><v>74</v>')
    rewritten(path, "<v>75</v>", "<f>SUM(News!C:C)</f><v>46</v>", "xl/worksheets/sheet2.xml")
    out = finished(rig, path)
    before, after = parts_of(path), parts_of(out)
    assert [name for name in before | after if before.get(name) != after.get(name)] == [SHEET]
    assert [row[2] for row in values(out)] == ["X", "=LEN(B2)", "=LEN(B3)"]
    assert (values(out)[1][3].ref, values(out, "Sums")) == ("D2:D3", [["=SUM(News!C:C)"]])
    assert [row[2:4] for row in values(out, data_only=True)[1:]] == [[24, 74], [22, 74]]
    assert [row[7] for row in values(out)] == ["finswap_status", "done", "done"]


def test_cells_keep_their_types_and_are_read_as_they_show(rig, tmp_path):
    row = ["007", datetime.datetime(2024, 2, 1), "Acme is up", -5, 1.1, True]
    path = workbook(tmp_path / "a.xlsx", {"News": [["Id", "Day", "Text", "A", "B", "C"], row]})
    rewritten(path, "<v>1.1</v>", "<v>1.1000000000000001</v>")
    assert read_table(path).rows[1] == [str(value) for value in row]
    assert values(finished(rig, path))[1][:6] == row


@pytest.mark.parametrize("reply", ["=1+1", "@x", " a\r\nb ", "<&>é😀", "_x0041_"])
def test_a_reply_is_stored_as_text(news, reply):
    read_table(news).save(news, {1: (reply, 0.5, "m", "bell\a")})
    assert openpyxl.load_workbook(news).active["C2"].data_type == "s"
    assert read_table(news).rows[1][2:] == [reply, "0.5", "m", "bell\ufffd"]


@pytest.mark.parametrize(("kind", "is_told"), [(' t="str"', False), ("", True)])
def test_a_formula_that_shows_nothing_is_an_empty_cell(rig, news, kind, is_told):
    old = f' t="inlineStr"><is><t>{STORIES[1]}</t></is>'
    run = job(rig, rewritten(news, old, f"{kind}><f>TRIM(Z3)</f><v></v>"))
    assert list(run.inputs.values()) == [STORIES[0], ""]
    assert ("without their values" in run.notices[0]) == is_told
    assert values(finished(rig, news))[2][1] == "=TRIM(Z3)"


def test_a_formula_among_the_results_is_not_overwritten(rig, news):
    book = openpyxl.load_workbook(job(rig, news).save(news))
    book.active["D2"] = "=1/2"
    book.save(news)
    assert values(finished(rig, news))[1][3:6] == ["=1/2", "one/mood", "done"]


FORMS = {
    "a namespace prefix": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace(
        "xmlns=", "xmlns:x="
    ),
    "no references": lambda xml: re.sub(r' r="\w+"', "", xml),
    "indented": lambda xml: xml.replace("><", ">\n  <"),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "a wrong dimension": lambda xml: xml.replace("A1:B3", "A1"),
    "spans": lambda xml: xml.replace("<row ", '<row spans="1:2" '),
    "rich and phonetic text": lambda xml: xml.replace(
        f"<t>{STORIES[0]}</t>",
        f"<r><t>Ac</t></r><r><t><![CDATA[{STORIES[0][2:]}]]></t></r>"
        '<rPh sb="0" eb="1"><t>x</t></rPh>',
    ),
    "styled blank cells": lambda xml: re.sub(
        r'(r="B(\d)".*?)</row>', r'\1<c r="D\2" s="0"/><c r="J\2" s="0"/></row>', xml
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_sheet_may_be_written_in_any_legal_way(rig, news, form):
    expected = values(finished(rig, news))
    xml = parts_of(news)[SHEET].decode()
    assert FORMS[form](xml) != xml
    out = finished(rig, rewritten(news, xml, FORMS[form](xml)))
    assert [row[:7] for row in values(out)] == expected
    assert values(out, read_only=True) == expected  # which goes by the dimension
    assert len(job(rig, out).answers) == 2


def with_shared_strings(path, texts, rows):
    cells = ("".join(f'<c t="s"><v>{index}</v></c>' for index in row) for row in rows)
    rewritten(path, "<sheetData>", "<sheetData>" + "".join(f"<row>{row}</row>" for row in cells))
    link = '<Relationship Id="s" Type="x/sharedStrings" Target="s.xml"/></Relationships>'
    rewritten(path, "</Relationships>", link, "xl/_rels/workbook.xml.rels")
    strings = "".join(f"<si><t>{text}</t></si>" for text in texts)
    return saved(
        path.parent, path.name, archive(parts_of(path) | {"xl/s.xml": f"<sst>{strings}</sst>"})
    )


def test_shared_strings_are_read_and_cannot_be_repeated_without_end(tmp_path):
    texts = ["text", "Two_x000D_\nlines &amp; more", "x" * 1_000_000]
    path = with_shared_strings(workbook(tmp_path / "a.xlsx", {"S": []}), texts, [[0], [1]])
    assert read_table(path).inputs(None) == {1: "Two\nlines & more"}
    path = with_shared_strings(workbook(tmp_path / "b.xlsx", {"S": []}), texts, [[2]] * 51)
    with pytest.raises(RequestError, match="50,000,000 characters"):
        read_table(path)


def open_chart_sheet(book):
    add_chart(book, book.create_chartsheet("Chart"))
    book.active = 1


def hide_first(book):
    book.worksheets[0].sheet_state = "hidden"


@pytest.mark.parametrize(
    ("sheets", "change"),
    [
        ({"Front": COVER, "News": NEWS}, id),
        ({"Front": [["Prepared by", "Ann"], ["Purpose", "A weekly review"]], "News": NEWS}, id),
        ({"Read me": COVER, "News": LONE}, id),
        ({"Prices": [["day", "price"], [1, 2]], "News": LONE}, id),
        ({"Old": NEWS, "News": NEWS}, hide_first),
        ({"Old": NEWS, "News": NEWS}, lambda book: setattr(book, "active", 1)),
    ],
)
def test_the_sheet_with_the_data_is_read_and_named(tmp_path, sheets, change):
    table = read_table(workbook(tmp_path / "a.xlsx", sheets, change))
    assert (table.sheet, table.sheets) == ("News", list(sheets))
    assert table.notices[0] == f"The sheet 'News' was read, and not '{next(iter(sheets))}'."


def test_charts_and_empty_sheets_hold_no_data(tmp_path):
    def change(book):
        open_chart_sheet(book)
        book.create_sheet("Empty")["A1"].font = Font(bold=True)

    table = read_table(workbook(tmp_path / "a.xlsx", {"News": NEWS}, change))
    assert (table.sheet, table.sheets, table.notices) == ("News", ["News"], [])


def test_a_named_sheet_is_run_and_found_again_in_the_result(rig, tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"Old": NEWS, "News": NEWS})
    again = job(rig, finished(rig, path, sheet="news"))
    assert (again.table.sheet, len(again.answers)) == ("News", 2)
    with pytest.raises(RequestError, match=r"no sheet 'Other' .* 'Old', 'News'"):
        read_table(path, sheet="Other")


def test_links_move_down_with_their_cells_under_a_new_header(rig, tmp_path):
    def link(book):
        for number in (1, 2):
            book.active.cell(number, 1).hyperlink = f"https://example.com/{number}"

    out = finished(rig, workbook(tmp_path / "a.xlsx", {"News": LONE}, link))
    _, *cells = openpyxl.load_workbook(out).active["A"]
    assert values(out)[0] == ["input", *result_names(1)]
    assert [(c.value, c.hyperlink.target[-1]) for c in cells] == list(
        zip(STORIES, "12", strict=True)
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda book: book.create_sheet("Sums").append(["=LEN(News!A2)"]),
        lambda book: setattr(book.active["A2"], "comment", Comment("Checked", "Ann")),
        lambda book: book.defined_names.add(DefinedName("Last", attr_text="News!$A$2")),
    ],
)
def test_rows_that_are_referred_to_stay_in_place_and_still_resume(rig, tmp_path, change):
    path = workbook(tmp_path / "a.xlsx", {"News": LONE}, change)
    assert "have no headings" in job(rig, path).notices[-1]
    out = finished(rig, finished(rig, path), "one/a")
    assert [(row[0], row[3], row[8]) for row in values(out)] == [
        (story, "one/mood", "one/a") for story in STORIES
    ]
    assert [len(job(rig, out, model).answers) for model in ("one/mood", "one/a")] == [2, 2]


@pytest.mark.parametrize(
    ("before", "added", "first"),
    [
        ("</sheetData>", '<row><c s="0"/></row>' * 70_000, 2),
        ("</row>", '<c r="XFD1" s="0"/>', 2),
        ("<pageMargins", '<mergeCells><mergeCell ref="D1:E1048576"/></mergeCells>', 5),
        ("<pageMargins", '<mergeCells><mergeCell ref="A9:XFD1048576"/></mergeCells>', 2),
    ],
    ids=["styled rows", "a styled last column", "merged beside", "merged below"],
)
def test_blank_cells_count_towards_no_limit(rig, news, before, added, first):
    table = read_table(finished(rig, rewritten(news, before, added + before)))
    assert (len(table.rows), table.header.index(RESULTS[0])) == (2, first)


def test_another_sheet_counts_towards_no_limit_on_rows(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"Prices": [[0]], "News": NEWS})
    rewritten(path, "</sheetData>", "<row><c><v>1</v></c></row>" * 60_000 + "</sheetData>")
    assert list(read_table(path).inputs(None).values()) == STORIES


@pytest.mark.parametrize(
    ("name", "has_macros", "result"),
    [
        ("a.XLSX", False, "a-finswap.XLSX"),
        ("a.csv", False, "a-finswap.xlsx"),
        ("a", False, "a-finswap.xlsx"),
        ("a.xlsm", True, "a-finswap.xlsm"),
    ],
)
def test_a_result_has_the_suffix_that_excel_needs(rig, news, name, has_macros, result):
    if has_macros:
        plain = "openxmlformats-officedocument.spreadsheetml.sheet.main"
        rewritten(news, plain, "ms-excel.sheet.macroEnabled.main", "[Content_Types].xml")
    assert job(rig, saved(news.parent, name, news.read_bytes())).result_name == result


@pytest.mark.parametrize("feature", ["filter", "table", "hidden", None])
def test_results_that_could_be_missorted_or_missed_get_a_notice(tmp_path, feature):
    book = openpyxl.Workbook()
    sheet = book.active
    for text in ("text", *STORIES):
        sheet.append([text])
    if feature == "filter":
        sheet.auto_filter.ref = sheet.dimensions
    if feature == "table":
        sheet.add_table(openpyxl.worksheet.table.Table(displayName="News", ref=sheet.dimensions))
    sheet.column_dimensions["C" if feature == "hidden" else "Z"].hidden = True
    book.save(tmp_path / "a.xlsx")
    notices = read_table(tmp_path / "a.xlsx").notices
    assert [feature in notice for notice in notices] == ([True] if feature else [])
