"""Signatures: a model's named functions, with named inputs and outputs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from midge import _native
from midge._arrays import Array
from midge._details import TensorDetails

if TYPE_CHECKING:
    from midge._interpreter import Interpreter

Ports: TypeAlias = list[tuple[bytes, int]]


class Signature(NamedTuple):
    key: bytes
    subgraph: int
    inputs: Ports
    outputs: Ports
    fault: str | None  # Why it cannot run: it names a subgraph or tensor that does not exist.


def read_signatures(model: _native.Model) -> dict[str, Signature]:
    """The signatures by key. If two have the same key, the first wins, as in the C library."""
    signatures: dict[str, Signature] = {}
    for signature in map(Signature._make, model.signatures()):
        signatures.setdefault(signature.key.decode(errors="replace"), signature)
    return signatures


def find_signature(signatures: dict[str, Signature], argument: str, key: str | None) -> Signature:
    if key is None or key not in signatures:
        choices = f"one of {list(signatures)}" if signatures else "a model that has signatures"
        raise ValueError(f"{argument} is {key!r}, expected {choices}")
    if signatures[key].fault:
        raise ValueError(f"{key!r} cannot run: {signatures[key].fault}")
    return signatures[key]


def by_name(ports: Ports) -> dict[str, int]:
    """Tensor numbers, sorted by name as LiteRT has them."""
    return {name.decode(errors="replace"): index for name, index in sorted(ports)}


def _by_number(arrays: Mapping[str, Array], numbers: dict[str, int], side: str) -> dict[int, Array]:
    for name in arrays:
        if name not in numbers:
            raise ValueError(
                f"there is no {side} {name!r} to bind, expected one of {list(numbers)}"
            )
    result = {numbers[name]: array for name, array in arrays.items()}
    if len(result) < len(arrays):
        raise ValueError(f"two of the {side}s {list(arrays)} are one tensor, so bind only one")
    return result


class SignatureRunner:
    """Runs one signature. `Interpreter.get_signature_runner` makes it."""

    def __init__(
        self, interpreter: "Interpreter | None" = None, signature_key: str | None = None
    ) -> None:
        if interpreter is None:
            raise ValueError("a SignatureRunner needs an interpreter")
        signature = find_signature(interpreter._signatures, "signature_key", signature_key)
        self._subgraph = interpreter._subgraph(signature.subgraph)
        self._subgraph_index = signature.subgraph  # Private in LiteRT, but its quantiser reads it.
        self._inputs = by_name(signature.inputs)
        self._outputs = by_name(signature.outputs)

    def bind(
        self, inputs: Mapping[str, Array] | None = None, outputs: Mapping[str, Array] | None = None
    ) -> None:
        """Use the caller's arrays for these inputs and outputs, as `Interpreter.bind` does.

        Raises:
            ValueError: A name is not the signature's, or an array cannot be bound.
        """
        self._subgraph.bind(
            _by_number(inputs or {}, self._inputs, "input"),
            _by_number(outputs or {}, self._outputs, "output"),
        )

    def __call__(self, /, **inputs: ArrayLike) -> dict[str, Array]:
        """Resize the inputs to fit these arrays, run, and return copies of the outputs by name.

        Leave out the inputs that are bound. A bound output is returned as its array, not a copy.

        Raises:
            ValueError: The names are not the signature's, or an array has another type.
            RuntimeError: `allocate_tensors` or `invoke` would raise it.
        """
        subgraph = self._subgraph
        unbound = self._inputs
        if bound := subgraph.bound_inputs:
            unbound = {name: index for name, index in unbound.items() if index not in bound}
        if inputs.keys() != unbound.keys():
            raise ValueError(f"the inputs are {sorted(inputs)}, expected {list(unbound)}")
        subgraph.feed({unbound[name]: value for name, value in inputs.items()})
        subgraph.invoke()
        return {name: subgraph.result(index) for name, index in self._outputs.items()}

    def get_input_details(self) -> dict[str, TensorDetails]:
        """The details of each input, by its name in the signature."""
        return {name: self._subgraph.describe(index) for name, index in self._inputs.items()}

    def get_output_details(self) -> dict[str, TensorDetails]:
        """The details of each output, by its name in the signature."""
        return {name: self._subgraph.describe(index) for name, index in self._outputs.items()}
