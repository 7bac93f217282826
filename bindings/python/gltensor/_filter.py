from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, as_array
from ._context import Context, default_context
from ._errors import Error, ErrorCode
from ._texture import Texture


class Filter:
    """A GLSL ES 3.00 fragment shader that is drawn over its outputs. `tags` has the value of each `$(TAG)` in it."""

    def __init__(
        self,
        source: str,
        tags: Mapping[str, str | int | float] | None = None,
        *,
        name: str = "filter",
        context: Context | None = None,
    ) -> None:
        self.context = context or default_context()
        values = {
            tag: str(value).lower() if isinstance(value, bool) else str(value) for tag, value in (tags or {}).items()
        }
        self._core = _core.make_filter(self.context._core, name, source, values)

    def set_uniform(self, name: str, value: ArrayLike) -> None:
        """Sets it for all later runs. It takes all its components, and a matrix as its columns."""
        array = np.asarray(value)
        # Python's integers suit any kind of number.
        kinds = {"b": ["bool"], "f": ["float32"]}.get(array.dtype.kind, ["int32", "uint32", "float32"])
        refusals = []
        for kind in kinds:
            try:
                return self._core.set_uniform(name, as_array(array, np.dtype(kind), f'uniform "{name}"').ravel())
            except Error as error:
                if error.code != ErrorCode.TYPE_MISMATCH:
                    raise
                refusals.append(error)
        raise refusals[0]

    def set_block(self, name: str, data: bytes | Array) -> None:
        """Sets all the bytes of a uniform block."""
        self._core.set_block(name, data if isinstance(data, bytes) else data.tobytes())

    def run(self, inputs: Mapping[str, Texture], outputs: Texture | Sequence[Texture]) -> None:
        """Draws it, and does not wait. Output N receives location N."""
        targets = [outputs] if isinstance(outputs, Texture) else outputs
        self._core.run(
            {name: texture._core for name, texture in inputs.items()}, [texture._core for texture in targets]
        )
