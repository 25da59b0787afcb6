"""Random programs of nested calls, loops and variables, and their meaning in NumPy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rig.case import Case
from rig.control import Block, Function
from rig.draw import Draw
from rig.dtypes import Array, Shape
from rig.model import Graph, Node, Tensor, constant

CALLS = ("IF", "STABLEHLO_CASE", "STABLEHLO_COMPOSITE", "WHILE")
MODULUS = 1009  # Keeps sums from overflowing.


@dataclass
class Author:
    """Draws statements on a pool of int32 values, any of which may stand in for any other.

    Either all have one shape, or all are vectors of `any_length`. With `varying`, which implies
    that, statements also change their lengths.
    """

    draw: Draw
    shape: Shape
    varying: bool = False
    any_length: bool = False
    variables: Sequence[str] = ()

    def input(self, name: str = "") -> Tensor:
        tensor = self.draw.input("int32", self.shape, low=0, high=MODULUS)
        tensor.name = name
        return tensor

    def constant(self) -> Tensor:
        return self.draw.constant("int32", self.shape, low=0, high=MODULUS)

    def pick(self, pool: Sequence[Tensor]) -> Tensor:
        """Mostly a recent value, so that the results depend on most statements."""
        if self.draw.one_in(10):
            return self.constant()
        return self.draw.choice(*reversed(pool[-3:] if self.draw.flag() else pool))

    def total(self, block: Block, value: Tensor) -> Tensor:
        flat = block.apply("RESHAPE", value, constant([-1]))
        return block.apply("SUM", flat, constant([0]), keep_dims=False)

    def remainder(self, block: Block, pool: Sequence[Tensor], modulus: int) -> Tensor:
        return block.apply("FLOOR_MOD", self.total(block, self.pick(pool)), constant(modulus))

    def function(self, result_count: int, depth: int) -> Function:
        """Its results may be arguments, constants, or the same value twice."""

        def body(block: Block, *arguments: Tensor) -> list[Tensor]:
            pool = self.statements(block, arguments, depth)
            return [self.pick(pool) for _ in range(result_count)]

        return body

    def call(self, operator: str, block: Block, pool: Sequence[Tensor], depth: int) -> list[Tensor]:
        arguments = [self.pick(pool) for _ in range(self.draw.integer(1, 3))]
        if operator == "WHILE":
            body = self.function(len(arguments), depth)
            rounds = self.remainder(block, pool, 4)
            return block.repeat(rounds, lambda inner, _, *values: body(inner, *values), *arguments)
        function = self.function(self.draw.integer(1, 3), depth)
        if operator == "IF":
            condition = block.less(self.remainder(block, pool, 2), constant(1))
            return block.branch(condition, function, function, *arguments)
        if operator == "STABLEHLO_CASE":
            index = block.add(self.remainder(block, pool, 5), constant(-1))
            return block.case(index, [function] * self.draw.integer(1, 3), *arguments)
        return block.composite(function, *arguments)

    def statement(self, block: Block, pool: Sequence[Tensor], depth: int) -> list[Tensor]:
        kinds = ["subtract", "subtract", "view"]
        kinds += ["grow", "distinct", "measure"] * self.varying
        kinds += ["read", "assign"] * bool(self.variables)
        kinds += CALLS * (depth > 0)
        kind = self.draw.choice(*kinds)
        if kind in CALLS:
            return self.call(kind, block, pool, depth - 1)
        value = self.pick(pool)
        match kind:
            case "subtract":
                other = self.pick(pool)
                if self.varying or self.any_length:
                    other = self.total(block, other)
                difference = block.apply("SUB", value, other, fused_activation_function="NONE")
                return [block.apply("FLOOR_MOD", difference, constant(MODULUS))]
            case "view":
                return [
                    block.apply("RESHAPE", value, block.apply("SHAPE", value, out_type="INT32"))
                ]
            case "grow":
                return [block.join(value, constant([7]))]
            case "distinct":
                return [block.distinct(block.apply("FLOOR_MOD", value, constant(5)))]
            case "measure":
                return [block.apply("SHAPE", value, out_type="INT32")]
            case "read":
                return [block.read(self.draw.choice(*self.variables), value, self.shape)]
        block.assign(self.draw.choice(*self.variables), value)
        return []

    def statements(self, block: Block, given: Sequence[Tensor], depth: int) -> list[Tensor]:
        """Returns the pool as it is afterwards."""
        pool = list(given)
        for _ in range(self.draw.integer(0, 3)):
            pool += self.statement(block, pool, depth)
        return pool


_FORMULAS: dict[str, Callable[..., Any]] = {
    "ADD": np.add,
    "CONCATENATION": lambda *parts: np.concatenate(parts),
    "FLOOR_MOD": np.mod,
    "DEQUANTIZE": np.float32,
    "FULLY_CONNECTED": lambda x, weights: x @ weights.T,
    "GATHER": lambda x, indices: x[indices],
    "LESS": np.less,
    "RESHAPE": np.reshape,
    "SHAPE": lambda x: np.array(x.shape, np.int32),
    "SUB": np.subtract,
    "SUM": lambda x, axes: x.sum(tuple(axes), x.dtype),
}


class Machine:
    """Runs such programs the plain way: every value is an array of its own."""

    def __init__(self) -> None:
        self.variables: dict[tuple[str, str], Array] = {}
        self.has_run: set[Graph] = set()

    def run(self, graph: Graph, arguments: Sequence[Any]) -> list[Any]:
        values = dict(zip(graph.inputs, arguments, strict=True))
        for node in graph.nodes:
            results = self._apply(node, [values.get(t, t.data) for t in node.inputs if t])
            values.update(zip(node.outputs, results, strict=True))
        return [values.get(tensor, tensor.data) for tensor in graph.outputs]

    def _apply(self, node: Node, inputs: list[Any]) -> list[Any]:
        options = node.options
        match node.operator:
            case "IF":
                chosen = "then_subgraph_index" if inputs[0] else "else_subgraph_index"
                return self.run(options[chosen], inputs[1:])
            case "STABLEHLO_CASE":
                branches, index = options["branch_subgraph_indices"], int(inputs[0])
                return self.run(branches[index if 0 <= index < len(branches) else -1], inputs[1:])
            case "STABLEHLO_COMPOSITE":
                return self.run(options["decomposition_subgraph_index"], inputs)
            case "WHILE":
                while self.run(options["cond_subgraph_index"], inputs)[0]:
                    inputs = self.run(options["body_subgraph_index"], inputs)
                return inputs
            case "CALL_ONCE":
                if options["init_subgraph_index"] not in self.has_run:
                    self.has_run.add(options["init_subgraph_index"])
                    self.run(options["init_subgraph_index"], [])
                return []
            case "VAR_HANDLE":
                return [(options["container"], options["shared_name"])]
            case "READ_VARIABLE":
                (value,) = node.outputs
                return [self.variables.get(inputs[0], np.zeros(value.shape or (), value.dtype))]
            case "ASSIGN_VARIABLE":
                self.variables[inputs[0]] = inputs[1]
                return []
            case "UNIQUE":
                distinct = list(dict.fromkeys(inputs[0]))
                positions = [distinct.index(item) for item in inputs[0]]
                return [np.array(distinct, np.int32), np.array(positions, np.int32)]
        return [np.asarray(_FORMULAS[node.operator](*inputs))]


def by_machine(graph: Graph, dynamic: bool = False, tolerance: float | None = None) -> Case:
    machine = Machine()

    def formula(values: Mapping[Tensor, Array]) -> list[Array]:
        return machine.run(graph, [values[tensor] for tensor in graph.inputs])

    return Case(graph, formula, tolerance, dynamic)
