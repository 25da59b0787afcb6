"""Where the CPU back end's rearrangements could change what the reference back end computes."""

from dataclasses import replace

import numpy as np
import pytest

from rig import Draw, Node, constant, run, serialize
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.control import Block
from rig.description import scaled
from rig.library import ON_HEAP, buffer_size, interpreter
from rig.recurrent import Cell, draw_bias, draw_weights, recurrent_node, variable
from rig.weighted import draw_scheme, input_type

TOLERANCE = 1e-4
HEAP_REFERENCE = replace(REFERENCE, on_heap=True)
PORTABLE = replace(BEST, instruction_set="portable")
SCHEMES = ("float32", "int8", "uint8", "int16*int8")


def assert_like_reference(model):
    expected = run(model, REFERENCE)
    for configuration in (PORTABLE, replace(BEST, overwrite_inputs=True), THREADED):
        assert_same(run(model, configuration), expected, TOLERANCE)


def layer(draw, operator, scheme, x, filters, taps, *first_inputs, **options):
    """Its weights and bias are constant, so they are packed."""
    depth, is_depthwise = x.shape[3], operator == "DEPTHWISE_CONV_2D"
    shape = (1, *taps, depth) if is_depthwise else (filters, *taps, depth)
    weights, bias, y = draw_scheme(draw, scheme, x, shape, 3 * is_depthwise)
    for tensor in (weights, bias):
        if tensor.data is None:
            tensor.data, tensor.feeds = tensor.feeds[0], ()
    inputs = [*first_inputs, weights, x, bias] if first_inputs else [x, weights, bias]
    return Node(operator, inputs, [y], **{"padding": "SAME"} | options)


def test_a_variable_is_read_before_a_later_node_changes_it(draw):
    state = variable("float32", (1, 4))
    weights, recurrent = ([draw_weights(draw, "float32", (4, 4)) for _ in range(4)] for _ in "wr")
    biases = [draw_bias(draw, "float32", 4) for _ in range(4)]
    cell = Cell(weights, recurrent, biases, state, variable("float32", (1, 4)))
    before, after, change = (draw.output("float32") for _ in range(3))
    x = draw.input("float32", (1, 4))
    assert_like_reference(
        [
            Node("NEG", [state], [before]),
            recurrent_node("LSTM", x, [cell], [after], fused_activation_function="TANH"),
            Node("ADD", [before, after], [change]),
        ]
    )


@pytest.mark.parametrize("seed", range(scaled(60)))
def test_packed_weights_suit_each_size(seed):
    """Single rows and columns are arranged in ways of their own."""
    draw = Draw.seeded(seed)
    scheme, depth = draw.choice(*SCHEMES), draw.choice(1, 1, 2, 4, 8)
    node = layer(
        draw,
        draw.choice("CONV_2D", "DEPTHWISE_CONV_2D"),
        scheme,
        draw.input(input_type(scheme), (1, 1, 1, depth)),
        draw.choice(1, 2, 8),
        (draw.choice(1, 1, 3), draw.choice(1, 1, 1, 2)),
        stride_h=draw.integer(1, 2),
        stride_w=draw.integer(1, 3),
    )
    file = serialize(node)
    with interpreter(file) as net, interpreter(file, HEAP_REFERENCE) as reference:
        for _ in range(12):
            shape = (draw.choice(1, 2, 4), *(draw.choice(1, 1, 4, 12) for _ in "yx"), depth)
            feeds = [draw.values(input_type(scheme), shape)]
            net.resize(shape)
            reference.resize(shape)
            assert_same([net.invoke(feeds)], [reference.invoke(feeds)], TOLERANCE)


