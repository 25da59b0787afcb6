"""<midge/midge.h> for ctypes."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char, c_char_p, c_float, c_int, c_int32, c_size_t, c_void_p
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MIDGE_BUILD") or REPOSITORY / "build").resolve()
MAX_RANK = 8


class Status(IntEnum):
    OK = 0
    ARGUMENT = 1
    SYSTEM = 2
    MEMORY = 3
    MODEL = 4
    UNSUPPORTED = 5
    CANCELLED = 6


class Error(ctypes.Structure):
    _fields_ = (
        ("status", c_int),
        ("node", c_int32),
        ("bytes_needed", c_size_t),
        ("bytes_are_exact", c_bool),
        ("message", c_char * 512),
    )


class Tensor(ctypes.Structure):
    _fields_ = (
        ("index", c_int32),
        ("type", c_int),
        ("name", c_char_p),
        ("rank", c_int32),
        ("dims", c_int32 * MAX_RANK),
        ("data", c_void_p),
        ("bytes", c_size_t),
        ("scale", c_float),
        ("zero_point", c_int32),
    )


class String(ctypes.Structure):
    _fields_ = (("bytes", c_void_p), ("size", c_size_t))


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("backends", c_char_p),
        ("instruction_set", c_char_p),
        ("input_shapes", c_void_p),
        ("operators", POINTER(c_void_p)),
        ("operator_count", c_size_t),
        ("threads", ctypes.c_uint32),
        ("overwrite_inputs", c_bool),
        ("keep_all_tensors", c_bool),
        ("small_weights", c_bool),
        ("signature", c_char_p),
        ("share_state_with", c_void_p),
        ("share_activations_with", c_void_p),
        ("max_tensor_bytes", c_size_t),
        ("custom_operators", c_void_p),
        ("plugins", POINTER(c_void_p)),
        ("warn", c_void_p),
        ("warn_user", c_void_p),
        ("max_memory", c_size_t),
        ("random_seed", c_size_t),
        ("skip_rewrites", c_bool),
        ("bound_buffers", c_void_p),
        ("bound_buffer_count", c_size_t),
        ("variable_extent", c_size_t),
    )


class Binding(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("kind", c_int), ("data", c_void_p), ("bytes", c_size_t))


Report = ctypes.CFUNCTYPE(None, c_void_p, c_int32, c_char_p, ctypes.c_uint64)


class Profiler(ctypes.Structure):
    _fields_ = (("clock", c_void_p), ("report", Report), ("user", c_void_p))


_OPTIONS, _RESULT, _ERROR = POINTER(Options), POINTER(c_void_p), POINTER(Error)

# The result, then the arguments.
_PROTOTYPES: dict[str, list[Any]] = {
    "type_name": [c_char_p, c_int],
    "model_from_bytes": [c_int, c_void_p, c_size_t, _RESULT, _ERROR],
    "model_free": [None, c_void_p],
    "model_buffer_size": [c_int, c_void_p, _OPTIONS, POINTER(c_size_t), _ERROR],
    "interpreter_create": [c_int, c_void_p, _OPTIONS, _RESULT, _ERROR],
    "interpreter_create_in": [c_int, *[c_void_p, c_size_t] * 2, _OPTIONS, _RESULT, _ERROR],
    "interpreter_free": [None, c_void_p],
    "interpreter_resize": [c_int, c_void_p, c_void_p, _ERROR],
    "interpreter_replan": [c_int, c_void_p, c_void_p, c_void_p, c_size_t, _ERROR],
    "set_strings": [c_int, c_void_p, c_size_t, POINTER(String), c_size_t, _ERROR],
    "string_at": [String, POINTER(Tensor), c_size_t],
    "input_count": [c_size_t, c_void_p],
    "output_count": [c_size_t, c_void_p],
    "input": [Tensor, c_void_p, c_size_t],
    "output": [Tensor, c_void_p, c_size_t],
    "bind": [c_int, c_void_p, c_size_t, POINTER(Binding), _ERROR],
    "invoke": [c_int, c_void_p, _ERROR],
    "invoke_profiled": [c_int, c_void_p, POINTER(Profiler), _ERROR],
    "rewritten_by": [c_char_p, c_void_p, c_int32],
    "cancel": [None, c_void_p],
    "reset": [None, c_void_p],
    "delegate_load": [c_int, c_char_p, c_void_p, c_void_p, c_size_t, _RESULT, _ERROR],
    "delegate_plugin": [c_void_p, c_void_p],
    "delegate_free": [None, c_void_p],
}


@cache
def midge() -> ctypes.CDLL:
    library = ctypes.CDLL(str(BUILD / "libmidge.so"))
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, f"midge_{name}")
        function.restype, function.argtypes = result, arguments
    return library


# The process's own malloc, which is AddressSanitizer's when that is preloaded.
libc = ctypes.CDLL(None)
libc.malloc.restype, libc.malloc.argtypes = c_void_p, [c_size_t]
libc.free.restype, libc.free.argtypes = None, [c_void_p]
