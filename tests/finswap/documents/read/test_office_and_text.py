"""Tables in Word files, workbooks, CSV and text, as grids and as lines."""

import io
import zipfile
from datetime import datetime

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from engine.core.errors import RequestError
from finswap.documents.read import sheets
from finswap.documents.read.docx import docx_content
from finswap.documents.read.sheet_formats import shown_date, shown_number
from finswap.documents.read.sheets import csv_content, xlsx_content
from finswap.documents.read.text import text_content


def drawn(grid):
    """Each row with bars between its columns, and `<` where a cell spans one."""
    rows = []
    for row in grid.rows:
        texts = []
        for cell in row.cells:
            texts += [""] * (cell.column - len(texts)) + [cell.text] + ["<"] * (cell.span - 1)
        rows.append("|".join(texts))
    return rows


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(rows, merges=(), title="Sheet"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    for area in merges:
        book.active.merge_cells(area)
    return book


def rezipped(data, part, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", 8) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return out.getvalue()


ROWS = ["|2025|2024", "Sales|1,204|980", "Impairment||(64)", "Profit|120|42"]


@pytest.mark.parametrize(
    "table",
    [
        "| | 2025 | 2024 |\n|---|--:|--:|\n| Sales[^1] | 1,204 | 980<sup>2</sup> |\n"
        "| Impairment | | (64) |\n| **Profit** | **120** | *42* |",
        "2025 | 2024\nSales | 1,204 | 980\nImpairment | | (64)\nProfit | 120 | 42",
        "\t2025\t2024\nSales\t1,204\t980\nImpairment\t\t(64)\nProfit\t120\t42",
        "              2025    2024\nSales ...... 1,204     980\nImpairment            (64)\n"
        "             -----   -----\nProfit         120      42",
        "│ │ 2025 │ 2024 │\n├─┼──┼──┤\n│Sales│1,204│980│\n│Impairment││(64)│\n│Profit│120│42│",
    ],
)
def test_a_table_in_text_keeps_its_empty_cells(table):
    content = text_content(f"Cover\f## Results\n*(in millions)*\n\n{table}\n\nSales rose.")
    (grid,) = content.grids
    assert drawn(grid) == ROWS
    assert (grid.above[-2:], grid.rows[0].page) == (("Results", "(in millions)"), 2)
    assert "Impairment | | (64)" in content.pages[1]
    assert content.pages[1].endswith("\n\nSales rose.")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (
            "Three Months Ended Six Months Ended\nJune 30, June 30,\n2025 2024 2025 2024\n"
            "Sales $ 9 $ 8 $ 19 $ 17",
            [
                "|Three Months Ended|<|Six Months Ended|<",
                "|June 30,|<|June 30,|<",
                "|2025|2024|2025|2024",
                "Sales|$ 9|$ 8|$ 19|$ 17",
            ],
        ),
        (
            "Quarter ended June 30, 2025 2024\nNotes due 2030 500 400",
            ["|Quarter ended June 30,|<", "|2025|2024", "Notes due 2030|500|400"],
        ),
        (
            "Note 2025 2024\n£000 £000\nSales 3 910 870\nCosts (610) —",
            ["|Note|2025|2024", "||£000|£000", "Sales|3|910|870", "Costs||(610)|—"],
        ),
        (
            "2025 2024\nSales 910 870\nImpairment 64\nProfit 120 42",
            ["|2025|2024", "Sales|910|870", "Impairment 64", "Profit|120|42"],
        ),
        (
            "\t\t\t2025\t2024\nTrade debtors\t44\t39\nStock\t\t\t9\t8",
            ["|2025|2024", "Trade debtors|44|39", "Stock|9|8"],
        ),
        (
            "TEUR        2025     2024\nUmsatz    48 000   41 250",
            ["TEUR|2025|2024", "Umsatz|48 000|41 250"],
        ),
    ],
)
def test_a_figure_set_out_by_spaces_gets_a_column_only_when_it_is_sure(text, rows):
    assert list(map(drawn, text_content(text).grids)) == [rows]


