"""The ONNX operators that multiply by an int8 matrix. `int8_format` explains the steps."""

from typing import NamedTuple

import numpy as np
import torch

from engine.platform.int8_format import PEAK, Rounded, hadamard
from engine.platform.onnx_graph import Graph, Value

MIDDLE = 128  # inputs go in as unsigned bytes, which is what the fast kernels take


class Rows(NamedTuple):
    """A layer's quiet inputs, mixed and rounded. No row affects another."""

    rounded: Value
    peaks: Value


def round_rows(graph: Graph, x: Value, matrix: Rounded) -> Rows:
    op, constant, inputs = graph.op, graph.constant, len(matrix.weights)
    mixer = hadamard(inputs)
    quiet = op("Mul", x, constant(torch.ones(inputs).index_fill(0, matrix.loud, 0)))
    blocks = op("Reshape", quiet, constant([-1, len(mixer)]))
    mixed = op("Reshape", op("MatMul", blocks, constant(mixer)), constant([-1, inputs]))
    peaks = op("ReduceMax", op("Abs", mixed), constant([1]))
    step, middle = constant(1 / PEAK, np.float32), constant(MIDDLE, np.uint8)
    return Rows(op("QuantizeLinear", op("Div", mixed, peaks), step, middle), peaks)


def add_quiet_product(graph: Graph, y: Value, rows: Rows, matrix: Rounded) -> Value:
    """`y` is the part of the product that was taken in fp32."""
    op, constant = graph.op, graph.constant
    one, middle = constant(1, np.float32), constant(MIDDLE, np.uint8)
    # The operator could take the scales, but lists them anew on each call: a tenth of a step.
    sums = op("MatMulIntegerToFloat", rows.rounded, graph.matrix(matrix.weights), one, one, middle)
    scaled = op("Mul", sums, constant(matrix.scales / PEAK))
    return op("GatedAdd", y, scaled, rows.peaks)  # y + scaled * peaks, in one pass


def whole_product(graph: Graph, x: Value, matrix: Rounded) -> Value:
    """[rows, inputs] -> [rows, outputs]."""
    loud = graph.op("Gather", x, graph.constant(matrix.loud), axis=1)
    y = graph.op("MatMul", loud, graph.constant(matrix.loud_weights))
    return add_quiet_product(graph, y, round_rows(graph, x, matrix), matrix)
