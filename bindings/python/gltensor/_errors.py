import enum
from collections.abc import Sequence


class ErrorCode(enum.IntEnum):
    """The kind of a failure. The numbers are the C API's."""

    INVALID_ARGUMENT = 1
    UNKNOWN_NAME = 2
    TYPE_MISMATCH = 3
    SHAPE_MISMATCH = 4
    UNBOUND = 5
    FEEDBACK_LOOP = 6
    LIMIT_EXCEEDED = 7
    UNSUPPORTED = 8
    INVALID_STATE = 9
    WRONG_CONTEXT = 10
    WRONG_THREAD = 11
    NO_CONTEXT = 12
    BAD_SHADER = 13
    OUT_OF_MEMORY = 14
    CONTEXT_LOST = 15
    DRIVER_ERROR = 16
    BAD_FILE = 17
    NOT_READY = 18


class Error(RuntimeError):
    """A failure of gltensor's. Its message names the cause."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = ErrorCode(code)

    def __reduce__(self) -> tuple[type["Error"], tuple[int, str]]:
        return type(self), (self.code, str(self))


def position_of(value: str, choices: Sequence[str], argument: str) -> int:
    if value not in choices:
        raise Error(ErrorCode.INVALID_ARGUMENT, f"{argument} is {value!r}; it must be one of {list(choices)}")
    return choices.index(value)
