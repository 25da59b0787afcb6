"""Tensors as NumPy arrays."""

import itertools
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from midge import _native

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
# NumPy takes any buffer, but before Python 3.12 its annotations cannot say so.
Data: TypeAlias = _native.View | bytes

# What LiteRT reports for the types that NumPy lacks.
_STAND_INS: dict[str, type[np.generic]] = {
    "int2": np.int8,
    "int4": np.int8,
    "uint4": np.uint8,
    "float8_e4m3fn": np.int8,
    "float8_e5m2": np.int8,
    "string": np.bytes_,
    "resource": np.object_,
    "variant": np.object_,
}
_PACKED_BITS = {"int2": 2, "int4": 4, "uint4": 4}
_WITHOUT_VIEWS = {*_PACKED_BITS, "string", "resource", "variant"}


def scalar_type(type_name: str) -> type[np.generic]:
    """The NumPy type for a tensor type. bfloat16 is uint16 until ml_dtypes is imported."""
    return _STAND_INS.get(type_name) or np.sctypeDict.get(type_name, np.uint16)


def holds_bits(type_name: str) -> bool:
    """Whether this is a float type that NumPy lacks, so that integers hold its raw bits."""
    return "float" in type_name and issubclass(scalar_type(type_name), np.integer)


def is_plain(type_name: str) -> bool:
    """Whether NumPy itself has the type, with the same layout."""
    return type_name not in _WITHOUT_VIEWS and not holds_bits(type_name)


def fits(shape: Shape, signature: list[int]) -> bool:
    """Whether a shape matches a shape signature, in which -1 allows any extent."""
    return len(shape) == len(signature) and all(
        allowed in (-1, extent) for allowed, extent in zip(signature, shape, strict=True)
    )


def view(type_name: str, shape: Shape, data: Data) -> Array:
    """An array that shares `data`, and keeps it alive."""
    if type_name in _WITHOUT_VIEWS:
        del data  # Otherwise the traceback would keep the view alive.
        raise ValueError(f"NumPy has no array with the layout of a tensor of type {type_name}")
    return np.ndarray(shape, scalar_type(type_name), data)  # type: ignore[arg-type]


def copy(type_name: str, shape: Shape, data: Data) -> Array:
    """Copy a tensor into a new array. Packed 2-bit and 4-bit elements get a byte each."""
    if type_name == "string":
        return _split_strings(shape, bytes(data))
    bits = _PACKED_BITS.get(type_name)
    if bits is None:
        return view(type_name, shape, data).copy()
    count = math.prod(shape)
    # The first element is in a byte's lowest bits. Shifting each element up to the highest bits and
    # back down extends its sign.
    to_highest = np.arange(8 - bits, -1, -bits, dtype=np.uint8)
    raised = view("uint8", ((count * bits + 7) // 8, 1), data) << to_highest
    elements: Array = raised.view(scalar_type(type_name)).ravel()[:count]
    return np.right_shift(elements, 8 - bits, out=elements).reshape(shape)


def _split_strings(shape: Shape, data: bytes) -> Array:
    """Split a string tensor's data: a count, each string's offset, the end offset, the text."""
    count = math.prod(shape)
    offsets = np.frombuffer(data, np.int32, count + 1, offset=4).tolist() if count else []
    # A constant may never have been validated by planning, and overlapping strings could expand to
    # exhaust memory.
    if offsets != sorted(offsets) or not all(0 <= offset <= len(data) for offset in offsets):
        raise ValueError("the strings of a tensor are damaged: they overlap, or lie outside it")
    strings = [data[start:end] for start, end in itertools.pairwise(offsets)]
    return np.array(strings, object).reshape(shape)


def as_strings(value: ArrayLike) -> Array:
    """An array of objects, in which `str` has become UTF-8 and other values are left alone."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "S" and value.ndim == 0:
        value = value.tobytes()  # As in LiteRT, a scalar keeps its trailing NULs.
    array = np.array(value, object)
    for place, item in np.ndenumerate(array):
        if isinstance(item, str):
            array[place] = item.encode()
    return array
