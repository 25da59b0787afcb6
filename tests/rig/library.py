"""Runs a model through Midge's C API, and checks on the way what that API promises."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import c_size_t, c_void_p
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pytest

from rig import c_api
from rig.c_api import Status, libc, midge
from rig.dtypes import Array, Shape, decode, encode
from rig.model import ModelLike, as_model
from rig.writer import serialize

# As floats these words are NaN, huge and hugely negative, so no sum or comparison hides them.
_GARBAGE = np.random.default_rng(0).choice([0xFFFFFFFF, 0x7F5A6B7C, 0xFEA59483], 1021).astype("<u4")


class MidgeError(Exception):
    def __init__(self, error: c_api.Error) -> None:
        super().__init__(error.message.decode())
        self.status = Status(error.status)
        self.node: int = error.node
        self.bytes_needed: int = error.bytes_needed


@dataclass(frozen=True)
class Configuration:
    backends: str | None = None
    instruction_set: str | None = None
    threads: int = 1
    overwrite_inputs: bool = False
    on_heap: bool = False
    model_offset: int = 0  # How far past an aligned address the model starts.
    rows: Sequence[str] | None = None  # The operator table, by its symbols.
    signature: str | None = None
    max_tensor_bytes: int = 0
    max_memory: int = 0
    random_seed: int = 0
    variable_extent: int = 0
    keep_all_tensors: bool = False
    skip_rewrites: bool = False
    plugins: Sequence[int] = ()  # Their addresses.
    bound_buffers: Sequence[tuple[int, int]] = ()  # The positions of an input and an output, or -1.

    def options(self) -> c_api.Options:
        options = c_api.Options(
            backends=self.backends and self.backends.encode(),
            instruction_set=self.instruction_set and self.instruction_set.encode(),
            threads=self.threads,
            overwrite_inputs=self.overwrite_inputs,
            signature=self.signature and self.signature.encode(),
            max_tensor_bytes=self.max_tensor_bytes,
            max_memory=self.max_memory,
            random_seed=self.random_seed,
            variable_extent=self.variable_extent,
            keep_all_tensors=self.keep_all_tensors,
            skip_rewrites=self.skip_rewrites,
            plugins=(c_void_p * (len(self.plugins) + 1))(*self.plugins),
        )
        if self.bound_buffers:
            pairs = (ctypes.c_int32 * 2 * len(self.bound_buffers))(*self.bound_buffers)
            options.bound_buffers = ctypes.cast(pairs, c_void_p)
            options.bound_buffer_count = len(pairs)
            vars(options)["pairs"] = pairs  # Keeps them alive.
        # The size of the first release serves unless a later option is set.
        first_size = c_api.Options.random_seed.offset
        options.size = ctypes.sizeof(options) if any(bytes(options)[first_size:]) else first_size
        if self.rows is not None:
            addresses = [ctypes.addressof(c_void_p.in_dll(midge(), row)) for row in self.rows]
            options.operators = (c_void_p * len(addresses))(*addresses)
            options.operator_count = len(addresses)
        return options


ON_HEAP = Configuration(on_heap=True)


class Step(NamedTuple):
    """One line of a profile."""

    node: int
    kernel: str


def call(function: Any, *arguments: Any) -> None:
    """Calls a function whose last parameter is a midge_error."""
    error = c_api.Error()
    if status := function(*arguments, error):
        assert error.status == status
        raise MidgeError(error)


def _dtype(tensor: c_api.Tensor) -> str:
    return str(midge().midge_type_name(tensor.type).decode())


def _bytes(tensor: c_api.Tensor) -> bytes:
    return ctypes.string_at(tensor.data, tensor.bytes)


def _array(tensor: c_api.Tensor) -> Array:
    array = decode(_dtype(tensor), tuple(tensor.dims[: tensor.rank]), _bytes(tensor))
    if _dtype(tensor) == "string":
        *strings, past_end = (midge().midge_string_at(tensor, i) for i in range(array.size + 1))
        assert [ctypes.string_at(s.bytes, s.size) for s in strings] == list(array.flat)
        assert past_end.bytes is None
    return array


@dataclass
class Interpreter:
    handle: c_void_p
    configuration: Configuration
    model: c_void_p

    @contextmanager
    def sibling(self, signature: str) -> Iterator["Interpreter"]:
        """An interpreter for another signature, which shares this one's state."""
        configuration = replace(self.configuration, signature=signature)
        options, handle = configuration.options(), c_void_p()
        options.share_state_with = self.handle
        call(midge().midge_interpreter_create, self.model, options, handle)
        try:
            yield Interpreter(handle, configuration, self.model)
        finally:
            midge().midge_interpreter_free(handle)

    def resize(self, *shapes: Shape) -> None:
        table = np.zeros((len(shapes), 1 + c_api.MAX_RANK), np.int32)
        for row, shape in zip(table, shapes, strict=True):
            row[: 1 + len(shape)] = len(shape), *shape
        call(midge().midge_interpreter_resize, self.handle, table.ctypes.data)

    def bind(self, buffer: int, memory: Array) -> None:
        binding = c_api.Binding(ctypes.sizeof(c_api.Binding), 0, memory.ctypes.data, memory.nbytes)
        call(midge().midge_bind, self.handle, buffer, binding)

    def reset(self) -> None:
        midge().midge_reset(self.handle)

    def rewritten_by(self, node: int) -> str | None:
        name = midge().midge_rewritten_by(self.handle, node)
        return name and name.decode()

    def set_input(self, position: int, array: Array) -> None:
        tensor = midge().midge_input(self.handle, position)
        if _dtype(tensor) == "string":
            strings = [(ctypes.cast(text, c_void_p), len(text)) for text in array.flat]
            table = (c_api.String * array.size)(*strings)
            call(midge().midge_set_strings, self.handle, position, table, array.size)
            return
        data = encode(_dtype(tensor), array)
        assert len(data) == tensor.bytes, f"input {position} has {tensor.bytes} bytes"
        ctypes.memmove(tensor.data, data, len(data))

    def output(self, position: int) -> Array:
        return _array(midge().midge_output(self.handle, position))

    def _invoke_profiled(self, steps: set[Step]) -> None:
        report = c_api.Report(lambda _, node, kernel, __: steps.add(Step(node, kernel.decode())))
        stopped_clock = ctypes.cast(libc.labs, c_void_p)  # It returns its argument, which is 0.
        call(midge().midge_invoke_profiled, self.handle, c_api.Profiler(stopped_clock, report))

    def invoke(self, inputs: Sequence[Array], steps: set[Step] | None = None) -> list[Array]:
        """With `steps`, adds to it those that run."""
        assert len(inputs) == midge().midge_input_count(self.handle)
        for position, array in enumerate(inputs):
            self.set_input(position, array)
        if steps is None:
            call(midge().midge_invoke, self.handle)
        else:
            self._invoke_profiled(steps)
        if not self.configuration.overwrite_inputs:
            for position, array in enumerate(inputs):
                tensor = midge().midge_input(self.handle, position)
                is_intact = not array.size or _bytes(tensor) == encode(_dtype(tensor), array)
                assert is_intact, f"input {position} changed"
        return [self.output(i) for i in range(midge().midge_output_count(self.handle))]


