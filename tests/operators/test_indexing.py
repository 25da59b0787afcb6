"""Operators that read or write at places that other tensors name."""

import numpy as np
import pytest

from rig import Case, Node, Tensor, assert_refused, check, constant, describe
from rig.movement import COMMON, PACKED, PAST_LITERT, SIZES, fed, litert_has, moved


def draw_coordinates(draw, outer, extents, dtype):
    high = np.array(extents, int) - 1
    return draw.operand(dtype, (*outer, len(extents)), None, low=0, high=high)


def at(coordinates):
    return tuple(np.moveaxis(coordinates, -1, 0))


@describe("GATHER", f"{COMMON} string {PAST_LITERT}", examples=150)
def test_gather(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape(1, 5, empty=False))
    axis = draw.axis(len(x.shape))
    batch = x.shape[: draw.integer(0, axis % len(x.shape))]
    shape = batch + draw.shape(max_rank=2)
    index_type = draw.choice("int32", "int64", "int16")
    indices = draw.operand(index_type, shape, None, low=0, high=x.shape[axis] - 1)
    batch_dims = len(batch) - len(shape) * (batch != shape and draw.flag())

    def formula(v):
        inner_axis = axis % len(x.shape) - len(batch)
        parts = np.array(
            [v[x][b].take(v[indices][b], inner_axis) for b in np.ndindex(batch)], v[x].dtype
        )
        return parts.reshape(batch + parts.shape[1:])

    indices.decides_shape = dtype == "string"
    node = Node(operator, [x, indices], [x.like()], axis=axis, batch_dims=batch_dims)
    by_litert = len(x.shape) == 1 if dtype == "string" else litert_has(dtype)
    return moved(node, formula, by_litert=by_litert)


@describe("GATHER_ND", f"{COMMON} string {PAST_LITERT}")
def test_gather_nd(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape(1, 6, empty=False))
    extents = x.shape[: draw.integer(1, len(x.shape))]
    index_type = draw.choice("int32", "int64", "int16")
    indices = draw_coordinates(draw, draw.shape(max_rank=2), extents, index_type)
    indices.decides_shape = dtype == "string"
    node = Node(operator, [x, indices], [x.like()])
    return moved(node, lambda v: v[x][at(v[indices])], by_litert=litert_has(dtype))


@describe("STABLEHLO_GATHER", f"{SIZES} {PAST_LITERT}", examples=108)
def test_stablehlo_gather(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape(1, 4, empty=False))
    axes = range(len(x.shape))
    collapsed = [axis for axis in axes if draw.flag()]
    sizes = [1 if axis in collapsed else draw.integer(1, x.shape[axis]) for axis in axes]
    window = [size for axis, size in enumerate(sizes) if axis not in collapsed]
    indexed = draw.permutation(axes)[: draw.integer(1, len(axes))]
    windows = [draw.integer(1, 3) for _ in range(draw.integer(0, 3))]

    vector_axis = draw.integer(0, len(windows))
    is_implied = len(indexed) == 1 and vector_axis == len(windows) and draw.flag()
    index_shape = (
        *windows[:vector_axis],
        *[len(indexed)] * (not is_implied),
        *windows[vector_axis:],
    )
    indices = draw.operand(draw.choice("int32", "int64"), index_shape, low=-1, high=5)
    rank = len(window) + len(windows)
    within = sorted(draw.permutation(range(rank))[: len(window)])

    def formula(v):
        vectors = v[indices][..., None] if is_implied else np.moveaxis(v[indices], vector_axis, -1)
        result = np.empty((*windows, *window), v[x].dtype)
        for place in np.ndindex(*windows):
            starts = np.zeros(len(axes), int)
            starts[indexed] = vectors[place]
            starts = starts.clip(0, np.subtract(x.shape, sizes))
            result[place] = v[x][*map(slice, starts, starts + sizes)].reshape(window)
        return np.moveaxis(result, range(len(windows), rank), within)

    shape = list(windows)
    for axis, size in zip(within, window, strict=True):
        shape.insert(axis, size)
    options = {"offset_dims": within, "collapsed_slice_dims": collapsed, "slice_sizes": sizes}
    options |= {"start_index_map": indexed, "index_vector_dim": vector_axis}
    node = Node(operator, [x, indices], [x.like(tuple(shape))], **options)
    return moved(
        node, formula, by_litert=litert_has(dtype) and bool(window and collapsed and not is_implied)
    )


