import shutil

import pytest
import torch
from peft import IA3Config, get_peft_model
from safetensors.torch import load_file

from engine.core.errors import AdapterError
from engine.service import library
from tests import tiny


def change(tensors=None, **config):
    return lambda good, folder: tiny.altered(good, folder, tensors, **config)


def trained_on(**shape):
    return lambda good, folder: tiny.make_adapter(
        folder, tiny.make_model(**shape), target_modules=["q_proj"]
    )


def resized(good, folder):
    return tiny.make_adapter(
        folder, tiny.make_model(vocab_size=262), modules_to_save=["embed_tokens"]
    )


def truncated(good, folder):
    weights = tiny.altered(good, folder) / "adapter_model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    return folder


def another_kind(good, folder):
    get_peft_model(tiny.make_model(), IA3Config()).save_pretrained(folder)
    return folder


class Payload:
    def __reduce__(self):
        return print, ("code ran",)


def pickled(good, folder, content=None):
    weights = tiny.altered(good, folder) / "adapter_model.safetensors"
    torch.save(content or load_file(weights), folder / "adapter_model.bin")
    weights.unlink()
    return folder


HEAD = "base_model.model.lm_head.weight"
WRONG = {
    "extra prefix": (change(lambda t: {f"module.{k}": v for k, v in t.items()}), "matches nothing"),
    "no tensors": (change(lambda t: {}), "no effect"),
    "zero B": (change(lambda t: {k: v * ("lora_B" not in k) for k, v in t.items()}), "no effect"),
    "nan": (change(lambda t: {k: v * torch.nan for k, v in t.items()}), "NaN"),
    "wider": (trained_on(hidden_size=128), "has the shape"),
    "deeper": (trained_on(num_hidden_layers=3), "layers.2.*matches nothing"),
    "shallower": (trained_on(num_hidden_layers=1), "lacks the tensor"),
    "extra embedding rows": (resized, r"shape \[262, 64\]"),
    "own head": (change(lambda t: t | {HEAD: torch.ones(260, 64)}), "overwrite the shared base"),
    "other modules": (change(target_modules=["c_attn"]), "does not fit"),
    "pissa": (change(init_lora_weights="pissa"), "rewrites the shared base"),
    "biases": (change(bias="all"), "change the shared base"),
    "truncated": (truncated, "corrupt"),
    "ia3": (another_kind, "IA3"),
    "merged": (lambda good, folder: tiny.make_base(folder), "whole model"),
    "code in a pickle": (lambda good, folder: pickled(good, folder, Payload()), "corrupt"),
}


@pytest.fixture
def beside_a_good_one(rig_for, zoo):
    def build(keys):
        adapters = {"good": {"repo": zoo.root / "one-a"}, "x": keys}
        return rig_for({"b": {"repo": zoo.root / "one", "adapters": adapters}})

    return build


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_adapter_is_refused_by_name_and_harms_nothing(
    beside_a_good_one, zoo, tmp_path, capsys, case
):
    make, cause = WRONG[case]
    rig = beside_a_good_one({"repo": make(zoo.root / "one-a", tmp_path / "faulty")})
    with pytest.raises(AdapterError, match=f"faulty' cannot be used: .*{cause}"):
        rig.ask("b/x")
    assert rig.requests == []
    assert rig.state("b/x").name == "unavailable"
    assert rig.ask("b/good").text == zoo.expected("one/a", "Hello", 12)
    assert rig.ask("b").text == zoo.expected("one", "Hello", 12)
    assert "code ran" not in capsys.readouterr().out


def test_bin_weights_in_a_subfolder_with_another_declared_base_work(
    beside_a_good_one, zoo, tmp_path
):
    moved = tiny.altered(
        zoo.root / "one-a", tmp_path / "moved", base_model_name_or_path="/old/path"
    )
    pickled(moved, tmp_path / "run" / "final")
    rig = beside_a_good_one({"repo": tmp_path / "run", "subfolder": "final"})
    assert rig.ask("b/x").text == zoo.expected("one/a", "Hello", 12)


def test_a_pending_adapter_is_said_to_be_so_and_is_used_once_it_appears(
    beside_a_good_one, zoo, tmp_path
):
    rig = beside_a_good_one({"repo": tmp_path / "later"})
    with pytest.raises(AdapterError, match="required, and is pending"):
        rig.ask("b/x", require_adapter=True)
    before = rig.ask("b/x")
    assert (before.text, before.adapter) == (zoo.expected("one", "Hello", 12), None)
    assert "base model, adapter pending" in before.notices[0]
    assert rig.state("b/x").name == "pending"
    shutil.copytree(zoo.root / "one-a", tmp_path / "later")
    after = rig.ask("b/x", require_adapter=True)
    assert (after.text, after.notices) == (zoo.expected("one/a", "Hello", 12), ())


def test_an_unpublished_hub_adapter_is_tried_again_later(beside_a_good_one, zoo, hub, monkeypatch):
    rig = beside_a_good_one({"repo": "owner/soon"})
    assert rig.ask("b/x").adapter is None
    hub.repos["owner/soon"] = zoo.root / "one-a"
    assert rig.ask("b/x").adapter is None
    monkeypatch.setattr(library, "RETRY_SECONDS", 0)
    assert rig.ask("b/x").adapter == "owner/soon"


def test_a_retrained_folder_answers_under_a_new_revision(beside_a_good_one, zoo, tmp_path):
    folder = shutil.copytree(zoo.root / "one-a", tmp_path / "mine")
    rig = beside_a_good_one({"repo": folder})
    before = rig.ask("b/x")
    shutil.copytree(zoo.root / "one-b", folder, dirs_exist_ok=True)
    after = rig.ask("b/x")
    assert after.text == zoo.expected("one/b", "Hello", 12) != before.text
    assert after.revisions["adapter"] != before.revisions["adapter"]
    assert after.revisions["base"] == before.revisions["base"]


def test_retraining_leaves_one_model_in_memory(beside_a_good_one, zoo, tmp_path):
    rig = beside_a_good_one({"repo": tmp_path / "mine"})
    for kind in ("a", "b", "rslora", "a"):
        shutil.copytree(zoo.root / f"one-{kind}", tmp_path / "mine", dirs_exist_ok=True)
        assert rig.ask("b/x").text == zoo.expected(f"one/{kind}", "Hello", 12)
    (base,) = rig.engine._loaded.values()
    assert len(base._views) == 1
