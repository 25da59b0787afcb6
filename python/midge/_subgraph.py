"""One subgraph's tensors and plan, which the interpreter and its signature runners both use."""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from midge import _arrays, _bindings, _native
from midge._arrays import Array, Data, Shape
from midge._details import TensorDetails, describe

_MOST_KEPT_SINGLY = 8  # A program that reads more inner tensors than this probably reads them all.


class Subgraph:
    """The first subgraph, or a signature's. Any other is only described, and never planned."""

    def __init__(
        self,
        model: _native.Model,
        plans: _native.Interpreter,
        number: int,
        signature: tuple[bytes, Iterable[int]] | None = None,
    ) -> None:
        """`signature` has the key and the input tensors to plan with. None for subgraph 0."""
        self._model = model
        self._plans = plans
        self.number = number
        inputs, outputs = (np.frombuffer(side, np.int32).tolist() for side in model.ports(number))
        self._key = signature[0] if signature else None
        self.inputs: list[int] = list(signature[1]) if signature else inputs
        self.outputs: list[int] = outputs
        self._positions = {index: position for position, index in enumerate(self.inputs)}
        self._input_types: dict[int, str] = {}
        self.input_shapes: dict[int, Shape] = {}
        for index in self.inputs:
            _, self._input_types[index], self.input_shapes[index], _ = model.tensor(number, index)

        # After a resize, the old plan remains until `allocate` replaces it.
        self._has_plan = False
        self._is_resized = True
        self._is_allocated = False

        self.bound_inputs: dict[int, Array] = {}
        self.bound_outputs: dict[int, Array] = {}
        self._buffers: list[_bindings.Buffer] = []
        self._is_bound = True  # The plan has been given `_buffers`.

        self._kept: list[int] = []  # The inner tensors that have been read.
        self._is_current = False  # A run has ended, and no input may have changed since.

        # By tensor number. `_ports` is empty unless the plan is allocated and has its buffers.
        self._ports: dict[int, _native.Port] = {}
        self._all_ports: dict[int, _native.Port] | None = None

    def describe(self, index: int) -> TensorDetails:
        shape = self.input_shapes.get(index)
        if shape is None and self._has_plan:
            shape = self._plans.shape(self._key, index)
        return describe(self._model, self.number, index, shape)

    # Planning and running -------------------------------------------------------------------------

    def resize(self, index: int, tensor_size: ArrayLike, strict: bool = False) -> None:
        self._plans.check_idle()
        index = operator.index(index)
        shape = _read_shape(tensor_size)
        # Programs often resize the outputs too. That is ignored: outputs follow from the inputs.
        if index not in self.input_shapes and index not in self.outputs:
            raise RuntimeError(self._not_an_input(index))
        if shape and min(shape) < 0:
            raise RuntimeError(
                f"{self._name(index)} cannot become {list(shape)}, which has a negative extent"
            )
        if strict:
            _check_signature(self.describe(index), shape)
        if shape != self.input_shapes.get(index, shape):
            self.input_shapes[index] = shape
            self._is_allocated = False
            self._is_resized = True
            self._ports = {}

    def bind(self, inputs: Mapping[int, Array], outputs: Mapping[int, Array]) -> None:
        """Replaces all bindings. Each input is resized to fit its array."""
        self._plans.check_idle()
        inputs = {operator.index(index): array for index, array in inputs.items()}
        outputs = {operator.index(index): array for index, array in outputs.items()}
        for is_output, arrays, known in (False, inputs, self.inputs), (True, outputs, self.outputs):
            for index, array in arrays.items():
                if index not in known:
                    side = "an output" if is_output else "an input"
                    raise ValueError(f"tensor {index} is not {side}: those are tensors {known}")
                name, type_name, _, _ = self._model.tensor(self.number, index)
                label = f"tensor {index} ({name.decode(errors='replace')!r})"
                _bindings.check_array(label, type_name, array, is_output=is_output)
        for index, array in inputs.items():
            if array.shape != self.input_shapes[index]:
                self.resize(index, array.shape)

        self.bound_inputs, self.bound_outputs = dict(inputs), dict(outputs)
        self.use_buffers(_bindings.pair_up(inputs, outputs))

    def use_buffers(self, buffers: list[_bindings.Buffer]) -> None:
        """Replaces all bindings, with buffers that have been checked."""
        planned = self._declarations()
        self._buffers = buffers
        self._is_bound = False
        self._ports = {}
        if self._declarations() != planned:
            self._is_allocated = False
        elif self._is_allocated:
            self._give_buffers()

    def _declarations(self) -> tuple[tuple[int, int], ...]:
        return tuple((buffer.input, buffer.output) for buffer in self._buffers)

    def _give_buffers(self) -> None:
        """Bind the buffers. After a failure, retry all, so no run mixes old and new arrays."""
        if not self._is_bound:
            for number, buffer in enumerate(self._buffers):
                self._plans.bind(self._key, number, buffer.memory)
            if self._all_ports is None:
                self._all_ports = self._make_ports()
            self._ports = self._all_ports
            self._is_bound = True

    def _make_ports(self) -> dict[int, _native.Port]:
        ports = {}
        for index in self.inputs + self.outputs:
            _, type_name, _, _ = self._model.tensor(self.number, index)
            if _arrays.is_plain(type_name):
                position = self._positions.get(index, -1)
                dtype = np.dtype(_arrays.scalar_type(type_name))
                ports[index] = self._plans.port(self._key, index, position, np.ndarray, dtype)
        return ports

    def allocate(self, *, keeps_state: bool = False) -> None:
        if self._is_allocated:
            self._plans.check_idle()
        else:
            shapes = tuple(self.input_shapes[index] for index in self.inputs)
            restarts = self._is_resized and not keeps_state
            self._plans.plan(self._key, shapes, self._declarations(), restarts)
            self._has_plan = self._is_allocated = True
            self._is_resized = self._is_bound = self._is_current = False
        self._give_buffers()

    def invoke(self) -> None:
        if not self._is_allocated:
            raise RuntimeError("cannot invoke: call allocate_tensors() first")
        if not self._is_bound:
            self._give_buffers()
        self._is_current = False
        self._plans.invoke(self._key)
        self._is_current = True

    def bare_invoke(self) -> Callable[[], None]:
        """A quicker `invoke` for an allocated subgraph, valid until it is resized or bound."""
        return partial(self._plans.invoke, self._key)

    def profile(self, report: Callable[[int, str, int], object]) -> None:
        self._plans.profile(self._key, report)

    # Reading and writing --------------------------------------------------------------------------

    def write_unchanged(self, values: Iterable[tuple[int, object]]) -> bool:
        """Write inputs that need no resize or conversion. Stop and return False at any other."""
        ports = self._ports
        self._is_current = False
        for index, value in values:
            port = ports.get(index)
            if port is None or not port.write(value):
                return False
        return bool(ports)

    def feed(self, values: Mapping[int, ArrayLike], *, keeps_state: bool = False) -> None:
        """Resize the inputs to fit these values, allocate, and write the values."""
        if self.write_unchanged(values.items()):
            return
        for index, value in values.items():
            self.resize(index, np.shape(value))
        self.allocate(keeps_state=keeps_state)
        for index, value in values.items():
            self.write(index, value)

    def write(self, index: int, value: ArrayLike) -> None:
        index = operator.index(index)
        self._is_current = False
        port = self._ports.get(index)
        if port is not None and port.write(value):
            return
        shape = self.input_shapes.get(index)
        if shape is None:
            raise ValueError(self._not_an_input(index))
        dtype = _arrays.scalar_type(self._input_types[index])
        if dtype is np.bytes_:
            array = _arrays.as_strings(value)
            same_type = all(isinstance(item, bytes) for item in array.flat)
        else:
            array = np.asarray(value)
            # Byte order aside, nothing is converted.
            same_type = array.dtype.type is dtype or np.can_cast(array.dtype, dtype, "equiv")
        if not same_type or array.shape != shape:
            raise ValueError(
                f"{self._name(index)} is {np.dtype(dtype)}{list(shape)}, "
                f"but the value is {array.dtype}{list(array.shape)}"
            )
        if dtype is np.bytes_ and self._is_allocated:
            self._plans.set_strings(self._key, self._positions[index], tuple(array.flat))
        else:
            self.view(index)[...] = array

    def read(self, index: int) -> Array:
        port = self._ports.get(operator.index(index))
        array = None if port is None else port.read()
        return _arrays.copy(*self._find_data(index)) if array is None else array

    def view(self, index: int) -> Array:
        index = operator.index(index)
        if index in self._positions:
            self._is_current = False
        port = self._ports.get(index)
        array = None if port is None else port.view()
        return _arrays.view(*self._find_data(index)) if array is None else array

    def result(self, index: int) -> Array:
        """An output's bound array, or else a copy of the output."""
        array = self.bound_outputs.get(index)
        if array is None:
            return self.read(index)
        return _bindings.with_shape(array, self._plans.lend(self._key, index, -1)[1])

    def _find_data(self, index: int) -> tuple[str, Shape, Data]:
        index = operator.index(index)
        data: Data | None
        if self._is_allocated:
            self._give_buffers()
            type_name, shape, data = self._plans.lend(
                self._key, index, self._positions.get(index, -1)
            )
            if data is None and self._can_keep(index) and not self._obstacle_to_rerun():
                self._keep_and_rerun(index)
                type_name, shape, data = self._plans.lend(self._key, index, -1)
        else:
            _, type_name, shape, _ = self._model.tensor(self.number, index)
            is_input = index in self.input_shapes
            data = None if is_input else self._model.constant(self.number, index)
        if data is not None:
            return type_name, shape, data
        raise ValueError(f"{self._name(index)} has no data: {self._why_no_data(index)}")

    # Inner tensors --------------------------------------------------------------------------------

    def _can_keep(self, index: int) -> bool:
        """Whether this is an inner tensor, whose memory the plan reuses during a run."""
        return not (index in self.outputs or index in self._kept or self._plans.keeps_all_tensors())

    def _obstacle_to_rerun(self) -> str | None:
        """Why another run might not give the values of the last one."""
        if self._plans.has_state():
            return "the model has state"
        if self._buffers:
            return "arrays are bound"
        if not self._is_current:
            return "the model has not run on its current inputs"
        try:
            self._plans.check_idle()
        except RuntimeError:
            return "a view from tensor() is alive"
        return None

    def _keep_and_rerun(self, index: int) -> None:
        kept = [*self._kept, index]
        if len(kept) > _MOST_KEPT_SINGLY:
            kept = list(range(self._model.tensor_count(self.number)))
        self._plans.keep(self._key, np.array(kept, np.int32).tobytes())
        self._kept = kept
        self.invoke()

    # Messages -------------------------------------------------------------------------------------

    def _name(self, index: int) -> str:
        return f"tensor {index} ({self.describe(index)['name']!r})"

    def _not_an_input(self, index: int) -> str:
        return f"tensor {index!r} is not an input: the inputs are tensors {self.inputs}"

    def _why_no_data(self, index: int) -> str:
        if not self._is_allocated and self.number == 0:
            return "call allocate_tensors() first"
        if not self._is_allocated:
            return "in a subgraph that no signature runner has run, only constants can be read"
        if not self._can_keep(index):
            return "nothing has computed it"
        return (
            f"a run does not keep it, and cannot be repeated since {self._obstacle_to_rerun()}: "
            "pass experimental_preserve_all_tensors=True"
        )


def _read_shape(tensor_size: ArrayLike) -> Shape:
    extents = np.asarray(tensor_size)
    if extents.ndim == 1:
        shape = tuple(int(extent) for extent in extents)
        if all(abs(extent) < 2**31 for extent in shape):
            return shape
    raise ValueError(f"a shape is a list of 32-bit integers, and {tensor_size!r} is not")


def _check_signature(details: TensorDetails, shape: Shape) -> None:
    signature = details["shape_signature"].tolist()
    if not _arrays.fits(shape, signature):
        raise RuntimeError(
            f"tensor {details['index']} ({details['name']!r}) cannot become {list(shape)}: "
            f"a strict resize changes only the axes that are -1 in {signature}"
        )
