"""End to end through `gradio_client`: plainly, and under the ZeroGPU stand-in."""

import csv
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from tests.apps import ROOT, generate, start_endless, until

GREEDY = {"temperature": 0, "max_new_tokens": 12}
ONCE = pytest.mark.parametrize("app", ["space"], indirect=True)  # for what takes no lease


@pytest.fixture(params=["site", "cold_space", "released_space"])
def app(request):
    return request.getfixturevalue(request.param)


def test_each_model_answers_as_itself_and_generate_keeps_no_history(app, zoo):
    client = app.client()
    for model in ("one/a", "one/b", "one", "two/a", "one/a"):
        reply = generate(client, "Hello", model, **GREEDY)
        assert (reply["model"], reply["text"]) == (model, zoo.expected(model, "Hello", 12))
        assert reply["adapter"] == (model.replace("/", "-") if "/" in model else None)
    assert client.predict("Hello", api_name="/generate")["model"] == "one"


def test_a_reply_holds_the_whole_receipt_and_its_text_is_not_escaped(app):
    reply = generate(app.client(), "Hello", "figures")
    assert "EPS <0.5 and >0.2" in reply["text"]
    assert set(reply) >= {
        *("text", "reasoning", "finish_reason", "model", "base", "adapter", "revisions", "seed"),
        *("precision", "prompt_tokens", "cached_tokens", "completion_tokens", "load_seconds"),
        *("first_token_seconds", "total_seconds", "notices", "scores"),
    }


def test_chat_remembers_each_clients_own_conversation(app):
    def say(client, text):
        return client.predict(text, "one/a", **GREEDY, api_name="/chat")

    client, other = app.client(), app.client()
    first, second = say(client, "One"), say(client, "Two")
    turns = zip(["user", "assistant", "user"], ["One", first, "Two"], strict=True)
    whole = [{"role": role, "content": content} for role, content in turns]
    assert second == generate(client, whole, "one/a", **GREEDY)["text"] != say(other, "Two")
    client.reset_session()
    assert say(client, "One") == first
    assert app.client().predict("Hello", "thinker", api_name="/chat") == "Hold."


@ONCE
@pytest.mark.parametrize(
    ("endpoint", "arguments", "said"),
    [
        ("/generate", [""], "message is empty"),
        ("/generate", ["Hi", "owner/repo"], "Unknown model 'owner/repo'"),
        ("/generate", ["Hi", "one", {"heat": 1}], "Unknown option 'heat'"),
        ("/generate", ["Hi", "one", "hot"], "must be a dict"),
        ("/generate", [7], "not int"),
        ("/generate", ["x" * 1_000_001], "limit of 1 MB"),
        ("/generate", ["Hi", "one/wrong"], "'one-wrong' cannot be used"),
        ("/generate", ["Hi", "one/pending", {"require_adapter": True}], "is pending"),
        ("/generate", ["Hi", "gone"], "missing"),
        ("/chat", [["a list"]], "must be a string"),
        ("/chat", ["Hi", "nope"], "Unknown model"),
        ("/chat", ["Hi", "one", "", "warm"], "'temperature'"),
    ],
)
def test_a_refusal_arrives_as_a_sentence_and_takes_no_lease(app, endpoint, arguments, said):
    with pytest.raises(AppError, match=said):
        app.client("careless").predict(*arguments, api_name=endpoint)
    assert app.leases("careless") == []


def test_eight_visitors_at_once_each_get_their_own_answer(app, zoo):
    models = ["one", "one/a", "one/b", "one/dora", "two", "two/a", "one/rslora", "one/patterns"]
    clients = [app.client(f"visitor-{n}") for n in range(8)]

    def ask(n):
        if n % 2:
            return clients[n].predict(f"Hello {n}", models[n], **GREEDY, api_name="/chat")
        return generate(clients[n], f"Hello {n}", models[n], **GREEDY)["text"]

    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(ask, range(8)))
    assert texts == [zoo.expected(model, f"Hello {n}", 12) for n, model in enumerate(models)]


