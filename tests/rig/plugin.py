"""A plug-in written in Python, which runs a few float operators and records what it is shown."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int32, c_size_t, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rig import c_api
from rig.dtypes import Array
from rig.library import call

_OPERATORS: dict[str, Callable[..., Array]] = {
    "ADD": np.add,
    "SUB": np.subtract,
    "MUL": np.multiply,
    "NEG": np.negative,
    "PRELU": lambda x, slopes: np.where(x > 0, x, x * slopes),
}
_REASON = ctypes.create_string_buffer(b"unplugged")


class _Operation(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("is_custom", c_bool),
        ("version", c_int32),
        ("node", c_int32),
        ("input_count", c_size_t),
        ("output_count", c_size_t),
        ("custom_options", c_api.String),
        ("input", CFUNCTYPE(c_api.Tensor, c_void_p, c_size_t)),
        ("output", CFUNCTYPE(c_api.Tensor, c_void_p, c_size_t)),
    )


class _Partition(ctypes.Structure):
    _fields_ = (
        ("operations", POINTER(c_void_p)),
        ("operation_count", c_size_t),
        ("inputs", c_void_p),
        ("input_count", c_size_t),
        ("outputs", c_void_p),
        ("output_count", c_size_t),
    )


_CLAIMS = CFUNCTYPE(c_bool, c_void_p, c_void_p)
_LOWER = CFUNCTYPE(c_void_p, c_void_p, POINTER(_Partition), POINTER(c_void_p))
_RUN = CFUNCTYPE(c_void_p, c_void_p, POINTER(c_api.Tensor), POINTER(c_api.Tensor))


class _Plugin(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("user", c_void_p),
        ("claims", _CLAIMS),
        ("lower", _LOWER),
        ("run", _RUN),
        ("optional", c_void_p * 4),
        ("takes_fused_operators", c_bool),
    )


class Operation(NamedTuple):
    node: int
    name: str
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]

    @classmethod
    def at(cls, address: int) -> "Operation":
        """Takes the address of a midge_operation."""
        seen = _Operation.from_address(address)
        inputs = tuple(seen.input(address, i).index for i in range(seen.input_count))
        outputs = tuple(seen.output(address, i).index for i in range(seen.output_count))
        return cls(seen.node, seen.name.decode(), inputs, outputs)


class Partition(NamedTuple):
    operations: list[Operation]
    constants: dict[int, Array]
    input_count: int
    output_count: int


def _floats(tensor: c_api.Tensor) -> Array:
    flat = np.frombuffer(ctypes.string_at(tensor.data, tensor.bytes), np.float32)
    return flat.reshape(tensor.dims[: tensor.rank])


def _constant_inputs(address: int) -> dict[int, Array]:
    seen = _Operation.from_address(address)
    inputs = (seen.input(address, i) for i in range(seen.input_count))
    return {tensor.index: _floats(tensor) for tensor in inputs if tensor.data}


class Plugin:
    """`address` goes into a Configuration. `fails_at` is asked at each "lower" and "run"."""

    def __init__(
        self,
        claims: Callable[[Operation], bool],
        *,
        takes_fused_operators: bool = False,
        fails_at: Callable[[str, Partition], bool] = lambda *_: False,
    ) -> None:
        self.claims, self.fails_at = claims, fails_at
        self.offered: set[Operation] = set()
        self.lowered: list[Partition] = []
        self.runs = 0
        stages = _CLAIMS(self._claims), _LOWER(self._lower), _RUN(self._run)
        self.struct = _Plugin(ctypes.sizeof(_Plugin), b"python", None, *stages)
        self.struct.takes_fused_operators = takes_fused_operators
        self.address = ctypes.addressof(self.struct)

    @property
    def partitions(self) -> list[list[int]]:
        """The nodes of each that it has lowered."""
        return [[each.node for each in partition.operations] for partition in self.lowered]

    def _claims(self, _: int, address: int) -> bool:
        self.offered.add(Operation.at(address))
        return self.claims(Operation.at(address))

    def _lower(self, _: int, pointer: Any, program: Any) -> int | None:
        given = pointer[0]
        addresses = given.operations[: given.operation_count]
        constants = {k: v for address in addresses for k, v in _constant_inputs(address).items()}
        operations = list(map(Operation.at, addresses))
        self.lowered.append(Partition(operations, constants, given.input_count, given.output_count))
        program[0] = len(self.lowered)
        return ctypes.addressof(_REASON) if self.fails_at("lower", self.lowered[-1]) else None

    def _run(self, program: int, inputs: Any, outputs: Any) -> int | None:
        partition = self.lowered[program - 1]
        self.runs += 1
        if self.fails_at("run", partition):
            return ctypes.addressof(_REASON)
        values = {tensor.index: _floats(tensor) for tensor in inputs[: partition.input_count]}
        values |= partition.constants
        for each in partition.operations:
            values[each.outputs[0]] = _OPERATORS[each.name](*(values[i] for i in each.inputs))
        for tensor in outputs[: partition.output_count]:
            ctypes.memmove(tensor.data, values[tensor.index].tobytes(), tensor.bytes)
        return None


@contextmanager
def loaded_delegate(path: Path) -> Iterator[int]:
    """The address of a TensorFlow Lite delegate's plug-in."""
    delegate = c_void_p()
    call(c_api.midge().midge_delegate_load, bytes(path), None, None, 0, delegate)
    try:
        yield c_api.midge().midge_delegate_plugin(delegate)
    finally:
        c_api.midge().midge_delegate_free(delegate)
