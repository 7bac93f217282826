import os
from typing import TypeVar

from . import _core

StrPath = str | os.PathLike[str]
_Context = TypeVar("_Context", bound="Context")


class Context:
    """An OpenGL ES 3.0 context. Threads may share it, and then take turns.

    It is a new headless one, or with `adopt` the EGL context that is current, which must outlive it. `device` is an
    index among EGL's devices. `minimal` makes it behave as the poorest conformant device, and `debug` checks every GL
    call. `cache_folder` keeps compiled programs between runs, in up to `cache_limit` bytes. `parallel_compile` uses
    all cores for them, and is only safe if no other thread is using GL just now.
    """

    def __init__(
        self,
        *,
        adopt: bool = False,
        device: int | None = None,
        minimal: bool = False,
        debug: bool = False,
        cache_folder: StrPath | None = None,
        cache_limit: int | None = None,
        parallel_compile: bool = False,
    ) -> None:
        self._core = _core.open_context(adopt, device, minimal, debug, cache_folder, cache_limit, parallel_compile)

    @property
    def renderer(self) -> str:
        return self._core.renderer

    @property
    def version(self) -> str:
        return self._core.version

    @property
    def max_texture_size(self) -> int:
        return self._core.max_texture_size

    def finish(self) -> None:
        """Waits until the GPU has done all the work given to it."""
        self._core.finish()

    def close(self) -> None:
        """Frees all its GPU memory. Its objects then raise `INVALID_STATE`."""
        self._core.close()

    def __enter__(self: _Context) -> _Context:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<gltensor.Context on {self.renderer}>"


class _DefaultContext(Context):
    def __init__(self) -> None:
        self._core = _core.default_context()

    def close(self) -> None:
        """Does nothing, since others may be using it."""


def default_context() -> Context:
    """The headless context of all that is given no other. It is made when it is first needed."""
    return _DefaultContext()
