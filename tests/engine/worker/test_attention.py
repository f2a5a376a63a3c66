"""Each form of the lean pass's attention, against the sums written out."""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from engine.worker.models import attention
from engine.worker.models.lean import LeanModel

SIZES = [(1, 9), (5, 5), (5, 140)]  # one token, a new prompt, and more of a prompt


def both(rows, slots, device="cpu", dtype=torch.float32):
    torch.manual_seed(0)
    q, (keys, values) = torch.randn(rows, 6, 64), torch.randn(2, 1, slots, 2, 64).transpose(2, 3)
    scores = torch.einsum("rhd,hsd->hrs", q, keys[0].repeat_interleave(3, 0)) / 8
    hidden = torch.arange(slots) > torch.arange(slots - rows, slots)[:, None]
    shares = scores.masked_fill(hidden, -torch.inf).softmax(-1)
    expected = torch.einsum("hrs,hsd->rhd", shares, values[0].repeat_interleave(3, 0)).flatten(1)
    q, keys, values = (tensor.to(device, dtype) for tensor in (q, keys, values))
    attend = attention.attention_for(keys, rows, None, True, 3)  # they have a cache's slots
    return attend(q, keys, values).float().cpu(), expected


@pytest.mark.parametrize("flash", [True, False])
@pytest.mark.parametrize(("rows", "slots"), SIZES)
def test_each_row_sees_the_cache_and_the_rows_before_it(monkeypatch, rows, slots, flash):
    monkeypatch.setattr(attention, "has_flash", lambda x: flash)
    torch.testing.assert_close(*both(rows, slots), atol=1e-5, rtol=0)


def test_a_prompt_is_read_with_no_mask_and_without_cudnn(rig, monkeypatch):
    calls, forward = [], LeanModel.__call__

    def spy(self, tokens, positions, slots, cache, visible, *rest):
        calls.append((visible, torch.backends.cuda.cudnn_sdp_enabled()))
        return forward(self, tokens, positions, slots, cache, visible, *rest)

    monkeypatch.setattr(LeanModel, "__call__", spy)
    rig.ask("one/a", "Sales rose. " * 25, max_new_tokens=2)
    assert calls == [(None, False)] * 3
    assert torch.backends.cuda.cudnn_sdp_enabled()  # as the rest of the process had it


@pytest.mark.gpu
@pytest.mark.parametrize(("rows", "slots"), SIZES)
def test_a_fused_kernel_takes_every_unmasked_pass_on_cuda(rows, slots):
    flash = attention.has_flash(torch.ones(1, device="cuda", dtype=torch.float16))
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION if flash else SDPBackend.EFFICIENT_ATTENTION):
        torch.testing.assert_close(*both(rows, slots, "cuda", torch.float16), atol=0.01, rtol=0)
