import os
import subprocess
import sys

import pytest

from benchmarks.gpu_check import write_report
from tests.apps import ROOT


def test_the_report_has_every_step_even_after_a_failure(tmp_path):
    steps = {
        "Tests": ["-c", "raise SystemExit('two failed')"],
        "Benchmark": ["-c", "import os; print('offline', os.environ['HF_HUB_OFFLINE'])"],
    }
    assert not write_report(report := tmp_path / "report.md", "A card", steps)
    assert [line for line in report.read_text().splitlines() if line and "```" not in line] == [
        "# GPU check",
        "A card",
        *("## Tests", "two failed", "Tests: FAILED"),
        *("## Benchmark", "offline 1", "Benchmark: passed"),
    ]
    assert write_report(report, "A card", {"Benchmark": steps["Benchmark"]})


@pytest.mark.slow
def test_with_no_gpu_the_check_fails_and_does_not_seem_to_pass(tmp_path):
    command = ["make", "gpu-check", f"PYTHON={sys.executable}", f"ARGS=--report={tmp_path}/r.md"]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode
    assert "finds no CUDA device" in done.stderr
    assert not list(tmp_path.iterdir())
