import struct

import numpy as np
import pytest

from rig import (
    Case,
    Node,
    Oracle,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
    run,
)
from rig.movement import fed
from rig.resize import bilinear, bilinear_formula
from rig.weighted import widened
from rig.window import draw_batch, draw_window

HALVES = "float16 bfloat16"


def in_float32(node):
    """LiteRT's kernels lack the 16-bit floats."""
    return Case(node, widened(node)) if node.inputs[0].dtype in HALVES.split() else node


def draw_pool(draw, operator, dtype):
    image, (height, width), options = draw_window(draw, dilates=False)
    x = draw.input(dtype, (draw_batch(draw), *image, draw.channels()))
    return Node(operator, [x], [x.like()], filter_height=height, filter_width=width, **options)


@describe("AVERAGE_POOL_2D MAX_POOL_2D", "float32 int8 uint8")
def test_pool(draw, operator, dtype):
    return draw_pool(draw, operator, dtype)


@describe("AVERAGE_POOL_2D MAX_POOL_2D", f"int16 {HALVES}", examples=45)
def test_pool_of_16_bits(draw, operator, dtype):
    return in_float32(draw_pool(draw, operator, dtype))


@describe("L2_POOL_2D", "float32", examples=30)
def test_l2_pool(draw, operator, dtype):
    return draw_pool(draw, operator, dtype)


# MediaPipe's pooling

SAME, VALID = 1, 2


def mediapipe(operator, inputs, outputs, taps, strides=None, padding=VALID, activation=0):
    fields = struct.pack("<6i", padding, *(strides or taps)[::-1], *taps[::-1], activation)
    return Node(operator, inputs, outputs, custom_options=fields + bytes(16))


def argmax_pool(x, *options, shape=None, **changes):
    outputs = [x.like(shape), x.like(shape)]
    return mediapipe("MaxPoolingWithArgmax2D", [x], outputs, *options, **changes)


def unpool(x, indices, *options, shape=None, **changes):
    return mediapipe("MaxUnpooling2D", [x, indices], [x.like(shape)], *options, **changes)


@describe("MaxPoolingWithArgmax2D MaxUnpooling2D", "float32", examples=20)
def test_pooling_and_unpooling(draw, operator, dtype):
    """XNNPACK has indices of its own, so it can judge only what they lead to."""
    taps = draw.choice((2, 2), (1, 2), (3, 2), (3, 4))
    n, h, w, c = draw.integer(1, 2), draw.integer(1, 5), draw.integer(1, 5), draw.channels()
    x = draw.input(dtype, (n, h * taps[0], w * taps[1], c))
    pool = argmax_pool(x, taps, shape=(n, h, w, c), padding=draw.choice(SAME, VALID))
    return Case([pool, unpool(*pool.outputs, taps, shape=x.shape)], Oracle.XNNPACK, tolerance=0)


