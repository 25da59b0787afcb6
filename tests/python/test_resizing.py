"""resize_tensor_input and allocate_tensors."""

import numpy as np
import pytest

import midge
from rig import Model, Node, Tensor, serialize, stateful
from rig.control import Block

X, OFFSETS, SUM, Y = range(4)


def shapes(details):
    return details[0]["shape"].tolist(), details[0]["shape_signature"].tolist()


@pytest.fixture(scope="module")
def fixed_model():
    return serialize(Node("RELU", [Tensor("float32", (1, 3))], [Tensor("float32", (1, 3))]))


@pytest.mark.parametrize("strict", [False, True])
def test_resizes_before_and_after_allocation(runtime, model, predict, strict):
    net = runtime.Interpreter(model_content=model)
    for rows in 2, 500, 1:
        net.resize_tensor_input(X, [rows, 3], strict=strict)
        assert shapes(net.get_input_details()) == ([rows, 3], [-1, 3])
        net.allocate_tensors()
        assert shapes(net.get_output_details()) == ([rows, 3], [-1, 3])
        assert predict(net, [[1, 1, -9]] * rows) == [[2, 3, 0]] * rows


def test_a_return_to_earlier_shapes_is_like_a_new_plan(ours, predict):
    random = np.random.default_rng(0)
    for rows in random.permutation(np.arange(400) % 100 + 1).tolist():
        ours.resize_tensor_input(X, [0, 3])
        ours.resize_tensor_input(X, [rows, 3])
        ours.allocate_tensors()
        assert ours.get_tensor(X).tolist() == [[0, 0, 0]] * rows
        assert predict(ours, [[rows, 1, -9]] * rows) == [[rows + 1, 3, 0]] * rows


def test_fixed_shape_resizes_unless_strict(runtime, fixed_model, predict):
    net = runtime.Interpreter(model_content=fixed_model)
    with pytest.raises(RuntimeError, match=r"(?i)strict"):
        net.resize_tensor_input(0, [2, 3], strict=True)
    net.resize_tensor_input(0, np.array([2]))
    net.allocate_tensors()
    assert shapes(net.get_input_details()) == ([2], [2])
    assert predict(net, [-1, 1]) == [0, 1]


@pytest.mark.parametrize("shape", [[1, 4], [3], [1, 3, 1]])
def test_strict_keeps_the_rank_and_the_fixed_axes(net, predict, shape):
    with pytest.raises(RuntimeError):
        net.resize_tensor_input(X, shape, strict=True)
    assert predict(net, [[1, 1, -9]]) == [[2, 3, 0]]


def test_invoke_awaits_allocation(net):
    net.resize_tensor_input(X, [2, 3])
    with pytest.raises(RuntimeError, match=r"(?i)invoke"):
        net.invoke()


def test_tensors_await_allocation(ours):
    ours.resize_tensor_input(X, [2, 3])
    with pytest.raises(ValueError, match="allocate_tensors"):
        ours.set_tensor(X, np.zeros((2, 3), np.float32))
    with pytest.raises(ValueError, match="allocate_tensors"):
        ours.get_tensor(Y)


def test_same_shape_changes_nothing(net):
    net.set_tensor(X, np.ones((1, 3), np.float32))
    net.resize_tensor_input(X, [1, 3])
    net.invoke()
    net.allocate_tensors()
    assert net.get_tensor(X).tolist() == [[1, 1, 1]]


def test_output_may_be_resized_too(net, predict):
    net.resize_tensor_input(X, [2, 3])
    net.resize_tensor_input(Y, [2, 3])
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]] * 2) == [[2, 3, 0]] * 2


def test_inputs_need_agree_only_at_allocation(runtime):
    a, b, total = (Tensor("float32", (2,)) for _ in range(3))
    net = runtime.Interpreter(model_content=serialize(Node("ADD", [a, b], [total])))
    net.allocate_tensors()
    for index in 0, 1:
        net.resize_tensor_input(index, [3])
    net.allocate_tensors()
    assert net.get_output_details()[0]["shape"].tolist() == [3]


@pytest.mark.parametrize("index", [OFFSETS, -1, 1000])
def test_other_tensors_cannot_be_resized(net, index):
    with pytest.raises(RuntimeError):
        net.resize_tensor_input(index, [2, 3])


@pytest.mark.parametrize("index", [X, Y])
@pytest.mark.parametrize("strict", [False, True])
def test_negative_extent_is_refused_at_once(net, index, strict):
    with pytest.raises(RuntimeError, match=r"negative|overflow"):
        net.resize_tensor_input(index, [-1, 3], strict=strict)


