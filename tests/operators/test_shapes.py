"""Operators that read a shape, change only a shape, or make a tensor from one."""

import numpy as np
import pytest

from rig import Case, Node, Tensor, check, constant, describe
from rig.dtypes import numpy_type
from rig.movement import COMMON, PAST_LITERT, SIZES, litert_has, moved


@describe("SHAPE RANK", "float32 int8 string", examples=30)
def test_shape(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape(empty=dtype != "string"))
    if operator == "RANK":
        return Node(operator, [x], [Tensor("int32")])
    result = draw.choice("int32", "int64")
    return Node(operator, [x], [Tensor(result)], out_type=result)


@describe("RESHAPE", f"{COMMON} complex128 string")
def test_reshape(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    shape = draw.permutation(x.shape)
    if len(shape) > 1 and draw.flag():
        shape[:2] = [shape[0] * shape[1]]
    if shape and draw.flag():
        shape[draw.integer(0, len(shape) - 1)] = -1
    if shape != [0] and draw.flag():  # As an option, [0] is how old models spell a scalar.
        return moved(Node(operator, [x], [x.like()], new_shape=shape))
    return moved(Node(operator, [x, draw.parameter(shape)], [x.like()]))


@describe("SQUEEZE", f"{SIZES} bool string")
def test_squeeze(draw, operator, dtype):
    x = draw.input(dtype, [draw.choice(1, extent) for extent in draw.shape()])
    ones = [axis for axis, extent in enumerate(x.shape) if extent == 1]
    axes = [axis - len(x.shape) * draw.flag() for axis in ones if draw.flag()]
    return moved(Node(operator, [x], [x.like()], squeeze_dims=axes))


@describe("EXPAND_DIMS", f"{SIZES} string int4")
def test_expand_dims(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(max_rank=7))
    shape = draw.choice((), (1,))
    axis = draw.parameter(
        lambda: np.full(shape, draw.axis(len(x.shape) + 1)), draw.choice("int32", "int64")
    )
    node = Node(operator, [x, axis], [x.like()])
    return moved(node, lambda v: np.expand_dims(v[x], v[axis].item()), by_litert=litert_has(dtype))


@describe("BITCAST", "float32 int8 uint16 int64")
def test_bitcast(draw, operator, dtype):
    result = draw.choice("uint8", "int16", "uint32", "int64", "float32")
    parts = numpy_type(result).itemsize // numpy_type(dtype).itemsize
    x = draw.input(dtype, (*draw.shape(max_rank=6), *[parts] * (parts > 1)), None)
    return moved(Node(operator, [x], [Tensor(result)]))


@describe("FILL", f"{SIZES} float16 bool string {PAST_LITERT}")
def test_fill(draw, operator, dtype):
    rank = draw.integer(0, 8)
    shape = draw.parameter(lambda: draw.shape(rank, rank), draw.choice("int32", "int64"))
    value = draw.operand(dtype, ())
    node = Node(operator, [shape, value], [value.like()])
    return moved(node, lambda v: np.full(v[shape], v[value]), by_litert=litert_has(dtype))


@describe("ZEROS_LIKE", "float32 int32 int64 int8 complex128", examples=50)
def test_zeros_like(draw, operator, dtype):
    x = draw.input(dtype, draw.shape())
    by_litert = dtype in ("float32", "int32", "int64")
    zeros = np.full(x.shape, x.zero_point if x.quantization else 0, dtype)
    return moved(Node(operator, [x], [x.like()]), lambda v: zeros, by_litert=by_litert)


@describe("RANGE", "int32 int64 float32")
def test_range(draw, operator, dtype):
    unit = draw.scale(0.1, 2) if dtype == "float32" else 1
    start, sign = draw.integer(-20, 20), draw.choice(1, -1)
    inputs = [
        draw.parameter(start * unit, dtype),
        draw.parameter(lambda: (start + sign * draw.integer(0, 40)) * unit, dtype),
        draw.parameter(lambda: sign * draw.integer(1, 7) * unit, dtype),
    ]
    return moved(Node(operator, inputs, [Tensor(dtype)]))


@pytest.mark.parametrize("bits", [32, 64])
def test_a_range_may_span_its_whole_type(bits):
    bounds = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1, 2 ** (bits - 2))
    dtype = f"int{bits}"
    node = Node("RANGE", [constant(bound, dtype) for bound in bounds], [Tensor(dtype)])
    check(Case(node, lambda _: np.array(range(*bounds), dtype)))


@describe("BROADCAST_TO", f"{SIZES} bool complex128 int4")
def test_broadcast_to(draw, operator, dtype):
    shape = draw.shape()
    x = draw.input(dtype, draw.broadcastable(shape))
    inputs = [x, draw.parameter(shape, draw.choice("int32", "int64"))]
    node = Node(operator, inputs, [x.like()], operator_version=2)
    return moved(node, lambda v: np.broadcast_to(v[x], shape), by_litert=litert_has(dtype))


@describe("BROADCAST_ARGS", "int32 int64", examples=40)
def test_broadcast_args(draw, operator, dtype):
    shape = draw.shape()
    shapes = [np.array(draw.broadcastable(shape), dtype) for _ in range(2)]
    inputs = [Tensor(dtype, values.shape, feeds=[values] * 2) for values in shapes]
    return Node(operator, inputs, [Tensor(dtype)])


def test_shape_arithmetic_folds_away_in_a_fixed_buffer(draw):
    """How Keras spells Flatten, and the first state of a recurrent layer."""
    x = draw.input("float32", (3, 4, 5))
    shape, batch, flat_shape, state_shape, steps = (Tensor("int32") for _ in range(5))
    first = [constant([0]), constant([1]), constant([1])]
    nodes = [
        Node("SHAPE", [x], [shape], out_type="int32"),
        Node("STRIDED_SLICE", [shape, *first], [batch], shrink_axis_mask=1),
        Node("PACK", [batch, constant(-1)], [flat_shape], values_count=2),
        Node("RESHAPE", [x, flat_shape], [x.like()]),
        Node("PACK", [batch, constant(500)], [state_shape], values_count=2),
        Node("FILL", [state_shape, constant(0.5, "float32")], [x.like()]),
        Node("RANGE", [constant(1), batch, constant(1)], [steps]),
        Node("TILE", [constant([[7]]), steps], [Tensor("int32")]),
    ]
    check(moved(nodes))