@describe("MaxPoolingWithArgmax2D", "float32", examples=40)
def test_max_pooling_with_argmax(draw, operator, dtype):
    image, taps, options = draw_window(draw, dilates=False)
    strides, pads = (options["stride_h"], options["stride_w"]), options["padding"] == "SAME"
    x = draw.input(dtype, (draw_batch(draw), *image, draw.channels(20)))
    x.feeds = [np.round(feed) for feed in x.feeds]  # For ties.
    counts = -(-(np.array(image) if pads else np.subtract(image, taps) + 1) // strides)
    before = ((counts - 1) * strides + taps - image).clip(0) // 2 * pads
    is_relu6 = draw.flag()

    def formula(v):
        edges = [(0, 0), *zip(before, np.add(taps, strides), strict=True), (0, 0)]
        padded = np.pad(v[x], edges, constant_values=-np.inf)
        slices = [
            padded[:, top :: strides[0], left :: strides[1]] for top, left in np.ndindex(*taps)
        ]
        windows = np.stack([part[:, : counts[0], : counts[1]] for part in slices])
        greatest = windows.max(0).clip(0, 6) if is_relu6 else windows.max(0)
        return [greatest, windows.argmax(0).astype(np.float32) + np.float32(0.1)]

    node = argmax_pool(x, taps, strides, padding=SAME if pads else VALID, activation=3 * is_relu6)
    return Case(node, formula, tolerance=0)


@pytest.mark.parametrize("index", [4, -1, np.nan])
def test_unpooling_fails_on_an_index_out_of_range(index):
    node = unpool(fed([[[[1]]]]), fed([[[[index]]]]), (2, 2))
    assert_refused(node, "out of range for a window of 4", on_invoke=True)


# Along the last axis

SHARES = {
    "int8": Quantization(1 / 256, -128),
    "uint8": Quantization(1 / 256, 0),
    "int16": Quantization(1 / 32768, 0),
}
WIDE_SHARES = Quantization(1 / 65536, -32768)
LOG_SHARES = {"int8": Quantization(1 / 16, 127), "uint8": Quantization(1 / 16, 255)}
UNIT_VECTORS = {"int8": Quantization(1 / 128, 0), "uint8": Quantization(1 / 128, 128)}


def draw_logits(draw, dtype):
    scale = draw.scale(0.005, 1) / (256 if dtype == "int16" else 1)
    return draw.input(dtype, draw.shape(min_rank=1), draw.quantization(dtype, scale))


@describe("SOFTMAX", f"float32 int8 uint8 int16 int8-int16 uint8-int16 {HALVES}", examples=200)
def test_softmax(draw, operator, variant):
    dtype, _, wider = variant.partition("-")
    output = Tensor(wider, None, WIDE_SHARES) if wider else Tensor(dtype, None, SHARES.get(dtype))
    beta = draw.choice(1.0, draw.scale(0.1, 4))
    node = Node(operator, [draw_logits(draw, dtype)], [output], beta=beta)
    if wider and node.inputs[0].shape[-1] == 0:  # LiteRT aborts.
        return Case(node, lambda _: np.empty(node.inputs[0].shape, wider))
    return in_float32(node) if dtype == "bfloat16" else node


@describe("LOG_SOFTMAX", "float32 int8 uint8")
def test_log_softmax(draw, operator, dtype):
    return Node(operator, [draw_logits(draw, dtype)], [Tensor(dtype, None, LOG_SHARES.get(dtype))])


@describe("L2_NORMALIZATION", "float32 int8 uint8")
def test_l2_normalization(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, max_rank=4))
    if draw.one_in(4):  # Norms at and near zero.
        x.feeds = [
            feed * np.float32(1e-7) if dtype == "float32" else feed * 0 + x.zero_point
            for feed in x.feeds
        ]
    return Node(operator, [x], [Tensor(dtype, None, UNIT_VECTORS.get(dtype))])


@pytest.mark.parametrize(
    ("operator", "dtype", "depth", "quantization", "expected"),
    [
        ("SOFTMAX", "int16", 2**17 + 1, SHARES["int16"], 0),
        ("LOG_SOFTMAX", "uint8", 2**13, LOG_SHARES["uint8"], 255 - round(16 * np.log(2**13))),
        ("L2_NORMALIZATION", "uint8", 2**15 + 2**14, UNIT_VECTORS["uint8"], 129),
    ],
)
def test_a_sum_past_32_bits_does_not_wrap(operator, dtype, depth, quantization, expected):
    x = fed(np.full(depth, 255), dtype)
    x.quantization = Quantization(0.1, 0)
    options = {"beta": 1.0} if operator == "SOFTMAX" else {}
    node = Node(operator, [x], [Tensor(dtype, None, quantization)], **options)
    check(Case(node, lambda _: np.full(depth, expected, dtype)))


@describe("LOCAL_RESPONSE_NORMALIZATION", "float32", examples=40)
def test_local_response_normalization(draw, operator, dtype):
    """LiteRT's reference drops the last of each window, and its other kernel has a running sum."""
    x = draw.input(dtype, draw.shape(4, 4, empty=False), low=-1, high=1)
    options = {"radius": draw.choice(2, 0, 1, 5, 100), "beta": draw.choice(0.5, 1.0, 0.75)}
    options |= {"bias": draw.choice(1.0, 2.0), "alpha": draw.scale(1e-4, 1)}
    return Case(Node(operator, [x], [x.like()], **options), Oracle.BUILTIN)


# Resizing


def draw_resize(draw, operator, dtype, align_corners, half_pixel_centers):
    shape = (draw.integer(1, 3), draw.integer(1, 9), draw.integer(1, 9), draw.channels(20))
    x = draw.input(dtype, shape)
    size = draw.parameter(lambda: [draw.choice(2 * n, draw.integer(1, 20)) for n in shape[1:3]])
    options = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    return Node(operator, [x, size], [x.like()], **options)


@describe("RESIZE_BILINEAR", f"float32 int8 uint8 int16 {HALVES}", examples=150)
def test_resize_bilinear(draw, operator, dtype):
    grid = draw.choice((False, False), (True, False), (False, True))
    node = draw_resize(draw, operator, dtype, *grid)
    if dtype in ("int8", "int16"):
        return Case(node, bilinear_formula(node))
    return Case(node, tolerance=0) if dtype == "float32" else in_float32(node)


