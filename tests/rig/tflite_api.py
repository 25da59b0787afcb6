"""A few calls of TensorFlow Lite's C API, as libtensorflowlite_c.so has them."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from functools import cache
from typing import Any

from rig.c_api import BUILD

OK, ERROR, UNRESOLVED_OPS = 0, 1, 7


@cache
def api() -> ctypes.CDLL:
    library = ctypes.CDLL(str(BUILD / "libtensorflowlite_c.so"))
    for name in "Model", "InterpreterOptions", "Interpreter":
        getattr(library, f"TfLite{name}Create").restype = c_void_p
    return library


@contextmanager
def tflite_interpreter(file: bytes, **invoke_functions: Any) -> Iterator[c_void_p]:
    """Each keyword registers a custom operator that has only an `invoke` function."""
    model = c_void_p(api().TfLiteModelCreate(file, ctypes.c_size_t(len(file))))
    options = c_void_p(api().TfLiteInterpreterOptionsCreate())
    names = [name.encode() for name in invoke_functions]
    for name, invoke in zip(names, invoke_functions.values(), strict=True):
        registration = (c_void_p * 11)(None, None, None, ctypes.cast(invoke, c_void_p))
        api().TfLiteInterpreterOptionsAddCustomOp(options, name, registration, 1, 1)
    net = c_void_p(api().TfLiteInterpreterCreate(model, options))
    try:
        yield net
    finally:
        api().TfLiteInterpreterDelete(net)
        api().TfLiteInterpreterOptionsDelete(options)
        api().TfLiteModelDelete(model)
