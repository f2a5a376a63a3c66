"""Writes an ONNX graph one operator at a time, and opens it in ONNX Runtime."""

import copy
import itertools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import onnxruntime
import torch

from engine.platform.cores import thread_count

Value = str  # the name of an input, a constant or an operator's result
FLOAT, INT32, INT64 = 1, 6, 7  # as the format numbers its types
CONTRIB = "com.microsoft"  # the operators that ONNX Runtime adds to the standard
CONTRIB_OPERATORS = {
    "FusedMatMul",
    "GatedAdd",
    "GroupQueryAttention",
    "MatMulIntegerToFloat",
    "QuickGelu",
    "SkipSimplifiedLayerNormalization",
}


def _onnx() -> Any:
    """Its import takes a second, which a start on a GPU or in fp32 should not spend."""
    import onnx

    return onnx


class Graph:
    def __init__(self) -> None:
        self.label = ""  # starts the name of each new operator, which a profile shows
        self._numbers = itertools.count()
        self._nodes: list[Any] = []
        self._inputs: list[Any] = []
        self._constants: list[Any] = []
        self._lent: dict[Value, Any] = {}

    def input(self, name: str, kind: int = FLOAT) -> Value:
        self._inputs.append(_onnx().helper.make_tensor_value_info(name, kind, None))
        return name

    def constant(self, data: Any, dtype: Any = None) -> Value:
        name = self._new_name()
        self._constants.append(_onnx().numpy_helper.from_array(np.asarray(data, dtype), name))
        return name

    def matrix(self, weights: torch.Tensor) -> Value:
        """An int8 constant that stays out of the graph's own bytes, which are limited to 2 GB."""
        name = self._new_name()
        self._lent[name] = onnxruntime.OrtValue.ortvalue_from_numpy(weights.numpy())
        return name

    def op(self, kind: str, *operands: Value, **attributes: Any) -> Value:
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, results: int, *operands: Value, **attributes: Any) -> list[Value]:
        names = [self._new_name() for _ in range(results)]
        domain = CONTRIB if kind in CONTRIB_OPERATORS else ""
        make = _onnx().helper.make_node
        self._nodes.append(make(kind, operands, names, names[0], domain=domain, **attributes))
        return names

    def branch(self) -> Self:
        """One side of an `If`. It has operators and constants of its own, and can read ours."""
        side = copy.copy(self)
        side._nodes, side._constants = [], []
        return side

    def ending_in(self, *outputs: Value) -> Any:
        helper = _onnx().helper
        described = [helper.make_tensor_value_info(name, FLOAT, None) for name in outputs]
        return helper.make_graph(self._nodes, "finswap", [], described, self._constants)

    def open(self, outputs: Sequence[Value]) -> Any:
        """A session, with its own copy of the matrices, laid out for this processor."""
        helper, graph = _onnx().helper, self.ending_in(*outputs)
        graph.input.extend(self._inputs)
        graph.initializer.extend(_stub(name, lent.shape()) for name, lent in self._lent.items())
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        options = session_options()
        options.add_external_initializers(list(self._lent), list(self._lent.values()))
        providers = ["CPUExecutionProvider"]
        return onnxruntime.InferenceSession(model.SerializeToString(), options, providers)

    def _new_name(self) -> Value:
        return f"{self.label}#{next(self._numbers)}"


def _stub(name: Value, shape: Sequence[int]) -> Any:
    """Stands in the graph for a matrix that the session is lent."""
    tensor = _onnx().TensorProto
    stub = tensor(name=name, data_type=tensor.INT8, dims=shape, data_location=tensor.EXTERNAL)
    stub.external_data.add(key="location", value="memory")
    return stub


def session_options() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = thread_count(), 3
    # The graph is written as it should run, and a search for rewrites takes seconds.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # a plan is kept for each shape, and every step has its own
    # Long enough to stay awake from one token to the next, which saves a tenth of a step.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "2000")
    return options