GRIDS = [{}, {"align_corners": True}, {"half_pixel_centers": True}]


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("widths", [(256, 1920), (1920, 257), (3, 5000), (100003, 30001)])
def test_bilinear_is_within_a_step_of_the_formula(draw, dtype, grid, widths):
    x, size = draw.input(dtype, (1, 2, widths[0], 1)), constant([3, widths[1]])
    node = Node("RESIZE_BILINEAR", [x, size], [x.like()], **grid)
    results = run(node)
    for (found,), image in zip(results, x.feeds, strict=True):
        assert np.abs(found - bilinear(image, size.data, node)).max() < 1
    runs = iter(results)
    check(Case(node, lambda _: next(runs)))


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize(("dtype", "width"), [("int8", 1024), ("int8", 64), ("int16", 512)])
def test_bilinear_has_the_bits_of_litert_where_its_step_is_exact(draw, dtype, width, grid):
    x = draw.input(dtype, (1, 5, 7, 3))
    size = constant(np.add([8, width], "align_corners" in grid))
    check(Node("RESIZE_BILINEAR", [x, size], [x.like()], **grid))


def test_bilinear_stops_at_the_last_column():
    pixels = np.full((1, 2, 30, 1), 90)
    pixels[0, 0] = -1
    x = constant(pixels, "int8", Quantization(1))
    check(
        Case(
            Node("RESIZE_BILINEAR", [x, constant([1, 489])], [x.like()]),
            lambda _: np.full((1, 1, 489, 1), -1, np.int8),
        )
    )


@describe("RESIZE_NEAREST_NEIGHBOR", "float32 float16 bfloat16 int8 uint8 int16 int32")
def test_resize_nearest_neighbor(draw, operator, dtype):
    return Case(draw_resize(draw, operator, dtype, draw.flag(), draw.flag()), tolerance=0)


def ones(*shape):
    return fed(np.ones(shape))


def quantized(operator, dtype, output, **options):
    return Node(operator, [constant([1], dtype, Quantization(1))], [output], **options)


IMAGE = ones(1, 2, 2, 1)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (quantized("SOFTMAX", "int16", Tensor("int16", None, WIDE_SHARES), beta=1.0), "1/32768"),
        (quantized("SOFTMAX", "int8", Tensor("int16", None, SHARES["int16"]), beta=1.0), "1/65536"),
        (quantized("SOFTMAX", "int16", Tensor("int8", None, SHARES["int8"])), "expected int16"),
        (quantized("LOG_SOFTMAX", "int8", Tensor("int8", None, SHARES["int8"])), "1/16 and"),
        (quantized("L2_NORMALIZATION", "uint8", Tensor("uint8")), "1/128 and zero point 128"),
        (Node("L2_NORMALIZATION", [ones()], [IMAGE.like()]), "expected at least rank 1"),
        (
            Node("L2_NORMALIZATION", [IMAGE], [IMAGE.like()], fused_activation_function="RELU"),
            "expected NONE",
        ),
        (Node("LOCAL_RESPONSE_NORMALIZATION", [IMAGE], [IMAGE.like()], radius=-1), "radius -1"),
        (argmax_pool(ones(2, 2, 1), (2, 2)), "expected rank 4"),
        (argmax_pool(IMAGE, (2, 0)), "window size 0"),
        (argmax_pool(IMAGE, (2, 2), padding=0), "padding 0"),
        (argmax_pool(IMAGE, (2, 2), activation=4), "fused activation 4"),
        (argmax_pool(IMAGE, (2**16, 2**16), padding=SAME), "limit is 16777216 pixels"),
        (Node("MaxUnpooling2D", [IMAGE, IMAGE], [IMAGE.like()]), "bytes of options"),
        (unpool(IMAGE, ones(1, 2, 1, 1), (2, 2)), "expected [1, 2, 2, 1]"),
        (unpool(IMAGE, constant(np.ones(IMAGE.shape)), (2, 2)), "expected float32"),
        (unpool(IMAGE, IMAGE, (2, 2), (1, 1)), "strides that differ"),
        (unpool(IMAGE, IMAGE, (2, 2), activation=1), "expected NONE"),
        (unpool(IMAGE, IMAGE, (-2, 2)), "window size -2"),
        (unpool(IMAGE, IMAGE, (2**30, 1)), "too many"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)
