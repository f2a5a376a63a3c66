"""The benchmark of cells has to fail when a cell is misread."""

import pytest

from benchmarks.figures.cells import judge, stripped
from benchmarks.figures.tagged_cells import answer_key
from finswap.documents.facts.filing import read_filing
from finswap.documents.read.html import html_content

TAG = '<ix:nonFraction name="us-gaap:IncomeTaxExpenseBenefit" contextRef="c" unitRef="u" scale="6">'
FILING = f"""<html xmlns:ix="ix"><body><ix:header>
<context id="c"><period><startDate>2024-01-01</startDate><endDate>2024-12-31</endDate></period>
</context><unit id="u"><measure>iso4217:USD</measure></unit>
<ix:nonNumeric name="dei:DocumentFiscalYearFocus" contextRef="c">2024</ix:nonNumeric>
<ix:nonNumeric name="dei:DocumentFiscalPeriodFocus" contextRef="c">FY</ix:nonNumeric></ix:header>
<p>Statement of income</p><p>(in millions)</p>
<table><tr><td></td><td>Year ended December 31, 2024</td></tr>
<tr><td>Income taxes</td><td>$({TAG}482</ix:nonFraction>)</td></tr></table></body></html>"""


@pytest.mark.parametrize(
    ("printed", "misread", "verdict"),
    [
        ("482", "482", "right"),
        ("482", "4821", "wrong"),
        ("(482)", "482", "wrong"),
        ("millions", "thousands", "wrong"),
        ("$", "€", "wrong"),
        ("2024", "2023", "wrong"),
        ("Year", "Quarter", "wrong"),
        ("Income taxes", "Interest", "missed"),
        ("Statement of income", "Highlights", "missed"),
    ],
)
def test_a_cell_is_right_only_if_all_of_it_is(printed, misread, verdict):
    read = read_filing(html_content(stripped(FILING).replace(printed, misread)))
    assert [judged.verdict for judged in judge(answer_key(FILING), read)] == [verdict]
