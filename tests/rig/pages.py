"""Tells which pages of an array have been read or written."""

import ctypes
import mmap

import numpy as np

from rig.c_api import libc
from rig.dtypes import Array


def untouched_floats(count: int) -> Array:
    memory = mmap.mmap(-1, count * 4)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(memory, np.float32)


def touched_pages(array: Array) -> list[int]:
    pages = (ctypes.c_uint8 * -(-array.nbytes // mmap.PAGESIZE))()
    address, size = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
    assert libc.mincore(address, size, pages) == 0
    return [number for number, page in enumerate(pages) if page & 1]
