"""Shapes that change: by a resize, or with the data."""

from dataclasses import replace

import numpy as np
import pytest

from rig import Case, Draw, MidgeError, Tensor, check, constant, serialize
from rig.c_api import midge
from rig.case import BEST, REFERENCE, THREADED
from rig.compare import assert_same
from rig.control import Block, fed
from rig.description import scaled
from rig.library import interpreter
from rig.programs import CALLS, MODULUS, Author, Machine
from rig.weighted import SUM_TOLERANCE

ON_HEAP = [replace(REFERENCE, on_heap=True), replace(THREADED, overwrite_inputs=True)]


@pytest.mark.parametrize("seed", range(scaled(40)))
def test_a_program_follows_its_inputs(seed):
    draw = Draw.seeded(seed)
    author, block = Author(draw, (3,), varying=draw.flag(), any_length=True), Block()
    inputs = [author.input(), author.input()]
    pool = author.statements(block, inputs, depth=0)
    pool += author.call(draw.choice(*CALLS), block, pool, depth=1)
    pool = author.statements(block, pool, depth=0)
    graph = block.graph(inputs, [author.pick(pool), pool[-1]])
    with interpreter(serialize(graph), draw.choice(*ON_HEAP)) as net:
        for _ in range(4):
            shapes = [(draw.choice(3, 3, 0, 1, 400),) for _ in inputs]
            net.resize(*shapes)
            for _ in range(2):
                feeds = [draw.values("int32", shape, 0, MODULUS) for shape in shapes]
                assert_same([net.invoke(feeds)], [Machine().run(graph, feeds)])


def flatten(block, x):
    """To [batch, -1], as converters write it for a batch of unknown size."""
    shape = block.apply("SHAPE", x, dtype="int32", out_type="INT32")
    batch = block.apply("SLICE", shape, constant([0]), constant([1]))
    return [block.apply("RESHAPE", x, block.join(batch, constant([-1])))]


@pytest.mark.parametrize("place", ["main", "branch", "loop"])
def test_shape_arithmetic_is_done_before_the_run(draw, place):
    block, x, go = Block(), Tensor("float32", (1, 2, 3)), Tensor("bool", ())
    weights = draw.constant("float32", (4, 6))

    def dense(inner, value):
        return [inner.apply("FULLY_CONNECTED", *flatten(inner, value), weights, None)]

    if place == "main":
        (y,) = dense(block, x)
    elif place == "branch":
        (y,) = block.branch(go, dense, dense, x)
    else:
        start = dense(block, x)
        _, y = block.repeat(constant(2), lambda b, _, v, __: [v, *dense(b, v)], x, *start)
    file = serialize(block.graph([x, go], [y]))
    with interpreter(file, BEST):
        pass
    with interpreter(file) as net:
        for batch in 5, 1, 0, 300:
            net.resize((batch, 2, 3), ())
            planned = midge().midge_output(net.handle, 0)
            assert planned.dims[: planned.rank] == [batch, 4]
            values = draw.values("float32", (batch, 2, 3), -1, 1)
            expected = values.reshape(batch, 6) @ weights.data.T
            assert_same([net.invoke([values, np.array(True)])], [[expected]], SUM_TOLERANCE)
            assert midge().midge_output(net.handle, 0).data == planned.data


def test_values_outlast_several_shapes_that_depend_on_data():
    block, x = Block(), fed("int32", [3, 1, 3, 2], [5, 5, 5, 5], [1, 2, 3, 4])
    early = block.add(x, x)
    first = block.distinct(x)
    second = block.distinct(block.join(block.add(first, first), x))
    check(Case(block.graph([x], [early, block.join(early, first, second, x)]), dynamic=True))


def test_layers_run_on_as_many_rows_as_the_data_selects(draw):
    block, rows = Block(), draw.input("float32", (4, 16))
    chosen = fed("bool", [1, 0, 1, 1], [0, 1, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1])
    rows.feeds *= 2
    weights = draw.constant("float32", (9, 16), low=-1, high=1)
    kept = block.apply("GATHER_ND", rows, block.apply("WHERE", chosen, dtype="int64"))
    block.apply("FULLY_CONNECTED", kept, weights, None)
    check(Case(block.nodes, lambda v: v[rows][v[chosen]] @ weights.data.T, SUM_TOLERANCE, True))


def test_a_run_that_fails_on_a_shape_leaves_no_stale_output():
    block, x = Block(), Tensor("int32", (3,))
    y = block.add(block.distinct(x), constant([10, 20]))
    with interpreter(serialize(block.graph([x], [y]))) as net:
        for _ in range(2):
            assert not midge().midge_output(net.handle, 0).data
            assert net.invoke([np.int32([1, 2, 1])])[0].tolist() == [11, 22]
            with pytest.raises(MidgeError, match=r"node 1 \(ADD\)"):
                net.invoke([np.int32([1, 2, 3])])
