from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import Error, ErrorCode

Array = NDArray[Any]


def as_array(values: ArrayLike, dtype: np.dtype[Any], subject: str) -> Array:
    """Row-major values of `dtype`, with no copy if they are so already. Only floats may be rounded on the way."""
    array = np.asarray(values)
    if array.dtype == dtype and array.flags.c_contiguous:
        return array
    if array.size > 0 and array.dtype.kind not in {"f": "fiub", "b": "b"}.get(dtype.kind, "iub"):
        raise Error(ErrorCode.TYPE_MISMATCH, f"{subject} is {dtype}, but was given {array.dtype}")
    converted = array.astype(dtype, order="C")
    if dtype.kind in "iu" and not np.can_cast(array.dtype, dtype) and not np.array_equal(converted, array):
        raise Error(ErrorCode.TYPE_MISMATCH, f"{subject} is {dtype}, but was given values that it cannot hold")
    return converted
