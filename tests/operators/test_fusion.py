"""What only larger tensors and whole graphs reach: fusion, tiles, threads and Winograd's method."""

from math import prod

import numpy as np

from rig import Case, Graph, Node, Oracle, constant, describe
from rig.hybrid import conv_formula, conv_row_length
from rig.resize import bilinear_formula
from rig.weighted import avoid_ties, draw_layer, draw_scheme, input_type, is_hybrid

# Sums of thousands of terms, through several layers.
TOLERANCE = 1e-4


class Network:
    """Grows by nodes whose results all have the elements of one image."""

    def __init__(self, draw, dtype):
        self.draw, self.dtype = draw, dtype
        side = draw.choice(3, 9, 20, 45)
        height, width = draw.integer(1, side), draw.integer(1, side)
        self.shape = (draw.choice(1, 1, 2), height, width, draw.channels(80))
        self.nodes = []
        self.images = [draw.input(dtype, self.shape, low=self.bound(-2), high=self.bound(2))]

    def bound(self, value):
        return value if self.dtype == "float32" else None

    def add(self, operator, inputs, output=None, **options):
        output = output or self.draw.output(self.dtype)
        self.nodes.append(Node(operator, inputs, [output], **options))
        return output

    def image(self):
        return self.images[-1] if not self.draw.one_in(3) else self.draw.choice(*self.images)

    def other(self):
        if self.draw.flag():
            return self.draw.choice(*self.images)
        shape = self.draw.choice(self.shape[-1:], (), self.draw.broadcastable(self.shape))
        return self.draw.operand(self.dtype, shape, low=self.bound(-1), high=self.bound(1))

    def convolution(self):
        draw, x, channels = self.draw, self.image(), self.shape[-1]
        taps, padding = draw.choice(1, 3), "SAME"
        if taps > 1 and draw.flag():
            top, left = draw.integer(0, 2), draw.integer(0, 2)
            amounts = constant([[0, 0], [top, 2 - top], [left, 2 - left], [0, 0]])
            x, padding = self.add("PAD", [x, amounts], x.like()), "VALID"
        options = {"padding": padding, "stride_h": 1, "stride_w": 1}
        options["fused_activation_function"] = draw.activation()
        if draw.flag():
            weights, bias, y = draw_layer(draw, x, (1, taps, taps, channels), 3)
            return self.add(
                "DEPTHWISE_CONV_2D", [x, weights, bias], y, depth_multiplier=1, **options
            )
        weights, bias, y = draw_layer(draw, x, (channels, taps, taps, channels))
        return self.add("CONV_2D", [x, weights, bias], y, **options)

    def binary(self):
        operator = self.draw.choice("ADD", "MUL", "SUB")
        inputs = self.draw.permutation([self.image(), self.other()])
        return self.add(operator, inputs, fused_activation_function=self.draw.activation())

    def unary(self):
        operator = self.draw.choice("RELU", "RELU6", "RELU_N1_TO_1", "LOGISTIC")
        if operator != "LOGISTIC" or self.dtype == "float32":
            return self.add(operator, [self.image()])
        lowest = self.draw.quantization(self.dtype, 1 / 256, int(np.iinfo(self.dtype).min))
        return self.add(operator, [self.image()], self.draw.output(self.dtype, None, lowest))

    def reshapes(self):
        x = self.image()
        flat = self.add("RESHAPE", [x, constant([prod(self.shape)])], x.like())
        flat = self.add("RELU6", [flat]) if self.draw.flag() else flat
        return self.add("RESHAPE", [flat, constant(self.shape)], flat.like())

    def conversions(self):
        if self.dtype == "float32":
            return self.unary()
        real = self.add("DEQUANTIZE", [self.image()], self.draw.output("float32"))
        return self.add("QUANTIZE", [self.add("ABS", [real], real.like())])

    def graph(self):
        kinds = (self.binary, self.unary, self.convolution, self.reshapes, self.conversions)
        for _ in range(self.draw.integer(2, 14)):
            self.images.append(self.draw.choice(*kinds[:3], *kinds)())
        seen = [image for image in self.images[1:-1] if self.draw.one_in(6)]
        return Graph(self.nodes, outputs=[*seen, self.images[-1]])


