"""Transposed and three-dimensional convolutions."""

import struct
from math import prod

from rig import Case, Node, Oracle, describe
from rig.weighted import (
    SUM_TOLERANCE,
    avoid_ties,
    draw_layer,
    draw_scheme,
    input_type,
    is_hybrid,
    tolerance_of,
    widened,
)


def draw_axes(draw, sides, *, dilates, has_gaps=True):
    """For each side, the extents of a convolution's input, taps and output. Then its options."""
    options = {"padding": draw.choice("SAME", "VALID")}
    axes = []
    for side in sides:
        taps, stride = draw.integer(1, 7 - len(sides) - dilates), draw.choice(2, 1, 2, 3)
        taps = taps if has_gaps else max(taps, stride)
        dilation = draw.choice(1, 1, 2, 3) if dilates else 1
        options[f"stride_{side}"] = stride
        if dilates:
            options[f"dilation_{side}_factor"] = dilation
        small = draw.integer(1, 7 - len(sides))
        span = (taps - 1) * dilation + 1 if options["padding"] == "VALID" else 1
        axes.append(((small - 1) * stride + span + draw.integer(0, stride - 1), taps, small))
    return *zip(*axes, strict=True), options


def transpose_conv(draw, operator, scheme):
    large, taps, small, options = draw_axes(draw, "hw", dilates=False)
    batch, depth, filters = draw.choice(1, 1, 2, 3), draw.channels(24), draw.channels(40)
    x = draw.input(input_type(scheme), (batch, *small, depth))
    given = {}
    if is_hybrid(scheme):
        avoid_ties(draw, x, prod(x.shape[1:]))
        given["per_channel"] = True  # LiteRT reads a scale for each channel.
    weights, bias, y = draw_scheme(draw, scheme, x, (filters, *taps, depth), **given)
    options["fused_activation_function"] = draw.activation()
    if x.dtype == "int16":
        options["quantized_bias_type"] = bias.dtype.upper()
    shape = draw.parameter([batch, *large, filters])
    biases = draw.choice([None], []) if draw.one_in(3) else [bias]
    return Node(operator, [shape, weights, x, *biases], [y], **options)


@describe("TRANSPOSE_CONV", "float32 int8 uint8 int16*int8 float32*int8", examples=125)
def test_transpose_conv(draw, operator, scheme):
    return Case(transpose_conv(draw, operator, scheme), tolerance=SUM_TOLERANCE)


@describe("TRANSPOSE_CONV", "float32*float16 bfloat16", examples=0)
def test_transpose_conv_with_narrow_floats(draw, operator, scheme):
    node = transpose_conv(draw, operator, scheme)
    return Case(node, widened(node), tolerance_of(node.inputs[2]))


@describe("Convolution2DTransposeBias", "float32", examples=40)
def test_convolution_2d_transpose_bias(draw, operator, dtype):
    """Only XNNPACK has it, and refuses a stride that is longer than the window."""
    large, taps, small, options = draw_axes(draw, "hw", dilates=False, has_gaps=False)
    x = draw.input(dtype, (draw.integer(1, 2), *small, draw.channels(24)))
    filters = draw.channels(40)
    weights = draw.constant(dtype, (filters, *taps, x.shape[3]), low=-0.1, high=0.1)
    bias, y = draw.constant(dtype, (filters,)), x.like((x.shape[0], *large, filters))
    padding = 1 if options["padding"] == "SAME" else 2
    fields = struct.pack("<3i", padding, options["stride_w"], options["stride_h"])
    node = Node(operator, [x, weights, bias], [y], custom_options=fields)
    return Case(node, Oracle.XNNPACK, SUM_TOLERANCE)


@describe("CONV_3D CONV_3D_TRANSPOSE", "float32", examples=50)
def test_conv_3d(draw, operator, dtype):
    large, taps, small, options = draw_axes(draw, "dhw", dilates=True)
    options["fused_activation_function"] = draw.activation()
    batch, depth, filters = draw.integer(1, 2), draw.integer(1, 5), draw.integer(1, 5)
    if operator == "CONV_3D":
        x = draw.input(dtype, (batch, *large, depth))
        weights, bias, y = draw_layer(draw, x, (*taps, depth, filters), 4)
        inputs = [x, weights]
    else:
        x = draw.input(dtype, (batch, *small, depth))
        weights, bias, y = draw_layer(draw, x, (*taps, filters, depth), 3)
        inputs = [draw.parameter([batch, *large, filters]), weights, x]
    biases = draw.choice([bias], [bias], [None], [])
    return Case(Node(operator, inputs + biases, [y], **options), tolerance=SUM_TOLERANCE)
