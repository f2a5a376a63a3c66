import json
import shutil
import sys

import pytest

from finswap.training import trainer


@pytest.fixture
def train(zoo, tmp_path, monkeypatch, capsys):
    """Returns the weights that were written, and whether any step was taken."""
    (tmp_path / "one").symlink_to(zoo.root / "one")
    (tmp_path / "catalog.yaml").write_text(
        "bases: {one: {repo: ./one, adapters: {new: {repo: ./new}}}}"
    )
    monkeypatch.setenv("FINSWAP_CACHE", str(tmp_path / "weights"))
    monkeypatch.chdir(tmp_path)

    def run(answer, *flags):
        rows = [{"input": f"Line {n}", "answer": answer} for n in range(4)]
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        monkeypatch.setattr(sys, "argv", ["train", "one/new", "rows.jsonl", "--batch", "2", *flags])
        trainer.main()
        weights = (tmp_path / "new/adapter_model.safetensors").read_bytes()
        return weights, "step 2/2" in capsys.readouterr().out

    return run


def test_a_finished_checkpoint_is_resumed_only_for_the_same_rows_and_settings(train, tmp_path):
    first, _ = train("up")
    assert train("up") == (first, False)
    for changed in (["down"], ["up", "--rate", "0.01"], ["up", "--rank", "4"], ["up", "--bf16"]):
        weights, has_trained = train(*changed)
        assert (weights != first, has_trained) == (True, True), changed
    assert train("up") == (first, True)
    assert (tmp_path / "checkpoints/one-new.earlier.pt").exists()


def test_training_can_go_on_from_an_adapter(train, tmp_path):
    first, _ = train("up", "--rate", "0.01")
    shutil.copytree(tmp_path / "new", tmp_path / "start")
    assert train("down", "--rate", "0", "--start", "start") == (first, True)
    assert train("down", "--rate", "0")[0] != first