@pytest.mark.parametrize(
    "text",
    [
        "Sales rose in 2025\nby some 12%\nand costs by 9%.",
        "2024 | 2025 | Item\n90 | 99 | Sales",
        "Name | Role\nAnn | Chair",
        "2025 2024\nUmsatz 48 000 41 250\nKosten 30 100 28 900",
        "Use `a | b` to pipe.\n\tIndented by 4",
    ],
)
def test_what_is_no_table_of_figures_stays_as_it_is(text):
    content = text_content(text)
    assert (content.pages, content.grids) == ([text], [])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('Acme\n\n,2025,2024\nSales,"1,204",980\nImpairment,,(64)\nProfit,120,42\n', ROWS),
        ("sep=;\n;2025;2024\nSales;1,204;980\nImpairment;;(64)\nProfit;120;42", ROWS),
        (
            "Acme, Inc.\nItem;2025\nSales;1.204,5\nTax;9,1",
            ["Item|2025", "Sales|1.204,5", "Tax|9,1"],
        ),
        ("Year,Sales,Tax\n2024,90,\n2025,99,7", ["|2024|2025", "Sales|90|99", "Tax||7"]),
        ("Firm,Year,Sales\nAcme,2024,90\nAcme,2025,99", ["|2024|2025", "Sales|90|99"]),
        (
            "Item,Year,$m\nSales,2024,90\nTax,2025,7\nSales,2025,99",
            ["$m|2024|2025", "Sales|90|99", "Tax||7"],
        ),
        (
            "Item,Unit,2025\nSales,EUR m,48\nTax,EUR m,4",
            ["Item|Unit|2025", "Sales (EUR m)||48", "Tax (EUR m)||4"],
        ),
        (
            ",,2025,,2024\n,£,£,£,£\nStock,9,,8,\nTotal,,53,,48",
            ["|2025|<|2024|<", "|£|£|£|£", "Stock|9||8", "Total||53||48"],
        ),
        (
            ",2025,,2024,\nStock,9,,8,\nTotal,,53,,48",
            ["|2025|<|2024|<", "Stock|9||8", "Total||53||48"],
        ),
        (",2025\n,-\nR&D,4.821E+04\nTax,４８．５", ["|2025", "R&D|48210", "Tax|48.5"]),
        (',2025\nSales,"100\n200"\nTax,9', ["|2025", "Sales|100; 200", "Tax|9"]),
        ("Code,Account,2025\n4000,Sales,910", ["Code Account|2025", "Sales|910"]),
        (
            "Type,Item,2025\nCosts,Rent,2000\nCosts,Wages,61\nCosts,Fuel,9",
            ["Type Item|2025", "Costs", "Rent|2000", "Wages|61", "Fuel|9"],
        ),
        (
            ",Three months ended,,Year ended,\n,2025,2024,2025,2024\nSales,9,8,39,37",
            ["|Three months ended|<|Year ended|<", "|2025|2024|2025|2024", "Sales|9|8|39|37"],
        ),
    ],
)
def test_csv_is_read_however_it_is_laid_out(text, rows):
    assert list(map(drawn, csv_content("a.csv", text).grids)) == [rows]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Item,2025,2024\nTax,9,8\nSales,1,204,980", "more cells than headings in row 3"),
        ('Item,2025,2024\n"Tax,9,8\nSales,7,6\nRent,5,4\n', "misplaced quote mark in row 2"),
    ],
)
def test_csv_whose_figures_would_move_is_refused(text, said):
    with pytest.raises(RequestError, match=said):
        csv_content("a.csv", text)


def test_a_sheet_has_titles_merged_headings_and_several_tables():
    marked = CellRichText("Sales", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    rows = [
        [None, "Acme Ltd"],
        [None, "£'000"],
        [None, "Prepared by", "A. Lee"],
        [None, None, "Group"],
        [None, None, datetime(2025, 3, 31), datetime(2024, 3, 31)],
        [None, marked, 1204.4, 980],
        [None, "Margin", 0.125, None],
        [],
        [None, "Balance sheet"],
        [None, None, 2025, 2024],
        [None, "Cash", 18, -12],
        [None, "Unaudited."],
    ]
    book = workbook(rows, ["B1:D1", "C4:D4"], "Accounts")
    book.active["C6"].number_format, book.active["C7"].number_format = "#,##0", "0.0%"
    book.create_sheet("Old").append(["Sales", 1])
    book["Old"].sheet_state = "hidden"
    book.create_sheet("Notes").append(["All is well."])
    content = xlsx_content("a.xlsx", saved(book))
    first, second = content.grids
    assert drawn(first) == [
        "|Group|<",
        "|31 March 2025|31 March 2024",
        "Sales|1,204|980",
        "Margin|12.5%",
    ]
    assert first.above == ("Accounts", "Acme Ltd", "£'000", "Prepared by | A. Lee")
    assert drawn(second) == ["|2025|2024", "Cash|18|-12"]
    assert second.above == ("Balance sheet", "£'000")
    assert content.pages[0].endswith("Unaudited.")
    assert content.pages[1:] == ["Notes\nAll is well."]


def test_tables_side_by_side_keep_their_own_labels():
    rows = [["Income", 2025, None, "Assets", 2025], ["Sales", 9, None, "Cash", 4]]
    rows += [["Costs", 6, None, "Stock", 3], [None, None, None, "Total", 7]]
    assert list(map(drawn, xlsx_content("a.xlsx", saved(workbook(rows))).grids)) == [
        ["Income|2025", "Sales|9", "Costs|6"],
        ["Assets|2025", "Cash|4", "Stock|3", "Total|7"],
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1.204, "General", "1.2040"),
        (-1204.5, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "($1,205)"),
        (-45, "#,##0;[Red]#,##0", "-45"),
        (1204.5, "#,##0.00\\ [$€-407]", "1,204.50 €"),
        (1204500, "#,##0,", "1,205"),
        (1204500, '[$£-809]0.0,,"m"', "£1.2m"),
        (-0.101, "0.0%", "-10.1%"),
        (2026, '0"E"', "2026E"),
        (14231800, "[>=10000000]##\\,##\\,##\\,##0;[>=100000]##\\,##\\,##0;##,##0", "14231800"),
        (1204, "0.00E+00", "1204"),
        (7, "@", "7"),
    ],
)
def test_a_number_is_read_as_its_cell_shows_it(value, number_format, text):
    assert shown_number(value, number_format) == text


