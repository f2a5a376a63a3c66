"""`/statements` and `/grid`, through the real client, on a Space under the ZeroGPU stand-in."""

import time
from dataclasses import replace

import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from tests.apps import App, until
from tests.sheets import by_period, values
from tests.standin import Policy

pytestmark = pytest.mark.slow
LOOKUPS = ["What was revenue?", "What was the gross margin in 2024?"]
WRITTEN = [f"What is net income {way} cost of sales in 2025?" for way in ("divided by", "over")]
PROSE = ["Why did the board thank the staff?", "Who did the board thank?"]


@pytest.fixture(scope="module")
def writer_space(writer_catalog, cache, tmp_path_factory):
    settings = {"FINSWAP_CATALOG": writer_catalog, "FINSWAP_CACHE": cache}
    folder = tmp_path_factory.mktemp("app")
    with App(folder, Policy(grace=60), FINSWAP_PRECISION="fp32", **settings) as app:
        yield app


@pytest.fixture
def files(filings):
    return [*map(handle_file, filings)]


def test_statements_and_lookups_take_no_lease(writer_space, files):
    client = writer_space.client("frugal")
    path = client.predict(files[:1], api_name="/statements")
    assert dict(by_period(path, "Ratios"))["Gross margin"]["FY2025"] == 0.4
    path = client.predict("\n".join(LOOKUPS), files, api_name="/grid")
    assert [row[1:] for row in values(path, "Answers")[1:]] == [(5e8, 8e8), (0.35, 0.35)]
    assert writer_space.leases("frugal") == []


def test_all_formulas_share_one_lease_and_all_readings_another(writer_space, files):
    path = writer_space.client("sharer").predict(
        [*PROSE, *WRITTEN, *LOOKUPS], files, api_name="/grid"
    )
    rows = [row[1:] for row in values(path, "Answers")[1:]]
    assert rows[:4] == [("The board thanks the staff for a busy year.",) * 2] * 2 + [(0.4, 0.2)] * 2
    assert [lease.outcome for lease in writer_space.leases("sharer")] == ["ok", "ok"]


def test_a_quota_refusal_keeps_the_finished_cells_for_the_same_call(
    writer_space, files, monkeypatch
):
    client, questions = writer_space.client("poor"), [*LOOKUPS, *WRITTEN]
    with monkeypatch.context() as spent:
        spent.setattr(writer_space.standin, "policy", replace(writer_space.policy, quota=0))
        job = client.submit(questions, files, api_name="/grid")
        with pytest.raises(AppError, match=r"quota.*same call"):
            job.result()
    column = [row[1] for row in values(job.outputs()[-1], "Answers")[1:]]
    assert column == [5e8, 0.35, "not run yet", "not run yet"]
    path = client.predict(questions, files, api_name="/grid")
    assert [row[1] for row in values(path, "Answers")[1:]] == [5e8, 0.35, 0.4, 0.4]


def test_a_cancelled_job_keeps_them_too(writer_space, files, monkeypatch):
    def granted():
        return [lease for lease in writer_space.leases("hasty") if lease.outcome == "ok"]

    def only_once(lease, patience, grant=writer_space.standin.grant):
        return time.sleep(patience) if granted() else grant(lease, patience)

    client, questions = writer_space.client("hasty"), [*WRITTEN, *PROSE]
    with monkeypatch.context() as busy:
        busy.setattr(writer_space.standin, "grant", only_once)
        job = client.submit(questions, files, api_name="/grid")
        until(lambda: job.outputs() and values(job.outputs()[-1], "Answers")[2][2] == 0.2)
        job.cancel()
        until(lambda: writer_space.leases("hasty")[-1].outcome == "no-slot")
    assert values(job.outputs()[-1], "Answers")[3][1] == "not run yet"
    path = client.predict(questions, files, api_name="/grid")
    assert "thanks the staff" in values(path, "Answers")[3][1]
    assert len(granted()) == 2  # the formulas were not written again


def test_bad_calls_get_a_sentence(writer_space, files, release):
    client = writer_space.client()
    for endpoint, arguments, refusal in [
        ("/statements", [[handle_file(release)]], "No income statement"),
        ("/statements", [[]], "Send some files"),
        ("/grid", [" ", files], "There is no question"),
        ("/grid", [{"a": 1}, files], "must be a string"),
        ("/grid", ["Why?", files, "nobody"], "nobody"),
    ]:
        with pytest.raises(AppError, match=refusal):
            client.predict(*arguments, api_name=endpoint)
