"""LiteRT's Interpreter interface."""

import enum
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from numpy.typing import ArrayLike

from midge._arrays import Array
from midge._delegates import Delegate
from midge._details import Node, OperatorDetails, TensorDetails, describe_operator
from midge._loading import choose_threads, load_model, make_plans
from midge._signatures import SignatureRunner, by_name, read_signatures
from midge._subgraph import Subgraph


class OpResolverType(enum.Enum):
    """Which kernels to use. BUILTIN_REF is the reference back end; the rest are the fastest."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


class Interpreter:
    """Runs a .tflite model, with the arguments, results and exceptions of LiteRT's Interpreter.

    A tensor is identified by its number in the file, the "index" in its details. An interpreter
    serves one thread at a time.

    Args:
        model_path: The model's file. If it is over 1 MiB and is overwritten, calls raise
            RuntimeError.
        model_content: The file's bytes, in place of a path.
        experimental_delegates: Up to 4 from `load_delegate`, which are offered each node in turn.
        num_threads: The threads that work on an invoke, the caller's included. By default, 1.
        experimental_op_resolver_type: BUILTIN_REF selects the reference back end.
        experimental_preserve_all_tensors: Makes each run keep all inner tensors for `get_tensor`.
        small_weights: Saves memory by not using Winograd convolution, whose packed weights are
            16/9 times as large for floats, and up to 8 times for int8.
        skip_rewrites: Runs the file's nodes as they are, with no rewrite passes.
        max_memory: A limit in bytes on tensors, state, plans and packed weights. A call that would
            need more raises MemoryError.
        weights_folder: Where the files of external weights are. By default, the model's folder.
        allow_outside_weights: Lets a model that you trust name such files outside that folder.

    The other arguments tune LiteRT's internals, and have no effect.

    Raises:
        ValueError: An argument is wrong, or the model is missing, damaged or too new.
    """

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | bytearray | memoryview | None = None,
        experimental_delegates: Sequence[Delegate] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
        *,
        small_weights: bool = False,
        skip_rewrites: bool = False,
        max_memory: int | None = None,
        weights_folder: str | os.PathLike[str] | None = None,
        allow_outside_weights: bool = False,
    ) -> None:
        if bool(model_path) == bool(model_content):
            raise ValueError(
                "give exactly one of model_path and model_content, and not an empty one"
            )
        # A path may be bytes too.
        source = os.fsdecode(model_path) if model_path else model_content or b""
        self._model = load_model(source, weights_folder, allow_outside_weights)
        self._plans = make_plans(
            self._model,
            1 if num_threads is None else choose_threads("num_threads", num_threads),
            max_memory=max_memory,
            backends=_choose_backends(experimental_op_resolver_type),
            keep_all_tensors=experimental_preserve_all_tensors,
            small_weights=small_weights,
            skip_rewrites=skip_rewrites,
            delegates=experimental_delegates or (),
        )
        self._compress_zero_points = experimental_compress_quantization_zero_points
        self._main = Subgraph(self._model, self._plans, 0)
        self._subgraphs = {0: self._main}
        self._signatures = read_signatures(self._model)
        for signature in self._signatures.values():
            if not signature.fault and signature.subgraph not in self._subgraphs:
                self._subgraphs[signature.subgraph] = Subgraph(
                    self._model,
                    self._plans,
                    signature.subgraph,
                    (signature.key, (index for _, index in signature.inputs)),
                )

        # LiteRT refuses an unknown builtin here, and any other operator in allocate_tensors.
        if self._model.has_unknown_builtin():
            try:
                self.allocate_tensors()
            except RuntimeError as error:
                raise ValueError(*error.args) from None

    # Describing -----------------------------------------------------------------------------------

    @property
    def experimental_compress_quantization_zero_points(self) -> bool:
        """The constructor's argument."""
        return self._compress_zero_points

    def num_subgraphs(self) -> int:
        """The number of subgraphs. The first is the one that `invoke` runs."""
        return self._model.subgraph_count()

    def get_input_details(self) -> list[TensorDetails]:
        """The name, index, shape, type and quantisation of each input."""
        return [self._main.describe(index) for index in self._main.inputs]

    def get_output_details(self) -> list[TensorDetails]:
        """The name, index, shape, type and quantisation of each output."""
        return [self._main.describe(index) for index in self._main.outputs]

    def get_tensor_details(self, subgraph_index: int = 0) -> list[TensorDetails]:
        """The name, index, shape, type and quantisation of every tensor in a subgraph."""
        count = self._model.tensor_count(subgraph_index)
        subgraph = self._subgraph(subgraph_index)
        return [subgraph.describe(index) for index in range(count)]

    def _get_tensor_details(self, tensor_index: int, subgraph_index: int) -> TensorDetails:
        """The details of one tensor. Private in LiteRT too, but its debugger calls it."""
        return self._subgraph(subgraph_index).describe(int(tensor_index))

    def _get_ops_details(self) -> list[OperatorDetails]:
        """The nodes of the first subgraph. Private in LiteRT too, but widely used."""
        return [describe_operator(self._model, *node) for node in enumerate(self._nodes)]

    def _get_op_details(self, op_index: int) -> OperatorDetails:
        """One of those nodes."""
        if not 0 <= op_index < len(self._nodes):
            raise ValueError(f"there is no node {op_index}: the model has {len(self._nodes)}")
        return describe_operator(self._model, int(op_index), self._nodes[op_index])

    @cached_property
    def _nodes(self) -> list[Node]:
        return self._model.nodes(0)

    def _subgraph(self, number: int) -> Subgraph:
        return self._subgraphs.get(number) or Subgraph(self._model, self._plans, number)

    # Planning and running -------------------------------------------------------------------------

    def resize_tensor_input(
        self, input_index: int, tensor_size: ArrayLike, strict: bool = False
    ) -> None:
        """Give an input another shape, which the next `allocate_tensors` checks and plans for.

        With `strict`, only the axes that are -1 in its "shape_signature" may change.

        Raises:
            ValueError: `tensor_size` is not a list of integers.
            RuntimeError: The tensor cannot take that shape, or a view from `tensor` is alive.
        """
        self._main.resize(input_index, tensor_size, strict)

    def bind(
        self, inputs: Mapping[int, Array] | None = None, outputs: Mapping[int, Array] | None = None
    ) -> None:
        """Use the caller's arrays as the memory of these inputs and outputs, by tensor number.

        This replaces all earlier bindings, and resizes each input to fit its array. An input and
        an output may have the same array, which each invoke then updates. Call `allocate_tensors`
        afterwards, unless the new arrays have the same shapes and sharing as the old ones.

        Raises:
            ValueError: An array has another type, or is not contiguous, aligned or large enough.
            RuntimeError: A view from `tensor` is alive.
        """
        self._main.bind(inputs or {}, outputs or {})

    def allocate_tensors(self) -> None:
        """Plan the model for its inputs' shapes, and zero the inputs, unless that is done already.

        After a resize, recurrent operators start from fresh state. Resource variables stay.

        Raises:
            RuntimeError: The model needs an operator that Midge lacks, its shapes do not fit
                together, or a view from `tensor` is alive.
        """
        self._main.allocate()

    def invoke(self) -> None:
        """Compute the outputs from the inputs. Other Python threads run meanwhile.

        Raises:
            RuntimeError: The tensors are not allocated, a view from `tensor` is alive, an
                operator has refused its data, or `cancel` has stopped the run.
            KeyboardInterrupt: Ctrl-C has stopped it.
        """
        self._main.invoke()

    def cancel(self) -> None:
        """Stop the `invoke` or signature runner that another thread is running, if there is one.

        That call soon raises RuntimeError. Later calls run as usual.
        """
        self._plans.cancel()

    def reset_all_variables(self) -> None:
        """Clear all state left by earlier runs, in every signature.

        That covers variables, hash tables, the state of recurrent and streaming operators, and the
        position in random sequences.
        """
        self._plans.reset()

    # Signatures -----------------------------------------------------------------------------------

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        """The names of the "inputs" and "outputs" of each signature, by its key."""
        return {
            key: {"inputs": list(by_name(found.inputs)), "outputs": list(by_name(found.outputs))}
            for key, found in self._signatures.items()
        }

    def _get_full_signature_list(self) -> dict[str, dict[str, dict[str, int]]]:
        """The same, with the tensor number of each name. Private in LiteRT too, but widely used."""
        return {
            key: {"inputs": by_name(found.inputs), "outputs": by_name(found.outputs)}
            for key, found in self._signatures.items()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """A function that runs a signature. The key may be left out if there is only one.

        Raises:
            ValueError: There is no such signature, or it names a tensor that does not exist.
        """
        if signature_key is None and len(self._signatures) == 1:
            (signature_key,) = self._signatures
        return SignatureRunner(self, signature_key)

    # Reading and writing --------------------------------------------------------------------------

    def set_tensor(self, tensor_index: int, value: ArrayLike) -> None:
        """Copy `value` into an input.

        Raises:
            ValueError: The tensor is not an allocated input, or has another type or shape.
        """
        self._main.write(tensor_index, value)

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        """A copy of a tensor. The first time that an inner one is read, the run is repeated.

        Raises:
            ValueError: There is no such tensor, or it has no data.
        """
        subgraph = self._subgraph(subgraph_index) if subgraph_index != 0 else self._main
        return subgraph.read(tensor_index)

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """A function that gives a view of a tensor's memory, which is writable for an input.

        Keep the function, not its result: while a view is alive, `invoke`, `allocate_tensors` and
        `resize_tensor_input` raise RuntimeError. The function raises what `get_tensor` does.
        """
        return partial(self._main.view, tensor_index)


class InterpreterWithCustomOps(Interpreter):
    """An Interpreter, for programs that name this class.

    `custom_op_registerers` need a C++ class of LiteRT's, so Midge ignores them with a warning. The
    model runs if its custom operators are built into Midge or a delegate takes them.
    """

    def __init__(
        self,
        custom_op_registerers: Sequence[str | Callable[[int], object]] | None = None,
        **kwargs: Any,  # noqa: ANN401 - Those of Interpreter.
    ) -> None:
        if custom_op_registerers:
            warnings.warn(
                "Midge cannot call custom_op_registerers, so the model has only Midge's operators",
                RuntimeWarning,
                stacklevel=2,
            )
        super().__init__(**kwargs)


def _choose_backends(resolver: OpResolverType) -> str | None:
    # TensorFlow and LiteRT each have an enum of the same name.
    if type(resolver).__name__ != OpResolverType.__name__:
        raise ValueError(
            f"experimental_op_resolver_type is {resolver!r}, expected a midge.OpResolverType"
        )
    return "reference" if resolver.name == OpResolverType.BUILTIN_REF.name else None