@describe("ADD", "float32 int8 uint8", examples=180)
def test_networks(draw, operator, dtype):
    return Case(Network(draw, dtype).graph(), Oracle.UNSHARED, TOLERANCE)


@describe("CONV_2D", "float32 int8 uint8 int16*int8 float32*int8", examples=100)
def test_large_convolutions(draw, operator, scheme):
    """Few channels make pixels merge, and many make threads share the columns."""
    filters = draw.choice(draw.channels(), draw.integer(1, 4), draw.integer(250, 330))
    depth = draw.choice(draw.channels(), draw.integer(1, 3), 130 if filters > 4 else 9)
    taps = draw.choice((3, 3), (1, 1), (draw.integer(1, 3), draw.integer(2, 9)))
    pixels = max(3_000_000 // (filters * depth * prod(taps)), 9)
    width = draw.integer(1, min(pixels, draw.choice(12, 70, 1100)))
    height = draw.integer(1, min(pixels // width, 40))
    x = draw.input(input_type(scheme), (draw.integer(1, 2), height, width, depth))
    weights, bias, y = draw_scheme(draw, scheme, x, (filters, *taps, depth))
    options = {
        "padding": "SAME",
        "stride_h": draw.choice(1, 1, 2),
        "stride_w": draw.choice(1, 1, 2),
    }
    if x.dtype == "int16":
        options["quantized_bias_type"] = bias.dtype.upper()
    node = Node(operator, [x, weights, bias], [y], **options)
    if not is_hybrid(scheme):
        return Case(node, tolerance=TOLERANCE)
    avoid_ties(draw, x, conv_row_length(node))
    return Case(node, conv_formula(node), TOLERANCE)


@describe("BATCH_MATMUL", "float32", examples=20)
def test_attention(draw, operator, dtype):
    heads, length, depth = draw.integer(1, 3), draw.integer(1, 130), draw.channels()
    query, key, value = (
        draw.input(dtype, (heads, length, depth), low=-1, high=1) for _ in range(3)
    )
    scores, masked, shares, output = (draw.output(dtype) for _ in range(4))
    nodes = [
        Node(operator, [query, key], [scores], adj_y=True),
        Node("ADD", [scores, draw.input(dtype, (draw.choice(1, heads), 1, length))], [masked]),
        Node("SOFTMAX", [masked], [shares], beta=draw.scale(0.1, 2)),
        Node(operator, [shares, value], [output]),
    ]
    return Case(nodes, tolerance=TOLERANCE)


@describe("BATCH_MATMUL", "int8", examples=20)
def test_large_integer_products(draw, operator, dtype):
    rows, depth, columns, adj_y = (
        draw.integer(1, 130),
        draw.channels(140),
        draw.channels(140),
        draw.flag(),
    )
    left = draw.input(dtype, (draw.integer(1, 3), rows, depth))
    right = draw.input(dtype, (columns, depth) if adj_y else (depth, columns))
    output = draw.output(
        dtype, None, draw.quantization(dtype, left.scale * right.scale * 200 * depth)
    )
    return Node(operator, [left, right], [output], adj_y=adj_y)


@describe("TRANSPOSE MEAN AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR", "float32 int8", examples=0)
def test_large_images(draw, operator, dtype):
    shape = (draw.integer(1, 2), draw.integer(30, 90), draw.integer(30, 90), draw.channels())
    x = draw.input(dtype, shape)
    if operator == "TRANSPOSE":
        return Node(operator, [x, constant(draw.permutation(range(4)))], [x.like()])
    if operator == "RESIZE_BILINEAR":
        width = draw.integer(1, 600)
        size = constant([draw.integer(1, 40), width])
        node = Node(operator, [x, size], [x.like()], half_pixel_centers=draw.flag())
        if dtype == "int8":
            return Case(node, bilinear_formula(node))
    elif operator == "MEAN":
        axes = constant(draw.choice([1, 2], [3], [2], [0, 1, 2]))
        node = Node(operator, [x, axes], [draw.output(dtype)])
    else:
        height, width = draw.choice(shape[1:3], (3, 3), (2, 5))
        stride = draw.integer(1, 3)
        window = {
            "filter_height": height,
            "filter_width": width,
            "stride_h": stride,
            "stride_w": stride,
        }
        node = Node(operator, [x], [x.like()], padding="SAME" if height < 4 else "VALID", **window)
    return Case(node, tolerance=TOLERANCE)
