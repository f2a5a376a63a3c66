from finswap.documents.overview import overviews
from finswap.documents.read.reading import read_document
from tests.reports import ANNUAL, QUARTERLY, outcomes, report

BANK = """
    {company}
    Annual report for the year ended December 31, {0}
    ---
    Consolidated statements of income
    (in millions of dollars)
    | Year ended December 31, | <
    | {0} | {1}
    Total interest income | $ 900 | $ 700
    Total interest expense | 400 | 300
    Net interest income | 500 | 400
    Total noninterest income | 100 | 100
    Total net revenue | 600 | 500
    Total noninterest expense | 400 | 380
    Income before income taxes | 200 | 120
    Income tax expense | 50 | 30
    Net income | $ 150 | $ 90
    ---
    Consolidated statements of cash flows
    (in millions of dollars)
    | Year ended December 31, | <
    | {0} | {1}
    Net income | $ 150 | $ 90
    Net cash provided by operating activities | 950 | 20
    Net cash used in investing activities | (90) | (70)
    Net cash used in financing activities | (60) | (30)
"""


def headlines(overview):
    return {h.title: (h.result.text, h.change, h.is_better) for h in overview.headlines}


def lines(overview):
    return {(c.title, s.title): s.labels for c in overview.charts for s in c.series}


def test_an_annual_report_gives_its_figures_with_their_change():
    (overview,) = overviews([report()])
    assert overview.company == "Tern Media Inc."
    assert overview.period == "fiscal 2025 (ended December 31, 2025)"
    figures = headlines(overview)
    assert figures["Revenue"] == ("$1,000 million", "+25.0%", True)
    assert figures["Gross margin"] == ("40.0%", "+2.5 points", True)
    assert figures["Free cash flow"] == ("$160 million", "+23.1%", True)
    assert overview.headlines[0].earlier.sources[0].fact.page == 2
    assert lines(overview)["Margins", "Net"] == ["2023", "2024", "2025"]


def test_a_fall_into_loss_is_an_amount_and_for_the_worse():
    sketch = QUARTERLY.replace("$ 75 |", "$ (75) |").replace("expense | 25", "expense | 175")
    (overview,) = overviews([report(sketch=sketch)])
    assert headlines(overview)["Net income"] == ("-$75 thousand", "-$125 thousand", False)


def test_a_quarter_is_set_against_the_same_quarter():
    (overview,) = overviews([report(sketch=QUARTERLY)])
    assert headlines(overview)["Revenue"] == ("$300 thousand", "+25.0%", True)
    assert lines(overview)["Revenue", "Revenue"] == ["Q2 2024", "Q2 2025"]


def test_a_bank_shows_interest_and_not_cash_flow():
    (overview,) = overviews([report("Harbour Bancorp", sketch=BANK)])
    assert [*headlines(overview)] == ["Revenue", "Net interest income", "Net income"]
    assert [chart.title for chart in overview.charts] == ["Revenue", "Margins"]


def test_filings_of_one_company_make_one_run_unless_it_was_restated():
    agreeing = ANNUAL.replace("$ 1,000 | $ 800 | $ 640", "$ 640 | $ 500 | $ 400")
    (overview,) = overviews([report(year=2023, sketch=agreeing), report()])
    assert overview.period.startswith("fiscal 2025")
    assert lines(overview)["Revenue", "Revenue"] == ["2021", "2022", "2023", "2024", "2025"]
    (overview,) = overviews([report(year=2023), report()])
    assert lines(overview)["Revenue", "Revenue"] == ["2023", "2024", "2025"]


def test_each_suggested_question_is_answered_and_for_its_own_company():
    documents = [report(), report("Skua Foods Inc.", sketch=QUARTERLY)]
    for overview in overviews(documents):
        assert len(overview.questions) >= 2
        for question in overview.questions:
            (outcome,) = outcomes(question, of=documents)
            used = {source.document for result in outcome.results for source in result.sources}
            assert used == set(overview.documents)


def test_a_file_with_no_tables_has_a_name_and_nothing_else():
    (overview,) = overviews([read_document("memo.txt", b"The board met on Tuesday.")])
    assert overview.company == "memo.txt"
    assert (overview.headlines, overview.charts, overview.questions) == ((), (), ())