@describe("SCATTER_ND", "float32 int8 uint8 int16 int32 int64 uint64 bool")
def test_scatter_nd(draw, operator, dtype):
    shape = draw.shape(1, 6, empty=False)
    depth, outer = draw.integer(1, len(shape)), draw.shape(max_rank=2)
    index_type = draw.choice("int32", "int32", "int64")
    indices = draw_coordinates(draw, outer, shape[:depth], index_type)
    updates = draw.input(dtype, outer + shape[depth:], None)
    node = Node(operator, [indices, updates, draw.parameter(shape, index_type)], [updates.like()])

    def formula(v):
        result = np.zeros(shape, dtype)
        np.add.at(result, at(v[indices]), v[updates])
        return result

    by_litert = dtype not in ("int16", "uint64") and index_type == "int32" and updates.shape != ()
    return moved(node, formula, by_litert=by_litert and all(outer))


@describe("SPARSE_TO_DENSE", f"{SIZES} int32 complex128")
def test_sparse_to_dense(draw, operator, dtype):
    shape, count = draw.shape(1, 6, empty=False), draw.integer(0, 9)
    index_type = draw.choice("int32", "int64")
    if len(shape) == 1 and draw.flag():
        points = () if count == 1 else (count,)
        indices = draw.operand(index_type, points, low=0, high=shape[0] - 1)
    else:
        indices = draw_coordinates(draw, (count,), shape, index_type)
    values = draw.input(dtype, draw.choice((count,), ()))
    default = draw.operand(dtype, (), values.quantization)
    inputs = [indices, draw.parameter(shape, index_type), values, default]

    def formula(v):
        result = np.full(shape, v[default])
        result[at(v[indices].reshape(count, len(shape)))] = v[values]
        return result

    by_litert = dtype not in ("int16", "complex128") and len(shape) <= 4
    node = Node(operator, inputs, [values.like()], validate_indices=draw.flag())
    return moved(node, formula, by_litert=by_litert)


@describe("ONE_HOT", f"{SIZES} int32 bool complex128")
def test_one_hot(draw, operator, dtype):
    depth = draw.integer(0, 6)
    indices = draw.input(draw.choice("int32", "int64"), draw.shape(max_rank=7), low=-1, high=depth)
    axis = draw.integer(-1, len(indices.shape))
    on = draw.operand(dtype, ())
    off = draw.operand(dtype, (), on.quantization)
    node = Node(operator, [indices, draw.parameter(depth), on, off], [on.like()], axis=axis)

    def formula(v):
        is_on = np.moveaxis(v[indices][..., None] == np.arange(depth), -1, axis)
        return np.where(is_on, v[on], v[off])

    return moved(node, formula, by_litert=dtype not in ("int16", "complex128"))


def test_one_hot_does_not_wrap_an_index_past_32_bits():
    node = Node(
        "ONE_HOT",
        [fed([2**32 + 1], "int64"), constant(2), fed(1), fed(0)],
        [Tensor("float32")],
        axis=-1,
    )
    check(Case(node, lambda _: np.float32([[0, 0]])))


@describe("DYNAMIC_UPDATE_SLICE", f"{SIZES} float16 bool complex128 {PACKED}", examples=110)
def test_dynamic_update_slice(draw, operator, dtype):
    x = draw.operand(dtype, draw.shape())
    sizes = [n - draw.integer(0, n - (n > 0 and not draw.one_in(20))) for n in x.shape]
    update = draw.input(dtype, sizes, x.quantization)
    starts = draw.operand(draw.choice("int32", "int64"), (len(sizes),), low=-1, high=4)

    def formula(v):
        result, first = (
            v[x].copy(),
            v[starts].clip(0, np.subtract(x.shape, sizes, dtype=int, casting="unsafe")),
        )
        result[*map(slice, first, first + sizes)] = v[update]
        return result

    node = Node(operator, [x, update, starts], [x.like()])
    return moved(node, formula, by_litert=litert_has(dtype))


