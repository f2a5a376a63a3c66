from datetime import date

import pytest

from finswap.documents.cells import Tag
from finswap.documents.facts.filing import read_filing
from finswap.documents.read.html import html_content

YEARS = "<tr><td></td><td>2025</td><td>2024</td></tr>"


def grid(rows):
    (found,) = html_content(f"<table>{rows}</table>").grids
    return [{cell.column: cell.text for cell in row.cells} for row in found.rows]


def facts(html):
    return [(f.label, f.period.year, float(f.value)) for f in read_filing(html_content(html)).facts]


@pytest.mark.parametrize(
    ("cells", "year", "line"),
    [("<td><td>64", 2024, "Impairment | | 64"), ("<td>64<td>", 2025, "Impairment | 64 |")],
)
def test_an_empty_cell_keeps_its_place(cells, year, line):
    html = f"<table>{YEARS}<tr><td>Sales<td>9<td>8<tr><td>Impairment{cells}</table>"
    assert facts(html)[2:] == [("Impairment", year, 64)]
    assert line in html_content(html).pages[0].splitlines()


@pytest.mark.parametrize(
    "mark",
    [
        "<sup>1</sup>",
        "<sup>(1)(2)</sup>",
        "<sup><span>1, 2</span></sup>",
        "<sup>(a)</sup>",
        '<span style="font-size:6.5pt;position:relative;top:-3.5pt">1</span>',
        '<font style="VERTICAL-ALIGN: super">12</font>',
        "<td><sup>1</sup>",
        "<sup>1",
        '<div style="display:inline;font-size:75%;vertical-align:top">1</div>',
        '<span style="visibility:hidden">0)</span>',
    ],
)
def test_a_footnote_mark_is_no_part_of_a_figure(mark):
    html = f"<table>{YEARS}<tr><td>Profit<sup>3</sup><td>482{mark}<td>455</table>"
    assert facts(html) == [("Profit", 2025, 482), ("Profit", 2024, 455)]
    assert "Profit (3) | 482 | 455" in html_content(html).pages[0]


def test_rows_have_cells_for_signs_only_where_they_need_them():
    assert grid(
        f"{YEARS}<tr><td>Revenue<td>$<td>6,204<td>$<td>5,118"
        "<tr><td>Net loss<td>$<td>(1,733<td>)<td>$<td>(902<td>)"
        "<tr><td>Impairment<td><td>(7<td>)"
    ) == [
        {1: "2025", 2: "2024"},
        {0: "Revenue", 1: "$6,204", 2: "$5,118"},
        {0: "Net loss", 1: "$(1,733)", 2: "$(902)"},
        {0: "Impairment", 2: "(7)"},
    ]


def test_spans_and_padding_cells_make_no_columns():
    assert grid(
        "<tr><td rowspan=2 colspan=2>In millions<td colspan=7>Year"
        "<tr><td colspan=3>2025<td><td colspan=3>2024"
        "<tr><td colspan=2>Sales<td>$<td>9<td><td><td>$<td>8<td>"
        "<tr><td><td>Margin<td colspan=2>4<td>%<td><td colspan=2>(3<td>)%"
    ) == [
        {0: "In millions", 1: "Year"},
        {1: "2025", 2: "2024"},
        {0: "Sales", 1: "$9", 2: "$8"},
        {0: "Margin", 1: "4%", 2: "(3)%"},
    ]


def test_years_with_no_cell_above_the_labels():
    html = "<table><tr><th>2025<th>2024<tr><td>Sales<td>9<td>8</table>"
    assert facts(html) == [("Sales", 2025, 9), ("Sales", 2024, 8)]


@pytest.mark.parametrize(
    "label",
    [
        '<td style="padding:2px 1pt 2px 19pt">Cash',
        '<td><p style="margin-left:2em;text-indent:-1em">Cash</p>',
        "<td>&nbsp;&nbsp;&nbsp;Cash",
    ],
)
def test_an_indent_is_kept(label):
    (found,) = html_content(f"<table><tr><td>Assets<td>9<tr>{label}<td>4</table>").grids
    assert found.rows[1].indent > found.rows[0].indent + 5


def test_a_table_inside_a_layout_table_is_read_alone():
    label = "<table><tr><td>Net<td>sales</table>"
    inner = f"<table><caption>In thousands</caption>{YEARS}<tr><td>{label}<td>9<td>8</table>"
    html = f"<table><tr><td>Menu<td>{inner}<tr><td>Footer<td>1</table>"
    assert facts(html) == [("Net sales", 2025, 9000), ("Net sales", 2024, 8000)]


def test_a_page_may_break_inside_a_table():
    rows = f'{YEARS}<tr><td>Sales<td>9<td>8<tr style="page-break-before:always"><td>Tax<td>2<td>1'
    content = html_content(f"<table>{rows}</table>")
    assert [row.page for row in content.grids[0].rows] == [1, 1, 2]
    assert content.pages[1].strip() == "Tax | 2 | 1"


def tagged(text="1,733", **changed):
    attributes = {"contextRef": "c", "unitRef": "u", "scale": "3", "name": "x:Loss"} | changed
    written = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f"""<table><tr><td>Loss<td>(<ix:nonFraction {written}>{text}</ix:nonFraction>)</table>
        <div style="display:none"><ix:header><ix:hidden>
        <ix:nonNumeric name="dei:EntityRegistrantName">Quillon <b>Bio</b></ix:nonNumeric>
        </ix:hidden><xbrli:context id="c"><xbrldi:explicitMember>x:Asia</xbrldi:explicitMember>
        <xbrli:startDate>2025-01-01</xbrli:startDate><xbrli:endDate>2025-03-31</xbrli:endDate>
        </xbrli:context><xbrli:unit id="u"><xbrli:measure>iso4217:EUR</xbrli:measure></xbrli:unit>
        </ix:header></div>"""


def test_a_tag_decides_period_scale_and_unit_but_not_the_sign():
    filing = read_filing(html_content(tagged()))
    (fact,) = filing.facts
    start, end = date(2025, 1, 1), date(2025, 3, 31)
    assert fact.tag == Tag("x:Loss", 1_733_000, 1000, "EUR", start, end, ("x:Asia",))
    assert (fact.value, fact.unit, fact.period.months) == (-1_733_000, "EUR", 3)
    assert filing.company == "Quillon Bio"


@pytest.mark.parametrize(
    ("html", "value"),
    [
        (tagged(sign="-"), -1_733_000),
        (tagged("1.733,5", format="ixt:num-comma-decimal"), 1_733_500),
        (tagged("—", format="ixt:fixed-zero"), 0),
        (tagged(scale="999999"), None),
        (tagged(contextRef="missing"), None),
        (tagged().replace("2025-03-31", "soon"), None),
        (tagged().replace("2025-03-31", "0001-01-01"), None),
    ],
    ids=["sign", "comma", "dash", "scale", "context", "date", "year"],
)
def test_a_tag_is_read_in_its_format_or_left_out(html, value):
    tag = html_content(html).grids[0].rows[0].cells[1].tag
    assert (tag and tag.value) == value


def test_endless_marks_and_spans_are_read():
    assert html_content("<p>Sales" + "<sup>1" * 100_000).pages[0].strip().startswith("Sales")
    wide = f'<tr><td>Sales<td colspan="{10**12}" rowspan="{10**12}">9<td>8'
    assert grid(wide) == [{0: "Sales", 1: "9", 2: "8"}]
