"""Matrix products and convolutions."""

from collections.abc import Iterator
from math import prod, sqrt

import numpy as np

from forms import Form, Shape, given, spanning, spell, stored
from rig import Node, Quantization, Tensor, constant

WEIGHT_SCALE = 1 / 127
WEIGHT_RANGE = (-127, 127)

# The input's type and the weights', by the name that a form has for them.
SCHEMES = {
    "float32": ("float32", "float32"),
    "int8": ("int8", "int8"),
    "uint8": ("uint8", "uint8"),
    "hybrid": ("float32", "int8"),
    "16x8": ("int16", "int8"),
    "int16": ("int16", "int16"),
}
BIAS_TYPES = {"float32": "float32", "int8": "int32", "uint8": "int32", "int16": "int64"}

# Rows, depth and columns.
MATRICES = [(1, 1024, 1000), (8, 256, 256), (128, 384, 384), (128, 3072, 256), (4096, 16, 3)]

# An image, and a filter's output channels, height and width.
CONVOLUTIONS = [
    ((1, 96, 96, 3), (16, 3, 3)),
    ((1, 28, 28, 64), (64, 3, 3)),
    ((1, 28, 28, 96), (24, 1, 1)),
    ((1, 1, 250, 40), (64, 1, 5)),
]


def weights_for(scheme: str, shape: Shape, *, is_computed: bool) -> Tensor:
    dtype = SCHEMES[scheme][1]
    make = given if is_computed else stored
    if dtype == "float32":
        return make(dtype, shape, between=(-1, 1))
    if dtype == "int8":
        return make(dtype, shape, Quantization(WEIGHT_SCALE), WEIGHT_RANGE)
    return make(dtype, shape, spanning(dtype, 1))


def ends(scheme: str, shape: Shape, depth: int) -> tuple[Tensor, Tensor]:
    """The input and the output of a layer whose sums have `depth` terms."""
    dtype = SCHEMES[scheme][0]
    output = Tensor(dtype, None, spanning(dtype, 6 * sqrt(depth)))
    return given(dtype, shape, spanning(dtype)), output


def bias_for(x: Tensor, weights: Tensor, channels: int) -> Tensor:
    if x.dtype == "float32":
        return stored(x.dtype, (channels,))
    scale = Quantization(x.scale * weights.scale)
    return stored(BIAS_TYPES[x.dtype], (channels,), scale, (-1000, 1000))


def fully_connected(scheme: str, sizes: Shape, *, is_computed: bool) -> Node:
    rows, depth, columns = sizes
    x, y = ends(scheme, (rows, depth), depth)
    weights = weights_for(scheme, (columns, depth), is_computed=is_computed)
    inputs = [x, weights, bias_for(x, weights, columns)]
    return Node("FULLY_CONNECTED", inputs, [y], asymmetric_quantize_inputs=True)


def batch_matmul(scheme: str, left: Shape, right: Shape, flags: str) -> Node:
    """`flags` may name adj_x, adj_y and a constant side. The shapes are as they are multiplied."""
    adj_x, adj_y = "adj_x" in flags, "adj_y" in flags
    x, y = ends(scheme, (*left[:-2], left[-1], left[-2]) if adj_x else left, left[-1])
    if "constant left" in flags:
        x.data, x.feeds = x.feeds[0], []
    shape = (*right[:-2], right[-1], right[-2]) if adj_y else right
    weights = weights_for(scheme, shape, is_computed="constant right" not in flags)
    options = {"adj_x": adj_x, "adj_y": adj_y, "asymmetric_quantize_inputs": True}
    return Node("BATCH_MATMUL", [x, weights], [y], **options)


def convolution(
    operator: str, scheme: str, image: Shape, filters: Shape, stride: int, *, is_computed: bool
) -> Node:
    channels, *window = filters
    is_depthwise = operator == "DEPTHWISE_CONV_2D"
    x, y = ends(scheme, image, prod(window) * (1 if is_depthwise else image[3]))
    shape = (1, *window, channels) if is_depthwise else (*filters, image[3])
    weights = weights_for(scheme, shape, is_computed=is_computed)
    if weights.dtype == "int8":
        scales = np.full(channels, WEIGHT_SCALE)
        weights.quantization = Quantization(scales, axis=3 if is_depthwise else 0)
    inputs = [x, weights, bias_for(x, weights, channels)]
    options: dict[str, object] = {"padding": "SAME", "stride_h": stride, "stride_w": stride}
    if is_depthwise:
        options["depth_multiplier"] = channels // image[3]
    if operator == "TRANSPOSE_CONV":
        size = constant([image[0], stride * image[1], stride * image[2], channels])
        inputs = [size, weights, x, inputs[2]]
    return Node(operator, inputs, [y], **options)


