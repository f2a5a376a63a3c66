import os
import subprocess
import sys

import pytest

from tests.apps import ROOT, App, until

pytestmark = pytest.mark.slow
GREEDY = {"temperature": 0, "max_new_tokens": 12}


def test_the_page_is_up_before_the_weights_and_a_request_waits_for_them(hub, zoo, tmp_path):
    hub.repos["owner/one"] = zoo.root / "one"
    hub.flowing.clear()
    (tmp_path / "c.yaml").write_text("bases: {b: {repo: owner/one}}")
    with App(tmp_path, FINSWAP_CATALOG=tmp_path / "c.yaml", FINSWAP_PRECISION="fp32") as app:
        client = app.client()
        job = client.submit("Hello", None, GREEDY, api_name="/generate")
        until(lambda: any("Downloading" in reply["activity"] for reply in job.outputs()))
        assert client.predict(api_name="/status")["ready"] is False
        hub.flowing.set()
        assert job.result()["text"] == zoo.expected("one", "Hello", 12)
        assert client.predict(api_name="/status")["ready"] is True


def test_a_broken_catalog_ends_the_app_with_one_sentence(tmp_path):
    (tmp_path / "c.yaml").write_text("bases:\n  a:\n    repos: x")
    env = os.environ | {"FINSWAP_CATALOG": str(tmp_path / "c.yaml")}
    run = subprocess.run(
        [sys.executable, "app.py"], cwd=ROOT, env=env, capture_output=True, text=True
    )
    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    assert "c.yaml, line 3, key 'bases.a.repos': unknown key" in run.stderr