@contextmanager
def _exact_copy(data: bytes) -> Iterator[int]:
    address = libc.malloc(len(data))
    ctypes.memmove(address, data, len(data))
    try:
        yield address
    finally:
        libc.free(address)


@contextmanager
def _in_buffer(size: int, file: int, file_size: int, options: c_api.Options) -> Iterator[c_void_p]:
    handle = c_void_p()
    with _exact_copy(np.resize(_GARBAGE, size // 4 + 1).tobytes()[:size]) as buffer:
        call(midge().midge_interpreter_create_in, buffer, size, file, file_size, options, handle)
        yield handle


def _assert_too_small(size: int, file: int, file_size: int, options: c_api.Options) -> None:
    with pytest.raises(MidgeError) as refusal, _in_buffer(size, file, file_size, options):
        pass
    error = refusal.value
    assert (error.status, error.bytes_needed) == (Status.MEMORY, size + 1), str(error)


def buffer_size(file: bytes, configuration: Configuration) -> int:
    model, size = c_void_p(), c_size_t()
    with _exact_copy(file) as address:
        call(midge().midge_model_from_bytes, address, len(file), model)
        try:
            call(midge().midge_model_buffer_size, model, configuration.options(), size)
        finally:
            midge().midge_model_free(model)
    return size.value


@contextmanager
def interpreter(file: bytes, configuration: Configuration = ON_HEAP) -> Iterator[Interpreter]:
    """Unless it is on the heap, its buffer has the exact size and starts full of garbage."""
    options = configuration.options()
    model, handle, size = c_void_p(), c_void_p(), c_size_t()
    with ExitStack() as stack:
        offset = configuration.model_offset
        address = stack.enter_context(_exact_copy(bytes(offset) + file)) + offset
        call(midge().midge_model_from_bytes, address, len(file), model)
        stack.callback(midge().midge_model_free, model)
        if configuration.on_heap:
            call(midge().midge_interpreter_create, model, options, handle)
            stack.callback(midge().midge_interpreter_free, handle)
        else:
            call(midge().midge_model_buffer_size, model, options, size)
            _assert_too_small(size.value - 1, address, len(file), options)
            handle = stack.enter_context(_in_buffer(size.value, address, len(file), options))
        yield Interpreter(handle, configuration, model)
        assert ctypes.string_at(address, len(file)) == file, "the model's bytes changed"


def run_file(
    file: bytes, feeds: Sequence[Sequence[Array]], configuration: Configuration = ON_HEAP
) -> list[list[Array]]:
    """The outputs of each run, all on one interpreter."""
    with interpreter(file, configuration) as net:
        return [net.invoke(inputs) for inputs in feeds]


def run(source: ModelLike, configuration: Configuration = ON_HEAP) -> list[list[Array]]:
    """The same for a model whose inputs have feeds."""
    model = as_model(source)
    return run_file(serialize(model), model.feeds, configuration)
