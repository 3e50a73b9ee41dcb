"""Writing small networks for ONNX Runtime, and running them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

onnxruntime.disable_telemetry_events()


def open_session(model: bytes | str) -> Any:
    """Return a session that uses one core a call; our own threads make the calls."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class Graph:
    """A network under construction. Its input is named 'x'; values are known by name."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def _named(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Apply an operator to named values and arrays, and return the result's name."""
        name = f"value{len(self._nodes)}"
        self._nodes.append(
            helper.make_node(operator, [*map(self._named, inputs)], [name], **attributes)
        )
        return name

    def session(self, channels: int, outputs: Sequence[str]) -> Any:
        """Finish the network."""
        graph = helper.make_graph(
            self._nodes,
            "landloom",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", channels, "h", "w"])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
        return open_session(model.SerializeToString())
