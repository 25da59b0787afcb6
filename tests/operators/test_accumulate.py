"""Running totals, segments and STABLEHLO_SCATTER."""

import numpy as np
import pytest

from rig import (
    Case,
    Graph,
    Node,
    Oracle,
    Quantization,
    Tensor,
    assert_refused,
    check,
    constant,
    describe,
)


def draw_axis(draw, rank):
    """A constant, or an input that changes between runs."""
    feeds = [np.array(draw.axis(rank), np.int32) for _ in range(2)]
    return Tensor("int32", (), feeds=feeds) if draw.flag() else constant(feeds[0])


@describe("CUMSUM", "float32 int32 int64 int8")
def test_cumsum(draw, operator, dtype):
    options = {"exclusive": draw.flag(), "reverse": draw.flag()}
    if dtype != "int8":
        x = draw.input(dtype, draw.shape(min_rank=1))
        return Node(operator, [x, draw_axis(draw, len(x.shape))], [x.like()], **options)
    # Only TFLite Micro has int8, and its totals overflow after 16 terms. They also start from
    # the stored 0, which is right only without a zero point.
    shape = tuple(min(n, 14) for n in draw.shape(1, 5, empty=False))
    x = draw.input(dtype, shape, draw.quantization(dtype, zero_point=0))
    y = draw.output(dtype, x.shape, draw.quantization(dtype, x.scale * draw.scale(0.5, 8)))
    return Case(Node(operator, [x, draw_axis(draw, len(x.shape))], [y], **options), Oracle.MICRO)


