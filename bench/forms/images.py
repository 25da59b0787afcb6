"""Pools and resizes."""

import struct
from collections.abc import Iterator

from forms import Form, Shape, given, spanning, spell, stored
from rig import Node, constant

IMAGE = (1, 28, 28, 96)
PICTURE = (1, 128, 128, 3)

# A shape, the window's side, and the stride.
POOLS = [
    (IMAGE, 2, 2),
    (PICTURE, 2, 2),
    ((1, 7, 7, 1280), 7, 7),
    ((1, 112, 112, 64), 3, 2),
    (PICTURE, 3, 1),
    ((1, 20, 20, 128), 5, 1),
    ((1, 64, 64, 16), 64, 64),
    ((1, 96, 96, 1), 3, 1),
]
# A shape, and the side of the output.
RESIZES = [
    (IMAGE, 56),
    (PICTURE, 224),
    ((1, 480, 640, 3), 192),
    ((1, 33, 33, 21), 129),
    ((1, 64, 64, 1), 256),
    ((1, 56, 56, 64), 28),
]


def pool(operator: str, dtype: str, shape: Shape, side: int, stride: int) -> Node:
    x = given(dtype, shape, spanning(dtype))
    window = {"filter_height": side, "filter_width": side, "stride_h": stride, "stride_w": stride}
    return Node(operator, [x], [x.like()], padding="VALID" if side == stride else "SAME", **window)


def pool_and_unpool() -> list[Node]:
    """MediaPipe's operators, whose options are a C struct."""
    x, options = given("float32", IMAGE), struct.pack("<10i", 2, 2, 2, 2, 2, 0, 0, 0, 0, 0)
    pooled = [x.like((1, 14, 14, 96)) for _ in range(2)]
    return [
        Node("MaxPoolingWithArgmax2D", [x], pooled, custom_options=options),
        Node("MaxUnpooling2D", pooled, [x.like(IMAGE)], custom_options=options),
    ]


def transpose_with_bias() -> Node:
    """MediaPipe's too. It doubles the image's sides."""
    inputs = [given("float32", IMAGE), stored("float32", (16, 2, 2, 96)), stored("float32", (16,))]
    options = struct.pack("<3i", 1, 2, 2)
    return Node("Convolution2DTransposeBias", inputs, [inputs[0].like()], custom_options=options)


def resize(operator: str, dtype: str, shape: Shape, side: int) -> Node:
    x = given(dtype, shape, spanning(dtype))
    return Node(operator, [x, constant([side, side])], [x.like()], half_pixel_centers=True)


def forms() -> Iterator[Form]:
    for dtype, count in [("float32", None), ("int8", None), ("uint8", 3), ("int16", 3)]:
        for operator in ("MAX_POOL_2D", "AVERAGE_POOL_2D"):
            for shape, side, stride in POOLS[:count]:
                name = f"{operator} {dtype} {spell(shape)} {side}x{side} by {stride}"
                yield Form(name, pool, operator, dtype, shape, side, stride)
        for operator in ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"):
            # LiteRT misplaces the pixels of the third form so far that it fails in int16.
            for shape, side in RESIZES[: 2 if dtype == "int16" else count]:
                name = f"{operator} {dtype} {spell(shape)} to {side}x{side}"
                yield Form(name, resize, operator, dtype, shape, side)
    yield Form(
        f"L2_POOL_2D float32 {spell(IMAGE)} 2x2 by 2", pool, "L2_POOL_2D", "float32", *POOLS[0]
    )
    yield Form(f"MaxPoolingWithArgmax2D float32 {spell(IMAGE)} and MaxUnpooling2D", pool_and_unpool)
    yield Form(f"Convolution2DTransposeBias float32 {spell(IMAGE)} 2x2 to 16", transpose_with_bias)
