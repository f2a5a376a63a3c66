import json
import shutil

import psutil
import pytest

from engine.core.errors import DiskError, ModelError, SourceError
from engine.service import library
from tests import tiny
from tests.apps import until
from tests.hub import COMMIT

HUB_BASE = {"b": {"repo": "owner/one"}}


@pytest.fixture
def published(hub, zoo, tmp_path):
    folder = hub.repos["owner/one"] = shutil.copytree(zoo.root / "one", tmp_path / "published")
    for extra in ("pytorch_model.bin", "consolidated.safetensors", "modeling.py", "README.md"):
        (folder / extra).write_text("not needed")
    return folder


def copies(tmp_path):
    return [folder for folder in (tmp_path / "cache/copies").glob("*") if folder.is_dir()]


def downloader(tmp_path):
    for process in psutil.Process().children():
        if process.status() != "zombie" and str(tmp_path) in " ".join(process.cmdline()):
            return process
    return None


def test_only_the_files_needed_are_fetched_when_first_needed_and_once(rig_for, hub, published, zoo):
    rig = rig_for(HUB_BASE)
    assert rig.library.survey(rig.library.catalog.find("b")).name == "listed"
    assert hub.fetched == [("owner/one", "config.json")]
    reply = rig.ask("b")
    assert (reply.text, reply.revisions["base"]) == (zoo.expected("one", "Hello", 12), COMMIT)
    assert {name for _, name in hub.fetched} == {file.name for file in (zoo.root / "one").iterdir()}
    hub.fetched.clear()
    assert rig_for(HUB_BASE).ask("b").text == reply.text
    hub.down = True
    assert rig_for(HUB_BASE).ask("b").text == reply.text
    assert hub.fetched == []


def test_a_killed_download_shows_progress_and_leaves_nothing_behind(
    rig_for, hub, published, zoo, tmp_path, monkeypatch
):
    hub.flowing.clear()
    rig = rig_for(HUB_BASE)
    replies = rig.stream("b")
    assert any("Downloading owner/one: " in reply.activity for reply in replies)
    assert rig.state("b").name == "staging"
    until(lambda: ("owner/one", "model.safetensors") in hub.fetched)
    downloader(tmp_path).kill()
    with pytest.raises(SourceError, match="killed"):
        list(replies)
    assert copies(tmp_path) == []
    hub.flowing.set()
    monkeypatch.setattr(library, "RETRY_SECONDS", 0)
    assert rig.ask("b").text == zoo.expected("one", "Hello", 12)


def test_a_disk_that_fills_midway_leaves_nothing_behind(rig_for, hub, published, tmp_path):
    hub.flowing.clear()
    task = (rig := rig_for(HUB_BASE)).library.prepare(rig.library.catalog.find("b"))
    until(lambda: downloader(tmp_path)).rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
    hub.flowing.set()
    with pytest.raises(DiskError, match="disk is full"):
        task.wait()
    assert copies(tmp_path) == []


def test_a_damaged_copy_is_staged_again(rig_for, published, zoo, tmp_path):
    rig_for(HUB_BASE).ask("b")
    (copies(tmp_path)[0] / "model.safetensors").write_bytes(b"cut")
    assert rig_for(HUB_BASE).ask("b").text == zoo.expected("one", "Hello", 12)


def test_nothing_is_fetched_for_a_base_that_cannot_run_here(rig_for, hub, published):
    rig = rig_for(HUB_BASE, memory_bytes=100_000)
    with pytest.raises(ModelError, match=r"needs 0.429 MB of memory in fp32.* has 0.1 MB"):
        rig.ask("b")
    assert hub.fetched == [("owner/one", "config.json")]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"repo": "owner/missing"}, "no repo 'owner/missing'.*HF_TOKEN"),
        ({"repo": "owner/one"}, "gated.*HF_TOKEN"),
        ({"repo": "owner/one", "revision": "v9"}, "no revision 'v9'"),
        ({"repo": "owner/one", "subfolder": "final"}, "no folder 'final'"),
    ],
)
def test_a_missing_or_gated_repo_disables_only_itself(rig_for, hub, published, zoo, keys, said):
    hub.gated.add("owner/one")
    rig = rig_for({"x": keys, "b": {"repo": zoo.root / "one"}})
    rig.service.start(lambda entry: rig.service.load(entry, rig.engine.place))
    with pytest.raises(SourceError, match=said):
        rig.ask("x")
    assert rig.state("x").name == "unavailable"
    assert rig.ask(None).model == rig.service.status()["default"] == "b"


def test_with_no_servable_default_the_status_says_why(rig_for, hub):
    hub.down = True
    rig = rig_for(HUB_BASE)
    rig.service.start(lambda entry: rig.service.load(entry, rig.engine.place))
    assert rig.service.status()["ready"] is False
    assert "The Hub cannot be reached" in rig.service.status()["error"]


def test_a_cpu_passes_over_a_large_default(rig_for, zoo, tmp_path):
    config = shutil.copytree(zoo.root / "one", tmp_path / "large") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"vocab_size": 10**7}))
    bases = {"large": {"repo": config.parent}, "small": {"repo": zoo.root / "one"}}
    for device, default in (("cpu", "small"), ("cuda", "large")):
        rig = rig_for(bases, device=device, memory_bytes=10**11)
        rig.service.start(lambda entry: None)
        assert rig.service.default.id == default


def test_remote_code_is_never_run(rig_for, zoo, tmp_path):
    folder = shutil.copytree(zoo.root / "one", tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.C"}}'
    )
    with pytest.raises(ModelError, match="remote code"):
        rig_for({"b": {"repo": folder}}).ask("b")
    assert not (tmp_path / "ran").exists()


def test_a_base_with_cut_or_missing_weights_is_refused(rig_for, zoo, tmp_path):
    cut = tiny.make_base(tmp_path / "cut")
    (cut / "model.safetensors").write_bytes((cut / "model.safetensors").read_bytes()[:-9])
    short = tiny.make_base(tmp_path / "short", num_hidden_layers=1)
    shutil.copy(zoo.root / "one/config.json", short)
    rig = rig_for({"cut": {"repo": cut}, "short": {"repo": short}})
    for model, said in (("cut", "corrupt"), ("short", "lack model.layers.1")):
        with pytest.raises(ModelError, match=said):
            rig.ask(model)


def test_a_subfolder_is_fetched_without_its_neighbours(rig_for, hub, zoo, tmp_path):
    for folder, source in (("", "two"), ("run [1]", "one"), ("run 1", "two")):
        shutil.copytree(zoo.root / source, tmp_path / "repo" / folder)
    hub.repos["owner/runs"] = tmp_path / "repo"
    reply = rig_for({"b": {"repo": "owner/runs", "subfolder": "run [1]"}}).ask("b")
    assert reply.text == zoo.expected("one", "Hello", 12)
    assert {name.partition("/")[0] for _, name in hub.fetched} == {"run [1]"}
