"""NumPy arrays that hold a subgraph's inputs and outputs."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from midge import _arrays
from midge._arrays import Array, Shape

ALIGNMENT = 8  # MIDGE_BINDING_ALIGNMENT.
WITHOUT_ARRAYS = {"string", "resource", "variant", "int2", "int4", "uint4"}


class Buffer(NamedTuple):
    input: int  # A tensor's number, or -1.
    output: int
    memory: Array | None  # The bound array, viewed as uint8. None until there is one.


def check_array(name: str, type_name: str, array: Array, *, is_output: bool) -> None:
    if type_name in WITHOUT_ARRAYS:
        raise ValueError(f"{name} has type {type_name}, which cannot be bound")
    dtype = np.dtype(_arrays.scalar_type(type_name))
    if not isinstance(array, np.ndarray) or array.dtype != dtype:
        found = array.dtype if isinstance(array, np.ndarray) else type(array).__name__
        raise ValueError(f"{name} needs a NumPy array of {dtype}, not {found}")
    if not array.flags.c_contiguous or _address(array) % ALIGNMENT:
        raise ValueError(f"{name} needs an array that is contiguous and aligned to {ALIGNMENT}")
    if is_output and not array.flags.writeable:
        raise ValueError(f"{name} is an output, so its array must be writable")


def pair_up(inputs: Mapping[int, Array], outputs: Mapping[int, Array]) -> list[Buffer]:
    """An input and an output share a buffer if their arrays cover exactly the same memory."""
    unpaired = {(_address(array), array.nbytes): index for index, array in sorted(inputs.items())}
    buffers = [
        Buffer(unpaired.pop((_address(array), array.nbytes), -1), index, _as_bytes(array))
        for index, array in sorted(outputs.items())
    ]
    paired = {buffer.input for buffer in buffers}
    return buffers + [
        Buffer(index, -1, _as_bytes(array))
        for index, array in sorted(inputs.items())
        if index not in paired
    ]


def with_shape(array: Array, shape: Shape) -> Array:
    """Return the array if it has this shape, or else a reshaped view of its first elements."""
    return array if array.shape == shape else array.reshape(-1)[: math.prod(shape)].reshape(shape)


def _address(array: Array) -> int:
    return array.ctypes.data


def _as_bytes(array: Array) -> Array:
    return np.asarray(array).reshape(-1).view(np.uint8)
