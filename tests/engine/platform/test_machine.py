import os
import platform

import pytest
import torch

from engine.core.errors import SettingsError
from engine.platform import cores, onnx_graph
from engine.platform.machine import Machine


@pytest.mark.parametrize(
    ("processor", "vectors", "precision"),
    [
        ("x86_64", "AVX2", "int8"),
        ("AMD64", "AVX512", "int8"),
        ("arm64", "DEFAULT", "int8"),
        ("aarch64", "SVE256", "int8"),
        ("x86_64", "DEFAULT", "fp32"),
        ("ppc64le", "VSX", "fp32"),
    ],
)
def test_auto_goes_by_the_kind_of_processor(monkeypatch, processor, vectors, precision):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(platform, "machine", lambda: processor)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: vectors)
    assert (Machine.detect().precision, Machine.detect().auto_precision) == (precision, True)
    monkeypatch.setenv("FINSWAP_PRECISION", "int8")
    assert (Machine.detect().precision, Machine.detect().auto_precision) == ("int8", False)


def test_int8_is_refused_on_a_gpu(monkeypatch):
    monkeypatch.setenv("SPACES_ZERO_GPU", "1")
    monkeypatch.setenv("FINSWAP_PRECISION", "int8")
    with pytest.raises(SettingsError, match="for a CPU"):
        Machine.detect()


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 12),
        ({"cpu.max": "max 100000\n"}, 12),
        ({"cpu.max": "200000 100000\n"}, 2),
        ({"cpu.max": "350000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 12),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 12),
    ],
)
def test_threads_keep_within_a_containers_cores(monkeypatch, tmp_path, files, threads):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "CGROUP", tmp_path)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(12), raising=False)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 32)
    assert onnx_graph.session_options().intra_op_num_threads == threads


def test_the_owner_can_ask_for_fewer_threads():
    assert (os.environ["OMP_NUM_THREADS"], cores.thread_count()) == ("1", 1)
