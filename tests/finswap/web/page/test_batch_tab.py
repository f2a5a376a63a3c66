"""The batch tab, in real Chromium under the ZeroGPU stand-in."""

import csv
import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from engine.service.batch import CALL_ROWS
from tests.batcher import Batcher
from tests.browser import to_the_streams_end

LEASE_ROWS = CALL_ROWS["zerogpu"]
NEWS = "id,text\n1,Acme soars\n2,Acme falls\n"


@pytest.fixture
def batcher(context, space):
    return Batcher(context, space.url)


def lines(count):
    return "\n".join(f"Line {n}" for n in range(count))


def done_in(text):
    return len(re.findall(r"[\t,]done", text))


def stop_after_one_lease(batcher, held_leases):
    """Of a run that needs more than one."""
    held_leases(1)
    batcher.run()
    batcher.await_second_lease()
    batcher.press("Stop")
    expect(batcher.view).to_contain_text("Stopped.")


def test_an_uploaded_table_is_labelled_charted_and_downloaded(batcher):
    batcher.upload("a.csv", "id;first;second\n007;<b>Acme</b> soars;Not this\n8;Acme falls;No\n")
    batcher.choose("first", "#column")
    batcher.run()
    expect(batcher.progress).to_have_text("2 of 2 rows")
    expect(batcher.view.locator(".caption")).to_have_text("a.csv, column “first”, by One · Mood")
    expect(batcher.view).to_contain_text("<b>Acme</b> soars")
    expect(batcher.view.locator(".track").first).to_be_visible()
    name, text = batcher.download()
    assert (name, text.count(";one/mood;done")) == ("a-finswap.csv", 2)


def test_after_stop_the_download_stays_and_run_carries_on(outcomes, batcher, held_leases):
    batcher.paste(lines(LEASE_ROWS + 20))
    stop_after_one_lease(batcher, held_leases)
    finished, (_, text) = batcher.progress.inner_text(), batcher.download()
    assert (done_in(text), "not run yet" in text) == (batcher.finished(), True)
    batcher.run()
    expect(batcher.view).to_contain_text("Waiting for a GPU")
    expect(batcher.progress).to_have_text(finished)
    expect(batcher.button("Run")).to_be_disabled()
    assert batcher.download()[1] == text
    held_leases(99)
    batcher.await_end(LEASE_ROWS + 20)
    assert done_in(batcher.download()[1]) == LEASE_ROWS + 20


def test_after_a_reload_the_rows_can_be_had_and_run_carries_on(batcher, held_leases):
    batcher.upload("big.csv", "text,other\n" + lines(LEASE_ROWS + 20).replace("\n", ",x y\n"))
    held_leases(1)
    batcher.run()
    finished = batcher.await_second_lease()
    batcher.reload()
    expect(batcher.view).to_contain_text("Stopped.")
    expect(batcher.page.locator("#table")).to_contain_text("big")
    expect(batcher.page.locator("#column input")).to_have_value("text")
    assert done_in(batcher.download()[1]) == finished
    batcher.run()
    expect(batcher.view).to_contain_text("Waiting for a GPU")
    assert batcher.finished() == finished


def test_after_losing_the_server_the_browser_has_the_finished_rows(context, site):
    batcher = Batcher(context, site.url, "endless")
    batcher.paste(lines(5000))
    batcher.run()
    expect(batcher.progress).to_have_text(re.compile("^[1-9]"))
    site.process.kill()
    notice = batcher.page.locator("#batch-download .notice")
    try:
        expect(notice).to_contain_text("The server no longer answers")
        finished, (_, spare) = batcher.finished(), batcher.download()
    finally:
        with batcher.page.expect_event("load", timeout=600_000):
            site.restart()
    assert (done_in(spare), spare.count("Line ")) == (finished, 5000)
    batcher.page.get_by_role("tab", name="Batch").click()
    expect(notice).to_contain_text(f"This browser has kept {finished:,} of 5,000 rows")
    assert batcher.download()[1] == spare


def test_another_visitor_gets_nothing_and_another_tab_does_not_stop_the_run(
    batcher, browser, context, space, held_leases
):
    batcher.paste(lines(LEASE_ROWS + 20))
    held_leases(1)
    batcher.run()
    finished = batcher.await_second_lease()
    with browser.new_context() as elsewhere:
        stranger = Batcher(elsewhere, space.url)
        expect(stranger.page.get_by_role("button", name="Download")).to_have_count(0)
    second = Batcher(context, space.url)
    assert done_in(second.download("Download the earlier results")[1]) == finished
    held_leases(99)
    batcher.await_end(LEASE_ROWS + 20)


def test_a_double_click_or_another_click_is_one_run(outcomes, batcher):
    batcher.paste(lines(3))
    batcher.button("Run").dblclick(delay=100)
    batcher.await_end(3)
    with to_the_streams_end(batcher.page):
        batcher.run()
    batcher.await_end(3)
    assert outcomes() == ["ok"]


def test_a_long_batch_runs_to_its_end_over_many_tokens(outcomes, batcher, one_lease_a_token):
    batcher.paste(lines(3 * LEASE_ROWS + 1))
    batcher.run()
    batcher.await_end(3 * LEASE_ROWS + 1)
    expect(batcher.page.locator(".failure, .toast-body")).to_have_count(0)
    assert outcomes()[:7] == ["ok", "token-expired"] * 3 + ["ok"]
    batcher.page.route("**/component_server/**", lambda route: route.abort())
    name, spare = batcher.download()
    assert (name, done_in(spare)) == ("lines-finswap.csv", 3 * LEASE_ROWS + 1)


