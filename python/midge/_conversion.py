"""Converts between a caller's values and a tensor's elements, quantising where needed."""

import numpy as np
from numpy.typing import ArrayLike

from midge._arrays import Array, Shape, fits, holds_bits
from midge._details import TensorDetails

# A quantised range is calibrated on sample data, so valid values may lie outside it by up to this
# fraction of its width.
_CALIBRATION_SLACK = 1 / 16


class Converter:
    """Converts the values of one input or output."""

    def __init__(self, details: TensorDetails, type_name: str) -> None:
        self._type_name = type_name
        self._holds_bits = holds_bits(type_name)
        self._name = details["name"]
        self._dtype = np.dtype(details["dtype"])
        self._signature = details["shape_signature"].tolist()
        parameters = details["quantization_parameters"]
        scales = parameters["scales"]
        self._is_quantized = (
            self._dtype.kind in "iu"
            and not self._holds_bits
            and scales.size > 0
            and bool(scales.all() and np.isfinite(scales).all())
        )
        if self._is_quantized:
            shape = _shape_of_scales(details)
            self._scale = scales.reshape(shape)
            # A float that holds every level exactly: float32 up to 16 bits, and otherwise float64.
            self._level_type = np.promote_types(self._dtype, np.float32)
            self._zero_point = parameters["zero_points"].reshape(shape).astype(self._level_type)
            # Adding a half itself would round 0.49999997 up to 1.
            self._nearly_half = np.nextafter(*np.array([0.5, 0], self._level_type))

    def to_tensor(self, value: ArrayLike) -> ArrayLike:
        if not fits(np.shape(value), self._signature):
            raise ValueError(
                f"input {self._name!r} has the shape {self._signature}, "
                f"but the value has {list(np.shape(value))}"
            )
        if self._dtype.kind == "S":
            return value
        array = np.asarray(value)
        is_own_type = array.dtype == self._dtype or array.dtype.newbyteorder() == self._dtype
        if is_own_type and isinstance(value, np.ndarray | np.generic):
            return array
        if self._holds_bits:
            raise ValueError(
                f"input {self._name!r} is {self._type_name}, "
                f"so it takes its bits as an array of {self._dtype}"
            )
        if self._is_quantized and array.dtype.kind in "biuf":
            return self._quantize(array)
        return self._cast(array)

    def _cast(self, array: Array) -> Array:
        if np.can_cast(array.dtype, self._dtype, "safe"):
            return array.astype(self._dtype)
        are_integers = self._dtype.kind in "iu" and array.dtype.kind in "iu"
        if not are_integers and not np.can_cast(array.dtype, self._dtype, "same_kind"):
            raise ValueError(
                f"input {self._name!r} is {self._dtype}, and cannot take {array.dtype}"
            )
        with np.errstate(over="ignore"):
            converted = array.astype(self._dtype)
        if are_integers:
            overflows = not np.array_equal(converted, array)
        else:
            infinite = np.isinf(converted)
            overflows = bool(infinite.any()) and not np.isinf(array[infinite]).all()
        if overflows:
            raise ValueError(f"input {self._name!r} is {self._dtype}, which a value overflows")
        return converted

    def _quantize(self, array: Array) -> Array:
        """Quantise as QUANTIZE does: divide in float32, and round halves away from zero."""
        if np.isnan(array).any():
            raise ValueError(f"input {self._name!r} is quantised, and cannot take NaN")
        with np.errstate(over="ignore"):
            levels = np.asarray(np.asarray(array, np.float32) / self._scale, self._level_type)
        levels += np.copysign(self._nearly_half, levels)
        np.trunc(levels, out=levels)
        levels += self._zero_point
        limits = np.iinfo(self._dtype.type)
        if array.size and _is_unscaled(array, levels, limits.min, limits.max):
            low = np.min((limits.min - self._zero_point) * self._scale)
            high = np.max((limits.max - self._zero_point) * self._scale)
            raise ValueError(
                f"input {self._name!r} expects real values from {low:.4g} to {high:.4g}, or an "
                f"array of {self._dtype} that is quantised already, but the value is "
                f"{array.dtype} from {array.min():.4g} to {array.max():.4g}"
            )
        return np.clip(levels, limits.min, limits.max, out=levels).astype(self._dtype)

    def from_tensor(self, array: Array) -> Array:
        if not self._is_quantized:
            return array
        levels = array.astype(self._level_type)
        levels -= self._zero_point
        levels *= self._scale
        return np.asarray(levels, np.float32)


def _is_unscaled(array: Array, levels: Array, lowest: int, highest: int) -> bool:
    """Whether `array` looks like raw data that the caller forgot to scale.

    `levels` are its quantised values before clamping. A few outliers do not count.
    """
    width = highest - lowest
    if array.dtype.kind != "f":
        slack = width * _CALIBRATION_SLACK
        return bool(levels.min() < lowest - slack or levels.max() > highest + slack)
    # Floats are just clamped, unless they look like 0-255 pixels whose mean is far out of range.
    return bool(
        array.ndim >= 3
        and 0 <= array.min() <= array.max() <= 255
        and levels.mean() > highest + width
    )


def _shape_of_scales(details: TensorDetails) -> Shape:
    """The shape in which the scales broadcast to the tensor."""
    parameters = details["quantization_parameters"]
    count, axis = parameters["scales"].size, parameters["quantized_dimension"]
    rank = details["shape"].size
    if parameters["zero_points"].size != count or (count > 1 and not 0 <= axis < rank):
        raise ValueError(
            f"tensor {details['name']!r} is quantised neither as a whole nor along an axis: "
            "use midge.Interpreter, which converts nothing"
        )
    return (count, *(1,) * (rank - 1 - axis)) if count > 1 else ()
