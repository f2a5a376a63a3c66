"""The documents tab's server side, called as the browser calls it."""

import asyncio
import base64
import io
from itertools import pairwise

import openpyxl
import pytest
from lxml import html
from markdown_it import MarkdownIt

from finswap.documents.shelf import Shelf
from finswap.web.page.workbench.asking import Asking, Question, Turns
from finswap.web.page.workbench.calls import calls
from finswap.web.page.workbench.chart import HEIGHT, WIDTH, chart_html
from finswap.web.page.workbench.files import EXAMPLE_FILE, NOT_MIXED, Locker, Sources
from finswap.web.page.workbench.grid import Grids, Order
from finswap.web.page.workbench.record import Entry
from finswap.web.page.workbench.series import Series, ranking_html
from tests import reports
from tests.apps import until

ANN, BOB = "a" * 32, "b" * 32


class Bench:
    def __init__(self, service, shelf=None):
        self.service, self.locker = service, Locker(shelf or Shelf())
        self.grids = Grids(service, self.locker)
        self._calls = {call.__name__: call for call in calls(self.locker, self.grids)}

    def call(self, name, **sent):
        return asyncio.run(self._calls[name](sent))

    def entry(self, text, *paths, model=None, pasted=""):
        files = [self.locker.add(ANN, path) for path in paths]
        question = Question(visitor=ANN, files=files, pasted=pasted, text=text)
        asking = Asking(self.service, self.locker, Turns(), question)
        list(asking.write(0, model))
        return asking.finished()["entry"]

    def export(self, kind, *entries):
        return base64.b64decode(self.call("export", entries=entries, kind=kind)["base64"])


@pytest.fixture
def bench(rig):
    return Bench(rig.service)


def test_a_file_is_reached_only_by_its_visitor_and_never_by_a_path(bench, filings):
    entry = bench.entry("What was revenue in 2025?", filings[0])
    cite, files = entry["answers"][0]["figures"][0]["facts"][0]["cite"], entry["files"]
    assert "<mark>$ 500.0</mark>" in bench.call("evidence", visitor=ANN, cite=cite)["html"]
    assert "no longer" in bench.call("evidence", visitor=BOB, cite=cite)["problem"]
    assert "no longer" in bench.call("statements", visitor=BOB, files=files)["problem"]
    assert bench.call("describe", visitor=BOB, files=files) == {"gone": [files[0]["id"]]}
    path = str(filings[1])
    for file in ({"id": path, "name": path}, {"id": "c" * 64, "name": path}):
        assert [*bench.call("evidence", visitor=ANN, cite=cite | {"file": file})] == ["problem"]
    assert [*bench.call("describe", visitor="", files=files)] == ["problem"]
    grid = bench.grids.begin(Order(visitor=ANN, files=files, text="What was revenue?"), None)
    list(bench.grids.work(ANN, grid))
    assert "$500 million" in bench.call("find_grid", visitor=ANN, id=grid.id)["html"]
    assert [*bench.call("grid_file", visitor=BOB, id=grid.id)] == ["problem"]


def test_the_server_too_keeps_fiction_apart(bench, filings):
    files = [EXAMPLE_FILE, bench.locker.add(ANN, filings[0])]
    opened = bench.locker.open(bench.locker.hold(Sources(visitor=ANN, files=files)))
    assert [document.name for document in opened.index.documents] == ["tern.html"]
    assert opened.faults == [NOT_MIXED]


def test_an_idle_server_forgets_pasted_text(rig, monkeypatch):
    monkeypatch.setattr("finswap.web.page.workbench.files.KEEP_SECONDS", 0.1)
    locker = Locker(Shelf(keep_seconds=0.6))
    locker.hold(Sources(visitor=ANN, pasted="Sales grew."))
    assert until(lambda: not dict(vars(locker._kept)["_Cache__data"]))


def test_exports_keep_text_as_text_with_its_sources_and_receipts(bench, release):
    question = "=1+1 <b>x</b> *y* [z](http://a) | _w_ `v` &amp; ~~revenue~~ #"
    entry = bench.entry(question, release, model="citer")
    markdown = bench.export("md", entry, {"version": 2}).decode()
    page = html.fromstring(MarkdownIt().enable("strikethrough").render(markdown))
    assert (page.find("h2").text, len(page.find("h2"))) == (question, 0)
    revision = entry["answers"][0]["reply"]["revisions"]["base"]
    for said in (
        "Found in release.pdf, page 2: “Revenue rose to $412.6 million in 2025”",
        "Not in the passages: “Revenue fell by half”",
        "Receipt: Citer read the passages",
        "left out: 1.",
        revision,
    ):
        assert said in page.text_content()
    book = openpyxl.load_workbook(io.BytesIO(bench.export("xlsx", entry)))
    assert (book["Answers"]["B2"].value, book["Answers"]["B2"].data_type) == (question, "s")
    assert "Revenue fell by half" in book["Answers"]["I2"].value
    quote = 1, "Quote", "Revenue rose to $412.6 million in 2025", None, None, "release.pdf", 2
    assert quote in [*book["Sources"].values]
    assert revision in [*book["Receipts"].values][1]


def leaves(value, path=()):
    if not (isinstance(value, dict | list) and value):
        yield path
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        yield from leaves(value[key], (*path, key))


def changed(value, path, leaf):
    if not path:
        return leaf
    copy = value.copy()
    copy[path[0]] = changed(value[path[0]], path[1:], leaf)
    return copy


