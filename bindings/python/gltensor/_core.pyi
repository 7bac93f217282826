from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Input: TypeAlias = NDArray[Any] | Picture
PortFields: TypeAlias = tuple[
    str, str, str, tuple[int | str | None, ...] | None, tuple[float, int] | None, tuple[str, ...], bool
]

class Context:
    @property
    def renderer(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def max_texture_size(self) -> int: ...
    def finish(self) -> None: ...
    def close(self) -> None: ...

class Texture:
    @property
    def name(self) -> int: ...
    def read(self) -> NDArray[Any]: ...
    def write(self, texels: NDArray[Any], /) -> None: ...

class Filter:
    def set_uniform(self, name: str, values: NDArray[Any]) -> None: ...
    def set_block(self, name: str, data: bytes, /) -> None: ...
    def run(self, inputs: Mapping[str, Texture], outputs: Sequence[Texture], /) -> None: ...

class Picture:
    def __init__(
        self,
        texture: Texture,
        mean: Sequence[float],
        deviation: Sequence[float],
        bgr: bool,
        fit: int,
        width: int,
        height: int,
        /,
    ) -> None: ...

class Network:
    def inputs(self) -> list[PortFields]: ...
    def outputs(self) -> list[PortFields]: ...
    def run(
        self, context: Context, inputs: Sequence[_Input], wanted: Sequence[int], drawn: Sequence[tuple[int, Picture]], /
    ) -> list[NDArray[Any]]: ...
    def save_plan(self, context: Context, inputs: Sequence[_Input], file: _Path, for_any_device: bool, /) -> None: ...

def default_context() -> Context: ...
def open_context(
    adopts: bool,
    device: int | None,
    is_minimal: bool,
    is_debug: bool,
    cache_folder: _Path | None,
    cache_limit: int | None,
    parallel_compile: bool,
) -> Context: ...
def make_texture(
    context: Context, storage: str, width: int, height: int, name: int, is_linear: bool, wrap: int, /
) -> Texture: ...
def make_filter(context: Context, name: str, source: str, tags: Mapping[str, str], /) -> Filter: ...
def load_model(
    source: str | bytes,
    stores_halves: bool,
    multiplies_halves: bool,
    max_bytes: int,
    precision_file: _Path,
    data_folder: _Path,
    member: str,
    /,
) -> Network: ...
def load_plan(context: Context, source: str | bytes, /) -> Network: ...
