"""Loading a model and creating its native interpreter, for both Interpreter and Model."""

import os
import sys
from collections.abc import Sequence

from midge import _native
from midge._delegates import Delegate

_MAX_THREADS = 256


def load_model(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview,
    weights_folder: str | os.PathLike[str] | None,
    allow_outside_weights: bool,
) -> _native.Model:
    if isinstance(source, str | os.PathLike):
        model = _native.Model.open(source)
    else:
        # A model is validated only once, so a mutable buffer is copied.
        frozen = source if isinstance(source, bytes) else memoryview(source).tobytes()
        model = _native.Model.from_bytes(frozen)
    if weights_folder is not None or allow_outside_weights:
        model.find_weights(weights_folder, allow_outside_weights)
    return model


def choose_threads(argument: str, threads: int) -> int:
    # Clamp rather than reject: programs pass os.cpu_count(), which may exceed the limit.
    return _read_count(argument, threads, _MAX_THREADS)


def _read_count(argument: str, count: int, most: int) -> int:
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"{argument} is {count!r}, expected an int of at least 1")
    return min(count, most)


def make_plans(
    model: _native.Model,
    threads: int,
    *,
    max_memory: int | None,
    backends: str | None = None,
    keep_all_tensors: bool = False,
    small_weights: bool = False,
    skip_rewrites: bool = False,
    delegates: Sequence[Delegate] = (),
) -> _native.Interpreter:
    if not all(isinstance(delegate, Delegate) for delegate in delegates):
        raise ValueError(f"the delegates are {delegates!r}, expected those of midge.load_delegate")
    return _native.Interpreter(
        model,
        backends,
        os.environ.get("MIDGE_INSTRUCTION_SET") or None,
        threads,
        0 if max_memory is None else _read_count("max_memory", max_memory, sys.maxsize),
        keep_all_tensors,
        small_weights,
        skip_rewrites,
        tuple(delegate._handle for delegate in delegates),
    )
