import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, as_array
from ._context import Context, StrPath, default_context
from ._errors import Error, ErrorCode, position_of
from ._texture import Picture, Texture

Precision = Literal["fp32", "fp16"]
Input = ArrayLike | Texture | Picture
Inputs = Mapping[str, Input] | Sequence[Input] | Array | Texture | Picture


@dataclasses.dataclass(frozen=True)
class Port:
    """An input or an output, as it is declared."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | str | None, ...] | None
    """A symbolic size is its name, or None. The shape is None if even the number of axes is open."""
    quantization: tuple[float, int] | None
    """A scale and a zero point. `run` applies them only to textures."""
    labels: tuple[str, ...]
    decides_shapes: bool
    _held_as: np.dtype[Any] = dataclasses.field(repr=False)


def _ports_in(described: "list[_core.PortFields]") -> tuple[Port, ...]:
    return tuple(
        Port(name, np.dtype(declared or held), shape, quantization, labels, decides_shapes, np.dtype(held))
        for name, held, declared, shape, quantization, labels, decides_shapes in described
    )


def _picture_of(value: Texture | Picture) -> _core.Picture:
    return (Picture(value) if isinstance(value, Texture) else value)._core


def _operand_for(port: Port, value: Input) -> Array | _core.Picture:
    if isinstance(value, (Texture, Picture)):
        return _picture_of(value)
    return as_array(value, port.dtype, f'input "{port.name}"').astype(port._held_as, copy=False)


class _Network:
    def __init__(self, core: _core.Network, context: Context | None) -> None:
        self._core = core
        self._context = context
        self.inputs = _ports_in(core.inputs())
        self.outputs = _ports_in(core.outputs())
        self._all_outputs = list(range(len(self.outputs)))

    @property
    def context(self) -> Context:
        # Not before it is needed, so that a process may load a model and then fork.
        if self._context is None:
            self._context = default_context()
        return self._context

    def run(self, inputs: Inputs, *, into: Mapping[str, Texture | Picture] | None = None) -> dict[str, Array]:
        """Takes the inputs by name, in order, or alone, and returns the outputs by name.

        An array may have any strides, and any type whose values the input can take. A texture is fitted to its input as
        `Picture` says. The outputs named in `into` are drawn there instead, and stay on the GPU.
        """
        drawn = [(self._output_index(name), _picture_of(target)) for name, target in into.items()] if into else []
        wanted = [i for i, port in enumerate(self.outputs) if port.name not in into] if into else self._all_outputs
        return {self.outputs[i].name: array for i, array in zip(wanted, self._run(inputs, wanted, drawn), strict=True)}

    def _run(self, inputs: Inputs, wanted: list[int], drawn: Sequence[tuple[int, _core.Picture]] = ()) -> list[Array]:
        operands = self._operands(inputs)
        arrays = self._core.run(self.context._core, operands, wanted, drawn)
        for position, index in enumerate(wanted):
            port = self.outputs[index]
            if port.dtype != port._held_as:
                arrays[position] = arrays[position].astype(port.dtype)
        return arrays

    def _operands(self, inputs: Inputs) -> list[Array | _core.Picture]:
        if isinstance(inputs, (dict, Mapping)):
            values = [inputs[port.name] for port in self.inputs if port.name in inputs]
            if not len(values) == len(inputs) == len(self.inputs):
                raise self._wrong_names(inputs)
        else:
            values = list(inputs) if isinstance(inputs, Sequence) else [inputs]
            if len(values) != len(self.inputs):
                names = [port.name for port in self.inputs]
                raise Error(ErrorCode.INVALID_ARGUMENT, f"{len(values)} inputs were given, and the model takes {names}")
        return [_operand_for(port, value) for port, value in zip(self.inputs, values, strict=True)]

    def _wrong_names(self, given: Mapping[str, Input]) -> Error:
        names = [port.name for port in self.inputs]
        if unknown := [name for name in given if name not in names]:
            return Error(ErrorCode.UNKNOWN_NAME, f"the model has no input {unknown[0]!r}; it has {names}")
        return Error(ErrorCode.UNBOUND, f"the inputs {[name for name in names if name not in given]} are missing")

    def _output_index(self, name: str) -> int:
        names = [port.name for port in self.outputs]
        if name not in names:
            raise Error(ErrorCode.UNKNOWN_NAME, f"the model has no output {name!r}; it has {names}")
        return names.index(name)


def _source_of(source: StrPath | bytes) -> str | bytes:
    return source if isinstance(source, bytes) else os.fsdecode(source)


class Model(_Network):
    """An ONNX or TensorFlow Lite model, from a file or from its bytes. Its first run for a set of shapes compiles.

    `precision` is how float32 is stored between layers, and `arithmetic` how they multiply. `precision_file` is what
    `gltensor calibrate` wrote. It stays within `max_bytes` of GPU memory by running in tiles. `member` chooses a model
    of a MediaPipe bundle, and `data_folder` holds its external data.
    """

    def __init__(
        self,
        source: StrPath | bytes,
        *,
        precision: Precision = "fp32",
        arithmetic: Precision = "fp32",
        precision_file: StrPath = "",
        max_bytes: int = 0,
        member: str = "",
        data_folder: StrPath = "",
        context: Context | None = None,
    ) -> None:
        multiplies_halves = position_of(arithmetic, get_args(Precision), "arithmetic") == 1
        stores_halves = position_of(precision, get_args(Precision), "precision") == 1 or multiplies_halves
        options = stores_halves, multiplies_halves, max_bytes, precision_file, data_folder, member
        super().__init__(_core.load_model(_source_of(source), *options), context)

    def save_plan(self, file: StrPath, inputs: Inputs | None = None, *, portable: bool = False) -> None:
        """Writes what `run` would compile for inputs like these, for `Plan`. They are needed unless all is fixed.

        The plan is for this GPU, or if it is `portable` for any.
        """
        operands = self._operands([_zeros_for(port) for port in self.inputs] if inputs is None else inputs)
        self._core.save_plan(self.context._core, operands, file, portable)


def _zeros_for(port: Port) -> Array:
    sizes = [size for size in port.shape or () if isinstance(size, int)]
    if port.decides_shapes or port.shape is None or len(sizes) < len(port.shape):
        raise Error(ErrorCode.UNBOUND, f'the shapes depend on input "{port.name}", so give save_plan some inputs')
    return np.zeros(sizes, port.dtype)


class Plan(_Network):
    """A saved plan, from a file or from its bytes. A driver runs the GLSL in it, so trust it as you would code."""

    def __init__(self, source: StrPath | bytes, *, context: Context | None = None) -> None:
        context = context or default_context()
        super().__init__(_core.load_plan(context._core, _source_of(source)), context)
