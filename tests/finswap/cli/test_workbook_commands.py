"""`finswap statements` and `finswap grid`."""

import subprocess
import sys
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from engine.inference import InferenceEngine
from finswap import cli
from tests.apps import ROOT
from tests.sheets import by_period, values
from tests.test_imports import RUN_LIGHTLY


@pytest.fixture
def finswap(writer_catalog, cache, tmp_path, monkeypatch):
    monkeypatch.setenv("FINSWAP_CACHE", str(cache))
    monkeypatch.setenv("FINSWAP_CATALOG", str(writer_catalog))
    monkeypatch.setenv("FINSWAP_PRECISION", "fp32")
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(cli.app, [*map(str, arguments)])


def test_statements_loads_neither_torch_nor_gradio(filings, tmp_path):
    job = f"finswap('statements', '{filings[0]}', 'lost.pdf', '--output', '{tmp_path}/out.xlsx')"
    command = [sys.executable, "-c", RUN_LIGHTLY, job]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, "'lost.pdf' is missing" in ran.stderr) == (0, True), ran.stderr
    assert dict(by_period(tmp_path / "out.xlsx", "Income statement"))["Net sales"]["FY2025"] == 500


def test_no_file_is_replaced_unless_it_is_named_as_the_output(finswap, filings):
    name = "tern-media-inc-statements.xlsx"
    assert finswap("statements", filings[0]).stdout == f"The statements are in {name}\n"
    for arguments, refusal in [
        ([filings[0]], "exists. Name it as --output"),
        ([name, "--output", name], "one of the inputs"),
        ([filings[0], "--output", filings[1]], "End its name in .xlsx"),
        ([filings[0], "--output", "nowhere/out.xlsx"], "a folder that exists"),
    ]:
        ran = finswap("statements", *arguments)
        assert (ran.exit_code, refusal in ran.output + str(ran.exception)) == (1, True)


def test_ctrl_c_keeps_the_finished_cells_and_the_same_command_does_the_rest(
    finswap, filings, tmp_path
):
    (tmp_path / "q.txt").write_text("What was revenue?\nWhy did the board thank the staff?\n")
    arguments = "grid", "q.txt", *filings, "--output", "out.xlsx"
    with patch.object(InferenceEngine, "run", side_effect=KeyboardInterrupt):
        ran = finswap(*arguments)
    assert (ran.exit_code, ran.stdout) == (130, "2 of 4 cells are in out.xlsx\n")
    assert [row[1] for row in values("out.xlsx", "Answers")[1:]] == [500_000_000, "not run yet"]
    ran = finswap(*arguments)
    assert (ran.exit_code, ran.stdout) == (0, "4 of 4 cells are in out.xlsx\n")
    assert "2 of 4 cells were finished before" in ran.stderr
    assert "finswap: 3 of 4 cells\n" in ran.stderr
    assert "thanks the staff" in values("out.xlsx", "Answers")[2][2]


def test_a_grid_that_fills_no_cell_fails_and_replaces_nothing(finswap, filings, tmp_path):
    (tmp_path / "q.txt").write_text("What was revenue?")
    finswap("grid", "q.txt", filings[0], "--output", "out.xlsx")
    ran = finswap("grid", "q.txt", "mistyped.pdf", "--output", "out.xlsx")
    assert ran.exit_code == 1
    assert "'mistyped.pdf' is missing: there is no such file." in ran.stderr
    assert values("out.xlsx", "Answers")[1][1] == 500_000_000
