import os
import shutil
import subprocess
import sys
from unittest.mock import patch

import bitsandbytes
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from engine.core.errors import GenerationError, ModelError, SourceError
from engine.staging import stager
from tests import tiny
from tests.rig import Rig

# Each conversion starts a process that imports torch.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("nf4")]


def plain_nf4(base, adapter, device="cpu", dtype=torch.float32):
    """Quantized while loading, the usual way, and run by plain `generate()`."""
    nf4 = BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=dtype,
    )
    model = AutoModelForCausalLM.from_pretrained(
        base, quantization_config=nf4, dtype=dtype, device_map="cpu"
    )
    for module in model.modules():
        module.support_avx512bf16_for_cpu = False
    model = (PeftModel.from_pretrained(model, adapter) if adapter else model).to(device)
    tokenizer = AutoTokenizer.from_pretrained(base)
    prompt = tokenizer(
        "<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n", return_tensors="pt"
    )
    tokens = model.generate(**prompt.to(device), max_new_tokens=12, do_sample=False)
    return tokenizer.decode(tokens[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)


@pytest.fixture
def nf4(zoo, cache):
    return Rig(zoo.catalog, cache, precision="nf4")


@pytest.mark.parametrize("model", ["one", "one/a", "one/dora", "one/saved-head"])
def test_real_nf4_equals_quantizing_during_the_load(nf4, zoo, model):
    reply = nf4.ask(model)
    assert (reply.precision, reply.notices) == ("nf4", ())
    assert reply.text == plain_nf4(*zoo.folders(model))
    assert (
        '"bnb_4bit_use_double_quant": true'
        in (nf4.engine.loaded[0].folder / "config.json").read_text()
    )


def test_conversion_happens_once(nf4, zoo, cache):
    nf4.ask("one")
    with patch.object(stager, "_run_child", side_effect=AssertionError):
        assert Rig(zoo.catalog, cache, precision="nf4").ask("one").precision == "nf4"


def test_an_nf4_repo_spares_the_larger_download(nf4, rig_for, hub, zoo):
    expected = nf4.ask("one").text
    hub.repos |= {"owner/one": zoo.root / "one", "owner/one-nf4": nf4.engine.loaded[0].folder}
    rig = rig_for({"b": {"repo": "owner/one", "nf4_repo": "owner/one-nf4"}}, precision="nf4")
    reply = rig.ask("b")
    assert (reply.text, reply.base, reply.precision) == (expected, "owner/one-nf4", "nf4")
    assert {repo for repo, _ in hub.fetched} == {"owner/one-nf4"}
    with patch.object(bitsandbytes, "matmul_4bit", side_effect=RuntimeError("no kernel")):
        reply = rig_for(
            {"b": {"repo": "owner/one", "nf4_repo": "owner/one-nf4"}}, precision="nf4"
        ).ask("b")
    assert (reply.base, reply.precision) == ("owner/one", "fp32")


FAULTS = {
    "load": patch.object(bitsandbytes.nn.Params4bit, "from_prequantized", side_effect=RuntimeError),
    "first pass": patch.object(bitsandbytes, "matmul_4bit", side_effect=RuntimeError("no kernel")),
    "nan": patch.object(bitsandbytes, "matmul_4bit", lambda x, *_, **__: x * torch.nan),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_bitsandbytes_falls_back_says_so_and_is_not_tried_again(nf4, zoo, fault):
    with FAULTS[fault]:
        replies = {model: nf4.ask(model) for model in ("one/a", "one", "one/b")}
    for model, reply in replies.items():
        assert (reply.text, reply.precision) == (zoo.expected(model, "Hello", 12), "fp32")
        assert "unquantized" in reply.notices[0]
    assert [request.rows[0].base.precision for request in nf4.requests] == ["nf4"] + ["fp32"] * 3


def test_a_failed_conversion_falls_back_on_the_weights_already_fetched(
    rig_for, hub, zoo, tmp_path, monkeypatch
):
    (tmp_path / "torch.py").write_text("import os; os.abort()")  # only the child will meet this one
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    hub.repos["owner/one"] = zoo.root / "one"
    reply = rig_for({"b": {"repo": "owner/one"}}, precision="nf4").ask("b")
    assert (reply.text, reply.precision) == (zoo.expected("one", "Hello", 12), "fp32")
    assert "conversion to NF4 failed" in reply.notices[0]
    assert hub.fetched.count(("owner/one", "model.safetensors")) == 1


def test_a_kernel_that_would_end_the_server_is_tried_in_a_child(nf4, zoo, tmp_path, monkeypatch):
    crash = "import bitsandbytes, os; bitsandbytes.matmul_4bit = lambda *_, **__: os.abort()"
    (tmp_path / "sitecustomize.py").write_text(crash)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    stager._try_kernel.cache_clear()
    reply = nf4.ask("one/a")
    assert (reply.text, reply.precision) == (zoo.expected("one/a", "Hello", 12), "fp32")
    assert "crashed on trial" in reply.notices[0]
    assert [request.rows[0].base.precision for request in nf4.requests] == ["fp32"]


def test_an_import_that_would_end_the_server_is_tried_in_a_child(tmp_path):
    (tmp_path / "bitsandbytes.py").write_text("import os; os.abort()")
    script = "import torch; torch.cuda.is_available = lambda: True; "
    script += "from engine.platform import preload; print(preload.BITSANDBYTES_FAULT)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert said.strip() == "bitsandbytes crashes on import"


def test_a_faulty_device_or_a_killed_conversion_is_not_a_bitsandbytes_failure(nf4, rig_for, zoo):
    fault = torch.AcceleratorError("ECC error")
    with patch.object(torch.Tensor, "new_ones", side_effect=fault), pytest.raises(GenerationError):
        nf4.ask("one")
    assert nf4.ask("one").precision == "nf4"
    rig = rig_for({"b": {"repo": zoo.root / "one"}}, precision="nf4")
    with patch.object(stager, "_run_child", return_value=(-9, "")), pytest.raises(ModelError):
        rig.ask("b")
    assert rig.library.plan(rig.library.catalog.find("b")).precision == "nf4"


def test_a_fallback_that_does_not_fit_is_refused_with_both_sizes(zoo, cache):
    rig = Rig(zoo.catalog, cache, precision="nf4", memory_bytes=300_000)
    with FAULTS["first pass"], pytest.raises(ModelError, match=r"no kernel.*0\.429 MB.*0\.3 MB"):
        rig.ask("one")


def test_a_missing_repo_is_not_a_bitsandbytes_failure(rig_for, hub, zoo, tmp_path):
    rig = rig_for({"b": {"repo": tmp_path / "later"}}, precision="nf4")
    with pytest.raises(SourceError):
        rig.ask("b")
    shutil.copytree(zoo.root / "one", tmp_path / "later")
    assert rig.library.plan(rig.library.catalog.find("b")).precision == "nf4"


@pytest.mark.gpu
@pytest.mark.parametrize("model", ["one", "one/a", "one/dora", "two/a"])
def test_nf4_on_cuda_equals_plain_peft(zoo, cache, model):
    dtype = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    reply = Rig(zoo.catalog, cache, device="cuda", precision="nf4", dtype=dtype).ask(model)
    assert (reply.precision, reply.notices) == ("nf4", ())
    half = torch.bfloat16 if dtype == "bf16" else torch.float16
    assert reply.text[:3] == plain_nf4(*zoo.folders(model), "cuda", half)[:3]


@pytest.mark.gpu
def test_swaps_on_cuda_match_the_cpu_and_keep_memory_flat(zoo, cache):
    rig, held = Rig(zoo.catalog, cache, device="cuda", memory_bytes=600_000), []
    for model in ["one/a", "two/a"] * 5:
        assert rig.ask(model).text == tiny.oracle(*zoo.folders(model), "Hello", 12)
        held.append(torch.cuda.memory_allocated())
    assert 0 < held[-1] <= held[1]