@pytest.mark.parametrize("seed", range(scaled(100)))
def test_vast_strides_dilations_and_paddings(seed):
    draw = Draw.seeded(seed)
    scheme = draw.choice(*SCHEMES, "float32*int8")
    shape = (draw.integer(1, 2), *(draw.choice(1, 2, 9, 30) for _ in "yx"), draw.channels(20))
    x, nodes = draw.input(input_type(scheme), shape), []
    if draw.flag():
        amounts = [[0, 0], *([draw.choice(0, 1, 5, 70) for _ in "ba"] for _ in "yx"), [0, 0]]
        padded = x.like(tuple(np.add(shape, np.sum(amounts, 1))))
        nodes, x = [Node("PAD", [x, constant(amounts)], [padded])], padded
    options = {f"stride_{axis}": draw.choice(1, 1, 2, 7, 256, 2**31 - 1) for axis in "hw"}
    options |= {f"dilation_{axis}_factor": draw.choice(1, 1, 3, 40, 3000, 2**29) for axis in "hw"}
    operator, taps = (
        draw.choice("CONV_2D", "DEPTHWISE_CONV_2D"),
        [draw.integer(1, 4) for _ in "yx"],
    )
    assert_like_reference(
        [*nodes, layer(draw, operator, scheme, x, draw.channels(20), taps, **options)]
    )


def transposed(draw, scheme, shape, filters, taps, strides, padding="SAME"):
    x = draw.input(input_type(scheme), shape)
    size = [
        max(extent * stride + draw.integer(-2, 2), 1)
        for extent, stride in zip(shape[1:3], strides, strict=True)
    ]
    options = {"stride_h": strides[0], "stride_w": strides[1], "padding": padding}
    wanted = constant([shape[0], *size, filters])
    return layer(draw, "TRANSPOSE_CONV", scheme, x, filters, taps, wanted, **options)


@pytest.mark.parametrize("seed", range(scaled(50)))
def test_transposed_convolutions_with_long_strides(seed):
    draw = Draw.seeded(seed)
    shape = (draw.integer(1, 2), draw.integer(1, 4), draw.integer(1, 4), draw.channels(9))
    taps, strides = ([draw.choice(1, 2, 3, 5, 16, 33) for _ in "yx"] for _ in "ts")
    scheme, padding = draw.choice(*SCHEMES), draw.choice("SAME", "VALID")
    assert_like_reference(transposed(draw, scheme, shape, draw.channels(9), taps, strides, padding))


def assert_memory_is_like_reference(node):
    file = serialize(node)
    assert buffer_size(file, BEST) < 2 * buffer_size(file, REFERENCE)


def test_the_gaps_of_a_transposed_convolution_are_not_packed(draw):
    assert_memory_is_like_reference(
        transposed(draw, "float32", (1, 1, 1, 256), 4, (1, 1), (100, 100))
    )


@pytest.mark.parametrize(
    ("operator", "dtype", "dilation"),
    [("CONV_2D", "float32", 500), ("DEPTHWISE_CONV_2D", "int8", 100_000)],
)
def test_the_gaps_of_a_dilated_window_are_not_staged(draw, operator, dtype, dilation):
    options = {f"dilation_{axis}_factor": dilation for axis in "hw"}
    x = draw.input(dtype, (1, 100, 100, 2))
    assert_memory_is_like_reference(
        layer(draw, operator, dtype, x, 2, (3, 3), stride_h=1, stride_w=1, **options)
    )


@pytest.mark.parametrize("operator", ["BATCH_MATMUL", "CONV_2D"])
def test_scratch_that_many_threads_cannot_have_changes_no_bit(draw, operator):
    if operator == "CONV_2D":
        x = draw.input("float32", (1, 1, 48, 9000))
        node = layer(draw, operator, "float32", x, 1, (3, 3), stride_h=2, stride_w=2)
    else:
        inputs = [draw.input("float32", shape) for shape in ((1, 1100), (1100, 1000))]
        node = Node(operator, inputs, [draw.output("float32")])
    assert_same(run(node, replace(ON_HEAP, threads=256)), run(node), tolerance=0)


@pytest.mark.parametrize("seed", range(scaled(40)))
def test_a_nan_stays_in_its_image(seed):
    draw = Draw.seeded(seed)
    shape = (3, draw.choice(1, 2, 13), draw.choice(1, 2, 13), draw.choice(1, 3, 32))
    filters, taps = draw.choice(1, 3, 32), [draw.choice(1, 3, 3) for _ in "yx"]
    operator = draw.choice("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV")
    if operator == "TRANSPOSE_CONV":
        node = transposed(draw, "float32", shape, filters, taps, (2, 2))
        x = node.inputs[2]
    else:
        x = draw.input("float32", shape)
        node = layer(draw, operator, "float32", x, filters, taps, stride_h=1, stride_w=1)
    x.feeds[0][1], x.feeds[1][1] = np.nan, np.inf
    for configuration in (PORTABLE, THREADED):
        for (y,) in run(node, configuration):
            assert np.isfinite(y[::2]).all()


