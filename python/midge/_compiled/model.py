"""LiteRT's CompiledModel."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

import numpy as np

from midge import _native
from midge._compiled.buffer import TensorBuffer
from midge._compiled.function import Function, Port
from midge._compiled.options import CpuKernelMode, Environment, HardwareAccelerator, Options
from midge._loading import choose_threads, load_model, make_plans
from midge._signatures import Signature, read_signatures
from midge._subgraph import Subgraph

_PLACEHOLDER = b"<placeholder signature>"  # LiteRT's key for a model without signatures.
_HOST_MEMORY = 1  # kLiteRtTensorBufferTypeHostMemory.

Item = TypeVar("Item")
Value = TypeVar("Value")


class CompiledModel:
    """Runs a .tflite model on buffers that the caller owns, as LiteRT's CompiledModel does.

    Make one with `from_file` or `from_buffer`. It serves one thread at a time. As in LiteRT, a
    damaged model, an unknown name or index, and a wrong buffer are each a RuntimeError.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | bytes,
        hardware_accel: HardwareAccelerator | None,
        environment: Environment | None,
        options: Options | None,
    ) -> None:
        if options is not None and hardware_accel is not None:
            raise ValueError("give either options or hardware_accel, but not both")
        options = options or Options(
            HardwareAccelerator.CPU if hardware_accel is None else hardware_accel
        )
        self.environment = environment or Environment.create()
        if self.environment._is_closed:
            raise ValueError("the environment has been closed")
        _check_accelerators(HardwareAccelerator(options.hardware_accelerators))
        try:
            model = load_model(source, None, allow_outside_weights=False)
        except ValueError as error:
            raise RuntimeError(*error.args) from None

        cpu = options.cpu_options
        self._is_reference = cpu.kernel_mode == CpuKernelMode.REFERENCE
        plans = make_plans(
            model,
            choose_threads("num_threads", max(cpu.num_threads, 1)),
            max_memory=None,
            backends="reference" if self._is_reference else None,
        )
        signatures = list(read_signatures(model).values())
        functions = []
        for signature in signatures or [_placeholder(model)]:
            key = signature.key.decode(errors="replace")
            if signature.fault:
                raise RuntimeError(f"the signature {key!r} cannot run: {signature.fault}")
            entry = signature.key, (index for _, index in signature.inputs)
            subgraph = Subgraph(model, plans, signature.subgraph, entry if signatures else None)
            functions.append(Function(model, subgraph, key, signature.inputs, signature.outputs))
        self._by_index = dict(enumerate(functions))
        self._by_key = {"": functions[0]} | {function.key: function for function in functions}

    @classmethod
    def from_file(
        cls,
        model_path: str | os.PathLike[str],
        hardware_accel: HardwareAccelerator | None = None,
        environment: Environment | None = None,
        options: Options | None = None,
    ) -> Self:
        """Open a model. `hardware_accel` is short for `options.hardware_accelerators`."""
        return cls(os.fsdecode(model_path), hardware_accel, environment, options)

    @classmethod
    def from_buffer(
        cls,
        model_data: bytes,
        hardware_accel: HardwareAccelerator | None = None,
        environment: Environment | None = None,
        options: Options | None = None,
    ) -> Self:
        """Like `from_file`, but from the file's bytes."""
        if isinstance(model_data, str):
            raise RuntimeError("model_data must be bytes: from_file takes a path")
        return cls(model_data, hardware_accel, environment, options)

    def close(self) -> None:
        """Free the model now. Its buffers stay valid."""
        self._by_index, self._by_key = {}, {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _find(self, functions: Mapping[Item, Function], name: Item) -> Function:
        if not functions:
            raise RuntimeError("the CompiledModel has been closed")
        return _look_up(functions, name, "signature")

    # Describing -----------------------------------------------------------------------------------

    def get_num_signatures(self) -> int:
        """The number of signatures. A model without any has one, for its first subgraph."""
        return len(self._by_index)

    def get_signature_index(self, key: str) -> int:
        """The index of a signature, or -1. Here as elsewhere, the key "" means the first."""
        found = self._by_key.get(key)
        return next((i for i, function in self._by_index.items() if function is found), -1)

    def get_signature_by_index(self, index: int) -> dict[str, Any]:
        """A signature's "key", and the names of its "inputs" and "outputs" in order."""
        function = self._find(self._by_index, index)
        return {"key": function.key, **_names(function)}

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        """The names of the "inputs" and "outputs" of each signature, by its key."""
        return {function.key: _names(function) for function in self._by_index.values()}

    def get_input_tensor_details(self, signature_key: str) -> dict[str, Any]:
        """The "name", "index", "dtype" and current "shape" of each input, by its name."""
        function = self._find(self._by_key, signature_key)
        return function.describe(function.inputs)

    def get_output_tensor_details(self, signature_key: str) -> dict[str, Any]:
        """The "name", "index", "dtype" and current "shape" of each output, by its name."""
        function = self._find(self._by_key, signature_key)
        return function.describe(function.outputs)

    def get_input_buffer_requirements(
        self, input_index: int, signature_index: int = 0
    ) -> dict[str, Any]:
        """The "buffer_size" in bytes, and the "supported_types" of memory."""
        function = self._find(self._by_index, signature_index)
        return _requirements(function, _port_at(function.inputs, input_index, "input"))

    def get_output_buffer_requirements(
        self, output_index: int, signature_index: int = 0
    ) -> dict[str, Any]:
        """The "buffer_size" in bytes, and the "supported_types" of memory."""
        function = self._find(self._by_index, signature_index)
        return _requirements(function, _port_at(function.outputs, output_index, "output"))

    def is_fully_accelerated(self) -> bool:
        """True unless the options chose the reference kernels. No node leaves Midge's own plan."""
        return not self._is_reference

    # Buffers and shapes ---------------------------------------------------------------------------

    def create_input_buffers(self, signature_index: int) -> list[TensorBuffer]:
        """A buffer of zeros for each input, at its current shape."""
        function = self._find(self._by_index, signature_index)
        return [function.create_buffer(port) for port in function.inputs]

    def create_output_buffers(self, signature_index: int) -> list[TensorBuffer]:
        """A buffer of zeros for each output, at the shape that follows from the inputs'."""
        function = self._find(self._by_index, signature_index)
        return [function.create_buffer(port) for port in function.outputs]

    def create_input_buffer_by_name(self, signature_key: str, input_name: str) -> TensorBuffer:
        function = self._find(self._by_key, signature_key)
        return function.create_buffer(_port_named(function.inputs, input_name, "input"))

    def create_output_buffer_by_name(self, signature_key: str, output_name: str) -> TensorBuffer:
        function = self._find(self._by_key, signature_key)
        return function.create_buffer(_port_named(function.outputs, output_name, "output"))

    def resize_input_tensor(
        self, input_index: int, dims: Sequence[int], signature_index: int = 0, strict: bool = True
    ) -> None:
        """Give an input another shape. With `strict`, only its dynamic axes may change."""
        function = self._find(self._by_index, signature_index)
        function.resize(_port_at(function.inputs, input_index, "input"), dims, strict=strict)

    def resize_input_tensor_by_name(
        self, signature_key: str, input_name: str, dims: Sequence[int], strict: bool = True
    ) -> None:
        """Like `resize_input_tensor`. As in LiteRT, an unknown name is a ValueError here."""
        try:
            function = self._find(self._by_key, signature_key)
            port = _port_named(function.inputs, input_name, "input")
        except RuntimeError as error:
            raise ValueError(*error.args) from None
        function.resize(port, dims, strict=strict)

    # Running --------------------------------------------------------------------------------------

    def run_by_index(
        self,
        signature_index: int,
        input_buffers: Sequence[TensorBuffer],
        output_buffers: Sequence[TensorBuffer],
    ) -> None:
        """Run a signature. One buffer may be both an input and an output.

        An input's dynamic axes follow the shape of its buffer.
        """
        function = self._by_index.get(signature_index) or self._find(
            self._by_index, signature_index
        )
        if function.input_buffers != input_buffers or function.output_buffers != output_buffers:
            _bind(function, input_buffers, output_buffers)
        try:
            function.invoke()
        except ValueError as error:  # The buffers overlap, or are too small for this data.
            raise RuntimeError(*error.args) from None

    def run_by_name(
        self,
        signature_key: str,
        input_map: Mapping[str, TensorBuffer],
        output_map: Mapping[str, TensorBuffer],
    ) -> None:
        """Like `run_by_index`. An input that is left out keeps its buffer from the last run."""
        function = self._by_key.get(signature_key) or self._find(self._by_key, signature_key)
        if function.input_map != input_map or function.output_map != output_map:
            names = (port.name for port in function.inputs)
            inputs = dict(zip(names, function.input_buffers or [], strict=False)) | dict(input_map)
            _bind(
                function,
                [_look_up(inputs, port.name, "buffer for input") for port in function.inputs],
                [_look_up(output_map, port.name, "buffer for output") for port in function.outputs],
            )
            function.input_map, function.output_map = dict(input_map), dict(output_map)
        try:
            function.invoke()
        except ValueError as error:
            raise RuntimeError(*error.args) from None


def _check_accelerators(wanted: HardwareAccelerator) -> None:
    missing = " or ".join(str(item.name) for item in wanted if item != HardwareAccelerator.CPU)
    if HardwareAccelerator.CPU not in wanted:
        raise RuntimeError(
            f"Midge has no {missing or 'other'} accelerator: add HardwareAccelerator.CPU"
        )
    if missing:
        message = f"Midge has no {missing} accelerator, so the model runs on the CPU"
        warnings.warn(message, RuntimeWarning, stacklevel=4)


def _placeholder(model: _native.Model) -> Signature:
    inputs, outputs = (
        [(model.tensor(0, index)[0], index) for index in np.frombuffer(side, np.int32).tolist()]
        for side in model.ports(0)
    )
    return Signature(_PLACEHOLDER, 0, inputs, outputs, None)


def _bind(
    function: Function, inputs: Sequence[TensorBuffer], outputs: Sequence[TensorBuffer]
) -> None:
    for buffer in *inputs, *outputs:
        if isinstance(buffer, TensorBuffer) and buffer._dtype is None:
            raise ValueError("a TensorBuffer has been destroyed")
    try:
        function.bind(inputs, outputs)
    except ValueError as error:
        raise RuntimeError(*error.args) from None


def _look_up(values: Mapping[Item, Value], name: Item, kind: str) -> Value:
    if name not in values:
        known = [known for known in values if known != ""]
        raise RuntimeError(f"there is no {kind} {name!r}, only {known}")
    return values[name]


def _port_at(ports: list[Port], position: int, side: str) -> Port:
    return _look_up(dict(enumerate(ports)), position, side)


def _port_named(ports: list[Port], name: str, side: str) -> Port:
    return _look_up({port.name: port for port in reversed(ports)}, name, side)


def _names(function: Function) -> dict[str, list[str]]:
    return {
        "inputs": [port.name for port in function.inputs],
        "outputs": [port.name for port in function.outputs],
    }


def _requirements(function: Function, port: Port) -> dict[str, Any]:
    size = len(function.create_buffer(port)._bytes)
    return {"buffer_size": size, "supported_types": [_HOST_MEMORY]}