@describe("REVERSE_SEQUENCE", f"{SIZES} int32 complex128")
def test_reverse_sequence(draw, operator, dtype):
    x = draw.input(dtype, draw.shape(min_rank=2))
    sequence, batch = draw.permutation(range(len(x.shape)))[:2]
    index_type = draw.choice("int32", "int64")
    lengths = draw.operand(index_type, (x.shape[batch],), low=0, high=x.shape[sequence])

    def formula(v):
        result = v[x].copy()
        for items, length in zip(
            np.moveaxis(result, (batch, sequence), (0, 1)), v[lengths], strict=True
        ):
            items[:length] = items[:length][::-1].copy()
        return result

    node = Node(operator, [x, lengths], [x.like()], seq_dim=sequence, batch_dim=batch)
    return moved(node, formula, by_litert=dtype not in ("int8", "complex128") and all(x.shape))


def ones(*shape):
    return fed(np.ones(shape))


def floats(operator, *inputs, **options):
    return Node(operator, inputs, [Tensor("float32")], **options)


def rows(indices=((0,), (1,)), **changes):
    """By default it gathers two rows of a matrix."""
    options = {"offset_dims": [1], "collapsed_slice_dims": [0], "slice_sizes": [1, 4]}
    options |= {"start_index_map": [0], "index_vector_dim": 1}
    return floats("STABLEHLO_GATHER", ones(3, 4), constant(indices), **options | changes)


def reverse(lengths, batch_dim=0):
    return floats("REVERSE_SEQUENCE", ones(2, 3), lengths, seq_dim=1, batch_dim=batch_dim)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (rows(slice_sizes=[1]), "1 values in slice_sizes"),
        (rows(slice_sizes=[1, 5]), "no slice of 5"),
        (rows(slice_sizes=[0, 4]), "has size 0, not 1"),
        (rows(offset_dims=[2]), "not rising and below 2"),
        (rows(offset_dims=[1, 1], collapsed_slice_dims=[]), "not rising"),
        (rows(offset_dims=[]), "0 values in offset_dims"),
        (rows(start_index_map=[0, 1]), "vectors of 1 indices for 2 axes"),
        (rows(np.zeros([1] * 8), index_vector_dim=8), "rank 9"),
        (floats("SCATTER_ND", constant([[0]]), ones(1, 2), constant([2, 3])), "expected [1, 3]"),
        (floats("SCATTER_ND", constant([[0, 0]]), ones(1), constant([2])), "at most 1 coordinates"),
        (floats("SPARSE_TO_DENSE", constant([0]), constant([2, 2]), ones(), ones()), "rows of 2"),
        (floats("SPARSE_TO_DENSE", constant([0]), constant([2]), ones(2), ones()), "expected [1]"),
        (floats("SPARSE_TO_DENSE", constant(0), constant([2]), ones(), ones(0)), "1 elements"),
        (floats("ONE_HOT", constant([0]), constant(-1), ones(), ones(), axis=0), "at least 0"),
        (floats("ONE_HOT", constant([0]), constant(2), ones(), ones(), axis=2), "axis 2 cannot"),
        (floats("ONE_HOT", ones(1), constant(2), ones(), ones(), axis=0), "expected int32"),
        (floats("ONE_HOT", constant([0]), constant(2), ones(), constant(0)), "expected float32"),
        (floats("DYNAMIC_UPDATE_SLICE", ones(2), ones(3), constant([0])), "does not fit in [2]"),
        (floats("DYNAMIC_UPDATE_SLICE", ones(2), ones(1), constant([0, 0])), "1 elements"),
        (floats("DYNAMIC_UPDATE_SLICE", ones(2), ones(1, 1), constant([0])), "expected rank 1"),
        (reverse(constant([1, 1, 1]), batch_dim=1), "both seq_dim and batch_dim"),
        (reverse(constant([1, 1, 1])), "expected [2]"),
    ],
)
def test_refusal(faulty, cause):
    assert_refused(faulty, cause)


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (floats("SCATTER_ND", fed([[0, 3]], "int32"), ones(1), constant([2, 3])), "index 3 is out"),
        (floats("SPARSE_TO_DENSE", fed(-1, "int64"), constant([2]), ones(), ones()), "index -1"),
        (reverse(fed([1, 4], "int32")), "length 4, expected from 0 to 3"),
        (reverse(fed([-1, 0], "int32")), "length -1"),
    ],
)
def test_bad_data_fails_the_run(faulty, cause):
    assert_refused(faulty, cause, on_invoke=True)
