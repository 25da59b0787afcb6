"""CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED in each scheme of weights."""

import numpy as np
from ai_edge_litert.schema_py_generated import FullyConnectedOptionsWeightsFormat as Format

from rig import Blockwise, Case, Graph, Node, Oracle, Quantization, Tensor, constant, describe
from rig.hybrid import conv_formula, conv_row_length, with_zero_points
from rig.weighted import (
    SUM_TOLERANCE,
    avoid_ties,
    draw_layer,
    draw_scheme,
    fully_connected_formula,
    input_type,
    is_hybrid,
    tolerance_of,
    widened,
)
from rig.window import draw_batch, draw_window

COMMON = "float32 int8 uint8"
RARER = "int8*int4 int16*int8 int16*int4"
# LiteRT's convolutions take none of these.
NARROW = "float32*float16 float32*bfloat16 float16 bfloat16"
TWO_BITS = "int8*int2 int16*int2"


def behind_dequantize(draw, node):
    """The node, and sometimes before it those that widen its weights and bias from float16."""
    constants = [tensor for tensor in node.inputs[1:] if tensor]
    if any(tensor.dtype != "float32" for tensor in constants) or not draw.one_in(3):
        return [node]
    nodes = []
    for wide in constants:
        values = wide.feeds[0] if wide.feeds else wide.data
        narrow = Tensor("float16", wide.shape, data=values.astype(np.float16))
        wide.data, wide.feeds = None, ()
        nodes.append(Node("DEQUANTIZE", [narrow], [wide]))
    return [*nodes, node]


def draw_images(draw, scheme, shape):
    if not is_hybrid(scheme):
        return draw.input(input_type(scheme), (draw_batch(draw), *shape))
    x = draw.input("float32", (draw.integer(1, 3), *shape))  # LiteRT refuses an empty batch.
    avoid_ties(draw, x, np.prod(shape))
    return x