class Tangle:
    """Interleaved branches of element-wise nodes, among aliases, copies, layers and calls."""

    def __init__(self, draw, dtype):
        self.draw, self.dtype = draw, dtype
        side = draw.choice(1, 4, 12, 40)
        self.shape = (draw.integer(1, 2), draw.integer(1, side), side, draw.channels(20))
        self.has_layers = dtype != "float32" or draw.flag()

    def fresh(self, block, operator, *inputs, **options):
        block.nodes.append(Node(operator, inputs, [self.draw.output(self.dtype)], **options))
        return block.nodes[-1].outputs[0]

    def binary(self, block, x, pool):
        draw = self.draw
        shape = draw.choice((), draw.broadcastable(self.shape))
        other = draw.choice(*pool) if draw.flag() else draw.constant(self.dtype, shape)
        inputs = draw.permutation([x, other])
        if draw.flag():
            operator = draw.choice("ADD", "SUB", "MUL")
            return self.fresh(block, operator, *inputs, fused_activation_function=draw.activation())
        if self.dtype != "float32":
            return self.fresh(block, "PRELU", x, other)
        return self.fresh(block, draw.choice("MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"), *inputs)

    def unary(self, block, x, pool):
        return self.fresh(block, self.draw.choice("RELU", "RELU6", "RELU_N1_TO_1"), x)

    def alias(self, block, x, pool):
        return block.apply("RESHAPE", x, constant(self.shape))

    def copy(self, block, x, pool):
        return block.apply("REVERSE_V2", x, constant([self.draw.integer(0, 3)]))

    def head(self, block, x, pool):
        if not self.has_layers:
            return self.alias(block, x, pool)
        x.shape, depth = self.shape, self.shape[3]
        operator = self.draw.choice("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV")
        first = [constant(self.shape)] * (operator == "TRANSPOSE_CONV")
        taps = [self.draw.integer(1, 3) for _ in "yx"]
        options = {"stride_h": 1, "stride_w": 1}
        node = layer(self.draw, operator, self.dtype, x, depth, taps, *first, **options)
        block.nodes.append(node)
        return node.outputs[0]

    def call(self, block, x, pool):
        def body(inner, _, *values):
            grown = self.grow(inner, list(values), calls=False)
            results = grown[-1], self.draw.choice(*grown)
            return [self.like(inner, *pair) for pair in zip(results, values, strict=True)]

        values = [x, self.draw.choice(*pool)]
        for value in values:
            value.shape = self.shape
        return self.draw.choice(*block.repeat(constant(2), body, *values))

    def like(self, block, x, model):
        if self.dtype == "float32":
            return x
        block.nodes.append(Node("QUANTIZE", [x], [model.like()]))
        return block.nodes[-1].outputs[0]

    def grow(self, block, pool, calls=True):
        kinds = [self.binary] * 4 + [self.unary, self.alias] * 2 + [self.copy, self.head]
        for _ in range(self.draw.integer(2, 30 if calls else 8)):
            kind = self.call if calls and self.draw.one_in(25) else self.draw.choice(*kinds)
            x = self.draw.choice(*pool[-self.draw.choice(1, 2, 4) :])
            pool.append(kind(block, x, pool[-self.draw.choice(2, 30) :]))
            if self.dtype == "float32" and self.has_layers and kind == self.binary:
                pool[-1] = self.fresh(block, "RELU_N1_TO_1", pool[-1])
        return pool


@pytest.mark.parametrize("seed", range(scaled(120)))
def test_tangled_graphs(seed):
    draw, block = Draw.seeded(seed), Block()
    tangle = Tangle(draw, draw.choice("float32", "int8"))
    inputs = [draw.input(tangle.dtype, tangle.shape) for _ in range(2)]
    if not tangle.has_layers:
        for x in inputs:
            x.feeds[1].flat[::3] = draw.rng.choice(
                [np.nan, np.inf, -np.inf], (x.feeds[1].size + 2) // 3
            )
    pool = tangle.grow(block, list(inputs))
    seen = [value for value in pool[2:-1] if draw.one_in(8)]
    assert_like_reference(block.graph(inputs, [*seen, pool[-1]]))
