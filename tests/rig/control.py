"""Writes graphs with control flow and variables much as one would write the program."""

from collections.abc import Callable, Sequence
from typing import Any

from rig.dtypes import Shape
from rig.model import Graph, Node, Tensor, constant

# Takes a Block and a tensor for each argument, adds nodes, and returns the results.
Function = Callable[..., Sequence[Tensor]]


def fed(dtype: str, *feeds: Any, name: str = "") -> Tensor:
    """An input with these values in successive runs."""
    arrays: list[Any] = [constant(feed, dtype).data for feed in feeds]
    return Tensor(dtype, arrays[0].shape, feeds=arrays, name=name)


def subgraph(function: Function, arguments: Sequence[Tensor]) -> Graph:
    block = Block()
    inputs = [argument.like(argument.shape) for argument in arguments]
    outputs = function(block, *inputs)
    return Graph(block.nodes, inputs, outputs)


class Block:
    """The nodes of one graph so far. Each method adds some and returns their outputs."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    def graph(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor], **options: Any) -> Graph:
        return Graph(self.nodes, inputs, outputs, **options)

    def apply(
        self, operator: str, first: Tensor, *others: Tensor | None, dtype: str = "", **options: Any
    ) -> Tensor:
        """The output is like the first input, unless it has a `dtype`."""
        output = Tensor(dtype) if dtype else first.like()
        self.nodes.append(Node(operator, [first, *others], [output], **options))
        return output

    def add(self, a: Tensor, b: Tensor) -> Tensor:
        return self.apply("ADD", a, b, fused_activation_function="NONE")

    def less(self, a: Tensor, b: Tensor) -> Tensor:
        return self.apply("LESS", a, b, dtype="bool")

    def join(self, *parts: Tensor) -> Tensor:
        return self.apply("CONCATENATION", *parts, axis=0)

    def distinct(self, vector: Tensor) -> Tensor:
        """Its length depends on data."""
        outputs = [vector.like(), Tensor("int32")]
        self.nodes.append(Node("UNIQUE", [vector], outputs, idx_out_type="INT32"))
        return outputs[0]

    # Control flow

    def _call(
        self, operator: str, inputs: Sequence[Tensor], like: Graph, **options: Any
    ) -> list[Tensor]:
        outputs = [result.like() for result in like.outputs]
        self.nodes.append(Node(operator, inputs, outputs, **options))
        return outputs

    def branch(
        self, condition: Tensor, then: Function, otherwise: Function, *arguments: Tensor
    ) -> list[Tensor]:
        yes, no = subgraph(then, arguments), subgraph(otherwise, arguments)
        inputs = [condition, *arguments]
        return self._call("IF", inputs, yes, then_subgraph_index=yes, else_subgraph_index=no)

    def case(self, index: Tensor, branches: Sequence[Function], *arguments: Tensor) -> list[Tensor]:
        graphs = [subgraph(branch, arguments) for branch in branches]
        inputs = [index, *arguments]
        return self._call("STABLEHLO_CASE", inputs, graphs[0], branch_subgraph_indices=graphs)

    def composite(self, decomposition: Function | Graph, *arguments: Tensor) -> list[Tensor]:
        is_graph = isinstance(decomposition, Graph)
        graph: Any = decomposition if is_graph else subgraph(decomposition, arguments)
        options = {"name": "test", "composite_attributes": [], "version": 1}
        return self._call(
            "STABLEHLO_COMPOSITE", arguments, graph, decomposition_subgraph_index=graph, **options
        )

    def loop(self, condition: Function, body: Function, *values: Tensor) -> list[Tensor]:
        test, step = subgraph(condition, values), subgraph(body, values)
        return self._call("WHILE", values, step, cond_subgraph_index=test, body_subgraph_index=step)

    def repeat(self, count: Tensor, body: Function, *values: Tensor) -> list[Tensor]:
        """Runs `values = body(block, round, *values)` for each round from 0 to `count` - 1."""

        def step(block: Block, done: Tensor, limit: Tensor, *current: Tensor) -> list[Tensor]:
            return [block.add(done, constant(1)), limit, *body(block, done, *current)]

        def test(block: Block, done: Tensor, limit: Tensor, *_: Tensor) -> list[Tensor]:
            return [block.less(done, limit)]

        return self.loop(test, step, constant(0), count, *values)[2:]

    # Variables

    def handle(self, name: str, container: str = "") -> Tensor:
        handle = Tensor("resource")
        self.nodes.append(Node("VAR_HANDLE", [], [handle], shared_name=name, container=container))
        return handle

    def read(self, variable: str | Tensor, like: Tensor, shape: Shape | None = None) -> Tensor:
        """Takes a name or a handle."""
        handle = self.handle(variable) if isinstance(variable, str) else variable
        value = like.like(like.shape if shape is None else shape)
        self.nodes.append(Node("READ_VARIABLE", [handle], [value]))
        return value

    def assign(self, variable: str | Tensor, value: Tensor) -> None:
        handle = self.handle(variable) if isinstance(variable, str) else variable
        self.nodes.append(Node("ASSIGN_VARIABLE", [handle, value], []))

    def initialize(self, **values: Tensor) -> Graph:
        """Assigns these in the first run. Returns the graph that does, for `call_once`."""
        block = Block()
        for name, value in values.items():
            block.assign(name, value)
        graph = block.graph([], [])
        self.call_once(graph)
        return graph

    def call_once(self, graph: Graph) -> None:
        self.nodes.append(Node("CALL_ONCE", [], [], init_subgraph_index=graph))
