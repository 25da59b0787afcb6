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
    serialize,
)
from rig.upstream import run_upstream


def draw_axes(draw, x):
    count = draw.integer(0, len(x.shape) + 1) if x.shape else 0
    return draw.parameter(lambda: [draw.axis(len(x.shape)) for _ in range(count)])


def reduction(draw, operator, x, output):
    return Node(operator, [x, draw_axes(draw, x)], [output], keep_dims=draw.flag())


@describe("MEAN", "float32 int8 uint8 int16 int32 int64")
def test_mean(draw, operator, dtype):
    bounds = {"low": -(2**50), "high": 2**50} if dtype == "int64" else {}
    x = draw.input(dtype, draw.shape(), **bounds)
    y = x.like() if draw.flag() else draw.output(dtype)
    if 0 in x.shape:  # LiteRT makes the mean of nothing a stored 0.
        y.quantization = draw.quantization(dtype, zero_point=0)
    return reduction(draw, operator, x, y)


@describe("SUM", "float32 uint8 int32 int64 bool", examples=50)
def test_sum(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    y = draw.output(dtype, quantization=draw.quantization(dtype, draw.scale(0.02, 1)))
    if 0 in x.shape:  # LiteRT makes the sum of nothing a stored 0.
        y.quantization = draw.quantization(dtype, zero_point=0)
    if dtype == "float32":  # Back ends add in different orders, and these sums are exact in any.
        x.feeds = [np.asarray(np.round(feed * 1024) / 1024) for feed in x.feeds]
    return Case(reduction(draw, operator, x, y), tolerance=0)


@describe("SUM", "int8 int16", examples=30)
def test_signed_quantized_sum(draw, operator, dtype):
    """LiteRT's reference reads these as uint8, so TFLite Micro judges."""
    x = draw.input(dtype, draw.shape(1, 5, empty=False))
    axes = [draw.axis(len(x.shape)) for _ in range(draw.integer(1, 3))]
    keeps_rank = draw.flag()
    shape = np.sum(x.feeds[0], tuple({a % len(x.shape) for a in axes}), keepdims=keeps_rank).shape
    y = draw.output(dtype, shape, draw.quantization(dtype, x.scale * draw.scale(0.5, 16)))
    return Case(Node(operator, [x, constant(axes)], [y], keep_dims=keeps_rank), Oracle.MICRO)


@describe("SUM", "int8", examples=30)
def test_an_int8_sum_rounds_like_the_reference_in_uint8(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(1, empty=False))
    y = draw.output(dtype, quantization=draw.quantization(dtype, x.scale * draw.scale(0.5, 40)))
    axes = constant([draw.axis(len(x.shape)) for _ in range(draw.integer(1, 3))])
    a, b = (Tensor("uint8", t.shape, Quantization(t.scale, t.zero_point + 128)) for t in (x, y))
    unsigned = serialize(Node(operator, [a, axes], [b], keep_dims=False))

    def reference(values):
        [[sums]] = run_upstream(Oracle.REFERENCE, unsigned, [[values[x].view("u1") ^ 128]], 1)
        return (sums ^ np.uint8(128)).view("i1")

    return Case(Node(operator, [x, axes], [y], keep_dims=False), reference)


@describe("REDUCE_PROD", "float32 int8 uint8 int16 int32 int64 bool", examples=70)
def test_product(draw, operator, dtype):
    bounds = {"low": -2, "high": 2} if dtype == "float32" else {}
    x = draw.input(dtype, draw.shape(), None, **bounds)
    if "int" in dtype:
        x.feeds = [np.asarray(feed | 1) for feed in x.feeds]  # Even factors soon leave only zero.
    return reduction(draw, operator, x, x.like())


@describe("REDUCE_PROD", "int8 int16", examples=40)
def test_quantized_product(draw, operator, dtype):
    """The real values lie between -2 and 2, and are too few for upstream to overflow."""
    steps = 128 if dtype == "int8" else 32768
    shape = tuple(draw.integer(1, 2) for _ in range(draw.integer(0, 2)))
    x = draw.input(dtype, (*shape, 2), draw.quantization(dtype, draw.scale(0.5, 1) / steps))
    y = draw.output(dtype, quantization=draw.quantization(dtype, draw.scale(0.1, 1) / steps))
    return reduction(draw, operator, x, y)


@describe("REDUCE_MAX REDUCE_MIN", "float32 int8 uint8 int16 int32 int64 bool", examples=70)
def test_extreme(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(), draw.choice(draw.quantization(dtype), None))
    return reduction(draw, operator, x, x.like())


@describe("REDUCE_ALL REDUCE_ANY", "bool", examples=25)
def test_logical_reduction(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    x.feeds = [(draw.rng.random(x.shape) < 0.1) ^ (operator == "REDUCE_ALL") for _ in x.feeds]
    x.feeds = [np.asarray(feed) for feed in x.feeds]
    return reduction(draw, operator, x, x.like())


@describe("ARG_MAX ARG_MIN", "float32 int8 uint8 int16 int32 int64 bool", examples=70)
def test_position_of_extreme(draw, operator, dtype):
    ties = {"low": 0, "high": 3} if draw.flag() else {}
    x = draw.input(dtype, draw.shape(min_rank=1, empty=False), **ties)
    axis_shape = draw.choice((), (1,))
    axis = draw.parameter(
        lambda: np.reshape(draw.axis(len(x.shape)), axis_shape), draw.choice("int32", "int64")
    )
    index_type = draw.choice("int32", "int64")
    node = Node(operator, [x, axis], [Tensor(index_type)], output_type=index_type)
    if dtype not in ("int16", "int64"):
        return node
    find = np.argmax if operator == "ARG_MAX" else np.argmin
    return Case(node, lambda values: find(values[x], values[axis].item()).astype(index_type))


@pytest.mark.parametrize("operator", ["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"])
@pytest.mark.parametrize("dtype", ["float32", "uint8", "int32"])
def test_reduction_of_nothing(draw, operator, dtype):
    x = draw.input(dtype, (0, 3), draw.quantization(dtype, zero_point=0))
    check(Node(operator, [x, constant([0])], [x.like()], keep_dims=False))


def test_quantized_product_of_nothing_is_one(draw):
    x = draw.input("int8", (0, 3), Quantization(0.125, 7))
    check(Case(Node("REDUCE_PROD", [x, constant([0])], [x.like()]), lambda _: np.int8([15] * 3)))


def test_a_quantized_sum_may_outgrow_32_bits(draw):
    x = draw.input("int16", (100_000,), Quantization(1.0), low=32_000, high=32_000)
    check(Case(Node("MEAN", [x, constant([0])], [x.like()]), lambda _: np.int16(32_000)))


@pytest.mark.parametrize(("name", "sign"), [("MAX", 1), ("MIN", -1)])
def test_nan_decides_an_extreme_but_not_its_position(name, sign):
    rows = sign * np.float32([[np.nan, 1, 2], [2, np.nan, 1], [np.nan, -np.inf, -np.inf]])
    x = Tensor("float32", (4, 3), feeds=[np.float32([*rows, [np.nan] * 3])] * 2)
    position = Node(f"ARG_{name}", [x, constant(1)], [Tensor("int32")])
    check(Case(position, lambda _: np.int32([2, 0, 1, 0])))
    value = Node(f"REDUCE_{name}", [x, constant(1)], [x.like()])
    check(Case(value, lambda _: np.float32([np.nan] * 4)))


HALVES = Quantization(0.5)


@pytest.mark.parametrize(
    ("operator", "x", "axes", "y", "cause"),
    [
        ("ARG_MAX", Tensor("float32", (2, 0)), 1, Tensor("int32"), "nothing to choose from"),
        ("ARG_MAX", Tensor("float32", ()), 0, Tensor("int32"), "nothing to choose from"),
        ("ARG_MIN", Tensor("float32", (2, 2)), [0, 1], Tensor("int32"), "expected 1 elements"),
        ("ARG_MIN", Tensor("float32", (2,)), 0, Tensor("int8"), "type int8, expected int32"),
        ("SUM", Tensor("int8", (2,)), 0, Tensor("int8"), "no scale"),
        ("SUM", Tensor("int16", (2,), Quantization(1, 1)), 0, Tensor("int16"), "zero point 1"),
        ("REDUCE_PROD", Tensor("int8", (2,), HALVES), 0, Tensor("int8"), "no scale"),
    ],
)
def test_refusal(operator, x, axes, y, cause):
    assert_refused(Node(operator, [x, constant(axes)], [y]), cause)


@pytest.mark.parametrize(("shape", "axis"), [((3, 128), 1), ((128, 3), 0)])
def test_a_product_of_floats_keeps_its_order(shape, axis):
    values = np.moveaxis(np.tile(np.float32([2.0**100, 2.0**-100]), (3, 64)), 1, axis)
    x = Tensor("float32", shape, feeds=[values.copy()] * 2)
    node = Node("REDUCE_PROD", [x, constant([axis])], [Tensor("float32", (3,))])
    check(Case(node, lambda _: np.ones(3, np.float32)))
