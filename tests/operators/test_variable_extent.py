"""RESHAPE and SLICE follow a shortened axis, under the option variable_extent."""

from dataclasses import replace

import numpy as np
import pytest

from rig import MidgeError, Node, Tensor, constant, serialize
from rig.case import BEST, REFERENCE
from rig.library import interpreter

N = 8
ON_HEAP = [replace(each, on_heap=True, variable_extent=N) for each in (REFERENCE, BEST)]


def reshape(x, *shape):
    return Node("RESHAPE", [x, constant(shape)], [Tensor("float32", shape)])


def transpose(x, *order):
    shape = tuple(x.shape[axis] for axis in order)
    return Node("TRANSPOSE", [x, constant(order)], [Tensor("float32", shape)])


def first_half(x):
    shape = (*x.shape[:-1], x.shape[-1] // 2)
    bounds = constant([0] * len(shape)), constant(shape)
    return Node("SLICE", [x, *bounds], [Tensor("float32", shape)])


def rows(x, start, count):
    shape = (count, *x.shape[1:])
    bounds = constant([start, 0]), constant(shape)
    return Node("SLICE", [x, *bounds], [Tensor("float32", shape)])


def negate(x):
    return Node("NEG", [x], [x.like(x.shape)])


def chain(shape, *steps):
    nodes, x = [], Tensor("float32", shape)
    for make, *arguments in steps:
        nodes.append(make(x, *arguments))
        (x,) = nodes[-1].outputs
    return serialize(nodes)


@pytest.mark.parametrize("configuration", ON_HEAP, ids=["reference", "rewritten"])
def test_the_axis_is_told_from_others_of_the_same_length(configuration):
    """There are N tokens, and N heads of size N, which are grouped and ungrouped."""
    file = chain(
        (1, N, N * N),
        (reshape, 1, N, N, N),
        (transpose, 0, 1, 3, 2),
        (transpose, 0, 3, 1, 2),
        (reshape, 1, N // 2, 2 * N, N),
        (negate,),
        (first_half,),
        (reshape, N // 2, 2, N, N // 2),
    )
    with interpreter(file, configuration) as net:
        for length in (3, 1, 4, N):
            net.resize((1, length, N * N))
            x = np.arange(length * N * N, dtype=np.float32).reshape(length, N, N)
            expected = -x.transpose(1, 0, 2)[..., : N // 2].reshape(N // 2, 2, length, N // 2)
            np.testing.assert_array_equal(net.invoke([x])[0], expected, strict=True)
        assert bool(net.rewritten_by(1)) == (configuration is ON_HEAP[1])


@pytest.mark.parametrize("configuration", ON_HEAP, ids=["reference", "rewritten"])
def test_a_shape_with_an_open_axis_follows_too(configuration):
    def flatten_rows(x):
        return Node("RESHAPE", [x, constant([N, -1])], [Tensor("float32", (N, 6))])

    x = np.arange(24, dtype=np.float32).reshape(4, 2, 3)
    steps = (transpose, 1, 0, 2), (transpose, 1, 0, 2), (flatten_rows,), (negate,)
    with interpreter(chain((N, 2, 3), *steps), configuration) as net:
        net.resize(x.shape)
        np.testing.assert_array_equal(net.invoke([x])[0], -x.reshape(4, 6), strict=True)


@pytest.mark.parametrize(
    ("shape", "wanted", "shorter", "extent"),
    [
        ((N, 2), (N, 1, 2), (4, 2), 0),
        ((N * N,), (N, N), (4 * N,), N),
        ((N,), (2, N // 2), (4,), N),
        ((N, 2), (2, N), (4, 2), N),
        ((N, 2), (N, 1, 2), (2 * N, 2), N),
    ],
    ids=["without the option", "either axis", "split", "split into as many", "longer"],
)
def test_an_unclear_reshape_is_refused(shape, wanted, shorter, extent):
    configuration = replace(ON_HEAP[1], variable_extent=extent)
    with (
        interpreter(chain(shape, (reshape, *wanted)), configuration) as net,
        pytest.raises(MidgeError, match="cannot become"),
    ):
        net.resize(shorter)


@pytest.mark.parametrize("configuration", ON_HEAP, ids=["reference", "rewritten"])
def test_a_slice_of_the_first_or_last_row_stays_so(configuration):
    x = np.arange(6, dtype=np.float32).reshape(3, 2)
    there_and_back = (transpose, 1, 0), (transpose, 1, 0)  # A pass removes these.
    for start, expected in ((0, x[:1]), (N - 1, x[-1:])):
        with interpreter(chain((N, 2), *there_and_back, (rows, start, 1)), configuration) as net:
            net.resize(x.shape)
            np.testing.assert_array_equal(net.invoke([x])[0], expected, strict=True)
    for start, count in ((N - 2, 1), (N - 2, 2)):
        with (
            interpreter(chain((N, 2), (rows, start, count)), configuration) as net,
            pytest.raises(MidgeError, match="has no elements"),
        ):
            net.resize(x.shape)
