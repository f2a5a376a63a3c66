import itertools

import pytest
import torch

from engine.core.errors import SettingsError
from engine.platform import int8_kernel
from engine.platform.machine import Machine


@pytest.mark.parametrize(("bits", "error"), [(8, 0.1), (7, 0.4)])
def test_int8_keeps_small_activations_beside_an_outlier(bits, error):
    if bits > int8_kernel.exact_bits():
        pytest.skip("this processor's sums would saturate")
    torch.manual_seed(0)
    matrix, x = int8_kernel.Int8Matrix([torch.randn(32, 64)], bits), torch.randn(3, 64)
    x[0, 0], x[1] = 300, 0
    expected = x @ matrix.widened(slice(None)).t()
    torch.testing.assert_close(matrix(x), expected, atol=error, rtol=0)
    torch.testing.assert_close(
        torch.tensor(matrix.times_vector(x[0].numpy())), expected[0], atol=error, rtol=0
    )


@pytest.mark.parametrize(("exact", "faster"), list(itertools.product([True, False], repeat=2)))
def test_auto_is_int8_only_where_the_kernel_is_right_and_faster(monkeypatch, exact, faster):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(int8_kernel, "kernel_is_exact", lambda: exact)
    monkeypatch.setattr(int8_kernel, "kernel_is_faster", lambda: faster)
    assert Machine.detect().precision == ("int8" if exact and faster else "fp32")
    if not exact:
        monkeypatch.setenv("FINSWAP_PRECISION", "int8")
        with pytest.raises(SettingsError, match="x86"):
            Machine.detect()
