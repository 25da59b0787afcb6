"""Signatures: a model's named functions, with named inputs and outputs."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from midge import _arrays, _native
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
    fault: str | None  # It names a subgraph or a tensor that does not exist.


def read_signatures(model: _native.Model) -> dict[str, Signature]:
    """As in the library, the first of those with one key counts."""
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


class SignatureRunner:
    """Runs one signature. `Interpreter.get_signature_runner` makes it."""

    def __init__(
        self, interpreter: "Interpreter | None" = None, signature_key: str | None = None
    ) -> None:
        if interpreter is None:
            raise ValueError("a SignatureRunner needs an interpreter")
        signature = find_signature(interpreter._signatures, "signature_key", signature_key)
        self._subgraph = interpreter._subgraph(signature.subgraph)
        self._inputs = by_name(signature.inputs)
        self._outputs = by_name(signature.outputs)

    def __call__(self, /, **inputs: ArrayLike) -> dict[str, Array]:
        """Resize the inputs to fit these arrays, run, and return copies of the outputs by name.

        Raises:
            ValueError: The names are not the signature's, or an array has another type.
            RuntimeError: `allocate_tensors` or `invoke` would raise it.
        """
        if inputs.keys() != self._inputs.keys():
            raise ValueError(f"the inputs are {sorted(inputs)}, expected {list(self._inputs)}")
        subgraph = self._subgraph
        for name, value in inputs.items():
            subgraph.resize(self._inputs[name], np.shape(value))
        subgraph.allocate()
        for name, value in inputs.items():
            subgraph.write(self._inputs[name], value)
        subgraph.invoke()
        return {
            name: _arrays.copy(*subgraph.find_data(index)) for name, index in self._outputs.items()
        }

    def get_input_details(self) -> dict[str, TensorDetails]:
        """The details of each input, by its name in the signature."""
        return {name: self._subgraph.describe(index) for name, index in self._inputs.items()}

    def get_output_details(self) -> dict[str, TensorDetails]:
        """The details of each output, by its name in the signature."""
        return {name: self._subgraph.describe(index) for name, index in self._outputs.items()}
