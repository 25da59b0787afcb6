"""One subgraph's tensors and plan, which the interpreter and its signature runners both use."""

import operator
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from midge import _arrays, _native
from midge._arrays import Data, Shape
from midge._details import TensorDetails, describe


class Subgraph:
    """The first subgraph, the one that a signature runs, or another, which is never planned."""

    def __init__(
        self,
        model: _native.Model,
        plans: _native.Interpreter,
        number: int,
        signature: tuple[bytes, Iterable[int]] | None = None,
    ) -> None:
        """`signature` is the key and the inputs to plan with, which the first subgraph lacks."""
        self._model = model
        self._plans = plans
        self._number = number
        inputs, outputs = (np.frombuffer(side, np.int32).tolist() for side in model.ports(number))
        self._key = signature[0] if signature else None
        self.inputs: list[int] = list(signature[1]) if signature else inputs
        self.outputs: list[int] = outputs
        self._positions = {index: position for position, index in enumerate(self.inputs)}
        self._input_types: dict[int, str] = {}
        self._input_shapes: dict[int, Shape] = {}
        for index in self.inputs:
            _, self._input_types[index], self._input_shapes[index], _ = model.tensor(number, index)

        # The plan outlives a resize, until `allocate` brings it up to date.
        self._has_plan = False
        self._is_allocated = False

    def describe(self, index: int) -> TensorDetails:
        shape = self._input_shapes.get(index)
        if shape is None and self._has_plan:
            shape = self._plans.shape(self._key, index)
        return describe(self._model, self._number, index, shape)

    # Planning and running -------------------------------------------------------------------------

    def resize(self, index: int, tensor_size: ArrayLike, strict: bool = False) -> None:
        self._plans.check_idle()
        index = operator.index(index)
        shape = _read_shape(tensor_size)
        # Programs often resize the outputs too, though these follow the inputs.
        if index not in self._input_shapes and index not in self.outputs:
            raise RuntimeError(self._not_an_input(index))
        if shape and min(shape) < 0:
            raise RuntimeError(
                f"{self._name(index)} cannot become {list(shape)}, which has a negative extent"
            )
        if strict:
            _check_signature(self.describe(index), shape)
        if shape != self._input_shapes.get(index, shape):
            self._input_shapes[index] = shape
            self._is_allocated = False

    def allocate(self, *, keeps_state: bool = False) -> None:
        if self._is_allocated:
            self._plans.check_idle()
        else:
            shapes = tuple(self._input_shapes[index] for index in self.inputs)
            self._plans.plan(self._key, shapes, not keeps_state)
            self._has_plan = self._is_allocated = True

    def invoke(self) -> None:
        if not self._is_allocated:
            raise RuntimeError("cannot invoke: call allocate_tensors() first")
        self._plans.invoke(self._key)

    def profile(self, report: Callable[[int, str, int], object]) -> None:
        self._plans.profile(self._key, report)

    # Reading and writing --------------------------------------------------------------------------

    def write(self, index: int, value: ArrayLike) -> None:
        index = operator.index(index)
        shape = self._input_shapes.get(index)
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
            _arrays.view(*self.find_data(index))[...] = array

    def find_data(self, index: int) -> tuple[str, Shape, Data]:
        index = operator.index(index)
        data: Data | None
        if self._is_allocated:
            type_name, shape, data = self._plans.lend(
                self._key, index, self._positions.get(index, -1)
            )
        else:
            _, type_name, shape, _ = self._model.tensor(self._number, index)
            is_input = index in self._input_shapes
            data = None if is_input else self._model.constant(self._number, index)
        if data is not None:
            return type_name, shape, data
        raise ValueError(f"{self._name(index)} has no data: {self._why_no_data(index)}")

    # Messages -------------------------------------------------------------------------------------

    def _name(self, index: int) -> str:
        return f"tensor {index} ({self.describe(index)['name']!r})"

    def _not_an_input(self, index: int) -> str:
        return f"tensor {index!r} is not an input: the inputs are tensors {self.inputs}"

    def _why_no_data(self, index: int) -> str:
        if not self._is_allocated and self._number == 0:
            return "call allocate_tensors() first"
        if not self._is_allocated:
            return "in a subgraph that no signature runner has run, only constants can be read"
        if index in self.outputs or self._plans.keeps_all_tensors():
            return "nothing has computed it"
        return "to read intermediate tensors, pass experimental_preserve_all_tensors=True"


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
