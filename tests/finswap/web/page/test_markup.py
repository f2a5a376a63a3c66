import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finswap.web.page.markup import formatted, plain

TAGS = "p|br|strong|em|code|pre|[uo]l|li|h[r1-6]|table|thead|tbody|t[rhd]|div"


def shown(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup)).strip()


@pytest.mark.parametrize(
    "text",
    [
        "from $3,000 to $4,500; rated $$ to $$$",
        "Revenue (~$5.2B) and margin (~~12%~~)",
        "2*3*4 and 2**3**4 and (1+r)**2 * (1+g)**3",
        "5.2%* and 6.1%* of _net_ sales",
        "EPS <0.5 and >0.2",
        "> 5% of R&D &amp; \\$4",
        "[a](javascript:alert(1)) ![b](/x.png) <b>c</b>",
    ],
)
def test_figures_are_shown_as_written(text):
    assert shown(formatted(text)) == shown(plain(text)) == text


def test_bold_lists_and_tables_are_formatted():
    markup = formatted("**Cash**: up\n\n3. a\n7. b\n\n| x | y |\n|---|---|\n| 1 | 2 |")
    assert all(part in markup for part in ("<strong>Cash</strong>", '<li value="7">', "<td>2</td>"))


@pytest.mark.parametrize("text", ["- 40 costs", "+ 5", "* 1.05", "07) a", "2024. A year", "100."])
def test_a_list_keeps_its_markers_as_written(text):
    assert shown(formatted(text)) == text


def test_a_ragged_table_loses_no_figure():
    assert "300" in formatted("| x | y |\n|---|---|\n| 1 | 2 | 300 |")


PARTS = [
    "<img src=x>",
    "<script>",
    "![a](b)",
    "[a](b)",
    "`",
    "```",
    "\n",
    "**",
    "| ",
    "- ",
    '"',
    "<",
]


@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_no_text_can_make_a_tag_of_its_own(text):
    assert not re.search(rf"<(?!/?({TAGS})\b)", formatted(text) + plain(text))
