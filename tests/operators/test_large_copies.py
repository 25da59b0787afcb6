"""Shapes that reach the blocks, tiles and threads of the vector copies, gathers and resizes."""

import numpy as np
import pytest

from rig import Case, Node, assert_refused, check, constant, run
from rig.case import REFERENCE

SIZES = ["int8", "int16", "float32", "int64"]


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize(
    ("shape", "order"),
    [
        ((2, 1101, 3), (0, 2, 1)),
        ((2, 3, 1101), (0, 2, 1)),
        ((2, 67, 131), (0, 2, 1)),
        ((131, 19, 3), (1, 0, 2)),
        ((5, 6, 7, 33), (3, 1, 0, 2)),
    ],
)
def test_transpose(draw, dtype, shape, order):
    x = draw.input(dtype, shape)
    node = Node("TRANSPOSE", [x, constant(order)], [x.like()])
    check(Case(node, lambda values: values[x].transpose(order)))


@pytest.mark.parametrize("shape", [(3, 40_001), (40_001, 3), (343, 351), (230_001, 1)])
def test_a_transpose_over_threads(draw, shape):
    x = draw.input("float32", shape)
    check(Case(Node("TRANSPOSE", [x, constant([1, 0])], [x.like()]), lambda values: values[x].T))


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("axes", [(0,), (1,), (0, 1)])
def test_reverse(draw, dtype, axes):
    x = draw.input(dtype, (1101, 3))
    node = Node("REVERSE_V2", [x, constant(axes)], [x.like()])
    check(Case(node, lambda values: np.flip(values[x], axes)))


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("operator", ["PAD", "PADV2"])
@pytest.mark.parametrize("edges", [[[1, 0], [2, 3], [0, 0]], [[0, 1], [0, 0], [3, 2]]])
def test_a_pad_that_fills_only_its_borders(draw, dtype, operator, edges):
    x = draw.input(dtype, (5, 26, 131))
    padding = [draw.input(dtype, (), x.quantization)] * (operator == "PADV2")

    def padded(values):
        value = values[padding[0]] if padding else x.zero_point if x.quantization else 0
        return np.pad(values[x], edges, constant_values=value)

    check(Case(Node(operator, [x, constant(edges), *padding], [x.like()]), padded))


@pytest.mark.parametrize("index_type", ["int32", "int64"])
@pytest.mark.parametrize(
    ("shape", "picks", "axis"),
    [
        ((50,), (18_001,), 0),
        ((2, 9, 50), (1030,), 2),
        ((50, 3), (3, 1100), 0),
        ((6001, 4), (3,), 1),
    ],
)
def test_gather(draw, index_type, shape, picks, axis):
    x = draw.input("float32", shape)
    indices = draw.input(index_type, picks, low=0, high=shape[axis] - 1)
    node = Node("GATHER", [x, indices], [x.like()], axis=axis)
    check(Case(node, lambda values: np.take(values[x], values[indices], axis)))


def test_a_late_index_out_of_range_is_named(draw):
    x, indices = draw.input("float32", (50,)), draw.input("int32", (18_001,), low=0, high=49)
    indices.feeds[0][17_000] = 50
    node = Node("GATHER", [x, indices], [x.like()], axis=0)
    assert_refused(node, "index 50 is out of range", on_invoke=True)


def test_scatter_adds_updates_that_meet(draw):
    indices = draw.input("int32", (1500, 2), low=0, high=9)
    updates = draw.input("float32", (1500, 3))

    def scattered(values):
        sums = np.zeros((10, 10, 3), np.float32)
        np.add.at(sums, tuple(values[indices].T), values[updates])
        return sums

    node = Node("SCATTER_ND", [indices, updates, constant([10, 10, 3])], [updates.like()])
    check(Case(node, scattered, tolerance=0))


@pytest.mark.parametrize("operator", ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
@pytest.mark.parametrize("dtype", ["float32", "uint8", "int8", "int16"])
@pytest.mark.parametrize(
    ("shape", "size"),
    [((2, 5, 90, 3), (17, 401)), ((1, 2, 700, 1), (3, 1100)), ((1, 3, 2, 1030), (2, 3))],
)
def test_a_resize_in_tiles_matches_the_reference(draw, operator, dtype, shape, size):
    x = draw.input(dtype, shape)
    node = Node(operator, [x, constant(size)], [x.like()], half_pixel_centers=True)
    results = iter(run(node, REFERENCE))
    check(Case(node, lambda _: next(results), tolerance=0))
