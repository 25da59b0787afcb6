"""The "mcu" back end gives the reference's bits, however it overlaps and rolls tensors."""

import re
from dataclasses import replace

import pytest

from operators.test_integer_lstm import integer_lstm
from operators.test_recurrent import svdf
from rig import Draw, Graph, Node, Quantization, constant, serialize
from rig.c_api import REPOSITORY
from rig.compare import assert_same
from rig.description import scaled
from rig.library import Configuration, buffer_size, run
from rig.networks import Network, draw_network
from rig.weighted import draw_layer

MCU = Configuration(backends="mcu", overwrite_inputs=True)
ROLLING = replace(MCU, max_tensor_bytes=1)
REFERENCE = Configuration(backends="reference", overwrite_inputs=True)
REGISTRATIONS = re.findall(
    r"\((\w+_mcu)\)", (REPOSITORY / "include/midge/operators.def").read_text()
)


def assert_agrees(model, *configurations):
    expected = run(model, REFERENCE)
    for configuration in configurations:
        assert_same(run(model, configuration), expected, tolerance=0)


def draw_lstm(draw, dtype):
    x = draw.input(
        dtype, (draw.integer(1, 2), draw.integer(1, 3), draw.choice(draw.channels(), 531))
    )
    node, cell = integer_lstm(
        draw,
        x,
        draw.channels(41),
        ["coupled"] * (dtype == "int8" and draw.one_in(3)),
        cell_bits=draw.integer(0, 6),
        reach=draw.choice(1.0, 6.0),
        cell_clip=draw.choice(0.0, 0.3, 10.0),
        time_major=draw.flag(),
    )
    if dtype == "int16":
        cell.state.quantization.zero_point = node.outputs[0].quantization.zero_point = 0
    return node


def draw_svdf(draw, state_type):
    x = draw.input("int8", (draw.integer(1, 2), draw.choice(draw.channels(), 261)))
    state = draw.output(state_type, None, Quantization(draw.scale()))
    sizes = draw.integer(1, 3), draw.channels(20), draw.integer(1, 19)
    return svdf(draw, x, "int8", state, *sizes, fused_activation_function=draw.activation())


def draw_every_kind(draw):
    """Unconnected nodes of odd sizes for every kernel. tests/firmware runs them on the boards."""
    types = ["int8"] * 25 + ["int16"] * 10 + ["float32"] * 6
    nodes = [node for dtype in types for node in draw_network(draw, 2, dtype)]
    for dtype in ["int8", "int16"] * 2:
        nodes += [draw_lstm(draw, dtype), draw_svdf(draw, dtype)]
    return nodes


@pytest.mark.parametrize("seed", range(scaled(20)))
@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_recurrent_layers(dtype, seed):
    draw = Draw.seeded(seed)
    nodes = [draw_lstm(draw, dtype), draw_svdf(draw, dtype)]
    assert_agrees(nodes, Configuration(rows=REGISTRATIONS))


@pytest.mark.parametrize(
    ("dtype", "seed"),
    [
        (dtype, seed)
        for dtype, count in (("int8", 300), ("int16", 80), ("float32", 80))
        for seed in range(scaled(count))
    ],
)
def test_networks(dtype, seed):
    draw = Draw.seeded(seed)
    nodes = draw_network(draw, dtype=dtype)
    outputs = {nodes[-1].outputs[0]: None}
    if draw.one_in(4):
        outputs[draw.choice(*nodes).outputs[0]] = None
    graph = Graph(nodes, outputs=outputs)
    assert_agrees(
        graph,
        MCU,
        ROLLING,
        replace(MCU, max_tensor_bytes=draw.integer(50, 2000), overwrite_inputs=False),
        replace(ROLLING, on_heap=True),
    )
    if dtype != "float32":  # `cpu` rounds floats in its own way.
        assert_agrees(graph, replace(ROLLING, backends="mcu,cpu"))


def chain(draw, length, shape=(1, 24, 24, 8)):
    """Of 3x3 convolutions that keep the shape."""
    net = Network(draw, shape)
    for _ in range(length):
        keep_shape(net, net.x, 3)
    return net


def test_a_chain_of_layers_needs_little_more_than_one_tensor(draw):
    file = serialize(chain(draw, 4, (1, 64, 64, 8)).nodes)
    assert buffer_size(file, REFERENCE) > 2 * 64 * 64 * 8
    assert buffer_size(file, MCU) < 1.15 * 64 * 64 * 8


def test_a_chain_longer_than_one_roll(draw):
    assert_agrees(chain(draw, 40).nodes, ROLLING)


