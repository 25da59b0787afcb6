"""Inputs with chosen values, for element-wise operators."""

import numpy as np
from numpy.typing import ArrayLike

from rig.dtypes import Array, integer_range, numpy_type
from rig.model import Quantization, Tensor

COMPARISONS = {
    "EQUAL": np.equal,
    "NOT_EQUAL": np.not_equal,
    "LESS": np.less,
    "LESS_EQUAL": np.less_equal,
    "GREATER": np.greater,
    "GREATER_EQUAL": np.greater_equal,
}


def fed(values: ArrayLike, dtype: str, quantization: Quantization | None = None) -> Tensor:
    """An input that has these values in each run."""
    array = np.array(values, numpy_type(dtype))
    return Tensor(dtype, array.shape, quantization, feeds=[array, array])


def every_value(dtype: str, low: int | None = None) -> Array:
    """All of an integer type of up to 16 bits, or those from `low` up."""
    least, most = integer_range(dtype)
    return np.arange(least if low is None else low, most + 1).astype(numpy_type(dtype))
