"""Operators that read or write at places that other tensors name."""

import numpy as np

from rig import Node, describe
from rig.movement import COMMON, PAST_LITERT, litert_has, moved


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
