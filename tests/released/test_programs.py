"""The release's own `app.py`, `modal_app.py` and trainer, run against the present code."""

import json
import runpy
import sys

import httpx
import pytest
from starlette.testclient import TestClient

from engine import InferenceEngine
from tests import tiny
from tests.apps import generate
from tests.released import PROGRAMS

ENDPOINTS = {
    "/chat": "message model system temperature top_p max_new_tokens seed",
    "/generate": "messages model options",
    "/models": "",
    "/status": "",
    "/compare": "messages models options",
    "/batch": "inputs model options",
    "/batch_file": "file model column options",
    "/ask": "question context files model options previous",
}
ASKED = {"model": "one/a", "messages": "Hello", "temperature": 0, "max_tokens": 12}


def test_the_released_app_answers_from_a_lease(released_space, zoo):
    client = released_space.client("owner")
    reply = generate(client, "Hello", "one/a", temperature=0, max_new_tokens=12)
    assert (reply["adapter"], reply["text"]) == ("one-a", zoo.expected("one/a", "Hello", 12))
    assert released_space.standin.startup_reported
    assert [lease.outcome for lease in released_space.leases("owner")] == ["ok"]


def test_the_endpoints_and_routes_keep_their_names_and_parameters(released_space, zoo):
    url = released_space.url
    endpoints = httpx.get(f"{url}/gradio_api/info").json()["named_endpoints"]
    for name, released in ENDPOINTS.items():
        offered = [parameter["parameter_name"] for parameter in endpoints[name]["parameters"]]
        assert offered[: len(released.split())] == released.split()
    health = httpx.get(f"{url}/health").json()
    assert {"ready", "error", "device", "precision", "default", "queue"} <= set(health)
    assert "one/a" in [model["id"] for model in httpx.get(f"{url}/v1/models").json()["data"]]
    reply = httpx.post(f"{url}/v1/chat/completions", json=ASKED, timeout=60).json()
    assert reply["receipt"]["text"] == zoo.expected("one/a", "Hello", 12)


@pytest.fixture
def catalog(zoo, tmp_path, monkeypatch):
    """One base, with a trained adapter and one whose folder is not there yet."""
    (tmp_path / "one").symlink_to(zoo.root / "one")
    (tmp_path / "a").symlink_to(zoo.root / "one-a")
    (tmp_path / "catalog.yaml").write_text(
        "bases: {one: {repo: ./one, adapters: {a: {repo: ./a}, new: {repo: ./new}}}}"
    )
    monkeypatch.setenv("FINSWAP_CATALOG", str(tmp_path / "catalog.yaml"))
    monkeypatch.setenv("FINSWAP_CACHE", str(tmp_path / "weights"))
    monkeypatch.setenv("FINSWAP_PRECISION", "fp32")
    return tmp_path / "catalog.yaml"


@pytest.mark.filterwarnings("ignore:The .* function is executing locally")
def test_the_released_modal_app_stages_and_serves(catalog, zoo, tmp_path, monkeypatch):
    monkeypatch.setenv("FINSWAP_API_KEY", "sesame")
    monkeypatch.setitem(sys.modules, "modal_app", None)  # and restored afterwards
    monkeypatch.syspath_prepend(PROGRAMS)
    del sys.modules["modal_app"]
    import modal_app

    assert (modal_app.__file__, modal_app.gpu) == (str(PROGRAMS / "modal_app.py"), "L4")
    assert callable(modal_app.server.launch)
    modal_app.stage()
    assert list((tmp_path / "weights").rglob("adapter_model.safetensors"))
    with TestClient(modal_app.Api().web.local()) as client:
        assert client.post("/v1/chat/completions", json=ASKED).status_code == 401
        reply = client.post("/v1/chat/completions", json=ASKED, headers={"X-API-Key": "sesame"})
    assert reply.json()["receipt"]["text"] == zoo.expected("one/a", "Hello", 12)


def test_the_released_trainer_and_the_present_one_write_the_same_adapter(
    catalog, zoo, tmp_path, monkeypatch
):
    rows = [{"input": f"Line {n}", "answer": "up"} for n in range(8)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.chdir(tmp_path)
    arguments = ["train", "one/new", "rows.jsonl", "--batch", "2", "--rate", "0.02"]
    weights = tmp_path / "new/adapter_model.safetensors"
    monkeypatch.setattr(sys, "argv", [*arguments, "--checkpoint", "released.pt"])
    runpy.run_path(PROGRAMS / "train.py", run_name="__main__")
    released = weights.read_bytes()
    weights.unlink()
    monkeypatch.setattr(sys, "argv", arguments)
    runpy.run_module("adapters.train", run_name="__main__")
    assert weights.read_bytes() == released
    engine = InferenceEngine()
    engine.load(zoo.root / "one", tmp_path / "new")
    said = engine.chat("Hello", temperature=0, max_new_tokens=12)
    assert said == tiny.oracle(zoo.root / "one", tmp_path / "new", "Hello", 12)
    assert said != zoo.expected("one", "Hello", 12)