def test_a_date_is_spelled_out():
    shown = [shown_date(datetime(2025, 3, 4), f) for f in ("m/d/yy", "mmm-yy", '"FY"yy')]
    assert shown == ["4 March 2025", "March 2025", "FY2025"]


def test_a_word_file_gives_paragraphs_tables_and_pages():
    document = docx.Document()
    paragraph = document.add_paragraph("The dividend was $1.35")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" in draft").font.hidden = True
    document.add_page_break()
    document.add_paragraph("(in millions)").paragraph_format.page_break_before = True
    rows = [
        ["", "2025", "", "2024", ""],
        ["Profit", "$", "482", "$", "(45)"],
        ["Tax", "", "", "", "9"],
    ]
    table = document.add_table(3, 5)
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(0, 3).merge(table.cell(0, 4))
    table.cell(1, 2).paragraphs[0].add_run("1").font.superscript = True
    for line in ("Staff", "\t2025\t2024", "Office\t12\t11", "Works\t30\t28"):
        document.add_paragraph(line)
    content = docx_content("a.docx", saved(document))
    assert [page.split("\n")[0] for page in content.pages] == [
        "The dividend was $1.35",
        "(in millions)",
    ]
    assert list(map(drawn, content.grids)) == [
        ["|2025|2024", "Profit|$482|$(45)", "Tax||9"],
        ["|2025|2024", "Office|12|11", "Works|30|28"],
    ]
    assert (content.grids[0].above[-1], content.grids[0].rows[1].page) == ("(in millions)", 2)


def test_lines_stacked_in_a_word_tables_cells_are_rows():
    table = (document := docx.Document()).add_table(2, 2)
    texts = ["", "31 March\n2025", "Sales\nTax", "100\n200"]
    for cell, text in zip((*table.rows[0].cells, *table.rows[1].cells), texts, strict=True):
        cell.text = text
    (grid,) = docx_content("a.docx", saved(document)).grids
    assert drawn(grid) == ["|31 March 2025", "Sales|100", "Tax|200"]


BOOK = saved(workbook([[None, 2025], ["Sales", 9]]))
SHEET = "xl/worksheets/sheet1.xml"
OLE = b"\xd0\xcf\x11\xe0" + bytes(60)


@pytest.mark.parametrize(
    ("read", "data", "said"),
    [
        (xlsx_content, OLE, "old .xls format"),
        (docx_content, OLE, "old .doc format"),
        (docx_content, OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
        (xlsx_content, b"Item,2025", "not in the XLSX format"),
        (docx_content, BOOK, "Rename it to .xlsx"),
        (xlsx_content, BOOK[:-100], "damaged or cut short"),
        (xlsx_content, rezipped(BOOK, SHEET, lambda xml: xml[:-40]), "damaged or cut short"),
        (xlsx_content, b"PK\5\6" + bytes(18), "not a Word or an Excel file"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_told_why(read, data, said):
    with pytest.raises(RequestError, match=said):
        read("a", data)


def test_size_is_checked_before_a_cell_is_read(monkeypatch):
    with pytest.raises(RequestError, match="unpacks to more than"):
        xlsx_content("a", rezipped(BOOK, SHEET, lambda xml: b" " * 30_000_001))
    monkeypatch.setattr(sheets, "MAX_CELLS", 3)
    with pytest.raises(RequestError, match="limit of 3 cells"):
        xlsx_content("a", BOOK)
    with pytest.raises(RequestError, match="limit of 3 cells"):
        csv_content("a", "a,b\nc,d")


def test_a_merge_or_a_cell_at_the_sheets_far_corner_costs_nothing():
    extra = (
        b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
        b'<mergeCells><mergeCell ref="D1:XFD1048575"/></mergeCells>'
    )
    data = rezipped(BOOK, SHEET, lambda xml: xml.replace(b"</sheetData>", extra))
    assert list(map(drawn, xlsx_content("a", data).grids)) == [["|2025", "Sales|9"]]


PARTS = ["Sales", "Tax", "2025", "2024", "910", "(4)", "3", "Note", "Year ended", "$", "-", "  "]


@given(st.lists(st.sampled_from([*PARTS, *" \t|,\n\n\n"]), max_size=60).map("".join))
def test_any_text_gives_rows_whose_cells_are_in_order(text):
    for grid in [*text_content(text).grids, *csv_content("a", text.replace(",", ";")).grids]:
        for row in grid.rows:
            columns = [cell.column for cell in row.cells]
            assert columns == sorted(set(columns))
            assert columns
