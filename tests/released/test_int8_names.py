"""The functions and classes of the released int8 modules."""

import torch

from engine.int8 import Int8Linear, Int8Matrix, kernel_is_exact, quantize
from engine.int8_step import Int8Step
from engine.lean import LeanModel, supports
from engine.worker.models import int8
from tests import tiny


def test_a_matrix_stacks_layers_and_multiplies():
    torch.manual_seed(0)
    first, second, x = torch.nn.Linear(64, 8), torch.nn.Linear(64, 4), torch.randn(3, 64)
    matrix = Int8Matrix([first.weight, second.weight], 8)
    layer = Int8Linear(second, matrix, 8)
    assert kernel_is_exact()
    torch.testing.assert_close(layer(x), second(x), atol=0.03, rtol=0)
    torch.testing.assert_close(matrix.widened(slice(8, 12)), second.weight, atol=0.01, rtol=0)
    torch.testing.assert_close(torch.tensor(matrix.times_vector(x[0].numpy())), matrix(x)[0])


@torch.no_grad()
def test_a_model_is_quantized_in_place_and_takes_steps():
    model = tiny.make_model()
    expected = model(torch.tensor([[5, 6]])).logits[0]
    quantize(model)
    lean = LeanModel(model, {}, torch.float32)
    step, cache = Int8Step(lean), lean.new_cache(2)
    logits = torch.cat([step(5, cache[:, :, :1]), step(6, cache)])
    rotation = lean.rotation(logits, torch.tensor([0, 3]))
    torch.testing.assert_close(rotation[0], torch.eye(16))
    torch.testing.assert_close(rotation[1, 0, 8], torch.tensor(3.0).sin())
    assert supports(model.config)
    assert isinstance(model.lm_head, Int8Linear)
    assert (logits - expected).norm() < 0.1 * expected.norm()


def test_the_same_names_are_in_the_later_package():
    assert int8.Int8Matrix is Int8Matrix
    assert ("gate_proj", "up_proj") in int8.TOGETHER
    assert not hasattr(int8, "no_such_name")
