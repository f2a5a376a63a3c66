import json

import pytest
from typer.testing import CliRunner

from finswap.cli import app
from tests import tiny
from tests.finswap.tables.files import workbook


@pytest.fixture
def finswap(zoo, cache):
    def run(*arguments, catalog=zoo.catalog):
        settings = {"FINSWAP_CACHE": str(cache), "FINSWAP_PRECISION": "fp32"}
        return CliRunner().invoke(app, [*map(str, arguments), f"--catalog={catalog}"], env=settings)

    return run


def test_eval_scores_both_sides_and_writes_json(finswap, rig, tmp_path):
    texts = ["Acme soars", "Acme falls", "Quiet day", "More news"]
    said = [rig.ask("one/mood", text).text for text in texts]
    truth = [*said[:3], "up" if said[3] != "up" else "down"]
    rows = "".join(f"{text},{label.upper()}\n" for text, label in zip(texts, truth, strict=True))
    (tmp_path / "a.csv").write_text(f"text,label\n{rows}")
    result = finswap("eval", "one/mood", tmp_path / "a.csv", "--json", tmp_path / "s.json")
    report = json.loads((tmp_path / "s.json").read_text())
    assert "accuracy 75.0% (95%: 30.1% to 95.4%)" in result.output
    assert (report["adapter"]["accuracy"], report["base"]["revisions"]["adapter"]) == (0.75, None)
    (tmp_path / "b.csv").write_text("text,label\nAcme,2\n")
    assert "'2', which is not a label" in finswap("eval", "one/mood", tmp_path / "b.csv").output


def test_batch_writes_beside_the_file_and_overwrites_nothing(finswap, tmp_path):
    (tmp_path / "a.txt").write_text("One\nTwo\n")
    assert finswap("batch", "one/mood", tmp_path / "a.txt").exit_code == 0
    assert (tmp_path / "a-finswap.txt").read_text().count("done") == 2
    assert "exists" in finswap("batch", "one/mood", tmp_path / "a.txt").output
    assert finswap("batch", "one/mood", tmp_path / "a-finswap.txt").exit_code == 0


def test_check_fetches_no_base_weights_and_names_each_fault(finswap, hub, zoo, tmp_path):
    hub.repos |= {
        "o/base": zoo.root / "one",
        "o/good": zoo.root / "one-a",
        "o/gated": zoo.root / "one-a",
    }
    hub.gated.add("o/gated")
    adapters = {
        "good": {"repo": "o/good", "system": "Hm"},
        "gated": {"repo": "o/gated"},
        "missing": {"repo": "o/missing"},
        "wide": {"repo": str(zoo.root / "one-wrong")},
        "merged": {"repo": str(tiny.make_base(tmp_path / "merged"))},
    }
    (catalog := tmp_path / "c.yaml").write_text(
        json.dumps({"bases": {"b": {"repo": "o/base", "adapters": adapters}}})
    )
    good = finswap("check", "b/good", "--prompt", catalog=catalog)
    assert good.exit_code == 0
    for said in (
        "fits and has an effect",
        "declares the base",
        "base's chat template",
        "system\\nHm",
    ):
        assert said in good.output
    whole = finswap("check", catalog=catalog)
    assert whole.exit_code == 1
    for said in ("gated", "no repo 'o/missing'", "has the shape", "whole model", "4 with a fault"):
        assert said in whole.output
    assert ("o/base", "model.safetensors") not in hub.fetched
    hub.down = True
    catalog.write_text("bases: {b: {repo: o/other}}")
    assert "cannot be reached" in finswap("check", catalog=catalog).output


@pytest.mark.parametrize("command", ["batch", "eval"])
def test_a_command_takes_a_sheet_and_says_what_it_guessed(finswap, tmp_path, command):
    first = [["text", "label"], ["Acme soars", "up"]]
    second = [["Weekly report"], ["Blurb", "Label"], ["Acme is up", "up"], ["Beta is down", "down"]]
    file = workbook(tmp_path / "a.xlsx", {"First": first, "Second": second})
    result = finswap(command, "one/mood", file, "--sheet", "second")
    assert "2 rows" in result.stdout
    assert "Row 2 ('Blurb', 'Label') was taken as the header" in result.stderr
    assert "The column 'Blurb' was taken as the input" in result.stderr
    assert ("'Label' was taken as the answer" in result.stderr) == (command == "eval")
    assert "The sheet 'First' was read" in finswap(command, "one/mood", file).stderr
