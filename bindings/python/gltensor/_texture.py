from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, as_array
from ._context import Context, default_context
from ._errors import Error, ErrorCode, position_of

Storage = Literal["rgba8", "r8", "rg8", "rgba16f", "rgba32f", "rgba32i"]
Wrap = Literal["clamp", "repeat", "mirror", "zero"]
Fit = Literal["stretch", "crop", "pad"]

# The library's name for each, and its texels.
_STORAGES: dict[Storage, tuple[str, np.dtype[Any], int]] = {
    "rgba8": ("UI8", np.dtype(np.uint8), 4),
    "r8": ("R8", np.dtype(np.uint8), 1),
    "rg8": ("RG8", np.dtype(np.uint8), 2),
    "rgba16f": ("FP16", np.dtype(np.float16), 4),
    "rgba32f": ("FP32", np.dtype(np.float32), 4),
    "rgba32i": ("I32", np.dtype(np.int32), 4),
}


def _with_channels(texels: Array) -> Array:
    if texels.ndim not in (2, 3):
        raise Error(ErrorCode.SHAPE_MISMATCH, f"texels are [height, width, channels], and not {list(texels.shape)}")
    return np.atleast_3d(texels)


def _storage_for(texels: Array) -> Storage:
    if texels.dtype == np.uint8:
        return "r8" if texels.shape[2] == 1 else "rg8" if texels.shape[2] == 2 else "rgba8"
    if texels.dtype.kind == "f":
        return "rgba16f" if texels.dtype.itemsize == 2 else "rgba32f"
    return "rgba32i"


class Texture:
    """A texture of zeros, or with `gl_name` one of the application's, which must outlive it.

    `linear` and `wrap` are how a filter samples it.
    """

    def __init__(
        self,
        width: int,
        height: int,
        storage: Storage = "rgba8",
        *,
        gl_name: int = 0,
        linear: bool = False,
        wrap: Wrap = "clamp",
        context: Context | None = None,
    ) -> None:
        position_of(storage, list(_STORAGES), "storage")
        name, self.dtype, channels = _STORAGES[storage]
        self.shape = (height, width, channels)
        self.storage = storage
        self.context = context or default_context()
        mode = position_of(wrap, get_args(Wrap), "wrap")
        self._core = _core.make_texture(self.context._core, name, width, height, gl_name, linear, mode)

    @classmethod
    def from_array(
        cls,
        texels: ArrayLike,
        storage: Storage | None = None,
        *,
        linear: bool = False,
        wrap: Wrap = "clamp",
        context: Context | None = None,
    ) -> "Texture":
        """A new texture of that size, with what `write` takes. By default its storage follows their type."""
        array = _with_channels(np.asarray(texels))
        height, width, _ = array.shape
        texture = cls(width, height, storage or _storage_for(array), linear=linear, wrap=wrap, context=context)
        texture.write(array)
        return texture

    @property
    def gl_name(self) -> int:
        return self._core.name

    def read(self) -> Array:
        """Waits for the GPU, and returns [height, width, channels]."""
        return self._core.read()

    def write(self, texels: ArrayLike) -> None:
        """Takes [height, width, channels], or [height, width]. Grey and RGB become opaque RGBA."""
        array = _with_channels(as_array(texels, self.dtype, "the texture"))
        widens = self.shape[2] == 4 and array.shape[2] in (1, 3)
        if array.shape[:2] != self.shape[:2] or not (widens or array.shape[2] == self.shape[2]):
            raise Error(ErrorCode.SHAPE_MISMATCH, f"the texture is {list(self.shape)}, and not {list(array.shape)}")
        if widens:
            opaque = np.full(self.shape, 255 if self.dtype == np.uint8 else 1, self.dtype)
            opaque[..., :3] = array
            array = opaque
        self._core.write(array)

    def __repr__(self) -> str:
        return f"<gltensor.Texture {self.shape[1]}x{self.shape[0]} {self.storage}>"


class Picture:
    """A texture as a model sees it: `(pixel - mean) / std`, with pixels from 0 to 255.

    With neither, those that the model states apply, or else floats run from 0 to 1. An input is resized as `fit` says,
    to `size`, a width and a height, where the model's is symbolic. An output fills the texture, and undoes `fit`.
    """

    def __init__(
        self,
        texture: Texture,
        *,
        mean: float | Sequence[float] = (),
        std: float | Sequence[float] = (),
        bgr: bool = False,
        fit: Fit = "stretch",
        size: tuple[int, int] = (0, 0),
    ) -> None:
        self.texture = texture
        means, deviations = (np.ravel(numbers).astype(float).tolist() for numbers in (mean, std))
        self._core = _core.Picture(texture._core, means, deviations, bgr, position_of(fit, get_args(Fit), "fit"), *size)
