"""Small models whose outputs show how much state they have kept."""

import numpy as np

from rig.control import Block
from rig.model import Graph, Tensor, constant
from rig.recurrent import Cell, recurrent_node, variable


def _sequence(name: str) -> Tensor:
    return Tensor("float32", (1, 3, 1), shape_signature=(1, -1, 1), name=name)


def running_sum(signature: str | None = None) -> Graph:
    """A recurrent layer, whose y is the sum of all of x so far. Its state is a variable tensor."""
    one, zero = constant([[1]], "float32"), constant([0], "float32")
    cell = Cell([one], [one], [zero], variable("float32", (1, 1)))
    options = {"fused_activation_function": "NONE", "time_major": False}
    node = recurrent_node(
        "UNIDIRECTIONAL_SEQUENCE_RNN", _sequence("x"), [cell], [_sequence("y")], **options
    )
    return Graph([node], signature=signature)


def lstm(signature: str | None = None) -> Graph:
    """An LSTM of one unit, whose output grows from step to step."""

    def gates(shape: tuple[int, ...]) -> list[Tensor | None]:
        return [constant(np.full(shape, 0.5), "float32") for _ in range(4)]

    state, memory = variable("float32", (1, 1)), variable("float32", (1, 1))
    cell = Cell(gates((1, 1)), gates((1, 1)), gates((1,)), state, memory)
    options = {"fused_activation_function": "TANH", "time_major": False}
    node = recurrent_node(
        "UNIDIRECTIONAL_SEQUENCE_LSTM", _sequence("x"), [cell], [_sequence("y")], **options
    )
    return Graph([node], signature=signature)


def counter(signature: str | None = None, *, counts_first: bool = True) -> Graph:
    """y = x * x + the number of runs so far, which is in a resource variable."""
    block, x, zero = Block(), _sequence("x"), constant([0], "float32")
    block.initialize(count=zero)
    count = block.read("count", zero)
    if not counts_first:
        square = block.apply("MUL", x, x, fused_activation_function="NONE")
    count = block.apply("SUB", count, constant([-1], "float32"))
    block.assign("count", count)
    if counts_first:
        square = block.apply("MUL", x, x, fused_activation_function="NONE")
    square.shape, square.shape_signature = x.shape, x.shape_signature
    y = block.apply("SUB", square, block.apply("NEG", count))
    y.name = "y"
    return block.graph([x], [y], signature=signature)