def test_a_batch_that_finds_no_room_in_the_queue_says_so(batcher):
    full = {"status": 503, "json": {"detail": "Queue is full."}}
    batcher.page.route("**/queue/join*", lambda route: route.fulfill(**full))
    batcher.paste("Acme soars")
    batcher.run()
    expect(batcher.view.locator(".failure")).to_contain_text("too busy")
    batcher.page.unroute("**/queue/join*")
    batcher.run()
    batcher.await_end(1)


@pytest.mark.parametrize(
    ("name", "content"), [("memo.docx", "PK\3\4"), ("<b>.csv", "\0\0"), ("next.csv", NEWS)]
)
def test_an_old_success_is_not_shown_as_a_new_files(batcher, name, content):
    batcher.upload("news.csv", NEWS)
    batcher.run()
    batcher.await_end(2)
    batcher.page.locator("#table").get_by_label("Clear").click()
    batcher.choose_file(name, content)
    if content != NEWS:
        expect(batcher.view.locator(".failure")).to_contain_text(name.strip("<b>"))
    expect(batcher.view).to_contain_text("Earlier run: news.csv, column “text”, by One · Mood")
    expect(batcher.view.locator(".done, table")).to_have_count(0)
    expect(batcher.button("Download the results")).to_have_count(0)
    assert batcher.download("Download the earlier results")[0] == "news-finswap.csv"


def test_a_refused_run_sets_the_last_one_aside(batcher):
    batcher.paste("Acme soars")
    batcher.run()
    batcher.await_end(1)
    batcher.paste(" ")
    batcher.run()
    expect(batcher.view.locator(".failure")).to_have_text("Paste some lines, or upload a table.")
    expect(batcher.view).to_contain_text("Earlier run: Pasted lines")
    expect(batcher.page.locator(".toast-body")).to_have_count(0)


def test_a_model_that_cannot_run_fails_and_frees_the_controls(batcher):
    batcher.choose("gone", "#batch-model")
    batcher.paste("Acme soars")
    batcher.run()
    expect(batcher.view.locator(".failure")).to_contain_text("no-such-base")
    expect(batcher.button("Run")).to_be_enabled()
    expect(batcher.button("Stop")).to_be_disabled()


def test_a_file_beside_pasted_lines_gets_a_notice(batcher):
    batcher.paste("One line")
    batcher.upload("news.csv", NEWS)
    expect(batcher.view).to_contain_text("Only the file is run")
    batcher.run()
    batcher.await_end(2)
    expect(batcher.view).to_contain_text("Only the file is run")


def test_another_sheet_of_a_workbook_can_be_chosen(batcher):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for sheet, rows in ((book.active, ["text", "Acme soars"]), (book.create_sheet("Q2"), [])):
        for cell in rows or ["headline", "Acme falls", "Acme stalls"]:
            sheet.append([cell])
    book.save(content)
    batcher.upload("book.xlsx", content.getvalue())
    batcher.choose("Q2", "#sheet")
    expect(batcher.page.locator("#column input")).to_have_value("headline")
    batcher.run()
    batcher.await_end(2)
    expect(batcher.view.locator(".caption")).to_contain_text("sheet “Q2”, column “headline”")


def test_results_fit_a_phone(batcher):
    batcher.page.set_viewport_size({"width": 390, "height": 700})
    batcher.paste(f"Acme {'x' * 120}")
    batcher.run()
    batcher.await_end(1)
    expect(batcher.progress).to_be_in_viewport()
    for cell in batcher.view.locator("td").all():
        box = cell.bounding_box()
        assert box["width"] >= 60
        assert box["x"] + box["width"] <= 390


def test_the_spare_copy_runs_no_formula(batcher):
    batcher.upload("a.csv", '=name,text\n@SUM(A1),=1+1 is two\n-5,"+a, ""b"""\n')
    batcher.run()
    batcher.await_end(2)
    batcher.page.route("**/component_server/**", lambda route: route.abort())
    rows = [row[:2] for row in csv.reader(io.StringIO(batcher.download()[1]))]
    assert rows == [["'=name", "text"], ["'@SUM(A1)", "'=1+1 is two"], ["-5", '\'+a, "b"']]


def test_the_spare_copy_of_a_second_run_is_the_result_file(batcher):
    batcher.upload("a.csv", "text,body\nAcme soars,Acme falls\nBeta soars,Beta falls\n")
    batcher.run()
    batcher.await_end(2)
    name, first = batcher.download()
    batcher.page.locator("#table").get_by_label("Clear").click()
    batcher.upload(name, first)
    batcher.choose("body", "#column")
    batcher.run()
    expect(batcher.view.locator(".caption")).to_contain_text("column “body”")
    batcher.await_end(2)
    whole = batcher.download()[1]
    batcher.page.route("**/component_server/**", lambda route: route.abort())
    assert batcher.download()[1] == whole
    assert done_in(whole) == 4


def test_a_column_with_no_heading_is_offered_and_is_in_the_spare_copy(batcher):
    batcher.upload("a.csv", "id,\n1,Acme soars on news\n2,Acme falls on news\n")
    expect(batcher.page.locator("#column input")).to_have_value("column 2")
    batcher.run()
    batcher.await_end(2)
    batcher.page.route("**/component_server/**", lambda route: route.abort())
    assert "1,Acme soars on news," in batcher.download()[1]
