"""Which row is the header, in the layouts that people make, and what the user is told."""

import pytest

from engine.core.errors import RequestError
from finswap.tables import read_table
from finswap.tables.table import header_row
from tests.finswap.tables.files import job, saved, workbook

A, B, C = "Acme raises its guidance", "Beta cuts its dividend", "Gamma wins a contract"
BODY = f"1|{A}/2|{B}/3|{C}"
WIDE_BODY = f"1|{A}|2025-01-02/2|{B}|2025-01-03/3|{C}|2025-01-04"
# Rows end at a slash. Each layout has the number of its header's row, or 0 if it has none.
LAYOUTS = {
    **{
        f"a cell that says {cell}": (f"ticker|headline|change/AC|{A}|5/BE|{B}|{cell}/GA|{C}|2", 1)
        for cell in ("-", "_", "--", "text", "Message")
    },
    "a usual name as a value": (f"kind|blurb/note|{A}/text|{B}/message|{C}", 1),
    "unusual names": (f"Kennung|Meldung/{BODY}", 1),
    "an index with no heading": (f"|text/{BODY}", 1),
    "an index beside an unusual name": (f"|blurb/{BODY}", 1),
    "years as headings": (f"Blurb|2023|2024/{A}|5|6/{B}|7|8/{C}|9|1", 1),
    "a survey": (f"When|What did you think of us?/{BODY}", 1),
    "a blank row below the header": (f"id|text//{BODY}", 1),
    "blank rows in the data": (f"Ref|Blurb/1|{A}//2|{B}//3|{C}", 1),
    "sparse first rows": (f"Blurb|Flag|Who/{A}/{B}/{C}|check|Ann", 1),
    "a title": (f"Weekly report/Ref|Blurb/{BODY}", 2),
    "a title that is a usual name": (f"Headline//Ref|Blurb|When/{WIDE_BODY}", 3),
    "a title with a date": (f"Q3 news||2025-01-09/id|Story|Date/{WIDE_BODY}", 2),
    "many titles": (f"Acme Ltd/News of the week/Draft/Not for clients//id|text/{BODY}", 6),
    "keys and values": (f"Q3 news/Prepared by|Ann//id|Story|Date/{WIDE_BODY}", 4),
    "as wide as the table": (f"Prepared by|Ann/Desk|Equity research team//Ref|Blurb/{BODY}", 4),
    "with no gap": (f"Source|Wire/Prepared by|Ann/id|Story/{BODY}", 3),
    "with colons": (f"Source:|Wire/Text:|All/Ref|Blurb/{BODY}", 3),
    "groups above the headings": (f"Item||Timing/id|Story|Date/{WIDE_BODY}", 2),
    "a lone column": (f"Meldung/{A}/{B}/{C}", 1),
    "a lone column with a title": (f"News of the week//Meldung/{A}/{B}/{C}", 3),
    "no header": (f"neutral|{A}/negative|{B}/positive|{C}", 0),
    "no header, with ids": (BODY, 0),
    "no header, with a dash": (f"-|{A}/2|{B}/3|{C}", 0),
    "no header, and one column": (f"{A}/{B}/{C}", 0),
}


def written(folder, form, layout):
    rows = [row.split("|") for row in layout.split("/")]
    if form == "xlsx":
        return workbook(folder / "a.xlsx", {"S": [[c or None for c in row] for row in rows]})
    return saved(folder, "a.csv", "\n".join(map(form.join, rows)))


@pytest.mark.parametrize("form", [",", ";", "xlsx"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_row_below_the_header_is_read_and_a_guess_is_told(tmp_path, name, form):
    layout, number = LAYOUTS[name]
    table = read_table(written(tmp_path, form, layout))
    assert list(table.inputs(None).values()) == [A, B, C]
    assert header_row([row.split("|") for row in layout.split("/")], None) == number - 1
    if number != 1:
        assert table.notices[0].startswith(f"Row {number} (" if number else "No header was found")


@pytest.mark.parametrize(
    "lines",
    [
        ["Stocks fall", A, B],
        [A, B, "Bankruptcy", C],
        [A, B, "message", C],
        [A, "-", B],
        ["Stocks fall, again", A, "Beta pays 1,200 staff"],
        [A, "Beta falls, again", C],
    ],
)
def test_a_lone_column_with_no_header_loses_no_row(tmp_path, lines):
    table = read_table(saved(tmp_path, "a.csv", "\n".join(lines)))
    assert list(table.inputs(None).values()) == lines


def test_only_a_guess_is_told(rig, tmp_path):
    path = written(tmp_path, ",", f"id|Headline/{BODY}")
    assert job(rig, path, column="headline").notices == []
    assert job(rig, path).notices == ["The column 'Headline' was taken as the input."]
    assert read_table(written(tmp_path, ",", f"Kennung|Meldung/{BODY}")).notices == [
        "Row 1 ('Kennung', 'Meldung') was taken as the header, so it is not run."
    ]


def test_a_named_column_finds_a_header_that_looks_like_data(tmp_path):
    table = read_table(written(tmp_path, ",", f"What the desk wrote/{A}"), "what the desk wrote")
    assert list(table.inputs("what the desk wrote").values()) == [A]


def test_a_mistyped_column_is_not_looked_for_among_the_values(rig, tmp_path):
    path = written(tmp_path, ",", f"kind|blurb/note|{A}/text|{B}/note|{C}")
    with pytest.raises(RequestError, match="candidates are: 'kind', 'blurb'"):
        job(rig, path, column="text")


def test_a_column_with_a_repeated_heading_or_none_goes_by_its_number(rig, tmp_path):
    path = written(tmp_path, ",", f"id|text|text|/1|{A}|{B}|{C}")
    assert read_table(path).own_columns == ["id", "column 2", "column 3", "column 4"]
    assert list(job(rig, path, column="column 3").inputs.values()) == [B]


@pytest.mark.parametrize("first", ["1", "2025-01-02"])
def test_a_numbered_row_that_only_ends_like_a_heading_is_run(tmp_path, first):
    text = f"{first},Billing question\n{first[:-1]}3,{A}\n{first[:-1]}4,{B}"
    inputs = read_table(saved(tmp_path, "a.csv", text)).inputs(None)
    assert list(inputs.values()) == ["Billing question", A, B]


def test_a_lone_cell_that_only_ends_like_a_heading_is_told(tmp_path):
    table = read_table(saved(tmp_path, "a.csv", f"Wrong amount\n{A}\n{B}"))
    assert table.notices == ["Row 1 ('Wrong amount') was taken as the header, so it is not run."]
