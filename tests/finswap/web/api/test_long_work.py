"""Batches beside other callers, and batches that outlive their ZeroGPU token."""

import asyncio
import csv
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from finswap.web.events import BATCHES
from finswap.web.server import WAITING_BATCHES
from tests.apps import NO_TLS, generate, until
from tests.standin import Policy

ONE_TOKEN = {"temperature": 0, "max_new_tokens": 1}
ENDLESS = [["Go", "On"], "endless", {"max_new_tokens": 16000}]
ROWS = [f"Row {n}" for n in range(1030)]  # one lease takes 1,024


class OneLease(Policy):
    """A token that expires once its visitor has had one lease."""

    def __init__(self, app, visitor):
        vars(self).update(vars(app.standin.policy), leases=lambda: app.leases(visitor))

    @property
    def token_seconds(self):
        return 0 if len(self.leases()) == 1 else None


def test_batches_cannot_fill_the_queue_against_a_chat(site):
    limit = BATCHES["concurrency_limit"] + WAITING_BATCHES
    with httpx.Client(base_url=f"{site.url}/gradio_api", verify=NO_TLS, timeout=60) as http:
        config = httpx.get(f"{site.url}/config").json()
        index = next(one["id"] for one in config["dependencies"] if one["api_name"] == "batch")
        caller = {"fn_index": index, "session_hash": "greedy"}
        sent = [http.post("/queue/join", json=caller | {"data": ENDLESS}) for _ in range(120)]
        try:
            assert generate(site.client(), "Hello", "thinker")["text"] == "Hold."
        finally:
            for response in reversed(sent):
                if response.is_success:
                    http.post("/cancel", json=caller | response.json())
    assert [response.status_code for response in sent] == [200] * limit + [503] * (120 - limit)
    assert "Too many batches" in sent[-1].text
    until(lambda: httpx.get(f"{site.url}/health").json()["queue"] == 0)


def test_a_batch_that_has_sent_nothing_yet_can_be_cancelled(site):
    job = site.client().submit(*ENDLESS, api_name="/batch")
    until(lambda: httpx.get(f"{site.url}/health").json()["queue"] == 1)
    job.cancel()
    until(lambda: httpx.get(f"{site.url}/health").json()["queue"] == 0, 30)


def test_a_batch_reads_the_same_over_plain_http(site):
    call = f"{site.url}/gradio_api/call/batch"
    event = httpx.post(call, json={"data": [["Hi"], "thinker", None]}).json()["event_id"]
    assert '"text": "Hold."' in httpx.get(f"{call}/{event}", timeout=60).text


def test_an_expired_token_is_named_and_the_same_call_runs_only_the_rest(space, monkeypatch):
    monkeypatch.setattr(space.standin, "policy", OneLease(space, "patient"))
    client = space.client("patient")
    job = client.submit(ROWS, "one", ONE_TOKEN, api_name="/batch")
    with pytest.raises(AppError, match=r"token expired.*same call"):
        job.result()
    before = job.outputs()[-1]
    assert sum(reply["finish_reason"] is not None for reply in before) == 1024
    after = client.predict(ROWS, "one", ONE_TOKEN, api_name="/batch")
    assert all(reply["finish_reason"] for reply in after)
    assert sum(old == new for old, new in zip(before, after, strict=True)) == 1024
    assert [lease.outcome for lease in space.leases("patient")] == ["ok", "token-expired", "ok"]


def test_a_file_outlives_its_token_too_and_is_sent_only_when_it_has_changed(
    space, monkeypatch, tmp_path
):
    def statuses(path):
        with open(path, encoding="utf-8-sig") as file:
            return [row["finswap_status"][:4] for row in csv.DictReader(file)]

    monkeypatch.setattr(space.standin, "policy", OneLease(space, "filer"))
    (tmp_path / "news.csv").write_text("\n".join(["Headline", *ROWS]))
    client, file = space.client("filer"), handle_file(tmp_path / "news.csv")
    job = client.submit(file, "one", None, ONE_TOKEN, api_name="/batch_file")
    with pytest.raises(AppError, match="token expired"):
        job.result()
    finished = [statuses(path).count("done") for path in job.outputs()]
    assert finished[:-1] == sorted(set(finished[:-1]) - {0})
    assert finished[-1] == 1024
    result = client.predict(file, "one", None, ONE_TOKEN, api_name="/batch_file")
    assert statuses(result) == ["done"] * len(ROWS)
    assert [lease.outcome for lease in space.leases("filer")] == ["ok", "token-expired", "ok"]


def test_a_call_over_plain_http_may_leave_out_the_newer_arguments(site):
    routes = f"{site.url}/gradio_api"
    (path,) = httpx.post(f"{routes}/upload", files={"files": ("a.csv", b"text\nUp\n")}).json()
    file = {"path": path, "meta": {"_type": "gradio.FileData"}}
    calls = {
        "batch_file": [file, "one/mood", None, None],
        "ask": ["Why?", "Sales.", None, "citer", None],
    }
    for name, data in calls.items():
        event = httpx.post(f"{routes}/call/{name}", json={"data": data}).json()["event_id"]
        assert "event: complete" in httpx.get(f"{routes}/call/{name}/{event}", timeout=60).text


def test_a_script_can_read_all_that_was_guessed_about_its_file(site, tmp_path):
    (tmp_path / "a.csv").write_text("1,Acme soars on news\n2,Acme falls on news\n")

    async def logged():
        job = site.client().submit(
            handle_file(tmp_path / "a.csv"), "one/mood", api_name="/batch_file"
        )
        return [update.log[0] async for update in job if getattr(update, "log", None)]

    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's event loop
        (notices,) = pool.submit(asyncio.run, logged()).result(120)
    assert "No header was found" in notices
    assert "'column 2' was taken as the input" in notices
