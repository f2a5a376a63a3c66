"""Text stays text in a workbook, and a formula carries its value."""

import pytest
from openpyxl import load_workbook

from engine.core.errors import RequestError
from finswap.tables.saved import is_result
from finswap.workbooks.number_formats import figure
from finswap.workbooks.spreadsheet import Cell, Spreadsheet


def saved(tmp_path, entries, **reading):
    book = Spreadsheet()
    book.add_sheet("One").add_row(entries)
    return load_workbook(book.save(tmp_path / "out.xlsx"), **reading)["One"][1]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", " =1+1", "#N/A", "007", "TRUE"])
def test_text_that_looks_like_something_else_stays_text(tmp_path, text):
    (cell,) = saved(tmp_path, [text])
    assert (cell.value, cell.data_type) == (text, "s")
    assert cell.quotePrefix == (text.strip()[0] in "=+-@")


def test_characters_that_a_workbook_cannot_hold_are_replaced(tmp_path):
    (cell,) = saved(tmp_path, [Cell("a\0b\x1bc\ud800d\uffff\n📈", note="e\0f")])
    assert (cell.value, cell.comment.text) == ("a�b�c�d�\n📈", "e�f")


@pytest.mark.parametrize("character", ["a", "📈"])
def test_a_text_is_cut_at_excels_limit_and_shows_it(tmp_path, character):
    (cell,) = saved(tmp_path, [character * 40_000])
    assert 32_766 <= len(cell.value.encode("utf-16-le")) / 2 <= 32_767
    assert cell.value.endswith(f"{character}…")


def test_sheet_names_are_legal_and_distinct(tmp_path):
    book = Spreadsheet()
    for title in ["a/b:[c]?", "'Q1'", "x" * 40, "X" * 40, "", "History"]:
        book.add_sheet(title)
    names = load_workbook(book.save(tmp_path / "out.xlsx")).sheetnames
    assert names == ["a b c", "Q1", "x" * 31, "X" * 29 + " 2", "Sheet", "History 2"]


def test_a_formula_has_its_value_for_a_reader_that_does_not_recalculate(tmp_path):
    row = [2, Cell(6.0, formula="A1*3"), Cell("n/a", formula='IFERROR(A1/0,"n/a")')]
    assert [cell.value for cell in saved(tmp_path, row, data_only=True)] == [2, 6, "n/a"]
    assert saved(tmp_path, row)[1].value == "=A1*3"


@pytest.mark.parametrize(
    ("value", "unit", "stored", "shown"),
    [
        (30.8, "percent", 0.308, "0.0%"),
        (1577000000, "USD", 1577000000, '"$"#,##0;-"$"#,##0'),
        (-0.2, "EUR/share", -0.2, '"€"#,##0.00;-"€"#,##0.00'),
        (12.5, "CHF", 12.5, '"CHF "#,##0.00;-"CHF "#,##0.00'),
        (95, "shares", 95, '#,##0" shares"'),
        (4, None, 4, "#,##0;-#,##0"),
    ],
)
def test_a_figure_is_a_number_in_the_format_of_its_unit(value, unit, stored, shown):
    assert figure(value, unit) == Cell(stored, shown)


def test_a_saved_workbook_may_be_downloaded_and_a_failed_save_leaves_nothing(tmp_path):
    book = Spreadsheet()
    book.add_sheet("One")
    assert is_result(book.save(tmp_path / "out.xlsx"))
    (tmp_path / "folder").mkdir()
    with pytest.raises(RequestError, match="cannot be written"):
        book.save(tmp_path / "folder")
    assert {path.name for path in tmp_path.iterdir()} == {"out.xlsx", "folder"}
