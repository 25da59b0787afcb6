"""get_tensor on a tensor that is neither an input nor an output."""

import numpy as np
import pytest

import midge
from rig import Graph, Node, Tensor, constant, serialize
from rig.control import Block

X, OFFSETS, SUM, Y = range(4)


def test_it_is_right_after_each_run_and_each_resize(ours, predict):
    for rows in 1, 2, 1, 2:
        ours.resize_tensor_input(X, [rows, 3])
        ours.allocate_tensors()
        for first in 1, 5:
            assert predict(ours, [[first, 1, -9]] * rows) == [[first + 1, 3, 0]] * rows
            assert ours.get_tensor(SUM).tolist() == [[first + 1, 3, -6]] * rows
            assert ours.get_tensor(Y).tolist() == [[first + 1, 3, 0]] * rows


def test_a_plan_from_before_it_was_read_is_not_used_again(ours, predict):
    for rows in 2, 3, 2:
        ours.resize_tensor_input(X, [rows, 3])
        ours.allocate_tensors()
        predict(ours, [[1, 1, -9]] * rows)
        if rows == 3:
            ours.get_tensor(SUM)
    assert ours.get_tensor(SUM).tolist() == [[2, 3, -6]] * 2


def test_each_tensor_of_rewritten_and_fused_nodes_can_be_read():
    y = x = Tensor("float32", (3, 40))
    nodes = []
    for _ in range(4):
        gate, gated, total = x.like(), x.like(), x.like()
        nodes += [Node("LOGISTIC", [y], [gate]), Node("MUL", [y, gate], [gated])]
        nodes.append(Node("ADD", [gated, constant(1, "float32")], [y := total]))
    file = serialize(Graph(nodes, [x], [y]))
    nets = [
        midge.Interpreter(model_content=file, experimental_preserve_all_tensors=keeps)
        for keeps in (False, True)
    ]
    for net in nets:
        net.allocate_tensors()
        net.set_tensor(
            net.get_input_details()[0]["index"], np.linspace(-2, 2, 120, dtype="f").reshape(3, 40)
        )
        net.invoke()
    for details in nets[0].get_tensor_details():
        found, expected = (net.get_tensor(details["index"]) for net in nets)
        np.testing.assert_allclose(found, expected, atol=1e-6)


def assert_refused(net, index, cause):
    with pytest.raises(ValueError, match=f"{cause}.*experimental_preserve_all_tensors"):
        net.get_tensor(index)


def test_it_is_refused_unless_the_inputs_are_those_of_the_last_run(ours, predict):
    assert_refused(ours, SUM, "has not run")
    predict(ours, [[1, 1, -9]])
    ours.set_tensor(X, np.zeros((1, 3), np.float32))
    assert_refused(ours, SUM, "has not run")
    ours.invoke()
    ours.tensor(X)()[...] = 7
    assert_refused(ours, SUM, "has not run")
    ours.invoke()
    view = ours.tensor(Y)()
    assert_refused(ours, SUM, "view")
    del view
    assert ours.get_tensor(SUM).tolist() == [[8, 9, 10]]


def test_it_is_refused_with_bound_arrays(ours):
    ours.bind({X: np.zeros((1, 3), np.float32)})
    ours.allocate_tensors()
    ours.invoke()
    assert_refused(ours, SUM, "bound")


def test_state_does_not_advance_twice():
    start, block, amount = constant([0], "float32"), Block(), Tensor("float32", (1,))
    block.initialize(total=start)
    doubled = block.add(amount, amount)
    doubled.name = "doubled"
    total = block.add(block.read("total", start), doubled)
    block.assign("total", total)
    net = midge.Interpreter(model_content=serialize(block.graph([amount], [total])))
    net.allocate_tensors()
    net.invoke()
    (index,) = (d["index"] for d in net.get_tensor_details() if d["name"] == "doubled")
    assert_refused(net, index, "has state")
