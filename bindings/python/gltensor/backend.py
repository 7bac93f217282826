"""gltensor as an `onnx.backend`. It needs the package onnx."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from ._errors import Error, ErrorCode
from ._model import Inputs, Model

__all__ = ["Backend", "BackendRep", "is_compatible", "prepare", "run_model", "run_node", "supports_device"]


class BackendRep(base.BackendRep):
    def __init__(self, model: Model) -> None:
        self._model = model
        self._results = base.namedtupledict("Outputs", [port.name for port in model.outputs])

    def run(self, inputs: Inputs, **kwargs: object) -> tuple[Any, ...]:
        """Returns the outputs in order. The result also takes their names as indices."""
        results: tuple[Any, ...] = self._results(*self._model._run(inputs, self._model._all_outputs))
        return results


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Arrays come from the CPU, and go back there."""
        return device.split(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: object) -> bool:
        try:
            cls.prepare(model, device)
        except Error as error:
            if error.code != ErrorCode.UNSUPPORTED:
                raise
            return False
        return True

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> BackendRep:  # noqa: ANN401
        """Takes the keywords of `Model`, and passes over others, as ONNX's tests have."""
        if not cls.supports_device(device):
            raise Error(ErrorCode.UNSUPPORTED, f'the device is "{device}", and this backend takes its arrays on "CPU"')
        options = {name: value for name, value in kwargs.items() if name in (Model.__init__.__kwdefaults__ or ())}
        return BackendRep(Model(model.SerializeToString(), **options))

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Inputs, device: str = "CPU", **kwargs: object
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device, **kwargs).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Sequence[Any],
        device: str = "CPU",
        outputs_info: object = None,
        **kwargs: Any,  # noqa: ANN401
    ) -> tuple[Any, ...]:
        """Runs it at `opset_version`, or at the newest."""
        arrays = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
        graph = helper.make_graph(
            [node],
            "node",
            [
                helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
                for name, x in arrays.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in filter(None, node.output)],
        )
        opset = helper.make_opsetid(node.domain, kwargs.get("opset_version", onnx.defs.onnx_opset_version()))
        model = onnx.shape_inference.infer_shapes(helper.make_model(graph, opset_imports=[opset]))
        return cls.run_model(model, arrays, device, **kwargs)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
