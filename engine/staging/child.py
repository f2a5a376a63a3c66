"""The staging child: downloads or converts weights into a draft folder, or tries the NF4 kernel.

It runs as a script, so that a download does not wait for torch to be imported, and in a process
of its own, so that its memory is returned and a crash in native code spares the server.
"""

import errno
import glob
import importlib
import json
import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

DISK_FULL, BAD_WEIGHTS = 28, 29  # exit statuses
NF4 = {"load_in_4bit": True, "bnb_4bit_quant_type": "nf4", "bnb_4bit_use_double_quant": True}


def download(draft: Path, repo: str, commit: str, subfolder: str, names: list[str]) -> None:
    from huggingface_hub import snapshot_download

    scratch = draft / ".download"
    wanted = [glob.escape(Path(subfolder, name).as_posix()) for name in names]
    snapshot_download(repo, revision=commit, allow_patterns=wanted, local_dir=scratch)
    for name in names:
        Path(scratch, subfolder, name).rename(draft / name)
    shutil.rmtree(scratch)


def quantize(draft: Path, folder: str, dtype: str, text_files: list[str]) -> None:
    import torch
    from transformers import BitsAndBytesConfig

    kind = getattr(torch, dtype)
    nf4 = BitsAndBytesConfig(**NF4, bnb_4bit_compute_dtype=kind)
    model = _load(folder, quantization_config=nf4, dtype=kind)
    # No forward pass may come first: on some processors it repacks the weights for the CPU alone.
    states = [getattr(weight, "quant_state", None) for weight in model.parameters()]
    assert not any(getattr(state, "packing_format_for_cpu", False) for state in states)
    model.save_pretrained(draft)
    for name in set(text_files) - {"config.json"}:
        shutil.copyfile(Path(folder, name), draft / name)


def round_to_int8(draft: Path, folder: str, sample: list[int]) -> None:
    sys.path.append(str(Path(__file__).parents[2]))  # a Space runs the engine without installing it
    from engine.platform.preload import hide_progress_bars
    from engine.staging import int8_copy

    hide_progress_bars()
    int8_copy.write(_load(folder, dtype="auto"), sample, draft)


def _load(folder: str, **how: Any) -> Any:
    from transformers import AutoModelForCausalLM

    loaded: Any = AutoModelForCausalLM.from_pretrained(
        folder, device_map="cpu", trust_remote_code=False, output_loading_info=True, **how
    )
    model, report = loaded
    if report["missing_keys"]:  # transformers has filled them with random numbers
        print(f"\nthey lack {min(report['missing_keys'])}")
        sys.exit(BAD_WEIGHTS)
    return model


def try_kernel(_: Path, device: str, dtype: str) -> None:
    """Only a crash counts. The worker meets any exception itself, and knows whose fault it is."""
    with suppress(Exception):
        import torch

        layers: Any = importlib.import_module("bitsandbytes.nn")
        kind = getattr(torch, dtype)
        layer = layers.Linear4bit(256, 256, bias=False, compute_dtype=kind, quant_type="nf4")
        layer.support_avx512bf16_for_cpu = False  # as in the worker
        layer.to(device)
        for rows in (1, 64):  # which are different kernels
            layer(torch.ones(1, rows, 256, dtype=kind, device=device)).sum().item()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with, args=(os.getppid(),), daemon=True).start()
    job, draft_folder, arguments = sys.argv[1:]
    try:
        functions = download, quantize, round_to_int8, try_kernel
        jobs: dict[str, Any] = {function.__name__: function for function in functions}
        jobs[job](Path(draft_folder), *json.loads(arguments))
    except Exception as error:
        # By text, since safetensors and the Hub's client wrap the system's error in their own.
        if any(os.strerror(n) in str(error) for n in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            sys.exit(DISK_FULL)
        first_line = str(error).strip().partition("\n")[0]
        sys.exit(f"\n{type(error).__name__}: {first_line}")
