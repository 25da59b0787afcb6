"""Between a caller's numbers and a tensor's elements."""

import numpy as np
from numpy.typing import ArrayLike

from midge._arrays import Array, Shape, fits
from midge._details import TensorDetails


class Converter:
    """For one input or output."""

    def __init__(self, details: TensorDetails) -> None:
        self._name = details["name"]
        self._dtype = np.dtype(details["dtype"])
        self._signature = details["shape_signature"].tolist()
        parameters = details["quantization_parameters"]
        scales = parameters["scales"]
        self._is_quantized = (
            self._dtype.kind in "iu"
            and scales.size > 0
            and bool(scales.all() and np.isfinite(scales).all())
        )
        if self._is_quantized:
            shape = _shape_of_scales(details)
            self._scale = scales.reshape(shape)
            self._zero_point = parameters["zero_points"].reshape(shape).astype(np.float64)

    def to_tensor(self, value: ArrayLike) -> ArrayLike:
        if not fits(np.shape(value), self._signature):
            raise ValueError(
                f"input {self._name!r} has the shape {self._signature}, "
                f"but the value has {list(np.shape(value))}"
            )
        if self._dtype.kind == "S":
            return value
        array = np.asarray(value)
        if array.dtype == self._dtype and isinstance(value, np.ndarray | np.generic):
            return array
        if self._is_quantized and array.dtype.kind in "biuf":
            return self._quantize(array)
        if self._dtype.kind in "iu" and array.dtype.kind in "iu":
            converted = array.astype(self._dtype)
            if not np.array_equal(converted, array):
                raise ValueError(f"input {self._name!r} is {self._dtype}, which a value overflows")
            return converted
        if not np.can_cast(array.dtype, self._dtype, "same_kind"):
            raise ValueError(
                f"input {self._name!r} is {self._dtype}, and cannot take {array.dtype}"
            )
        return array.astype(self._dtype)

    def _quantize(self, array: Array) -> Array:
        """As QUANTIZE does: a division in float32, and halves go away from zero."""
        if np.isnan(array).any():
            raise ValueError(f"input {self._name!r} is quantised, and cannot take NaN")
        with np.errstate(over="ignore"):
            steps = (array.astype(np.float32) / self._scale).astype(np.float64)
        levels = np.trunc(steps + np.copysign(0.5, steps)) + self._zero_point
        limits = np.iinfo(self._dtype.type)
        return np.asarray(np.clip(levels, limits.min, limits.max), self._dtype)

    def from_tensor(self, array: Array) -> Array:
        if not self._is_quantized:
            return array
        return np.asarray((array - self._zero_point) * self._scale, np.float32)


def _shape_of_scales(details: TensorDetails) -> Shape:
    """That in which they broadcast to the tensor."""
    parameters = details["quantization_parameters"]
    count, axis = parameters["scales"].size, parameters["quantized_dimension"]
    rank = details["shape"].size
    if parameters["zero_points"].size != count or (count > 1 and not 0 <= axis < rank):
        raise ValueError(
            f"tensor {details['name']!r} is quantised neither as a whole nor along an axis: "
            "use midge.Interpreter, which converts nothing"
        )
    return (count, *(1,) * (rank - 1 - axis)) if count > 1 else ()
