"""What most scripts use of ONNX Runtime."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ._arrays import Array
from ._context import Context, StrPath
from ._model import Input, Model, Port, Precision

_PROVIDER = "GLTensorExecutionProvider"


@dataclasses.dataclass(frozen=True)
class NodeArg:
    name: str
    type: str
    """As "tensor(float)"."""
    shape: list[int | str | None]


def _node_arg(port: Port) -> NodeArg:
    element = {"float32": "float", "float64": "double"}.get(port.dtype.name, port.dtype.name)
    return NodeArg(port.name, f"tensor({element})", list(port.shape or ()))


class SessionOptions:
    """Takes ONNX Runtime's settings as attributes. They are for its own threads and optimiser, and have no effect."""

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)


def get_available_providers() -> list[str]:
    return [_PROVIDER]


class InferenceSession:
    """A `Model` with ONNX Runtime's methods. It runs on the GPU, whatever its options and providers say."""

    def __init__(
        self,
        path_or_bytes: StrPath | bytes,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Any] | None = None,
        provider_options: Sequence[Any] | None = None,
        *,
        precision: Precision = "fp32",
        context: Context | None = None,
    ) -> None:
        self._model = Model(path_or_bytes, precision=precision, context=context)

    def get_inputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self._model.inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self._model.outputs]

    def get_providers(self) -> list[str]:
        return [_PROVIDER]

    def run(
        self, output_names: Sequence[str] | None, input_feed: Mapping[str, Input], run_options: object = None
    ) -> list[Array]:
        """Returns the named outputs, or all of them."""
        model = self._model
        return model._run(
            input_feed, [model._output_index(name) for name in output_names] if output_names else model._all_outputs
        )
