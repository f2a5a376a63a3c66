import os
import subprocess
import sys

import pytest

from engine import InferenceEngine
from engine.core.errors import AdapterError, RequestError
from tests.apps import ROOT
from tests.rig import read_some


def test_load_and_chat_need_no_catalog(rig, zoo):
    engine, hello = InferenceEngine(rig.machine), [{"role": "user", "content": "Hello"}]
    with pytest.raises(RequestError, match="No model is loaded"):
        engine.chat(hello)
    for adapter, model, words in [
        ("one-a", "one/a", "fp32 · finance adapter active"),
        ("missing", "one", "fp32 · base model, adapter pending"),
        ("one-b", "one/b", "fp32 · finance adapter active"),
    ]:
        assert engine.load(zoo.root / "one", adapter=zoo.root / adapter).endswith(words)
        assert engine.chat(hello, max_new_tokens=12, temperature=0) == zoo.expected(
            model, "Hello", 12
        )
    with pytest.raises(AdapterError):
        engine.load(zoo.root / "one", zoo.root / "one-wrong")
    assert engine.chat(hello, max_new_tokens=12, temperature=0) == zoo.expected(
        "one/b", "Hello", 12
    )


@pytest.mark.slow
def test_the_engine_needs_no_gradio_and_survives_a_bitsandbytes_that_cannot_be_imported(
    zoo, tmp_path
):
    for broken in ("bitsandbytes", "gradio"):
        (tmp_path / f"{broken}.py").write_text("raise RuntimeError('broken')")
    script = (
        "import sys, engine; e = engine.InferenceEngine(); e.load(*sys.argv[1:]);"
        "*_, r = e.stream('Hello', temperature=0, max_new_tokens=12);"
        "print(ascii(r.text), r.notices)"
    )
    settings = {
        "FINSWAP_PRECISION": "nf4",
        "FINSWAP_CACHE": str(tmp_path),
        "CUDA_VISIBLE_DEVICES": "",
    }
    said = subprocess.check_output(
        [sys.executable, "-c", script, *zoo.folders("one/a")],
        env=os.environ | settings | {"PYTHONPATH": str(tmp_path)},
        cwd=ROOT,
        text=True,
    )
    assert said.startswith(ascii(zoo.expected("one/a", "Hello", 12)))
    assert "unquantized in fp32" in said
    assert "failed to import" in said


def test_a_half_read_stream_does_not_block_its_own_thread(rig, zoo):
    rig.engine.load(zoo.root / "endless")
    read_some(kept := rig.engine.stream("Go"), 2)
    assert rig.engine.chat("Go", max_new_tokens=2) == "tick tock "
    assert list(kept) == []


@pytest.mark.parametrize("arguments", [("",), (None,), ("base", 3)])
def test_load_refuses_what_is_no_repo_or_folder(rig, arguments):
    with pytest.raises(RequestError, match="Hub id or a folder"):
        rig.engine.load(*arguments)