@pytest.mark.parametrize(
    "leaf", ['"><leak>', "", 1e308, -1, None, "\ud83d"], ids=lambda leaf: ascii(leaf)[:12]
)
def test_no_stored_value_becomes_markup_or_costs_the_thread(bench, filings, release, leaf):
    entries = [
        bench.entry("How has gross margin moved over the years?", filings[0]),
        bench.entry("What was revenue?", release, model="citer"),
    ]
    assert entries[0]["answers"][0]["finding"]
    damaged = [changed(entry, path, leaf) for entry in entries for path in leaves(entry)]
    drawn = bench.call("draw_entries", entries=damaged)["drawn"]
    assert len(drawn) == len(damaged)
    assert not [one for one in drawn if "<leak" in one["html"]]
    assert bench.export("md", *entries, *damaged)
    assert bench.export("xlsx", *entries, *damaged[::7])  # a workbook is slow to write


def middle(shape):
    if shape.tag == "circle":
        return float(shape.get("cx")), float(shape.get("cy"))
    return float(shape.get("x")), float(shape.get("y")) + float(shape.get("height")) / 2


@pytest.mark.parametrize("values", [(30, -10, 20), (-3, -1, -2), (0, 0, 0), (5e12, 1, 4e12)])
@pytest.mark.parametrize("unit", ["USD", "percent"])
def test_a_chart_holds_its_figures_in_order_and_in_its_frame(bench, filings, values, unit):
    (said,) = Entry.read(bench.entry("What was revenue in 2025?", filings[0])).answers
    figures = [
        said.figures[0].model_copy(
            update={"label": str(n), "order": str(n), "value": v, "unit": unit}
        )
        for n, v in enumerate(values)
    ]
    chart = html.fromstring(chart_html("Sales", [Series("Sales", figures[::-1])]))
    middles = sorted(map(middle, chart.iter("rect", "circle")))
    assert all(0 <= x <= WIDTH and 0 <= y <= HEIGHT for x, y in middles)
    rises = [after > before for before, after in pairwise(values)]
    assert [after[1] < before[1] for before, after in pairwise(middles)] == rises


def labelled(bench, filing, labels, unit="USD"):
    (said,) = Entry.read(bench.entry("What was revenue in 2025?", filing)).answers
    changes = ({"label": label, "order": label, "unit": unit} for label in labels)
    return [said.figures[0].model_copy(update=change) for change in changes]


def test_a_chart_leaves_a_missing_year_blank(bench, filings):
    figures = labelled(bench, filings[0], ["2018", "2020", "2021"], "percent")
    chart = html.fromstring(chart_html("Margin", [Series("Margin", figures)]))
    assert sorted(year.text for year in chart.find_class("period")) == [
        *map(str, range(2018, 2022))
    ]
    assert [len(line.get("points").split()) for line in chart.iter("polyline")] == [1, 2]


def test_a_table_keeps_a_name_as_it_is_printed(bench, filings):
    table = html.fromstring(ranking_html(labelled(bench, filings[0], ["iPhone", "total debt"])))
    assert [heading.text for heading in table.iter("th")] == ["iPhone", "Total debt"]


def test_a_filing_with_no_statements_says_why_it_has_no_overview(bench, tmp_path):
    cover = """
    UNITED STATES SECURITIES AND EXCHANGE COMMISSION
    FORM 10-K
    {company}
    (Exact name of registrant as specified in its charter)
    The financial statements are in Exhibit 13.
"""
    (path := tmp_path / "cover.html").write_text(reports.html(sketch=cover))
    told = bench.call("describe", visitor=ANN, files=[bench.locker.add(ANN, path)])
    assert "Tern Media Inc.: no headline figures were found." in told["overview"]
    assert not bench.call("describe", visitor=ANN, pasted="Sales grew.")["overview"]


def test_files_of_one_name_are_numbered_and_their_rows_lead_to_the_right_one(bench, filings):
    for file in filings:
        (folder := file.with_suffix("")).mkdir()
        file.rename(folder / "report.html")
    paths = [file.with_suffix("") / "report.html" for file in filings]
    entry = bench.entry("What was Auk Foods' revenue in 2025?", *paths)
    assert [file["name"] for file in entry["files"]] == ["report.html (1)", "report.html (2)"]
    (rows,) = entry["answers"][0]["passages"]
    assert rows["cite"]["file"] == entry["files"][1]
    assert "<mark>$ 800.0</mark>" in bench.call("evidence", visitor=ANN, cite=rows["cite"])["html"]
    assert "report.html (2), page 2" in bench.export("md", entry).decode()


def test_markdown_keeps_the_paragraphs_of_a_summary(bench, release):
    entry = bench.entry("What was revenue?", release, model="citer")
    entry["answers"][0]["reply"]["text"] = "Page 1: Sales rose.\nSo did costs.\n \nPage 2: It won."
    page = html.fromstring(MarkdownIt().render(bench.export("md", entry).decode()))
    paragraphs = [one.text_content() for one in page.iter("p")]
    assert paragraphs[1:3] == ["Page 1: Sales rose.\nSo did costs.", "Page 2: It won."]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("2", "page 2"), ("p. 2", "page 2"), ("1, 2", "pages 1, 2"), ("Pages 1-2", "pages 1-2")],
)
def test_a_limit_to_pages_is_named_once(bench, filings, typed, shown):
    entry = bench.entry("What was revenue in 2025?", filings[0]) | {"pages": typed}
    (drawn,) = bench.call("draw_entries", entries=[entry])["drawn"]
    assert drawn["about"] == f"tern.html · {shown}"
