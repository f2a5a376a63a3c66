"""A base is rounded to int8 once, at staging."""

import re
import shutil

import pytest
from safetensors.torch import load_file, save_file

from engine.core.errors import DiskError, ModelError
from engine.platform import int8_format
from engine.staging import int8_copy, store
from tests import tiny


@pytest.mark.slow
def test_it_is_converted_once_with_progress_and_again_if_the_copy_is_damaged(rig_for, zoo):
    def ask():
        rig = rig_for({"b": {"repo": zoo.root / "one"}}, precision="int8")
        replies = list(rig.stream("b"))
        progress = [
            r for r in replies if re.match(r"Converting .* to int8: \d+%", r.activity or "")
        ]
        return bool(progress), replies[-1].text, rig.requests[-1].rows[0].base.int8_folder

    converted, text, folder = ask()
    assert converted
    assert ask() == (False, text, folder)
    (folder / int8_format.FILE).write_bytes(b"cut off")
    assert ask() == (True, text, folder)
    file = folder / int8_format.FILE
    file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(ModelError, match=r"failed to load in int8.*FINSWAP_PRECISION=fp32"):
        ask()


def test_a_disk_with_no_room_for_the_copy_names_the_way_out(rig_for, zoo, monkeypatch):
    rig = rig_for({"b": {"repo": zoo.root / "one"}}, precision="int8")
    free = shutil.disk_usage(zoo.root)._replace(free=store.SPARE_BYTES + 1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: free)
    with pytest.raises(DiskError, match=r"of disk.*FINSWAP_PRECISION=fp32"):
        rig.ask("b")


@pytest.mark.slow
def test_a_base_that_lacks_a_tensor_is_refused_by_its_name(rig_for, zoo, tmp_path):
    weights = shutil.copytree(zoo.root / "one", tmp_path / "base") / "model.safetensors"
    kept = {name: t.clone() for name, t in load_file(weights).items() if name != "lm_head.weight"}
    save_file(kept, weights)
    with pytest.raises(ModelError, match=r"lack lm_head\.weight"):
        rig_for({"b": {"repo": weights.parent}}, precision="int8").ask("b")
    assert not list(tmp_path.glob("cache/copies/*-int8-*/"))


def test_the_loud_inputs_are_found_by_running_the_model(tmp_path, capsys):
    model = tiny.make_model().bfloat16()
    model.model.layers[1].mlp.up_proj.weight.data[77] *= 1000
    int8_copy.write(model, list(range(5, 50)), tmp_path)
    assert int8_format.load(tmp_path)["model.layers.1.mlp.down_proj"].loud[0] == 77
    shares = [int(line.removesuffix("%|")) for line in capsys.readouterr().out.split()]
    assert (shares, shares[-1]) == (sorted(shares), 100)


@pytest.mark.parametrize(
    ("family", "auto", "memory_bytes", "precision"),
    [
        ("qwen3", True, 10**9, "int8"),
        ("gemma", True, 10**9, "fp32"),
        ("gemma", True, 300_000, "int8"),
        ("gemma", False, 10**9, "int8"),
    ],
)
def test_auto_rounds_another_family_only_to_make_it_fit(
    rig_for, tmp_path, family, auto, memory_bytes, precision
):
    bases = {"b": {"repo": tiny.make_base(tmp_path / "base", family)}}
    library = rig_for(
        bases, precision="int8", auto_precision=auto, memory_bytes=memory_bytes
    ).library
    assert library.plan(library.catalog.find("b")).precision == precision