def test_a_long_quantized_total_does_not_overflow(draw):
    x = draw.input("int8", (300,), Quantization(1.0), low=64, high=64)
    node = Node("CUMSUM", [x, constant(0)], [Tensor("int8", None, Quantization(256.0))])
    check(Case(node, lambda _: np.int8((np.arange(1, 301) + 2) // 4)))


@describe("SEGMENT_SUM", "float32 int32", examples=30)
def test_segment_sum(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, empty=False))
    ids = draw.parameter(lambda: np.cumsum([0, *draw.rng.integers(0, 2, x.shape[0] - 1)]))
    return Case(Node(operator, [x, ids], [x.like()]), Oracle.BUILTIN)


def test_sorted_segments_may_be_empty(draw):
    x = draw.input("int32", (2,))
    node = Node("SEGMENT_SUM", [x, constant([1, 3])], [x.like()])
    check(Case(node, lambda values: np.int32([0, values[x][0], 0, values[x][1]])))


@describe(
    "UNSORTED_SEGMENT_SUM UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN",
    "float32 int32",
    examples=30,
)
def test_unsorted_segments(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(1, 7))
    count = draw.integer(1, 6)
    leading = x.shape[: draw.integer(0, len(x.shape))]
    ids = draw.operand("int32", leading, low=-1, high=count - 1)
    return Node(operator, [x, ids, draw.parameter(draw.choice(count, [count]))], [x.like()])


def body(operator, dtype):
    """The subgraph that names a StableHLO operator's function."""
    a, b = Tensor(dtype, ()), Tensor(dtype, ())
    return Graph([Node(operator, [a, b], [a.like(())])]) if operator else Graph([], [a, b], [b])


@describe(
    "STABLEHLO_SCATTER",
    "float32 float16 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool",
    examples=144,
)
def test_stablehlo_scatter(draw, operator, dtype):
    x = draw.input(dtype, tuple(min(n, 6) for n in draw.shape(1, 4)), None)
    axes = range(len(x.shape))
    inserted = [axis for axis in axes if draw.flag()]
    window = [draw.integer(1, max(x.shape[axis], 1)) for axis in axes if axis not in inserted]
    indexed = draw.permutation(axes)[: draw.integer(1, len(axes))]
    windows = [draw.integer(1, 3) for _ in range(draw.integer(0 if window else 1, 3))]

    vector_axis = draw.integer(0, len(windows))
    index_shape = (*windows[:vector_axis], len(indexed), *windows[vector_axis:])
    indices = draw.operand(draw.choice("int32", "int64"), index_shape, low=-draw.flag(), high=2)

    rank = len(window) + len(windows)
    within = sorted(draw.permutation(range(rank))[: len(window)])
    shape = tuple((window if axis in within else windows).pop(0) for axis in range(rank))
    function = draw.choice(None, "ADD", "MULTIPLY", "MAXIMUM", "MINIMUM")
    node = Node(
        operator,
        [x, indices, draw.input(dtype, shape, None)],
        [x.like()],
        update_window_dims=within,
        inserted_window_dims=inserted,
        scatter_dims_to_operand_dims=indexed,
        index_vector_dim=vector_axis,
        update_computation_subgraph_index=body(function and f"STABLEHLO_{function}", "float32"),
    )
    return Case(node, tolerance=0)


def f32(*shape):
    return Tensor("float32", shape, feeds=[np.zeros(shape, np.float32)] * 2)


def scatter(indices=None, updates=None, **changes):
    """By default it adds two rows into a matrix."""
    options = {
        "update_window_dims": [1],
        "inserted_window_dims": [0],
        "scatter_dims_to_operand_dims": [0],
        "index_vector_dim": 1,
        "update_computation_subgraph_index": body("STABLEHLO_ADD", "float32"),
    }
    inputs = [f32(4, 3), indices or constant([[0], [1]]), updates or f32(2, 3)]
    return Node("STABLEHLO_SCATTER", inputs, [f32()], **options | changes)


def test_scatter_indices_need_no_axis_for_their_vectors(draw):
    updates = draw.input("float32", (2, 3))
    node = scatter(constant([3, 1]), updates)
    check(Case(node, lambda values: np.insert(values[updates][::-1], [0, 1], 0, axis=0)))


def segments(ids, count=2, data=(2, 3)):
    return Node("UNSORTED_SEGMENT_SUM", [f32(*data), constant(ids), constant(count)], [f32()])


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (Node("CUMSUM", [f32(2), constant(1)], [f32()]), "no axis 1"),
        (Node("CUMSUM", [f32(2), f32()], [f32()]), "expected int32"),
        (Node("SEGMENT_SUM", [f32(2), constant([1, 0])], [f32()]), "has 0 at index 1"),
        (Node("SEGMENT_SUM", [f32(1), constant([2**31 - 1])], [f32()]), "limit"),
        (segments([0, 0, 0]), "expected the start of [2, 3]"),
        (segments([0, 0], count=-1), "negative extent"),
        (segments(0, data=(1,) * 8), "rank 9"),
        (scatter(indices=f32(2, 1)), "expected int32"),
        (scatter(updates=f32(3, 3)), "there are [2] windows"),
        (scatter(updates=f32(2, 3, 1)), "expected rank 2"),
        (scatter(inserted_window_dims=[]), "expected rank 1"),
        (scatter(update_window_dims=[1, 1]), "axis 1 named twice"),
        (scatter(scatter_dims_to_operand_dims=[2]), "no axis 2"),
        (scatter(scatter_dims_to_operand_dims=[0, 1]), "vectors of 1 indices for 2 axes"),
        (scatter(index_vector_dim=3), "no axis 3"),
        (scatter(update_computation_subgraph_index=7), "subgraph 7"),
        (scatter(update_computation_subgraph_index=body("SUB", "float32")), "not a single ADD"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)


def test_bad_data_fails_the_run():
    axis = Tensor("int32", (), feeds=[np.array(-2, np.int32)] * 2)
    assert_refused(Node("CUMSUM", [f32(2), axis], [f32()]), "no axis -2", on_invoke=True)
    assert_refused(segments([0, 2]), "row 1 is in segment 2, but there are 2", on_invoke=True)
