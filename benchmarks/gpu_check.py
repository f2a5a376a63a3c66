"""Runs the `gpu` tests and the GPU benchmark, with no network, and writes a report."""

import argparse
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import torch

ROOT = Path(__file__).parent.parent
LIBRARIES = ("torch", "transformers", "peft", "bitsandbytes")


def write_report(report, machine, steps):
    """Runs each step, even after one that fails. Returns whether all of them passed."""
    report.write_text(f"# GPU check\n\n{machine}\n", encoding="utf-8")
    environment, statuses = os.environ | {"HF_HUB_OFFLINE": "1"}, []
    for title, arguments in steps.items():
        print(f"{title}: python {' '.join(arguments)}", flush=True)
        with report.open("a", encoding="utf-8") as file:  # as it goes, in case a step hangs
            print(f"\n## {title}\n\n```text", file=file, flush=True)
            command = [sys.executable, "-u", *arguments]
            done = subprocess.run(command, cwd=ROOT, env=environment, stdout=file, stderr=file)
        statuses.append(done.returncode)
        verdict = f"{title}: FAILED" if done.returncode else f"{title}: passed"
        print(verdict, flush=True)
        with report.open("a", encoding="utf-8") as file:
            print(f"```\n\n{verdict}", file=file)
    return not any(statuses)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, default=Path("gpu-report.md"))
    parser.add_argument("--layers", default="32", help="of the benchmark's 8B-shaped model")
    parser.add_argument("--rounds", default="3")
    args = parser.parse_args()
    if not torch.cuda.is_available():  # the tests would all be skipped, and seem to pass
        sys.exit(f"torch {torch.__version__} finds no CUDA device, so nothing was checked.")
    card = torch.cuda.get_device_properties(0)
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    machine = (
        f"{card.name}, {card.total_memory / 1e9:.0f} GB; CUDA {torch.version.cuda}; {libraries}"
    )
    sizes = f"--layers={args.layers}", f"--rounds={args.rounds}"
    steps = {
        "Tests": ["-m", "pytest", "-m", "gpu", "-v", "tests/engine"],
        "Benchmark": ["-m", "benchmarks", "gpu", *sizes],
    }
    passed = write_report(args.report, machine, steps)
    print(f"The report is in {args.report}.")
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
