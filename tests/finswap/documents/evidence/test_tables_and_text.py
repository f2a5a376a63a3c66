import io
from dataclasses import replace

import docx
import openpyxl
import pytest

from engine.core.errors import RequestError
from finswap.documents.evidence.excerpt import MAX_CHARACTERS, Excerpt
from finswap.documents.evidence.layout import read_layout
from finswap.documents.evidence.locating import locate
from finswap.documents.evidence.place import Place, place_of
from finswap.documents.evidence.table import MAX_COLUMNS, MAX_ROWS
from finswap.documents.evidence.view import view_of
from finswap.documents.read.reading import read_document
from finswap.documents.shelf import Shelf
from tests import accounts, reports

# The same figure three times, so that only its row and its column tell which is meant.
ROWS = [["Item", "2025", "2024"], ["Sales", "70", "70"], ["Costs", "20", "70"], ["Tax", "5", "4"]]


def word_file():
    document = docx.Document()
    table = document.add_table(len(ROWS), 3)
    for row, texts in zip(table.rows, ROWS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append([int(text) if text.isdigit() else text for text in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def joined(separator):
    return "\n".join(map(separator.join, ROWS))


FILES = {
    "a.html": lambda: accounts.html(joined("|")).encode(),
    "a.docx": word_file,
    "a.xlsx": workbook,
    "a.csv": lambda: joined(",").encode(),
    "a.md": lambda: joined(" | ").encode(),
    "Pasted text": lambda: joined("\t").encode(),
}


def marked(table):
    return [
        (line.cells[0].text, column, cell.text)
        for line in table.lines
        for column, cell in enumerate(line.cells)
        if cell.is_marked
    ]


@pytest.mark.parametrize("name", FILES)
def test_each_fact_marks_its_own_cell(name):
    data = FILES[name]()
    facts = read_document(name, data).filing.facts
    tables = [view_of(name, data, place_of(fact), read_layout).body for fact in facts]
    wanted = [[(row[0], n, row[n])] for row in ROWS[1:] for n in (1, 2)]
    assert [*map(marked, tables)] == wanted
    assert [cell.text for cell in tables[0].headings[-1].cells] == ROWS[0]


def test_headings_keep_their_spans_and_rows_their_indents():
    diluted, *_ = accounts.row(reports.report().filing, "Diluted")
    table = view_of("a.html", reports.html().encode(), place_of(diluted), read_layout).body
    assert table.titles[-1] == "(in millions of dollars, except per share)"
    assert [cell[:2] for cell in table.headings[0].cells] == [
        ("", 1),
        ("Year ended December 31,", 3),
    ]
    assert {sum(cell.span for cell in line.cells) for line in table.lines} == {4}
    assert {line.cells[0].text for line in table.lines if line.indent} == {"Basic", "Diluted"}
    assert marked(table) == [("Diluted", 1, "$ 1.50")]


def test_a_quote_marks_its_cells_in_a_table_and_its_words_in_prose():
    data = accounts.html(f"Costs of 20 were low.\n{joined('|')}").encode()
    in_table = view_of("a.html", data, Place(1, "Costs | 20", "Costs | 20 | 70"), read_layout)
    assert marked(in_table.body) == [("Costs", 0, "Costs"), ("Costs", 1, "20")]
    in_prose = view_of("a.html", data, Place(1, "Costs", "Costs of 20 were low."), read_layout)
    assert in_prose.body.text[in_prose.body.mark[0] :].startswith("Costs of 20")


def test_a_fact_that_the_file_no_longer_yields_marks_no_other_figure():
    data = FILES["a.csv"]()
    place = place_of(read_document("a.csv", data).filing.facts[0])
    stale = replace(place, fact=place.fact.replace("70", "71"), text="Sales | 71 | 70")
    assert not view_of("a.csv", data, stale, read_layout).is_marked
    with pytest.raises(RequestError, match="has no page 0"):
        view_of("a.csv", data, Place(0), read_layout)


def test_a_large_table_shows_its_headings_and_the_part_around_the_mark():
    years = range(1980, 2025)
    rows = [
        ["Item", *years],
        *([f"Item {n}", *(n * 10_000 + y for y in years)] for n in range(1, 300)),
    ]
    data = "\n".join(",".join(map(str, row)) for row in rows).encode()
    fact = next(f for f in read_document("a.csv", data).filing.facts if f.value == 2_502_020)
    table = view_of("a.csv", data, place_of(fact), read_layout).body
    ((label, column, text),) = marked(table)
    assert (label, table.headings[0].cells[column].text, text) == ("Item 250", "2020", "2502020")
    assert (table.is_cut, len(table.lines), len(table.lines[0].cells)) == (
        True,
        MAX_ROWS,
        1 + MAX_COLUMNS,
    )


def test_a_long_page_shows_whole_lines_around_the_mark():
    lines = [f"Line number {n} says little." for n in range(5000)]
    excerpt = view_of("a.txt", "\n".join(lines).encode(), Place(1, lines[3000]), read_layout).body
    assert isinstance(excerpt, Excerpt)
    assert (excerpt.text[slice(*excerpt.mark)], excerpt.is_cut) == (lines[3000], True)
    assert len(excerpt.text) <= MAX_CHARACTERS
    assert set(excerpt.text.splitlines()) < set(lines)


@pytest.mark.parametrize(
    ("page", "text", "context", "found"),
    [
        (
            "Our ﬁrst ofﬁce made a pro-\nfit.",
            "first office made a profit.",
            "",
            "ﬁrst ofﬁce made a pro-\nfit.",
        ),
        ("It cost ($1,200) or 5%, in all", "($1,200) or 5%", "", "($1,200) or 5%"),
        (
            "SALES ROSE in May. In June sales rose.",
            "sales rose",
            "In June sales rose.",
            "sales rose",
        ),
        (
            "Orders from Europe(1) doubled in May",
            "Orders from Europe doubled in May",
            "",
            "Orders from Europe(1) doubled in May",
        ),
        (
            "Notes. The company expects that\n12",
            "The company expects that sales will rise",
            "",
            "The company expects that",
        ),
        ("The year was good.", "The company expects nothing", "", None),
        ("The year was good.", "", "", None),
    ],
)
def test_text_is_found_however_it_was_mended(page, text, context, found):
    span = locate(page, Place(1, text, context))
    assert (span and page[slice(*span)]) == found


@pytest.mark.parametrize(
    ("before", "quote"),
    [
        ("Revenue was $115 million, up ", "$15 million"),
        ("Fees were $1.5 million, and rent ", "$15 million"),
        ("It rose 15.2%, or organically ", "5.2%"),
        ("Stores | 70.5 | 1,070 | ", "70"),
    ],
)
@pytest.mark.parametrize("has_context", [True, False])
def test_a_quoted_figure_marks_no_other_with_its_digits(before, quote, has_context):
    page = f"A title\n{before}{quote} in all."
    span = locate(page, Place(1, quote, f"{before}{quote} in all." * has_context))
    assert span == (page.rindex(quote), page.rindex(quote) + len(quote))


def test_the_shelf_reads_a_layout_once_for_each_visitor():
    shelf, data = Shelf(), FILES["a.csv"]()
    first = shelf.layout("ann", "a.csv", data)
    assert shelf.layout("ann", "a.csv", data) is first
    assert shelf.layout("bob", "a.csv", data) is not first