def test_status_answers_during_a_reply_and_stop_releases_the_gpu(app):
    client = app.client("stopper")
    job = start_endless(client)
    status = client.predict(api_name="/status")
    assert not job.done()
    assert status | {"device": None} == {
        "ready": True,
        "error": None,
        "device": None,
        "precision": "fp32",
        "default": "one",
        "queue": 1,
    }
    job.cancel()
    until(lambda: client.predict(api_name="/status")["queue"] == 0, 20)
    assert generate(client, "Hello", "thinker")["text"] == "Hold."
    for lease in app.leases("stopper")[:1]:
        assert lease.outcome == "ok"
        assert lease.held < lease.requested / 3  # the deadline would have come at two thirds


def test_a_caller_that_goes_away_releases_the_gpu(app):
    data = {"data": ["Go", "endless", {"max_new_tokens": 16000}]}
    event = httpx.post(f"{app.url}/gradio_api/call/generate", json=data).json()["event_id"]
    with httpx.stream("GET", f"{app.url}/gradio_api/call/generate/{event}", timeout=60) as stream:
        assert any("tick" in line for line in stream.iter_lines())
    client = app.client()
    until(lambda: client.predict(api_name="/status")["queue"] == 0, 20)


def test_models_lists_each_state(app):
    client = app.client()
    pending = generate(client, "Hello", "one/pending", **GREEDY)
    assert pending["adapter"] is None
    assert "base model, adapter pending" in pending["notices"][0]
    job = client.submit("Hello", "one/pending", **GREEDY, api_name="/chat")
    job.result()
    logs = [getattr(update, "log", None) for update in job.communicator.updates._queue]
    assert (pending["notices"][0], "warning") in logs
    models = {model["id"]: model for model in client.predict(api_name="/models")}
    assert [models[m]["state"] for m in ("one", "one/pending", "gone")] == [
        "ready",
        "pending",
        "unavailable",
    ]
    assert set(models["one/a"]) >= {"id", "base", "adapter", "title", "state", "detail"}


@ONCE
def test_the_api_page_shows_only_the_endpoints_and_describes_them(app):
    endpoints = httpx.get(f"{app.url}/gradio_api/info").json()["named_endpoints"]
    assert set(endpoints) == {
        "/chat",
        "/generate",
        "/models",
        "/status",
        "/compare",
        "/statements",
        "/grid",
        "/batch",
        "/batch_file",
        "/ask",
    }
    assert all(endpoint["description"] for endpoint in endpoints.values())
    assert [p["parameter_name"] for p in endpoints["/chat"]["parameters"]][:2] == [
        "message",
        "model",
    ]


def test_a_comparison_on_one_base_takes_one_lease(app, zoo):
    models = ["one/a", "one", "one/dora"]
    replies = app.client("judge").predict("Hello", models, GREEDY, api_name="/compare")
    assert [reply["text"] for reply in replies] == [zoo.expected(m, "Hello", 12) for m in models]
    assert len(app.leases("judge")) == (app.policy is not None)


def test_a_batch_and_a_file_each_take_one_lease(app, zoo, tmp_path):
    client, texts = app.client("analyst"), ["Hello there", "", "Hello"]
    replies = client.predict(texts, "one/a", GREEDY, api_name="/batch")
    assert [reply["text"] for reply in replies] == [
        t and zoo.expected("one/a", t, 12) for t in texts
    ]
    (tmp_path / "news.csv").write_text("Id;Headline\n007;Acme soars\n")
    result = client.predict(handle_file(tmp_path / "news.csv"), "one/mood", api_name="/batch_file")
    assert len(app.leases("analyst")) == 2 * (app.policy is not None)
    with open(result, encoding="utf-8-sig") as file:
        row = list(csv.reader(file, delimiter=";"))[1]
    assert row[:3] == ["007", "Acme soars", generate(client, "Acme soars", "one/mood")["text"]]


@ONCE
def test_batch_file_reads_no_path_on_the_server(app, zoo):
    for path in (zoo.catalog, ROOT / "requirements.txt"):
        for file in (
            {"path": str(path), "meta": {"_type": "gradio.FileData"}},
            {"path": str(path)},
        ):
            call = f"{app.url}/gradio_api/call/batch_file"
            event = httpx.post(call, json={"data": [file, "one/mood", None, None]}).json()[
                "event_id"
            ]
            assert httpx.get(f"{call}/{event}", timeout=60).text.startswith("event: error")


def test_prompts_are_not_logged(app):
    generate(app.client(), "my-secret-holding", "one", **GREEDY)
    assert "my-secret-holding" not in app.log.read_text()