def convolution_3d(
    operator: str, clip: Shape, filters: Shape, stride: int, *, is_computed: bool = False
) -> Node:
    channels, *window = filters
    is_transposed = operator == "CONV_3D_TRANSPOSE"
    x, y = ends("float32", clip, 1)
    shape = (*window, channels, clip[4]) if is_transposed else (*window, clip[4], channels)
    weights = weights_for("float32", shape, is_computed=is_computed)
    inputs = [x, weights, bias_for(x, weights, channels)]
    if is_transposed:
        size = constant([clip[0], *np.multiply(clip[1:4], stride), channels], "int32")
        inputs = [size, weights, x, inputs[2]]
    strides = {f"stride_{axis}": stride for axis in "dhw"}
    return Node(operator, inputs, [y], padding="SAME", **strides)


def source(*, is_computed: bool) -> str:
    return "computed" if is_computed else "constant"


def matrix_forms() -> Iterator[Form]:
    for scheme in ("float32", "int8", "uint8", "hybrid", "16x8"):
        for sizes in MATRICES:
            for is_computed in (False, True):
                name = f"FULLY_CONNECTED {scheme} {spell(sizes)} {source(is_computed=is_computed)}"
                yield Form(name, fully_connected, scheme, sizes, is_computed=is_computed)

    heads = ((6, 128, 64), (6, 64, 128))
    layer = ((2, 64, 256), (256, 256))
    pairs: list[tuple[Shape, Shape, str]]
    pairs = [(*heads, flags) for flags in ("", "adj_x", "adj_y", "adj_x adj_y", "constant right")]
    pairs += [(*layer, f"{flags} constant right") for flags in ("", "adj_x", "adj_y")]
    pairs += [
        (*layer, ""),
        ((64, 256), (2, 256, 64), "constant left"),
        ((8, 1, 64), (8, 64, 500), ""),
        ((8, 1, 64), (8, 64, 500), "adj_y"),
        ((500, 4, 4), (500, 4, 4), ""),
        ((4, 200, 200), (4, 200, 1), ""),
    ]
    for scheme in ("float32", "int8", "int16", "hybrid"):
        for left, right, flags in pairs:
            name = " ".join(["BATCH_MATMUL", scheme, spell(left), spell(right), *flags.split()])
            yield Form(name, batch_matmul, scheme, left, right, flags)


def convolution_forms() -> Iterator[Form]:
    layers: list[tuple[str, Shape, Shape, int]]
    layers = [("CONV_2D", image, filters, 1) for image, filters in CONVOLUTIONS]
    layers += [
        ("CONV_2D", (1, 96, 96, 3), (32, 7, 7), 2),
        ("DEPTHWISE_CONV_2D", (1, 28, 28, 96), (96, 3, 3), 1),
        ("DEPTHWISE_CONV_2D", (1, 56, 56, 32), (32, 5, 5), 2),
        ("DEPTHWISE_CONV_2D", (1, 64, 64, 3), (3, 3, 3), 1),
        ("DEPTHWISE_CONV_2D", (1, 32, 32, 8), (32, 3, 3), 1),
        ("TRANSPOSE_CONV", (1, 16, 16, 64), (32, 3, 3), 2),
        ("TRANSPOSE_CONV", (1, 48, 48, 16), (3, 4, 4), 2),
    ]
    sources = [(scheme, False) for scheme in ("float32", "int8", "uint8", "hybrid", "16x8")]
    for scheme, is_computed in [*sources, ("float32", True), ("int8", True)]:
        for operator, image, filters, stride in layers:
            sizes = f"{spell(image)} {spell(filters)} stride {stride}"
            name = f"{operator} {scheme} {sizes} {source(is_computed=is_computed)}"
            yield Form(
                name, convolution, operator, scheme, image, filters, stride, is_computed=is_computed
            )

    for operator, clip, filters, stride, is_computed in [
        ("CONV_3D", (1, 8, 32, 32, 3), (16, 3, 3, 3), 1, False),
        ("CONV_3D", (1, 8, 16, 16, 32), (32, 3, 3, 3), 1, False),
        ("CONV_3D", (1, 8, 16, 16, 32), (32, 3, 3, 3), 2, True),
        ("CONV_3D", (1, 8, 14, 14, 64), (96, 3, 1, 1), 1, False),
        ("CONV_3D", (1, 16, 16, 16, 16), (2, 1, 1, 1), 1, False),
        ("CONV_3D_TRANSPOSE", (1, 8, 8, 8, 32), (16, 2, 2, 2), 2, False),
        ("CONV_3D_TRANSPOSE", (1, 4, 8, 8, 64), (32, 3, 3, 3), 2, False),
        ("CONV_3D_TRANSPOSE", (1, 8, 12, 12, 16), (1, 4, 4, 4), 2, False),
    ]:
        sizes = f"{spell(clip)} {spell(filters)} stride {stride}"
        name = f"{operator} float32 {sizes} {source(is_computed=is_computed)}"
        yield Form(name, convolution_3d, operator, clip, filters, stride, is_computed=is_computed)


def forms() -> Iterator[Form]:
    yield from matrix_forms()
    yield from convolution_forms()
