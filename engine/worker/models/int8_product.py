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


def quiet_product(graph: Graph, rows: Rows, matrix: Rounded) -> Value:
    weights, scales = graph.matrix(matrix.weights), graph.constant(matrix.scales / PEAK)
    middle = graph.constant(MIDDLE, np.uint8)
    return graph.op("MatMulIntegerToFloat", rows.rounded, weights, rows.peaks, scales, middle)


def whole_product(graph: Graph, x: Value, matrix: Rounded) -> Value:
    """[rows, inputs] -> [rows, outputs]."""
    quiet = quiet_product(graph, round_rows(graph, x, matrix), matrix)
    loud = graph.op("Gather", x, graph.constant(matrix.loud), axis=1)
    return graph.op("Gemm", loud, graph.constant(matrix.loud_weights), quiet)
