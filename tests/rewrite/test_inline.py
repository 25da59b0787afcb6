from dataclasses import replace

import numpy as np
import pytest

from rig import Graph, MidgeError, Node, Quantization, Tensor, constant, serialize
from rig.control import Block
from rig.library import ON_HEAP, interpreter
from rig.rewrite import Rewrite, rewrites


def arithmetic(block, a, b):
    return [block.add(block.apply("MUL", a, b), a), block.apply("SUB", a, b)]


def nested(block, a, b):
    return arithmetic(block, *block.composite(arithmetic, a, b))


def loop(block, a, b):
    return block.repeat(constant(2), lambda inner, _, *values: arithmetic(inner, *values), a, b)


INLINED = {"plain": arithmetic, "nested": nested}
KEPT = {
    "returns an argument": lambda block, a, b: [block.add(a, b), a],
    "returns one result twice": lambda block, a, b: [block.add(a, b)] * 2,
    "has a loop": loop,
}


@rewrites([*INLINED, *KEPT])
def test_a_composite_that_is_called_twice(draw, variant):
    shape, dtype = draw.shape(max_rank=4, empty=False), draw.choice("float32", "int32")
    a = draw.input(dtype, shape, low=-2, high=2)
    b = draw.operand(dtype, shape, low=-2, high=2)
    block, function = Block(), (INLINED | KEPT)[variant]
    first, _ = block.composite(function, a, b)
    results = block.composite(function, first, b)
    inputs = [a, b] if b.feeds else [a]
    return Rewrite(block.graph(inputs, results), ["inline"] if variant in INLINED else [], 1e-5)


def composite(inner, inputs, outputs):
    return Node("STABLEHLO_COMPOSITE", inputs, outputs, decomposition_subgraph_index=inner)


@rewrites(["weights inside", "weights passed in"])
def test_a_quantised_layer(draw, variant):
    x, y = draw.input("int8", (3, 16)), draw.output("int8")
    weights = draw.constant("int8", (8, 16), Quantization(0.001), low=-127)
    passed = [weights] * (variant == "weights passed in")
    inner_weights = weights.like(weights.shape) if passed else weights
    layer = Node("FULLY_CONNECTED", [x.like(x.shape), inner_weights], [y.like()])
    return Rewrite(composite(Graph([layer]), [x, *passed], [y]), ["inline"])


def test_an_error_names_the_files_node_and_the_operator_inside():
    table, index, y = constant([1.0, 2.0], "float32"), Tensor("int32", (1,)), Tensor("float32")
    inner = Graph([Node("GATHER", [table, index.like((1,))], [y.like()])])
    first, second = y.like(), y.like()
    twice = Graph([Node("NEG", [y.like((1,))], [first]), Node("NEG", [first], [second])])
    x, middle = y.like((1,)), y.like()
    file = serialize([composite(twice, [x], [middle]), composite(inner, [index], [y])])
    feed = [np.zeros(1, np.float32), np.array([2], np.int32)]

    def message(configuration):
        with interpreter(file, configuration) as net, pytest.raises(MidgeError) as failure:
            net.invoke(feed)
        assert failure.value.node == 1
        return str(failure.value)

    assert "GATHER" in message(ON_HEAP)
    assert message(ON_HEAP) == message(replace(ON_HEAP, skip_rewrites=True))
