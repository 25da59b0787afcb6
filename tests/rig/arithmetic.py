"""Writes a formula as float32 nodes, with a random choice wherever converters differ."""

from typing import Any

from rig.draw import Draw
from rig.dtypes import Shape
from rig.model import Node, Tensor, constant

Operand = Tensor | float  # A number becomes a scalar constant.


class Arithmetic:
    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.nodes: list[Node] = []

    def __call__(self, operator: str, *operands: Operand, **options: Any) -> Tensor:
        """Adds a node, and returns its output."""
        inputs = [x if isinstance(x, Tensor) else constant(x, "float32") for x in operands]
        self.nodes.append(Node(operator, inputs, [Tensor("float32")], **options))
        return self.nodes[-1].outputs[0]

    def either_way(self, operator: str, a: Operand, b: Operand, **options: Any) -> Tensor:
        return self(operator, *self.draw.permutation([a, b]), **options)

    def add(self, a: Operand, b: Operand) -> Tensor:
        return self.either_way("ADD", a, b)

    def mul(self, *factors: Operand) -> Tensor:
        """The product of two or more factors, taken in the order given."""
        return self.either_way(
            "MUL", self.mul(*factors[:-1]) if len(factors) > 2 else factors[0], factors[-1]
        )

    def negated(self, x: Tensor) -> Tensor:
        return self("NEG", x) if self.draw.flag() else self.mul(x, -1)

    def squared(self, x: Tensor) -> Tensor:
        if self.draw.one_in(3):
            return self("POW", x, 2)
        return self("SQUARE", x) if self.draw.flag() else self("MUL", x, x)

    def reshaped(self, x: Tensor, shape: Shape) -> Tensor:
        return self("RESHAPE", x, constant(shape))
