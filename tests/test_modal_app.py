import importlib
import sys

import httpx
import pytest
from starlette.testclient import TestClient

from engine import FinSwapError
from tests.apps import App


@pytest.mark.filterwarnings("ignore:The .* function is executing locally")
def test_modals_containers_run_here(catalog, zoo, tmp_path, monkeypatch):
    monkeypatch.setenv("FINSWAP_CATALOG", str(catalog))
    monkeypatch.setenv("FINSWAP_CACHE", str(tmp_path / "weights"))
    monkeypatch.setenv("FINSWAP_PRECISION", "fp32")
    modal_app = importlib.import_module("modal_app")
    assert modal_app.gpu == "L4"
    modal_app.stage()
    assert list((tmp_path / "weights").rglob("adapter_model.safetensors"))
    with pytest.raises(FinSwapError, match="FINSWAP_API_KEY"):
        modal_app.Api().web.local()
    monkeypatch.setenv("FINSWAP_API_KEY", "sesame")
    asked = {"model": "one/a", "messages": "Hello", "temperature": 0, "max_tokens": 12}
    with TestClient((api := modal_app.Api()).web.local()) as client:
        assert client.post("/v1/chat/completions", json=asked).status_code == 401
        reply = client.post("/v1/chat/completions", json=asked, headers={"X-API-Key": "sesame"})
    assert reply.json()["receipt"]["text"] == zoo.expected("one/a", "Hello", 12)
    assert api.engine.loaded
    vars(modal_app.Container)["free"]._get_raw_f()(api)  # only a real container runs exit hooks
    assert not api.engine.loaded


@pytest.mark.slow
def test_modals_page_serves_behind_the_key(catalog, tmp_path):
    run = "import modal_app as m, os, signal; m.HOST = '127.0.0.1'; "
    run += "m.PORT = int(os.environ['GRADIO_SERVER_PORT']); m.Page().web.local(); signal.pause()"
    settings = {"FINSWAP_CATALOG": catalog, "FINSWAP_API_KEY": "sesame"}
    with App(tmp_path, command=[sys.executable, "-c", run], **settings) as app:
        assert httpx.get(f"{app.url}/config").status_code == 401
        assert httpx.get(f"{app.url}/config", headers={"X-API-Key": "sesame"}).is_success
