"""Element types, named as midge_type_name names them, and how their arrays lie in memory."""

from itertools import accumulate, pairwise
from math import prod
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

# In memory these share bytes. In NumPy each element has its own.
PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2}

_NUMPY_TYPES: dict[str, DTypeLike] = {
    "string": object,
    "resource": np.int32,
    "int4": np.int8,
    "uint4": np.uint8,
    "int2": np.int8,
    "bfloat16": ml_dtypes.bfloat16,
    "float8_e4m3fn": ml_dtypes.float8_e4m3fn,
    "float8_e5m2": ml_dtypes.float8_e5m2,
}


def numpy_type(dtype: str) -> np.dtype[Any]:
    return np.dtype(_NUMPY_TYPES.get(dtype, dtype))


def is_integer(dtype: str) -> bool:
    return dtype.startswith(("int", "uint"))


def integer_range(dtype: str) -> tuple[int, int]:
    count = 1 << PACKED_BITS.get(dtype, 8 * numpy_type(dtype).itemsize)
    low = 0 if dtype.startswith("u") else -count // 2
    return low, low + count - 1


def encode(dtype: str, array: Array) -> bytes:
    flat = np.asarray(array, numpy_type(dtype)).ravel()
    if dtype == "string":
        offsets = accumulate(map(len, flat), initial=4 * (flat.size + 2))
        return np.array([flat.size, *offsets], "<i4").tobytes() + b"".join(flat)
    if dtype in PACKED_BITS:
        bits = np.unpackbits(flat.view(np.uint8)[:, None], 1, PACKED_BITS[dtype], "little")
        return np.packbits(bits, bitorder="little").tobytes()
    return flat.tobytes()


def decode(dtype: str, shape: Shape, data: bytes) -> Array:
    count = prod(shape)
    if count == 0:
        return np.empty(shape, numpy_type(dtype))
    if dtype == "string":
        stated, *offsets = np.frombuffer(data, "<i4", count + 2)
        assert stated == count, f"a tensor of shape {shape} holds {stated} strings"
        return np.array([data[a:b] for a, b in pairwise(offsets)], object).reshape(shape)
    if dtype in PACKED_BITS:
        width = PACKED_BITS[dtype]
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=count * width, bitorder="little")
        low_bits = np.packbits(bits.reshape(count, width), 1, "little").view(numpy_type(dtype))
        spare = 8 - width
        return np.asarray((low_bits << spare) >> spare).reshape(shape)  # Extends the sign.
    return np.frombuffer(data, numpy_type(dtype)).reshape(shape)
