"""The memory of a CompiledModel's inputs and outputs."""

import math
import weakref
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike

from midge._arrays import Array, Shape, scalar_type
from midge._bindings import ALIGNMENT

if TYPE_CHECKING:
    from midge._compiled.function import Function

_CACHE_LINE = 64
# The types that LiteRT reads and writes. A buffer also takes its own type, such as int64.
_TYPES = {
    *("float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"),
    *("int32", "int8", "uint8", "bool"),
}


class TensorBuffer:
    """The memory of one input or output, which a run uses in place.

    Get one from `create_from_host_memory`, or from a CompiledModel's `create_` methods.
    """

    def __init__(self, type_name: str, array: Array) -> None:
        self._type_name = type_name
        self._shape = array.shape
        self._dtype: np.dtype[Any] | None = array.dtype  # None once it is destroyed.
        self._array = array
        self._elements = array.reshape(-1)
        self._bytes = self._elements.view(np.uint8)
        self._address = array.ctypes.data
        self._users: weakref.WeakSet[Function] = weakref.WeakSet()

    @classmethod
    def _allocate(cls, type_name: str, shape: Shape) -> Self:
        """A buffer of zeros. Its pages take no memory until they are written."""
        dtype = np.dtype(scalar_type(type_name))
        memory = np.zeros(math.prod(shape) * dtype.itemsize + _CACHE_LINE, np.uint8)
        return cls(type_name, np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE))

    @classmethod
    def create_from_host_memory(cls, data_array: Array) -> Self:
        """A flat buffer that shares the array's memory, or has a copy if that is not aligned to 8.

        Raises:
            ValueError: The array is not contiguous, or has a type that LiteRT does not take.
        """
        _check_array(data_array)
        _check_type(data_array.dtype)
        if not data_array.flags.c_contiguous:
            raise ValueError("data_array must be C-contiguous")
        elements = np.asarray(data_array).reshape(-1)
        is_aligned = elements.ctypes.data % ALIGNMENT == 0
        return cls(elements.dtype.name, elements if is_aligned else elements.copy())

    def write(self, data_array: Array) -> None:
        """Copy the array's bytes to the start of the buffer.

        Raises:
            ValueError: It is not an array, or has a type that LiteRT does not take.
            RuntimeError: It is larger than the buffer.
        """
        if (
            type(data_array) is np.ndarray
            and data_array.dtype is self._dtype
            and data_array.shape == self._shape
        ):
            self._array[...] = data_array
            return
        _check_array(data_array)
        self._first(data_array.size, data_array.dtype)[...] = np.asarray(data_array).reshape(-1)

    def read(self, num_elements: int, output_dtype: DTypeLike) -> Array:
        """Copy the first bytes of the buffer into a flat array. Raises what `write` does."""
        if self._dtype is not None and self._dtype == output_dtype:
            elements = self._elements
            if num_elements == len(elements):
                return elements.copy()
        try:
            dtype = np.dtype(output_dtype)
        except TypeError:
            raise ValueError(f"{output_dtype!r} is not a dtype") from None
        return self._first(num_elements, dtype).copy()

    def _first(self, count: int, dtype: np.dtype[Any]) -> Array:
        self._check_alive()
        if dtype != self._dtype:
            _check_type(dtype)
        if count < 0:
            raise ValueError(f"the number of elements is {count}, which is negative")
        if count * dtype.itemsize > len(self._bytes):
            raise RuntimeError(
                f"{count} elements of {dtype} are larger than the buffer's {len(self._bytes)} bytes"
            )
        return self._bytes[: count * dtype.itemsize].view(dtype)

    def get_tensor_details(self) -> dict[str, Any]:
        """The buffer's "dtype", by name, and its "shape"."""
        self._check_alive()
        return {"dtype": self._type_name, "shape": list(self._shape)}

    def destroy(self) -> None:
        """Free the buffer's memory now. Any later use is an error."""
        for user in list(self._users):
            user.unbind()
        self._dtype = None
        self._array = self._elements = self._bytes = np.empty(0, np.uint8)

    def _check_alive(self) -> None:
        if self._dtype is None:
            raise RuntimeError("the TensorBuffer has been destroyed")


def _check_array(value: object) -> None:
    if not isinstance(value, np.ndarray):
        raise ValueError(f"data_array must be a NumPy array, not {type(value).__name__}")


def _check_type(dtype: np.dtype[Any]) -> None:
    if dtype.name not in _TYPES or not dtype.isnative:
        raise ValueError(f"unsupported dtype {dtype}: expected one of {sorted(_TYPES)}")
