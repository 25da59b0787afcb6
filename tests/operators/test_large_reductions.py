"""Shapes that reach the tiles, merged terms, parts and threads of the vector reductions."""

import numpy as np
import pytest

from rig import Case, Node, Quantization, Tensor, check, constant

SHAPES = {
    "rows in several tiles": ((1100, 7), (1,)),
    "columns in several tiles": ((2, 3, 1025), (1,)),
    "merged terms with some left over": ((2, 1003, 3), (1,)),
    "five axes apart": ((2, 3, 2, 5, 9), (0, 2, 4)),
    "columns after axes apart": ((3, 2, 2, 3, 4, 2, 35), (1, 3, 5)),
    "rows over threads": ((301, 401), (1,)),
    "columns over threads": ((90, 1301), (0,)),
    "one row in parts": ((2, 60_001), (1,)),
    "columns in parts": ((40_003, 3), (0,)),
}
SMALL = list(SHAPES)[:5]


def cases(dtypes):
    """Only words make a small tensor worth threads, so the other types skip the large shapes."""
    return pytest.mark.parametrize(
        ("dtype", "name"),
        [(t, name) for t in dtypes.split() for name in (SHAPES if "32" in t else SMALL)],
    )


@cases("float32 int32 int64")
def test_mean(draw, dtype, name):
    shape, axes = SHAPES[name]
    x = draw.input(dtype, shape, low=-100, high=100)
    x.feeds = [np.round(feed) for feed in x.feeds]  # So that float sums are exact.

    def mean(values):
        return np.asarray(values[x].mean(axes, np.float64)).astype(dtype)

    check(Case(Node("MEAN", [x, constant(axes)], [x.like()], keep_dims=False), mean))


@cases("int8 int16")
def test_quantized_sum(draw, dtype, name):
    shape, axes = SHAPES[name]
    zero_point = 1 if dtype == "int8" else 0
    x = draw.input(dtype, shape, Quantization(1.0, zero_point), low=-4, high=4 + 2 * zero_point)

    def total(values):
        sums = (values[x].astype(int) - zero_point).sum(axes) + zero_point
        return sums.clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)

    check(Case(Node("SUM", [x, constant(axes)], [x.like()], keep_dims=False), total))


@cases("float32 int8 int16 int64")
def test_minimum(draw, dtype, name):
    shape, axes = SHAPES[name]
    x = draw.input(dtype, shape)
    node = Node("REDUCE_MIN", [x, constant(axes)], [x.like()], keep_dims=False)
    check(Case(node, lambda values: values[x].min(axes)))


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((1100, 2), 1), ((1100, 3), 1), ((700, 4), 1), ((1500, 21), 1), ((2, 13, 1301), 1)],
)
def test_position(draw, dtype, shape, axis):
    x = draw.input(dtype, shape, low=-5, high=5)
    node = Node("ARG_MAX", [x, constant(axis)], [Tensor("int64")], output_type="int64")
    check(Case(node, lambda values: values[x].argmax(axis)))


@pytest.mark.parametrize("dtype", ["float32", "int8", "int32"])
@pytest.mark.parametrize(
    ("shape", "count"), [((1001,), 5), ((3001,), 300), ((501,), 501), ((75, 403), 3)]
)
def test_top(draw, dtype, shape, count):
    x = draw.input(dtype, shape)
    x.feeds[1][...] = np.where(draw.rng.random(shape) < 0.002, x.feeds[1], 0)  # Nearly all tie.

    def top(values):
        order = np.argsort(-values[x].astype(float), kind="stable")[..., :count]
        return [np.take_along_axis(values[x], order, -1), np.int32(order)]

    check(Case(Node("TOPK_V2", [x, constant(count)], [x.like(), Tensor("int32")]), top))


@pytest.mark.parametrize("dtype", ["float32", "int32", "int64"])
@pytest.mark.parametrize(("shape", "axis"), [((2, 5, 257), 1), ((7, 33), 1), ((9, 3), 0)])
@pytest.mark.parametrize("exclusive", [False, True])
def test_running_totals_from_the_end(draw, dtype, shape, axis, exclusive):
    x = draw.input(dtype, shape, low=-100, high=100)
    x.feeds = [np.round(feed) for feed in x.feeds]

    def totals(values):
        sums = np.flip(np.flip(values[x], axis).cumsum(axis, dtype), axis)
        return sums - values[x] if exclusive else sums

    node = Node("CUMSUM", [x, constant(axis)], [x.like()], exclusive=exclusive, reverse=True)
    check(Case(node, totals))


@pytest.mark.parametrize("shape", [(301, 7), (3, 1500)])
@pytest.mark.parametrize("scale", [0.01, 0.2, 3.0])
def test_quantized_log_softmax(draw, shape, scale):
    x = draw.input("int8", shape, Quantization(scale, 3))
    check(Node("LOG_SOFTMAX", [x], [Tensor("int8", None, Quantization(1 / 16, 127))]))


@pytest.mark.parametrize("operator", ["MAX_POOL_2D", "AVERAGE_POOL_2D"])
@pytest.mark.parametrize("dtype", ["float32", "int8", "int16"])
@pytest.mark.parametrize(("channels", "stride"), [(3, 1), (3, 2), (1, 5)])
def test_a_pool_of_long_rows_with_few_channels(draw, operator, dtype, channels, stride):
    x = draw.input(dtype, (1, 4, 1501, channels))
    window = {"filter_height": 3, "filter_width": 3, "stride_h": stride, "stride_w": stride}
    check(Node(operator, [x], [x.like()], padding="SAME", **window))
