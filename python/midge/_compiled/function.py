"""One signature of a CompiledModel, and the buffers that it is bound to."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from midge import _native
from midge._arrays import Array, Shape, fits
from midge._bindings import WITHOUT_ARRAYS, Buffer
from midge._compiled.buffer import TensorBuffer
from midge._signatures import Ports
from midge._subgraph import Subgraph


class Port(NamedTuple):
    """An input or output of a signature."""

    name: str
    tensor: int
    type_name: str


class Function:
    def __init__(
        self, model: _native.Model, subgraph: Subgraph, key: str, inputs: Ports, outputs: Ports
    ) -> None:
        def read(ports: Ports) -> list[Port]:
            return [
                Port(name.decode(errors="replace"), index, model.tensor(subgraph.number, index)[1])
                for name, index in ports
            ]

        self.subgraph = subgraph
        self.key = key
        self.inputs, self.outputs = read(inputs), read(outputs)
        self._is_unbound = False  # The subgraph is as `unbind` left it.

        # While the buffers stay the same, a run needs only `invoke`. None means unbound.
        self.input_buffers: list[TensorBuffer] | None = None
        self.output_buffers: list[TensorBuffer] | None = None
        self.invoke: Callable[[], None] = subgraph.invoke
        # The same by name, after a run by name.
        self.input_map: dict[str, TensorBuffer] | None = None
        self.output_map: dict[str, TensorBuffer] | None = None

    # Describing -----------------------------------------------------------------------------------

    def shape(self, port: Port) -> Shape:
        if port.tensor not in self.subgraph.inputs:
            if self.input_buffers is None and not self._is_unbound:
                self.unbind()
            self.subgraph.allocate()
        return tuple(self.subgraph.describe(port.tensor)["shape"].tolist())

    def describe(self, ports: list[Port]) -> dict[str, dict[str, Any]]:
        return {
            port.name: {
                "name": self.subgraph.describe(port.tensor)["name"],
                "index": port.tensor,
                "dtype": port.type_name,
                "shape": list(self.shape(port)),
            }
            for port in ports
        }

    def create_buffer(self, port: Port) -> TensorBuffer:
        if port.type_name in WITHOUT_ARRAYS:
            raise RuntimeError(
                f"{port.name!r} has type {port.type_name}, which no TensorBuffer holds: "
                "use Interpreter for this model"
            )
        return TensorBuffer._allocate(port.type_name, self.shape(port))

    # Binding --------------------------------------------------------------------------------------

    def resize(self, port: Port, shape: Sequence[int], *, strict: bool) -> None:
        if not all(extent > 0 for extent in shape):
            raise RuntimeError(f"{port.name!r} cannot become {list(shape)}: extents are positive")
        self.subgraph.resize(port.tensor, list(shape), strict)
        self._forget_buffers()

    def _forget_buffers(self) -> None:
        for buffer in (self.input_buffers or []) + (self.output_buffers or []):
            buffer._users.discard(self)
        self.input_buffers = self.output_buffers = self.input_map = self.output_map = None

    def unbind(self) -> None:
        """Let go of all buffers. The tensors stay out of the arena, ready for the next ones."""
        self._forget_buffers()
        inputs, outputs = (
            dict.fromkeys(port.tensor for port in ports if port.type_name not in WITHOUT_ARRAYS)
            for ports in (self.inputs, self.outputs)
        )
        self.subgraph.use_buffers(
            [Buffer(-1, tensor, None) for tensor in outputs]
            + [Buffer(tensor, -1, None) for tensor in inputs]
        )
        self._is_unbound = True

    def bind(self, inputs: Sequence[TensorBuffer], outputs: Sequence[TensorBuffer]) -> None:
        _check_buffers("input", self.inputs, inputs)
        _check_buffers("output", self.outputs, outputs)
        self._forget_buffers()
        subgraph = self.subgraph
        for port, buffer in zip(self.inputs, inputs, strict=True):
            if buffer._shape != subgraph.input_shapes[port.tensor]:
                self._fit_input(port, buffer)

        # A buffer can be bound to only one input, and a tensor to only one buffer. Where one of
        # them comes a second time, each run copies the data.
        bound_inputs: dict[int, Buffer] = {}  # By address.
        copied_inputs = []
        for port, buffer in zip(self.inputs, inputs, strict=True):
            if buffer._address in bound_inputs:
                copied_inputs.append((port.tensor, buffer._bytes))
            else:
                bound_inputs[buffer._address] = Buffer(port.tensor, -1, buffer._bytes)
        bound_outputs: dict[int, Buffer] = {}  # By tensor.
        copied_outputs = []
        for port, buffer in zip(self.outputs, outputs, strict=True):
            if port.tensor in bound_outputs:
                copied_outputs.append((port.tensor, buffer._bytes))
            else:
                shared = bound_inputs.pop(buffer._address, None)
                bound_outputs[port.tensor] = Buffer(
                    shared.input if shared else -1, port.tensor, buffer._bytes
                )

        self._is_unbound = False
        subgraph.use_buffers([*bound_outputs.values(), *bound_inputs.values()])
        subgraph.allocate()
        self.invoke = subgraph.bare_invoke()
        if copied_inputs or copied_outputs:
            self.invoke = partial(_invoke_with_copies, subgraph, copied_inputs, copied_outputs)
        self.input_buffers, self.output_buffers = list(inputs), list(outputs)
        for buffer in self.input_buffers + self.output_buffers:
            buffer._users.add(self)

    def _fit_input(self, port: Port, buffer: TensorBuffer) -> None:
        """Resize an input to its buffer's shape. A flat buffer fits any input of its size."""
        shape = self.subgraph.input_shapes[port.tensor]
        if buffer._shape == (math.prod(shape),):
            return
        if not fits(buffer._shape, self.subgraph.describe(port.tensor)["shape_signature"].tolist()):
            raise RuntimeError(
                f"input {port.name!r} has the shape {list(shape)}, "
                f"but its buffer has {list(buffer._shape)}"
            )
        self.subgraph.resize(port.tensor, buffer._shape)


def _check_buffers(side: str, ports: list[Port], buffers: Sequence[TensorBuffer]) -> None:
    if len(buffers) != len(ports):
        raise RuntimeError(f"the signature takes {len(ports)} {side} buffers, not {len(buffers)}")
    for port, buffer in zip(ports, buffers, strict=True):
        if not isinstance(buffer, TensorBuffer):
            raise RuntimeError(f"{side} {port.name!r} needs a TensorBuffer, not {buffer!r}")
        if buffer._type_name != port.type_name:
            raise RuntimeError(
                f"{side} {port.name!r} is {port.type_name}, but its buffer is {buffer._type_name}"
            )


def _invoke_with_copies(
    subgraph: Subgraph, inputs: list[tuple[int, Array]], outputs: list[tuple[int, Array]]
) -> None:
    def bytes_of(tensor: int) -> Array:
        return subgraph.view(tensor).reshape(-1).view("uint8")

    for tensor, memory in inputs:
        bytes_of(tensor)[...] = memory
    subgraph.invoke()
    for tensor, memory in outputs:
        memory[: bytes_of(tensor).size] = bytes_of(tensor)
