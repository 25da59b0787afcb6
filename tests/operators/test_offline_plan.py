"""An interpreter in a buffer follows a file's OfflineMemoryAllocation, once it has checked it."""

import struct
from dataclasses import replace
from itertools import pairwise
from math import prod

import pytest

from rig import Draw, Graph, MidgeError, Model, Node, constant, serialize
from rig.c_api import Status, midge
from rig.compare import assert_same
from rig.description import scaled
from rig.library import Configuration, buffer_size, interpreter, run
from rig.networks import draw_network
from rig.writer import to_schema

FIRMWARE = Configuration(backends="mcu", overwrite_inputs=True)


def with_plan(nodes, offsets, count=None):
    words = [1, 1, len(offsets) if count is None else count, *offsets]
    return Model(
        Graph(nodes), metadata={"OfflineMemoryAllocation": struct.pack(f"<{len(words)}i", *words)}
    )


@pytest.fixture
def nodes(draw):
    """Tensors 0 to 3 have 40 bytes each, and 0 lives until the last node."""
    x = draw.input("float32", (10,))
    a, b, y = (x.like((10,)) for _ in range(3))
    return [Node("NEG", [x], [a]), Node("ABS", [a], [b]), Node("ADD", [x, b], [y])]


def distance(model, configuration=FIRMWARE):
    with interpreter(serialize(model), configuration) as net:
        return midge().midge_output(net.handle, 0).data - midge().midge_input(net.handle, 0).data


@pytest.mark.parametrize(
    "offsets",
    [[400, 0, 44, 1000], [400, -1, -1, 1000], [400, -1, 0, 0], [4, 44, 44, 4], [0, 80, -1, 44]],
)
def test_tensors_go_where_it_says(nodes, offsets):
    model = with_plan(nodes, offsets)
    assert distance(model) == offsets[3] - offsets[0]
    assert_same(run(model, FIRMWARE), run(nodes))


def test_the_buffer_is_as_large_as_it_asks(nodes):
    sizes = [
        buffer_size(serialize(with_plan(nodes, [0, 40, 80, last])), FIRMWARE)
        for last in (8000, 9000)
    ]
    assert sizes[1] - sizes[0] == 1000


def test_an_input_that_must_survive_lies_elsewhere(nodes):
    model = with_plan(nodes, [0, 40, 80, 0])
    assert_same(run(model, replace(FIRMWARE, overwrite_inputs=False)), run(nodes))


def test_a_reshape_may_keep_its_place_or_move(draw):
    x = draw.input("int8", (6,))
    node = Node("RESHAPE", [x, constant([2, 3])], [x.like((2, 3))])
    for offset in 0, 7:
        model = with_plan([node], [0, -1, offset])
        assert distance(model) == offset
        assert_same(run(model, FIRMWARE), run(node))


@pytest.mark.parametrize(
    ("offsets", "count", "reason"),
    [
        ([0, 40, 36, 200], None, "overlaps two tensors that are live at node 1"),
        ([0, 0, 80, 200], None, "overlaps two tensors that are live at node 0"),
        ([0, 40, 80, 4], None, "overlaps two tensors that are live at node 2"),
        ([0, 42, 100, 200], None, "tensor 1 .* offset 42 .* aligned for float32"),
        ([0, -2, 100, 200], None, "tensor 1 .* offset -2"),
        ([0, 40, 80], None, "an offset for each of the 4 tensors"),
        ([0, 40, 80], 4, "an offset for each of the 4 tensors"),
    ],
)
def test_a_wrong_plan_is_refused_where_it_would_be_followed(nodes, offsets, count, reason):
    model = with_plan(nodes, offsets, count)
    with pytest.raises(MidgeError, match=reason) as refusal:
        run(model, FIRMWARE)
    assert refusal.value.status == Status.MODEL
    assert_same(run(model, Configuration()), run(nodes))


def test_a_plan_for_more_tensors_than_can_be_checked_is_ignored(draw):
    axes = constant([0])
    values = [draw.input("float32", (10,))]
    values += [values[0].like((10,)) for _ in range(4097)]
    nodes = [Node("REVERSE_V2", [x, axes], [y]) for x, y in pairwise(values)]
    assert_same(run(with_plan(nodes, [0] * (len(values) + 1)), FIRMWARE), run(nodes))


@pytest.mark.parametrize("seed", range(scaled(60)))
def test_mixed_plans_of_networks(seed):
    draw = Draw.seeded(seed)
    nodes = draw_network(draw)
    tensors = to_schema(nodes).subgraphs[0].tensors
    offsets, end = [-1] * len(tensors), 0
    for index in draw.permutation(range(len(tensors))):
        if draw.flag():
            offsets[index] = end
            end += 4 * (prod(tensors[index].shape) + draw.integer(0, 3))
    assert_same(run(with_plan(nodes, offsets), FIRMWARE), run(nodes))
