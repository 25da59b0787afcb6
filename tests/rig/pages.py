"""Tells which pages of an array have been read or written, and guards the pages around one."""

import ctypes
import mmap

import numpy as np

from rig.c_api import libc
from rig.dtypes import Array

FILLER = 0xA5


def untouched_floats(count: int) -> Array:
    memory = mmap.mmap(-1, count * 4)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(memory, np.float32)


def touched_pages(array: Array) -> list[int]:
    pages = (ctypes.c_uint8 * -(-array.nbytes // mmap.PAGESIZE))()
    address, size = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
    assert libc.mincore(address, size, pages) == 0
    return [number for number, page in enumerate(pages) if page & 1]


def before_guard_page(data: bytes, alignment: int, *, writable: bool) -> tuple[Array, Array]:
    """A copy of `data`, as close to an inaccessible page as `alignment` allows.

    Also returns all the pages that hold the copy. Their other bytes are FILLER.
    """
    end = (len(data) // mmap.PAGESIZE + 1) * mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, end + mmap.PAGESIZE), np.uint8)[:end]
    pages[:] = FILLER
    copy = pages[(end - len(data)) // alignment * alignment :][: len(data)]
    copy[:] = np.frombuffer(data, np.uint8)
    _protect(pages.ctypes.data + end, mmap.PAGESIZE, 0)
    if not writable:
        _protect(pages.ctypes.data, end, mmap.PROT_READ)
    return copy, pages


def _protect(address: int, size: int, protection: int) -> None:
    assert libc.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), protection) == 0
