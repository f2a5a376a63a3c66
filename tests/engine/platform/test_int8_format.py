import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.platform import int8_format
from engine.platform.int8_format import round_weights
from engine.worker.models.int8 import Products


def product(x, matrix):
    return Products([matrix]).multiply(x, matrix)


@settings(max_examples=25)
@given(inputs=st.integers(1, 200), outputs=st.integers(1, 40), lean=st.sampled_from([0, 5]))
def test_rounding_is_fine_and_no_two_neighbours_can_overflow_avx2(inputs, outputs, lean):
    torch.manual_seed(inputs)
    weight = int8_format.mixed(torch.randn(outputs, inputs) + lean)  # all of one sign, once mixed
    matrix, x = round_weights(weight), torch.randn(3, inputs)
    pairs = matrix.weights[:-1:2].int() + matrix.weights[1::2]
    assert (255 * pairs.abs() < 2**15).all()
    assert (matrix.widened() - weight).norm() < 0.02 * weight.norm()
    assert (product(x, matrix) - x @ weight.t()).norm() < 0.02 * x.norm() * weight.norm()


def test_a_loud_input_costs_the_others_nothing_and_rows_do_not_meet():
    torch.manual_seed(0)
    weight, x = torch.randn(32, 256), torch.randn(4, 256)
    x[0, 100], x[1], x[2] = 1e4, 0, x[2] * 1e-6
    matrix, expected = round_weights(weight, x.square().sum(0)), x @ weight.t()
    errors = (product(x, matrix) - expected).norm(dim=1)
    assert (errors <= torch.tensor([3, 0, 3e-6, 3])).all()  # each row's size is 90
    assert (product(x, round_weights(weight)) - expected)[0].norm() > 30


@pytest.mark.parametrize("bad", [torch.nan, torch.inf])
def test_an_input_that_is_no_number_is_not_rounded_into_one(bad):
    x = torch.ones(2, 64)
    x[0, 3] = bad
    finite = product(x, round_weights(torch.ones(4, 64))).isfinite()
    assert finite.tolist() == [[False] * 4, [True] * 4]


def test_each_of_many_matrices_is_found_after_a_save(tmp_path):
    torch.manual_seed(0)
    weights = {f"layers.{n}": torch.randn(n + 1, 64) for n in range(7)}
    int8_format.save({name: round_weights(w) for name, w in weights.items()}, tmp_path)
    matrices, x = int8_format.load(tmp_path), torch.randn(2, 64)
    products = Products(list(matrices.values()))
    for name, weight in weights.items():
        y = products.multiply(x, matrices[name])
        torch.testing.assert_close(y, x @ weight.t(), atol=0.4, rtol=0)