def test_rolling_keeps_only_rows_of_a_large_tensor(draw):
    net = Network(draw, (1, 64, 64, 1))
    weights, _, y = draw_layer(draw, net.x, (32, 1, 1, 1), per_channel=True)
    weights.data, weights.feeds = draw.values("int8", weights.shape, -127), ()
    net.add("CONV_2D", [weights], y, (1, 64, 64, 32), padding="SAME", stride_h=1, stride_w=1)
    window = {"filter_height": 4, "filter_width": 4, "stride_h": 4, "stride_w": 4}
    net.add("MAX_POOL_2D", [], y.like(), (1, 16, 16, 32), padding="VALID", **window)
    file = serialize(net.nodes)
    assert buffer_size(file, MCU) > 64 * 64 * 32
    assert buffer_size(file, ROLLING) < 64 * 64 + 4 * 64 * 32 + 16 * 16 * 32 + 1500
    assert_agrees(net.nodes, ROLLING)


def keep_shape(net, x, taps):
    """Adds a convolution of x."""
    net.x, draw = x, net.draw
    weights, _, y = draw_layer(draw, x, (x.shape[3], taps, taps, x.shape[3]), per_channel=True)
    weights.data, weights.feeds = draw.values("int8", weights.shape, -127), ()
    y.quantization = draw.quantization("int8", 0.05)
    net.add("CONV_2D", [weights], y, x.shape, padding="SAME", stride_h=1, stride_w=1)
    return y


@pytest.mark.parametrize("seed", range(scaled(150)))
def test_branches_that_roll(seed):
    """Each node reads any earlier tensors, so sums overwrite rows that other layers also read."""
    draw = Draw.seeded(seed)
    net = Network(draw, (1, draw.integer(1, 12), draw.integer(1, 4), draw.integer(1, 5)))
    tensors = [net.x]
    for _ in range(draw.integer(2, 20)):
        a, b = (draw.choice(*tensors[-draw.integer(1, 4) :]) for _ in "ab")
        net.x = a
        if draw.one_in(3):
            net.add("ADD", [b], net.x.like(), net.shape)
        elif draw.flag():
            net.convolution(net.shape[3])
        else:
            keep_shape(net, a, draw.integer(1, 6))
        tensors.append(net.x)
    last_only = Graph(net.nodes, outputs=tensors[-1:])
    assert_agrees(last_only, ROLLING, replace(ROLLING, overwrite_inputs=False))
    assert_agrees(net.nodes, ROLLING, replace(ROLLING, on_heap=True))


@pytest.mark.parametrize("shortcut_first", [False, True])
def test_a_residual_block_rolls_within_its_input(draw, shortcut_first):
    net = Network(draw, (1, 64, 64, 8))
    shortcut = net.x
    branch = keep_shape(net, keep_shape(net, shortcut, 3), 3)
    net.x, other = (shortcut, branch) if shortcut_first else (branch, shortcut)
    net.add("ADD", [other], branch.like(), net.shape)
    file = serialize(net.nodes)
    assert buffer_size(file, MCU) > 2 * 64 * 64 * 8
    assert buffer_size(file, ROLLING) < 1.15 * 64 * 64 * 8
    assert_agrees(net.nodes, ROLLING)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_a_quantize_at_the_input_takes_no_memory_of_its_own(draw, dtype):
    net = chain(draw, 2, (1, 64, 64, 8))
    x = draw.input(dtype, net.shape)
    nodes = [Node("QUANTIZE", [x], net.nodes[0].inputs[:1]), *net.nodes]
    input_bytes = x.feeds[0].nbytes
    assert buffer_size(serialize(nodes), ROLLING) < input_bytes + 0.15 * 64 * 64 * 8
    assert_agrees(nodes, ROLLING)


def test_each_row_needs_no_other(draw):
    net = chain(draw, 1, (1, 6, 6, 4))
    shortcut = net.x
    net.add("PAD", [constant([[0, 0], [1, 1], [1, 1], [0, 0]])], net.x.like(), (1, 8, 8, 4))
    place = {"padding": "VALID", "stride_h": 1, "stride_w": 1}
    weights = draw.constant("int8", (1, 3, 3, 4), draw.quantization("int8", 0.002, 0))
    net.add("DEPTHWISE_CONV_2D", [weights], net.x.like(), (1, 6, 6, 4), **place)
    net.add("ADD", [shortcut], net.x.like(), net.shape)
    for pool, side in ("MAX_POOL_2D", 5), ("AVERAGE_POOL_2D", 4):
        net.add(
            pool, [], net.x.like(), (1, side, side, 4), filter_height=2, filter_width=2, **place
        )
    net.fully_connected()
    assert_agrees(net.nodes, Configuration(rows=REGISTRATIONS))


def test_the_cpu_back_end_leaves_a_node_whose_reference_row_it_lacks(draw):
    net = Network(draw, (1, 4, 4, 2))
    window = {"filter_height": 2, "filter_width": 2, "stride_h": 2, "stride_w": 2}
    net.add("MAX_POOL_2D", [], net.x.like(), (1, 2, 2, 2), padding="VALID", **window)
    assert_agrees(net.nodes, Configuration(rows=["midge_op_cpu", "midge_op_max_pool_2d_mcu"]))


def test_weights_that_are_also_the_input(draw):
    x = draw.input("int8", (6, 6), draw.quantization("int8", 0.01, 0))
    assert_agrees(Node("FULLY_CONNECTED", [x, x], [draw.output("int8")]), MCU)
