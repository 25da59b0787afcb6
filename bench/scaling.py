"""How the time to make an interpreter grows from 2,000 nodes to 20,000."""

import time
from collections.abc import Callable

import numpy as np

from rig import Graph, Node, Quantization, Tensor, constant, serialize
from rig.control import Block
from rig.library import Configuration, interpreter

SMALL, LARGE = 2_000, 20_000
MOST_GROWTH = 15
TRIES = 7
BACKENDS = ("cpu", "mcu", "reference")


def image() -> Tensor:
    return Tensor("int8", (1, 4, 4, 8), Quantization(0.5, 0))


def layer(x: Tensor, number: int) -> Node:
    """A convolution, a pool or a sum, in turn."""
    window = {"padding": "SAME", "stride_h": 1, "stride_w": 1}
    if number % 3 == 0:
        weights = constant(np.ones((8, 1, 1, 8)), "int8", Quantization(0.25, 0))
        return Node("CONV_2D", [x, weights], [image()], **window)
    if number % 3 == 1:
        return Node("MAX_POOL_2D", [x], [image()], filter_height=2, filter_width=2, **window)
    return Node("ADD", [x, x], [image()])


def chain(count: int) -> Graph:
    nodes = [layer(image(), 0)]
    while len(nodes) < count:
        nodes.append(layer(nodes[-1].outputs[0], len(nodes)))
    return Graph(nodes)


def wide(count: int) -> Graph:
    """Each node reads the one input, and the last joins all their results."""
    x = image()
    nodes = [layer(x, number) for number in range(count - 1)]
    results = [node.outputs[0] for node in nodes]
    return Graph([*nodes, Node("CONCATENATION", results, [x.like()], axis=0)])


def apart(count: int) -> Graph:
    """Each node has an input and an output of the model to itself."""
    return Graph(layer(image(), number) for number in range(count))


def variables(count: int) -> Graph:
    block, x = Block(), image()
    for number in range(count // 2):
        handle = Tensor("resource", ())
        block.nodes.append(Node("VAR_HANDLE", [], [handle], shared_name=f"v{number}"))
        block.nodes.append(Node("ASSIGN_VARIABLE", [handle, x], []))
    return block.graph([x], [x])


def seconds_to_prepare(file: bytes, backends: str) -> float:
    times = []
    for _ in range(TRIES):
        start = time.process_time()
        with interpreter(file, Configuration(backends, on_heap=True)):
            times.append(time.process_time() - start)
    return min(times)


def main() -> int:
    shapes: list[Callable[[int], Graph]] = [chain, wide, apart, variables]
    worst = 0.0
    print(f"| Graph | Back end | {SMALL:,} nodes, ms | {LARGE:,} nodes, ms | Ratio |")
    print("|---|---|--:|--:|--:|")
    for shape in shapes:
        files = [serialize(shape(count)) for count in (SMALL, LARGE)]
        for backends in BACKENDS:
            small, large = (1e3 * seconds_to_prepare(file, backends) for file in files)
            worst = max(worst, large / small)
            cells = " | ".join(f"{figure:.1f}" for figure in (small, large, large / small))
            print(f"| {shape.__name__} | {backends} | {cells} |")
    return worst > MOST_GROWTH


if __name__ == "__main__":
    raise SystemExit(main())
