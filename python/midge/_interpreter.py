"""LiteRT's Interpreter interface."""

import enum
import os
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from midge import _arrays, _native
from midge._arrays import Array, Data, Shape
from midge._details import TensorDetails, describe

_MAX_THREADS = 256


class OpResolverType(enum.Enum):
    """Which kernels to use. BUILTIN_REF is the reference back end; the rest are the fastest."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


class Interpreter:
    """Runs a .tflite model, with the arguments, results and exceptions of LiteRT's Interpreter.

    Tensors go by their number in the file, which is the "index" in their details. An interpreter
    serves one thread at a time.

    Args:
        model_path: The model's file, which must not change while it is in use.
        model_content: The file's bytes, in place of a path.
        experimental_delegates: Must be empty.
        num_threads: The threads that work on an invoke, the caller's included. By default, 1.
        experimental_op_resolver_type: BUILTIN_REF selects the reference back end.
        experimental_preserve_all_tensors: Lets `get_tensor` read intermediate tensors.

    The other arguments tune LiteRT's internals, and have no effect.

    Raises:
        ValueError: An argument is wrong, or the model is missing, damaged or too new.
    """

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | bytearray | memoryview | None = None,
        experimental_delegates: Sequence[object] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
    ) -> None:
        if experimental_delegates:
            raise ValueError("delegates are not supported: leave out experimental_delegates")
        self._threads = _choose_threads(num_threads)
        self._backends = _choose_backends(experimental_op_resolver_type)
        self._instruction_set = os.environ.get("MIDGE_INSTRUCTION_SET") or None
        self._keep_all_tensors = experimental_preserve_all_tensors

        self._model = _load_model(model_path, model_content)
        inputs, outputs = self._model.ports(0)
        self._inputs: list[int] = np.frombuffer(inputs, np.int32).tolist()
        self._outputs: list[int] = np.frombuffer(outputs, np.int32).tolist()
        self._input_types: dict[int, str] = {}
        self._input_shapes: dict[int, Shape] = {}
        for index in self._inputs:
            _, self._input_types[index], self._input_shapes[index], _ = self._model.tensor(0, index)

        # The plan outlives a resize, until allocate_tensors brings it up to date.
        self._plan: _native.Interpreter | None = None
        self._is_allocated = False

        # LiteRT refuses an unknown builtin here, and any other operator in allocate_tensors.
        if self._model.has_unknown_builtin():
            try:
                self.allocate_tensors()
            except RuntimeError as error:
                raise ValueError(*error.args) from None

    # Describing -----------------------------------------------------------------------------------

    def num_subgraphs(self) -> int:
        """The number of subgraphs. The first is the one that `invoke` runs."""
        return self._model.subgraph_count()

    def get_input_details(self) -> list[TensorDetails]:
        """The name, index, shape, type and quantisation of each input."""
        return [self._describe(0, index) for index in self._inputs]

    def get_output_details(self) -> list[TensorDetails]:
        """The name, index, shape, type and quantisation of each output."""
        return [self._describe(0, index) for index in self._outputs]

    def get_tensor_details(self, subgraph_index: int = 0) -> list[TensorDetails]:
        """The name, index, shape, type and quantisation of every tensor in a subgraph."""
        count = self._model.tensor_count(subgraph_index)
        return [self._describe(subgraph_index, index) for index in range(count)]

    def _describe(self, subgraph: int, index: int) -> TensorDetails:
        shape = None
        if subgraph == 0 and index in self._input_shapes:
            shape = self._input_shapes[index]
        elif subgraph == 0 and self._plan:
            shape = self._plan.shape(index)
        return describe(self._model, subgraph, index, shape)

    # Planning and running -------------------------------------------------------------------------

    def resize_tensor_input(
        self, input_index: int, tensor_size: ArrayLike, strict: bool = False
    ) -> None:
        """Give an input another shape, which the next `allocate_tensors` checks and plans for.

        With `strict`, only the axes that are -1 in its "shape_signature" may change.

        Raises:
            ValueError: `tensor_size` is not a list of integers.
            RuntimeError: The tensor cannot be resized so, or a view from `tensor` is alive.
        """
        if self._plan:
            self._plan.check_idle()
        shape = _read_shape(tensor_size)
        if input_index not in self._input_shapes:
            if input_index in self._outputs:
                return  # Programs often resize the outputs too, though these follow the inputs.
            raise RuntimeError(self._not_an_input(input_index))
        if strict:
            _check_signature(self._describe(0, input_index), shape)
        if shape != self._input_shapes[input_index]:
            self._input_shapes[input_index] = shape
            self._is_allocated = False

    def allocate_tensors(self) -> None:
        """Plan the model for its inputs' shapes, and zero the inputs, unless that is done already.

        Raises:
            RuntimeError: The model needs an operator that Midge lacks, its shapes do not fit
                together, or a view from `tensor` is alive.
        """
        shapes = tuple(self._input_shapes[index] for index in self._inputs)
        if not self._plan:
            self._plan = _native.Interpreter(
                self._model,
                shapes,
                backends=self._backends,
                instruction_set=self._instruction_set,
                threads=self._threads,
                keep_all_tensors=self._keep_all_tensors,
            )
        elif self._is_allocated:
            self._plan.check_idle()
        else:
            self._plan.resize(shapes)
        self._is_allocated = True

    def invoke(self) -> None:
        """Compute the outputs from the inputs. Other Python threads run meanwhile.

        Raises:
            RuntimeError: The tensors are not allocated, a view from `tensor` is alive, or an
                operator has refused its data.
        """
        if not (self._plan and self._is_allocated):
            raise RuntimeError("cannot invoke: call allocate_tensors() first")
        self._plan.invoke()

    # Reading and writing --------------------------------------------------------------------------

    def set_tensor(self, tensor_index: int, value: ArrayLike) -> None:
        """Copy `value` into an input.

        Raises:
            ValueError: The tensor is not an allocated input, or has another type or shape.
        """
        shape = self._input_shapes.get(tensor_index)
        if shape is None:
            raise ValueError(self._not_an_input(tensor_index))
        dtype = _arrays.scalar_type(self._input_types[tensor_index])
        if dtype is np.bytes_:
            array = _arrays.as_strings(value)
            same_type = all(isinstance(item, bytes) for item in array.flat)
        else:
            array = np.asarray(value)
            # Byte order aside, nothing is converted.
            same_type = array.dtype.type is dtype or np.can_cast(array.dtype, dtype, "equiv")
        if not same_type or array.shape != shape:
            raise ValueError(
                f"{self._name(0, tensor_index)} is {np.dtype(dtype)}{list(shape)}, "
                f"but the value is {array.dtype}{list(array.shape)}"
            )
        if dtype is np.bytes_ and self._plan and self._is_allocated:
            self._plan.set_strings(self._inputs.index(tensor_index), tuple(array.flat))
        else:
            _arrays.view(*self._find_data(0, tensor_index))[...] = array

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        """A copy of an input, an output or a constant, or of any tensor if all are preserved.

        Raises:
            ValueError: There is no such tensor, or it has no data.
        """
        return _arrays.copy(*self._find_data(subgraph_index, tensor_index))

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """A function that gives a view of a tensor's memory, which is writable for an input.

        Keep the function, not its result: while a view is alive, `invoke`, `allocate_tensors` and
        `resize_tensor_input` raise RuntimeError. The function raises what `get_tensor` does.
        """
        return lambda: _arrays.view(*self._find_data(0, tensor_index))

    def _find_data(self, subgraph: int, index: int) -> tuple[str, Shape, Data]:
        data: Data | None
        if subgraph == 0 and self._plan and self._is_allocated:
            type_name, shape, data = self._plan.lend(index)
        else:
            _, type_name, shape, _ = self._model.tensor(subgraph, index)
            is_input = subgraph == 0 and index in self._input_shapes
            data = None if is_input else self._model.constant(subgraph, index)
        if data is not None:
            return type_name, shape, data
        raise ValueError(f"{self._name(subgraph, index)} has no data: {self._why(subgraph, index)}")

    # Messages -------------------------------------------------------------------------------------

    def _name(self, subgraph: int, index: int) -> str:
        return f"tensor {index} ({self._describe(subgraph, index)['name']!r})"

    def _not_an_input(self, index: int) -> str:
        return f"tensor {index!r} is not an input: the inputs are tensors {self._inputs}"

    def _why(self, subgraph: int, index: int) -> str:
        if subgraph != 0:
            return "outside the first subgraph, only constants can be read"
        if not self._is_allocated:
            return "call allocate_tensors() first"
        if self._keep_all_tensors or index in self._outputs:
            return "nothing has computed it"
        return "to read intermediate tensors, pass experimental_preserve_all_tensors=True"


def _load_model(
    path: str | os.PathLike[str] | None, content: bytes | bytearray | memoryview | None
) -> _native.Model:
    if path and not content:
        return _native.Model.open(path)
    if content and not path:
        # A model is checked once, so what could still change is copied.
        frozen = content if isinstance(content, bytes) else memoryview(content).tobytes()
        return _native.Model.from_bytes(frozen)
    raise ValueError("give exactly one of model_path and model_content, and not an empty one")


def _choose_threads(num_threads: int | None) -> int:
    if num_threads is None:
        return 1
    if not isinstance(num_threads, int) or num_threads < 1:
        raise ValueError(f"num_threads is {num_threads!r}, expected None or an int of at least 1")
    # Programs pass os.cpu_count(), which must work on the largest servers too.
    return min(num_threads, _MAX_THREADS)


def _choose_backends(resolver: OpResolverType) -> str | None:
    if not isinstance(resolver, OpResolverType):
        raise ValueError(
            f"experimental_op_resolver_type is {resolver!r}, expected a midge.OpResolverType"
        )
    return "reference" if resolver is OpResolverType.BUILTIN_REF else None


def _read_shape(tensor_size: ArrayLike) -> Shape:
    extents = np.asarray(tensor_size)
    if extents.ndim == 1:
        shape = tuple(int(extent) for extent in extents)
        if all(abs(extent) < 2**31 for extent in shape):
            return shape
    raise ValueError(f"a shape is a list of 32-bit integers, and {tensor_size!r} is not")


def _check_signature(details: TensorDetails, shape: Shape) -> None:
    signature = details["shape_signature"].tolist()
    if len(shape) != len(signature) or any(
        allowed not in (-1, extent) for allowed, extent in zip(signature, shape, strict=True)
    ):
        raise RuntimeError(
            f"tensor {details['index']} ({details['name']!r}) cannot become {list(shape)}: "
            f"a strict resize changes only the axes that are -1 in {signature}"
        )