def conv_2d(draw, operator, scheme):
    image, taps, options = draw_window(draw, dilates=True)
    groups = draw.choice(1, 1, 1, 2, 3)
    depth, filters = draw.channels(40 // groups), groups * draw.channels(40 // groups)
    x = draw_images(draw, scheme, (*image, groups * depth))
    weights, bias, y = draw_scheme(draw, scheme, x, (filters, *taps, depth))
    if x.dtype == "int16":
        options["quantized_bias_type"] = bias.dtype.upper()
    node = Node(operator, [x, weights, bias], [y], **options)
    if is_hybrid(scheme):
        avoid_ties(draw, x, conv_row_length(node))
    return node


@describe("CONV_2D", COMMON, examples=120)
def test_conv_2d(draw, operator, scheme):
    return Case(behind_dequantize(draw, conv_2d(draw, operator, scheme)), tolerance=SUM_TOLERANCE)


@describe("CONV_2D", RARER)
def test_conv_2d_in_rarer_schemes(draw, operator, scheme):
    return Case(conv_2d(draw, operator, scheme), tolerance=SUM_TOLERANCE)


@describe("CONV_2D", "float32*int8 float32*int4 float32*int2")
def test_hybrid_conv_2d(draw, operator, scheme):
    node = conv_2d(draw, operator, scheme)
    return Case(node, conv_formula(node), SUM_TOLERANCE)


@describe("CONV_2D", "float32*int8", examples=20)
def test_hybrid_1x1_conv_2d_after_pad(draw, operator, scheme):
    """Each pixel has a scale of its own, and so has each pixel that the PAD adds."""
    depth, amounts = draw.channels(), [[0, 0], [draw.integer(0, 2), 1], [1, 0], [0, 0]]
    x = draw.input("float32", (draw.integer(1, 2), draw.integer(1, 9), draw.integer(1, 9), depth))
    avoid_ties(draw, x, depth)
    padded = x.like(np.pad(x.feeds[0], amounts).shape)
    weights, bias, y = draw_scheme(draw, scheme, padded, (draw.channels(), 1, 1, depth))
    node = Node(operator, [padded, weights, bias], [y], padding="VALID", stride_h=1, stride_w=1)

    def formula(values):
        return conv_formula(node)({**values, padded: np.pad(values[x], amounts)})

    return Case([Node("PAD", [x, constant(amounts)], [padded]), node], formula, SUM_TOLERANCE)


@describe("CONV_2D", f"{NARROW} {TWO_BITS}", examples=0)
def test_conv_2d_with_narrow_types(draw, operator, scheme):
    node = conv_2d(draw, operator, scheme)
    return Case(node, widened(node), tolerance_of(node.inputs[0]))


@describe("CONV_2D DEPTHWISE_CONV_2D", "float32 int8", examples=20)
def test_convolution_without_bias(draw, operator, dtype):
    """LiteRT's CONV_2D insists on a bias, so TFLite Micro judges."""
    x = draw.input(
        dtype, (draw.integer(1, 2), draw.integer(1, 9), draw.integer(1, 9), draw.channels())
    )
    options = {"padding": "SAME", "stride_h": 1, "stride_w": 1}
    if operator == "CONV_2D":
        channels = draw.channels()
        weights, _, y = draw_layer(draw, x, (channels, 3, 3, x.shape[3]), 0, per_channel=True)
    else:
        channels, options["depth_multiplier"] = x.shape[3], 1
        weights, _, y = draw_layer(draw, x, (1, 3, 3, channels), 3, per_channel=True)
    y.shape = (*x.shape[:3], channels)
    # A depthwise bias numbered -1 crashes it.
    omitted = [None] if operator == "CONV_2D" and draw.flag() else []
    node = Node(operator, [x, weights, *omitted], [y], **options)
    return Case(node, Oracle.MICRO, SUM_TOLERANCE)


def depthwise_conv_2d(draw, operator, scheme):
    image, taps, options = draw_window(draw, dilates=True)
    options["depth_multiplier"] = multiplier = draw.choice(1, 1, 1, 2, 3, 8)
    channels = draw.channels(70 // multiplier)
    x = draw_images(draw, scheme, (*image, channels))
    # LiteRT's hybrid kernel reads a scale for each channel.
    given = {"per_channel": True} if is_hybrid(scheme) else {}
    if x.dtype == "int16":
        given["bias_dtype"] = "int64"
    weights, bias, y = draw_scheme(draw, scheme, x, (1, *taps, channels * multiplier), 3, **given)
    return Node(operator, [x, weights, bias], [y], **options)


@describe("DEPTHWISE_CONV_2D", COMMON, examples=120)
def test_depthwise_conv_2d(draw, operator, scheme):
    nodes = behind_dequantize(draw, depthwise_conv_2d(draw, operator, scheme))
    return Case(nodes, tolerance=SUM_TOLERANCE)


@describe("DEPTHWISE_CONV_2D", "float32*int8 int8*int4 int16*int8", examples=45)
def test_depthwise_conv_2d_in_rarer_schemes(draw, operator, scheme):
    return Case(depthwise_conv_2d(draw, operator, scheme), tolerance=SUM_TOLERANCE)


@describe("DEPTHWISE_CONV_2D", "float32*float16 bfloat16 float32*int4 int16*int2", examples=0)
def test_depthwise_conv_2d_with_narrow_types(draw, operator, scheme):
    node = depthwise_conv_2d(draw, operator, scheme)
    return Case(node, widened(node), tolerance_of(node.inputs[0]))


def fully_connected(draw, operator, scheme, **given):
    depth, units = draw.channels(130), draw.channels()
    rows = (draw.integer(0, 14),) if draw.flag() else draw.shape(max_rank=7)[:-1]
    keeps_rank = draw.flag()
    row = (2, depth // 2) if depth % 2 == 0 and not keeps_rank and draw.flag() else (depth,)
    x = draw.input(input_type(scheme), (*rows, *row))
    weights, bias, y = draw_scheme(draw, scheme, x, (units, depth), **given)
    options = {
        "keep_num_dims": keeps_rank,
        "fused_activation_function": draw.activation(),
        "asymmetric_quantize_inputs": draw.flag(),
    }
    if x.dtype == "int16":
        options["quantized_bias_type"] = bias.dtype.upper()
    biases = draw.choice([None], []) if draw.one_in(3) else [bias]
    return Node(operator, [x, weights, *biases], [y], **options)


@describe("FULLY_CONNECTED", COMMON, examples=120)
def test_fully_connected(draw, operator, scheme):
    node = fully_connected(draw, operator, scheme)
    oracle = Oracle.REFERENCE if scheme == "float32" else fully_connected_formula(node)
    return Case(behind_dequantize(draw, node), oracle, SUM_TOLERANCE)


@describe("FULLY_CONNECTED", "int8*int4 int8*int2 int16*int8 int16*int4 int16*int2")
def test_fully_connected_with_other_integers(draw, operator, scheme):
    node = fully_connected(draw, operator, scheme)
    return Case(node, fully_connected_formula(node))


@describe("FULLY_CONNECTED", "int16", examples=20)
def test_fully_connected_with_int16_weights(draw, operator, scheme):
    return fully_connected(draw, operator, scheme)


@describe("FULLY_CONNECTED", NARROW, examples=0)
def test_fully_connected_with_narrow_floats(draw, operator, scheme):
    node = fully_connected(draw, operator, scheme)
    return Case(node, widened(node), tolerance_of(node.inputs[0]))


@describe("FULLY_CONNECTED", "int8 uint8 int4 int2")
def test_hybrid_fully_connected(draw, operator, dtype):
    """Old files hold int8 weights in a tensor of uint8."""
    is_old = dtype == "uint8"
    scheme = "float32*int8" if is_old else f"float32*{dtype}"
    node = fully_connected(draw, operator, scheme, per_channel=not is_old and draw.flag())
    x, weights = node.inputs[:2]
    avoid_ties(draw, x, weights.shape[1])
    if is_old:
        values = weights.feeds[0] if weights.feeds else weights.data
        weights.dtype, weights.data, weights.feeds = dtype, values.view(dtype), ()
    if draw.one_in(4):
        node.options["fused_activation_function"] = draw.choice("TANH", "SIGN_BIT")
    return Case(node, with_zero_points(node), SUM_TOLERANCE)


@describe("FULLY_CONNECTED", "blockwise", examples=30)
def test_blockwise_fully_connected(draw, operator, variant):
    """Only LiteRT's optimised kernel knows blocks. It needs four units, and has no activation."""
    size, blocks, units = draw.choice(32, 64, 96, 256), draw.integer(1, 4), 3 + draw.channels()
    x = draw.input("float32", (draw.integer(1, 5), size * blocks))
    avoid_ties(draw, x, size * blocks)
    scales = draw.constant("float16", (units, blocks), low=-0.02, high=0.02)
    weights = draw.constant("int4", (units, size * blocks), Blockwise(scales, size))
    bias = draw.choice(None, draw.constant("float32", (units,)))
    node = Node(operator, [x, weights, bias], [x.like()], asymmetric_quantize_inputs=draw.flag())
    return Case(node, Oracle.BUILTIN, SUM_TOLERANCE)


def int16_output(draw, x):
    return Tensor("int16", None, Quantization(draw.scale(x.scale / 128, x.scale / 32)))


@describe("FULLY_CONNECTED", "uint8", examples=20)
def test_fully_connected_to_int16(draw, operator, scheme):
    node = fully_connected(draw, operator, scheme)
    node.outputs = [int16_output(draw, node.inputs[0])]
    return Case(node, fully_connected_formula(node))


@describe("FULLY_CONNECTED", "shuffled", examples=20)
def test_shuffled_fully_connected(draw, operator, variant):
    """LiteRT takes one row or four."""
    shape = (draw.choice(1, 4), 16 * draw.integer(1, 4))
    x = draw.input("uint8", shape, draw.quantization("uint8", zero_point=128))
    weights, bias, _ = draw_layer(draw, x, (4 * draw.integer(1, 5), shape[1]))
    weights.quantization.zero_point = 128
    y, workspace = int16_output(draw, x), x.like(shape)
    options = {
        "weights_format": Format.SHUFFLED4x16INT8,
        "fused_activation_function": draw.activation(),
    }
    return Graph([Node(operator, [x, weights, bias], [y, workspace], **options)], outputs=[y])
