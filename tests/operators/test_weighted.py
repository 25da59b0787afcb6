import numpy as np

from rig import Case, Node, Oracle, Tensor, describe
from rig.weighted import SUM_TOLERANCE, draw_layer, fully_connected_formula
from rig.window import draw_batch, draw_window

WEIGHTED = "float32 float16_weights int8 int8_per_channel uint8"


def activation_type(variant):
    return "float32" if variant == "float16_weights" else variant.removesuffix("_per_channel")


def layer_nodes(draw, operator, variant, x, weights_shape, channel_axis, **options):
    """The layer's node, after those that widen its float16 constants."""
    per_channel = variant == "int8_per_channel"
    weights, bias, output = draw_layer(
        draw, x, weights_shape, channel_axis, per_channel=per_channel
    )
    nodes = []
    if variant == "float16_weights":
        for wide in (weights, bias):
            values = wide.feeds[0] if wide.feeds else wide.data
            narrow = Tensor("float16", wide.shape, data=values.astype(np.float16))
            wide.data, wide.feeds = None, ()
            nodes.append(Node("DEQUANTIZE", [narrow], [wide]))
    return [*nodes, Node(operator, [x, weights, bias], [output], **options)]


@describe("CONV_2D", WEIGHTED, examples=150)
def test_conv_2d(draw, operator, variant):
    image, taps, options = draw_window(draw, dilates=True)
    groups = draw.choice(1, 1, 1, 2, 3)
    depth, filters = draw.channels(40 // groups), groups * draw.channels(40 // groups)
    x = draw.input(activation_type(variant), (draw_batch(draw), *image, groups * depth))
    nodes = layer_nodes(draw, operator, variant, x, (filters, *taps, depth), 0, **options)
    return Case(nodes, tolerance=SUM_TOLERANCE)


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


@describe("DEPTHWISE_CONV_2D", WEIGHTED, examples=150)
def test_depthwise_conv_2d(draw, operator, variant):
    image, taps, options = draw_window(draw, dilates=True)
    options["depth_multiplier"] = multiplier = draw.choice(1, 1, 1, 2, 3, 8)
    channels = draw.channels(70 // multiplier)
    x = draw.input(activation_type(variant), (draw_batch(draw), *image, channels))
    nodes = layer_nodes(draw, operator, variant, x, (1, *taps, channels * multiplier), 3, **options)
    return Case(nodes, tolerance=SUM_TOLERANCE)


@describe("FULLY_CONNECTED", WEIGHTED, examples=150)
def test_fully_connected(draw, operator, variant):
    depth, units = draw.channels(130), draw.channels()
    rows = (draw.integer(0, 14),) if draw.flag() else draw.shape(max_rank=7)[:-1]
    keeps_rank = draw.flag()
    row = (2, depth // 2) if depth % 2 == 0 and not keeps_rank and draw.flag() else (depth,)
    x = draw.input(activation_type(variant), (*rows, *row))
    options = {"keep_num_dims": keeps_rank, "fused_activation_function": draw.activation()}
    nodes = layer_nodes(draw, operator, variant, x, (units, depth), 0, **options)
    if len(nodes) == 1 and draw.one_in(3):
        nodes[0].inputs[2:] = draw.choice([None], [])
    oracle = fully_connected_formula(nodes[-1]) if x.quantization else Oracle.REFERENCE
    return Case(nodes, oracle, SUM_TOLERANCE)