def test_refused_resize_changes_nothing(ours, predict):
    with pytest.raises(RuntimeError, match=r"tensor 0 \('x'\) cannot become \[2, -3\]"):
        ours.resize_tensor_input(X, [2, -3])
    assert predict(ours, [[1, 1, -9]]) == [[2, 3, 0]]


@pytest.mark.parametrize("shape", [3, [[1, 3]]])
def test_shape_is_a_list(net, shape):
    with pytest.raises(ValueError, match=r"(?i)shape"):
        net.resize_tensor_input(X, shape)


@pytest.mark.parametrize("allocated", [False, True])
@pytest.mark.parametrize(
    ("shape", "cause"),
    [([1, 2], "ADD"), ([1] * 9, "rank 9"), ([2**30, 3], "limit")],
)
def test_bad_shape_is_refused_and_can_be_put_right(model, predict, allocated, shape, cause):
    net = midge.Interpreter(model_content=model)
    if allocated:
        net.allocate_tensors()
    net.resize_tensor_input(X, shape)
    with pytest.raises(RuntimeError, match=cause):
        net.allocate_tensors()
    with pytest.raises(RuntimeError, match="allocate_tensors"):
        net.invoke()

    net.resize_tensor_input(X, [2, 3])
    net.allocate_tensors()
    assert predict(net, [[1, 1, -9]] * 2) == [[2, 3, 0]] * 2


@pytest.mark.parametrize("shape", [np.array([2**32 + 1, 3]), [2**70, 3]])
def test_large_extent_does_not_wrap_around(ours, shape):
    with pytest.raises(ValueError, match="32-bit"):
        ours.resize_tensor_input(X, shape)


# State --------------------------------------------------------------------------------------------


def steps(count):
    return np.ones((1, count, 1), np.float32)


def run_steps(net, predict, count):
    net.resize_tensor_input(0, [1, count, 1])
    net.allocate_tensors()
    return np.ravel(predict(net, steps(count))).tolist()


def test_an_lstm_starts_afresh_after_a_resize(runtime, predict):
    net = runtime.Interpreter(model_content=serialize(stateful.lstm()))
    first = run_steps(net, predict, 3)
    assert run_steps(net, predict, 2) == first[:2]
    assert run_steps(net, predict, 2)[0] == pytest.approx(first[2])


def test_a_resize_that_is_undone_also_resets(runtime, predict):
    net = runtime.Interpreter(model_content=serialize(stateful.running_sum()))
    run_steps(net, predict, 3)
    net.resize_tensor_input(0, [1, 2, 1])
    assert run_steps(net, predict, 3) == [1, 2, 3]


def test_a_resize_resets_only_its_own_signature(runtime):
    graphs = [stateful.running_sum(key) for key in "abc"]
    net = runtime.Interpreter(model_content=serialize(Model(*graphs)))
    runners = {key: net.get_signature_runner(key) for key in "abc"}
    calls = [("a", 3), ("b", 3), ("c", 3), ("b", 2), ("a", 3), ("c", 3), ("a", 1), ("b", 2)]
    sums = [runners[key](x=steps(count))["y"][0, -1, 0] for key, count in calls]
    assert sums == [3, 3, 3, 2, 6, 6, 1, 4]


def test_a_resize_resets_the_subgraphs_that_are_called(predict):
    block, x = Block(), Tensor("float32", (1, 3, 1))
    graph = block.graph([x], block.composite(stateful.running_sum(), x))
    net = midge.Interpreter(model_content=serialize(graph))
    assert [run_steps(net, predict, count)[-1] for count in (3, 3, 2)] == [3, 6, 2]


def test_a_resize_restarts_a_seeded_random_sequence(runtime, predict):
    x, shape, y = Tensor("float32", (1, 3, 1)), Tensor("int32", (3,)), Tensor("float32", (1, 3, 1))
    nodes = [
        Node("SHAPE", [x], [shape], out_type="INT32"),
        Node("RANDOM_UNIFORM", [shape], [y], seed=1, seed2=2),
    ]
    net = runtime.Interpreter(model_content=serialize(nodes))
    first = run_steps(net, predict, 3)
    assert run_steps(net, predict, 2) == first[:2]


def test_resource_variables_survive_a_resize(runtime, predict):
    net = runtime.Interpreter(model_content=serialize(stateful.counter()))
    assert [run_steps(net, predict, count)[0] for count in (3, 2, 4)] == [2, 3, 4]


def test_a_model_keeps_its_state_for_a_shorter_chunk():
    model = midge.Model(serialize(stateful.running_sum()))
    assert [model(steps(count))[0, -1, 0] for count in (3, 2)] == [3, 5]
