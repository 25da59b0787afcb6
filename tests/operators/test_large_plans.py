"""Small files that describe much. Making their interpreters takes moments, and not hours."""

import pytest

from rig import Graph, MidgeError, Node, Quantization, Tensor, run, serialize
from rig.control import Block, fed, subgraph
from rig.library import Configuration, buffer_size, interpreter


def called(function, x, *counts):
    """A graph that applies `function` to `x` as often as the product of `counts`."""
    graph = subgraph(function, [x])
    for count in counts:
        block = Block()
        value = first = x.like(x.shape)
        for _ in range(count):
            (value,) = block.composite(graph, value)
        graph = block.graph([first], [value])
    block = Block()
    return block.graph([x], block.composite(graph, x))


def test_long_lists_of_inputs_count_towards_the_limit_on_calls():
    def join(block, x):
        return [block.join(*[x] * 100_000)]

    file = serialize(called(join, Tensor("int32", (0,)), 40, 40, 40))
    with pytest.raises(MidgeError, match="past the limit"), interpreter(file):
        pass


def test_calls_with_too_many_buffers_to_lay_out_tightly():
    def rotate(block, x):
        parts = [Tensor("int32") for _ in range(300)]
        block.nodes.append(Node("UNPACK", [x], parts, num=300, axis=0))
        parts = [block.apply("NEG", part) for part in parts]
        return [block.apply("PACK", *parts[1:], parts[0], values_count=300, axis=0)]

    ((y,),) = run(called(rotate, fed("int32", range(300)), 16, 15))
    assert y.tolist() == [*range(240, 300), *range(240)]


def test_overlaps_are_found_without_visiting_each_pixel():
    window = {"filter_height": 1, "filter_width": 3, "stride_h": 1, "stride_w": 1}
    block, x = Block(), Tensor("int8", (1, 1, 2**30, 1), Quantization(1, 0))
    for _ in range(2000):
        x = block.apply("MAX_POOL_2D", x, padding="SAME", **window)
    size = buffer_size(serialize(Graph(block.nodes)), Configuration("mcu", overwrite_inputs=True))
    assert 2**30 < size < 2**30 + 2**20


def test_a_layer_whose_multipliers_would_outgrow_32_bits_is_left_to_the_reference():
    x, weights, y = (
        Tensor("int8", shape, Quantization(1, 0))
        for shape in ((1, 1, 1, 1), (2**32 // 5 + 1, 1, 1, 1), None)
    )
    file = serialize(Node("CONV_2D", [x, weights], [y], padding="SAME", stride_h=1, stride_w=1))
    sizes = [buffer_size(file, Configuration(backends)) for backends in ("mcu", "reference")]
    assert sizes[0] == sizes[1]
